"""What a model file holds of a reader."""

import tomllib
from dataclasses import dataclass, field

import msgspec

from ubiu_proj.base.columns import Array
from ubiu_proj.base.files import shipped
from ubiu_proj.encoding.checkpoint import Checkpoint
from ubiu_proj.encoding.windows import CONTEXT

Weights = dict[str, Array]
#: The scheme of plain text, and of any language that has no row of its own.
GENERIC_ROW = 0


@dataclass
class Labels:
    """What the network's outputs stand for. lang_modules/tagsets/reader.toml describes them."""

    upos: list[str]
    relations: list[str]
    types: list[str]
    zero_relations: list[str]
    features: dict[str, list[str]]

    @property
    def tag_sizes(self) -> list[int]:
        """The outputs for the part of speech, then for each feature, whose first stands for having none."""
        return [len(self.upos), *(len(values) + 1 for values in self.features.values())]


def shipped_labels() -> Labels:
    return msgspec.convert(tomllib.loads((shipped("lang_modules") / "tagsets/reader.toml").read_text("utf-8")), Labels)


@dataclass
class KeySpace:
    """From a mention's vector to its part of a key in the memory: (size,) and (size, directions)."""

    centre: Array
    directions: Array
    #: How much meaning counts in a distance.
    weight: float = 1.0


@dataclass
class StoredReader:
    encoder: Checkpoint
    #: The encoder's tuned changes, and the weights of the network on top of it.
    changes: Weights
    weights: Weights
    labels: Labels
    #: By language, or by a `# scheme` of the training documents: its row of the weights' schemes.
    schemes: dict[str, int] = field(default_factory=dict)
    #: By language: weights that replace some of the others.
    variants: dict[str, Weights] = field(default_factory=dict)
    #: By language whose scheme also links what the network hardly takes for a mention, such as verbs and modifiers:
    #: the share of its doubt that is added to the scores of such a mention's pairs.
    benefit_of_doubt: dict[str, float] = field(default_factory=dict)
    #: Languages whose corpus has taught it to link the words that their module calls `unlinked`.
    taught: list[str] = field(default_factory=list)
    #: Languages whose corpus marks no mention in a headline.
    without_headlines: list[str] = field(default_factory=list)
    #: Languages whose corpus has spans that `with_clean_edges` would spoil, such as a name with its full stop.
    with_loose_edges: list[str] = field(default_factory=list)
    #: The documents that the weights have trained on: by fingerprint, the digest of their chains.
    seen: dict[str, str] = field(default_factory=dict)
    key_space: KeySpace | None = None
    #: Long training makes a network too sure of itself on new text. This scale and shift correct its pairs' scores.
    calibration: tuple[float, float] = (1.0, 0.0)
    #: The subwords before and after a window that it reads as context. Training sets these back.
    context: tuple[int, int] = CONTEXT
    #: A reader on another encoder, which scores the same pairs. Training leaves it as it is.
    second: "StoredReader | None" = None
