"""Stored examples, which remember where they came from."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from ubiu_proj.base.columns import Array, Rows, Symbols, concatenate
from ubiu_proj.memory.instances import Instances
from ubiu_proj.mentions.tables import Pairs

#: For each stored example: where its heads stand and, if it was learned after training, its document's fingerprint.
ORIGIN = (
    *("document", "learned"),
    *("antecedent_sentence", "antecedent_id", "antecedent_word"),
    *("anaphor_sentence", "anaphor_id", "anaphor_word"),
)


@dataclass
class Examples:
    instances: Instances
    origin: dict[str, Symbols]
    #: (examples, dimensions), for a memory of vectors.
    keys: Array | None = None

    def __post_init__(self) -> None:
        if tuple(self.origin) != ORIGIN:
            raise ValueError("the stored examples do not say where they came from")
        if self.keys is not None and (self.keys.ndim != 2 or len(self.keys) != len(self.instances)):
            raise ValueError("the stored examples do not have a key each")
        if any(len(column) != len(self.instances) for column in [*self.instances.columns, *self.origin.values()]):
            raise ValueError("the stored examples have columns of different lengths")


def with_origin(instances: Instances, pairs: Pairs, words: bool, learned: bool = False) -> Examples:
    """An example has its head words or their places, never both, since phrases could be put together from those."""
    batch, heads = pairs.mentions.batch, pairs.heads
    documents = batch.documents
    sentences = Symbols.of(d.sentence_id(number) for d in documents for number in range(len(d.sentences)))
    ids = Symbols.of(chain.from_iterable(document.id for document in documents))
    shown = batch.column("form" if words else "upos")
    origin = {
        "document": Symbols.of(document.name for document in documents)[batch.document[heads[1]]],
        "learned": Symbols.of(d.fingerprint() if learned else "" for d in documents)[batch.document[heads[1]]],
    }
    for role, nodes in zip(("antecedent", "anaphor"), heads, strict=True):
        origin |= {
            f"{role}_sentence": sentences[batch.sentence[nodes]],
            f"{role}_id": ids[nodes].map(lambda _: "") if words else ids[nodes],
            f"{role}_word": shown[nodes],
        }
    return select(Examples(instances, origin, pairs.key), slice(None))


def select(examples: Examples, rows: Rows | slice) -> Examples:
    origin = {name: column[rows].compact() for name, column in examples.origin.items()}
    return Examples(examples.instances[rows].compact(), origin, None if examples.keys is None else examples.keys[rows])


def join(parts: Sequence[Examples]) -> Examples:
    origin = {name: concatenate([part.origin[name] for part in parts]) for name in parts[0].origin}
    keys = [part.keys for part in parts if part.keys is not None]
    return Examples(Instances.join([part.instances for part in parts]), origin, np.concatenate(keys) if keys else None)
