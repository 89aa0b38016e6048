"""What a model keeps of a corrected document. None of it is a word of the text."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from ubiu_proj.base.columns import Array, Mask, Rows, Scores, rank_in_run
from ubiu_proj.scorers.reading.adjustment import MentionTraits
from ubiu_proj.text.document import Document, Entity, Mention, sort_entities

_MOST_ZEROS_IN_A_ROW = 16
_SKETCH_BYTES = 256


def _places(document: Document) -> list[int]:
    """A number for each node that does not depend on which zeros a parse has elsewhere."""
    overt = np.cumsum([not document.is_zero(node) for node in range(len(document))], dtype=np.int64)
    rank = np.minimum(rank_in_run(overt) + (overt == 0), _MOST_ZEROS_IN_A_ROW - 1)
    return (overt * _MOST_ZEROS_IN_A_ROW + rank).tolist()


@dataclass
class KeyEntity:
    #: Each mention as the place of its head, then those of its words.
    mentions: list[list[int]]
    #: The indices of its split antecedents.
    parts: list[int] = field(default_factory=list)


@dataclass
class Lessons:
    """The document's pairs as the unadapted scorer saw them, with the answers. Anaphors come in no order."""

    #: (features, pairs) bytes, and by pair: its score, its anaphor and whether it is coreferent.
    evidence: Array
    score: Scores
    anaphor: Rows
    coreferent: Mask

    def __post_init__(self) -> None:
        shapes = {self.score.shape, self.anaphor.shape, self.coreferent.shape}
        if self.evidence.ndim != 2 or shapes != {self.evidence.shape[1:]}:
            raise ValueError("a learned document's pairs are malformed")


@dataclass
class ReaderLessons:
    """The document's mentions and pairs as the unadjusted reader saw them, with the answers, and in no order."""

    mentions: MentionTraits
    #: By mention: 1, 0, or -1 where the labels do not tell.
    is_mention: Mask
    #: By pair.
    anaphor: Rows
    antecedent: Rows
    codes: Array
    score: Scores
    coreferent: Mask

    def __post_init__(self) -> None:
        lengths = {len(column) for column in (self.anaphor, self.antecedent, self.codes, self.score, self.coreferent)}
        if len(lengths) > 1 or len(self.is_mention) != len(self.mentions.score):
            raise ValueError("a learned document's pairs are malformed")


@dataclass
class LearnedDocument:
    name: str
    fingerprint: str
    language: str
    entities: list[KeyEntity]
    lessons: Lessons | None = None
    #: From `sketch_of`. Documents that were learned by the first releases have none.
    sketch: bytes = b""
    reader_lessons: ReaderLessons | None = None

    def chains_for(self, document: Document) -> list[Entity]:
        """The corrected entities on a document with the same words."""
        node_at = {place: node for node, place in enumerate(_places(document))}

        def mentions(entity: KeyEntity) -> Iterator[Mention]:
            for places in entity.mentions:
                if places and places[0] in node_at:
                    words = sorted({node_at[place] for place in places if place in node_at})
                    yield Mention(tuple(words), node_at[places[0]])

        entities = [Entity(list(mentions(entity))) for entity in self.entities]
        for entity, stored in zip(entities, self.entities, strict=True):
            entity.parts = [entities[part] for part in stored.parts if 0 <= part < len(entities)]
        return sort_entities(entities)


def key_of(document: Document) -> list[KeyEntity]:
    place, index = _places(document), {id(entity): number for number, entity in enumerate(document.entities)}
    return [
        KeyEntity(
            [[place[node] for node in (mention.head, *mention.words)] for mention in entity.mentions],
            [index[id(part)] for part in entity.parts if id(part) in index],
        )
        for entity in document.entities
    ]


def sketch_of(document: Document) -> bytes:
    """A b-bit MinHash (Li and König 2010): two texts agree in as many bytes as they share pairs of adjacent words."""
    words = ["", *map(str.lower, document.overt_forms()), ""]
    hashes = np.array([zlib.crc32(" ".join(pair).encode()) for pair in pairwise(words)], np.uint32)
    multipliers = (np.uint32(zlib.crc32(str(number).encode()) | 1) for number in range(_SKETCH_BYTES))
    return bytes(int(hashes[np.argmin(hashes * multiplier)]) % 256 for multiplier in multipliers)
