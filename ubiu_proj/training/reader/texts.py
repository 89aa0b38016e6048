"""Documents as the arrays that the reader learns from, and stretches of them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields

import numpy as np

from ubiu_proj.base.columns import Array, Mask, Nodes, run_starts
from ubiu_proj.mentions.gold import GoldMentions
from ubiu_proj.mentions.labelling import Labelled, heading
from ubiu_proj.reader.network import Places, Slot
from ubiu_proj.reader.reading import Reader, WordPieces
from ubiu_proj.reader.scripts import script_of
from ubiu_proj.reader.stored import Labels
from ubiu_proj.scorers.reading.anchors import DocumentWords, anchors_of, places_at
from ubiu_proj.text.batch import Batch

#: A target that is not known. PyTorch's losses skip this value.
UNKNOWN = -100


@dataclass
class Words:
    """Arrays with one row a word. Words and subwords are counted from the start of the document."""

    #: (words, 2): its first and last subword.
    ends: Array
    is_shared: Mask
    #: (words, 1 + features)
    tags: Array
    parent: Array
    relation: Array
    #: (words, slots): the mention that the word anchors.
    entity: Array
    type: Array
    first_word: Nodes
    last_word: Nodes


@dataclass
class Text:
    ids: Array
    #: (subwords, 2): whether a word begins there, and a sentence.
    bounds: Array
    words: Words
    places: Places
    #: None for a treebank, which says nothing of reference.
    labelled: Labelled | None
    weight: float
    #: Its row among the schemes.
    scheme: int = 0
    #: (subwords, width), where the encoder is not being tuned.
    states: Array | None = None


@dataclass
class Stretch:
    """A run of a text's sentences."""

    text: Text
    words: slice
    scheme: int

    @property
    def subwords(self) -> slice:
        ends = self.text.words.ends[self.words]
        return slice(ends[0, 0], ends[-1, 1] + 1)

    def __len__(self) -> int:
        return self.subwords.stop - self.subwords.start

    def column(self, name: str) -> Array:
        return getattr(self.text.words, name)[self.words]

    def places(self, words: Array) -> Places:
        return Places(*(getattr(self.text.places, field.name)[self.words][words] for field in fields(Places)))


def texts_of(gold: GoldMentions, readers: Sequence[Reader]) -> Iterator[Text]:
    """`readers` has one for each document of the batch, in its language."""
    batch, labels = gold.mentions.batch, readers[0].labels
    tags, relation, mentions = _tags(batch, labels), _relations(batch, labels), _mentions(gold, labels)
    batch.first_subword = np.zeros(len(batch), np.int64)
    all_places = places_at(batch, np.arange(len(batch)))
    for number, reader in enumerate(readers):
        document = DocumentWords(batch, number)
        nodes, script = document.nodes, script_of(document.passage, reader.language)
        (subwords,) = reader.subwords([script.text])
        pieces = WordPieces.of(subwords, script.words)
        bounds = np.full((len(subwords.ids), 2), UNKNOWN)
        bounds[subwords.solid] = 0
        bounds[pieces.ends[~pieces.is_shared, 0], 0] = bounds[pieces.ends[run_starts(document.sentence), 0], 1] = 1
        entity, kind, first, last = mentions[:, nodes]
        parent = document.word_at(np.where(batch.parent[nodes] >= 0, batch.parent[nodes], nodes))
        syntax = [tags[nodes], parent, relation[nodes]]
        if heading(document.passage, "syntax") == "predicted":
            syntax, bounds = [np.full_like(column, UNKNOWN) for column in syntax], np.full_like(bounds, UNKNOWN)
        places = Places(*(getattr(all_places, field.name)[nodes] for field in fields(Places)))
        places.first_subword = subwords.ids[pieces.ends[:, 0]]
        columns = [*syntax, entity, kind, document.word_at(first), document.word_at(last)]
        words = Words(pieces.ends, pieces.is_shared, *columns)
        labelled = Labelled(gold.labelled[number]) if (entity >= 0).any() else None
        yield Text(subwords.ids, bounds, words, places, labelled, float(gold.weight[number]))


def _codes(names: Sequence[str], values: Sequence[str]) -> Array:
    return np.array([values.index(name) if name in values else UNKNOWN for name in names], np.int64)


def _tags(batch: Batch, labels: Labels) -> Array:
    choices = {"upos": labels.upos} | {name: ["", *values] for name, values in labels.features.items()}
    columns = ((batch.column(name), values) for name, values in choices.items())
    return np.stack([_codes(column.names, values)[column.codes] for column, values in columns], 1).astype(np.int8)


def _relations(batch: Batch, labels: Labels) -> Array:
    column = batch.column("deprel").map(lambda name: name if name in labels.relations else name.partition(":")[0])
    return _codes(column.names, labels.relations)[column.codes]


def _mentions(gold: GoldMentions, labels: Labels) -> Array:
    """(4, nodes, slots): the entity, the type, the first and the last node. Short mentions choose their place first."""
    table = np.full((4, len(gold.mentions.batch), len(Slot)), UNKNOWN, np.int32)
    anchor, slot = anchors_of(gold.mentions, gold.span[1])
    rows = np.array([gold.entity, _codes(gold.entity_type, labels.types)[gold.entity], *gold.span])
    for row in np.argsort(gold.span[1] - gold.span[0], kind="stable").tolist():
        places = [(anchor[row], slot[row])]
        if slot[row] <= Slot.COORDINATION:
            places += [(gold.mentions.head[row], slot[row]), (anchor[row], Slot.COORDINATION - slot[row])]
        if free := next((place for place in places if table[0][place] == UNKNOWN), None):
            table[:, free[0], free[1]] = rows[:, row]
    return table


def stretches(text: Text, longest: int, rng: np.random.Generator) -> list[slice]:
    """The text's words, cut between sentences into runs of about `longest` subwords, at other places each time."""
    starts = run_starts(text.places.sentence)
    shift = rng.integers(longest) if len(text.ids) > longest else 0
    cuts = starts[run_starts((text.words.ends[starts, 0] + shift) // longest)].tolist()
    return list(map(slice, cuts, [*cuts[1:], len(text.words.ends)]))
