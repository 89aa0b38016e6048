"""Features of a single word, and the neighbours that a feature name can step to."""

import re
import unicodedata

import numpy as np

from ..columns import Array, Column, Symbols, as_symbols, joined
from ..errors import UsageError
from ..language.rules import FIELDS, STEPS, is_feats_entry
from ..mentions import Text
from ..words import NOWHERE, UNKNOWN
from .registry import NEIGHBOUR, WORD, banded


def word_feature(text: Text, name: str) -> Column:
    """`name` is a field, a tag or a flag of the language module, or a function below."""
    if name not in text.features:
        language = text.languages[0]
        if name in WORD:
            text.features[name] = WORD[name](text)
        elif name.startswith("is_") and name[3:] in language.flags:
            text.features[name] = text.flag(name[3:])
        elif name.startswith("has_") and name[4:] in language.flags:
            text.features[name] = text.first_child(text.flag(name[4:])) >= 0
        elif name in FIELDS or name in language.tags or is_feats_entry(name):
            text.features[name] = text.column(name)
        else:
            raise UsageError(
                f"unknown feature '{name}', or one that this configuration does not learn; see docs/features.md"
            )
    return text.features[name]


def feature_at(text: Text, nodes: Array, path: str) -> Column:
    """Follow a name such as `parent.marker.lemma` from these nodes. A missing neighbour has an empty value."""
    *steps, name = path.split(".")
    for step in steps:
        nodes = text.step(step, nodes) if step in STEPS else np.where(nodes >= 0, neighbour(text, step)[nodes], NOWHERE)
    column = word_feature(text, name)[nodes]
    return column.where(nodes >= 0, "") if isinstance(column, Symbols) else column * (nodes >= 0)


def neighbour(text: Text, name: str) -> Array:
    """A function below, or else the first child that has the flag of this name."""
    key = f"{name}."
    if key not in text.features:
        if name not in NEIGHBOUR and name not in text.languages[0].flags:
            raise UsageError(f"unknown neighbour '{name}' in a feature; docs/features.md lists them")
        text.features[key] = NEIGHBOUR[name](text) if name in NEIGHBOUR else text.first_child(text.flag(name))
    return np.asarray(text.features[key])


def word_hashes(text: Text, name: str) -> Array:
    """A well-mixed 64-bit number for each word's value."""
    key = f"#{name}"
    if key not in text.features:
        column = as_symbols(word_feature(text, name))
        mixed = (column.name_hashes().astype(np.uint64) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
        text.features[key] = (mixed ^ (mixed >> np.uint64(29)))[column.codes]
    return np.asarray(text.features[key])


def _climb(text: Text, stop: Array) -> Array:
    """For each node, the nearest one at or above it where `stop` holds, or its root."""
    target = np.where(stop | (text.parent < 0), np.arange(len(text)), text.parent)
    for _ in range(int(text.depth.max(initial=0)).bit_length()):
        target = target[target]
    return target


@NEIGHBOUR.add
def predicate(text: Text) -> Array:
    """the head of its clause"""
    return _climb(text, text.flag("clause") | text.flag("verb") | (neighbour(text, "subject") >= 0))


@NEIGHBOUR.add
def clause_subject(text: Text) -> Array:
    """the subject of its clause"""
    own = neighbour(text, "subject")
    return own[_climb(text, (own >= 0) | ~text.flag("shares_subject"))][neighbour(text, "predicate")]


@NEIGHBOUR.add
def speaker(text: Text) -> Array:
    """the speaker of its quotation"""
    return text.speech.quoted_by


@NEIGHBOUR.add
def agreeing_noun(text: Text) -> Array:
    """the nearest earlier noun that agrees with it"""
    nodes, number, gender = np.arange(len(text)), text.column("number"), text.column("gender")
    nominal = (text.flag("noun") | text.flag("name")) & ~text.flag("name_part")
    kinds = number.codes * len(gender.names) + gender.codes
    nearest = np.full(len(text), NOWHERE)
    for kind in np.unique(kinds[text.flag("pronoun")]).tolist():
        fits = nominal.copy()
        for column, code in zip((number, gender), divmod(kind, len(gender.names)), strict=True):
            fits &= (column.codes == code) | column.equals(UNKNOWN) | (column.names[code] == UNKNOWN)
        asking = text.flag("pronoun") & (kinds == kind)
        nearest[asking] = np.maximum.accumulate(np.where(fits, nodes, NOWHERE))[asking]
    return np.where(nearest >= text.document_start[text.document], nearest, NOWHERE)


@WORD.add
def relation(text: Text) -> Symbols:
    """relation, without its subtype"""
    return text.column("deprel").map(lambda deprel: deprel.partition(":")[0])


@WORD.add
def context(text: Text) -> Symbols:
    """function and parent"""
    return joined(text.column("function"), as_symbols(feature_at(text, np.arange(len(text)), "parent.lemma")))


@WORD.add
def nominative(text: Text) -> Symbols:
    """nominative form, if a pronoun"""
    given = text.column("nominative")
    return given.where(~given.equals(UNKNOWN), text.column("lemma")).where(text.flag("pronoun"), "NA")


@WORD.add
def named_class(text: Text) -> Symbols:
    """class of named entity"""
    return text.column("entity_class").where(~text.column("ne").equals(""), UNKNOWN)


@WORD.add
def fine_tag(text: Text) -> Symbols:
    """fine part of speech, or else the kind of pronoun"""
    xpos = text.column("xpos")
    return xpos.where(~xpos.equals("_"), joined(text.column("upos"), text.column("PronType")))


@WORD.add
def stem(text: Text) -> Symbols:
    """first five letters"""
    return text.column("lemma").map(stem_of)


def stem_of(word: str) -> str:
    return (word if word.isascii() else re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", word)))[:5]


def lemma_letters(text: Text, backward: bool) -> Array:
    """A lemma's first or last eight letters as the bytes of one number, so that pairs compare them in one step."""
    key = f"letters{backward}"
    if key not in text.features:
        lemma = text.column("lemma")
        letters = np.array([name[::-1] for name in lemma.names] if backward else lemma.names, "U8").view(np.uint32)
        text.features[key] = np.where(letters > 0, letters % 255 + 1, 0).astype(np.uint8).view("<u8")[lemma.codes]
    return np.asarray(text.features[key])


@WORD.add
def ending(text: Text) -> Symbols:
    """last four letters of the lemma"""
    return text.column("lemma").map(lambda lemma: lemma[-4:])


@WORD.add
def suffix(text: Text) -> Symbols:
    """last two letters"""
    return text.column("word").map(lambda word: word[-2:])


@WORD.add
def shape(text: Text) -> Symbols:
    """capitals and digits"""

    def describe(form: str) -> str:
        if form.isupper():
            return "AA" if len(form) > 1 else "A"
        return "Aa" if form[:1].isupper() else "9" if form[:1].isdigit() else "a" if re.search(r"\w", form) else form

    return text.column("form").map(describe)


@WORD.add
def lemma_length(text: Text) -> Array:
    """length in letters"""
    word = text.column("lemma")
    return banded(np.fromiter(map(len, word.names), int, len(word.names)))[word.codes]


@WORD.add
def position(text: Text) -> Array:
    """place in the sentence"""
    return banded(np.arange(len(text)) - text.sentence_start[text.sentence])


@WORD.add
def words_left(text: Text) -> Array:
    """words until the sentence ends"""
    return banded(text.sentence_start[text.sentence + 1] - np.arange(len(text)))


@WORD.add
def sentence_number(text: Text) -> Array:
    """place in the document"""
    return np.minimum(text.sentence - text.sentence[text.document_start[text.document]], 12)


@WORD.add
def depth(text: Text) -> Array:
    """depth in the tree"""
    return banded(text.depth)


@WORD.add
def dependents(text: Text) -> Array:
    """number of dependents"""
    return banded(np.bincount(text.parent[(text.parent >= 0) & ~text.flag("punctuation")], minlength=len(text)))


@WORD.add
def parent_offset(text: Text) -> Array:
    """words from its parent"""
    return np.where(text.parent >= 0, np.clip(np.arange(len(text)) - text.parent, -10, 10), 0)


@WORD.add
def is_zero(text: Text) -> Array:
    """is a zero"""
    return text.is_zero


@WORD.add
def is_quoted(text: Text) -> Array:
    """is in a quotation"""
    return text.speech.quotation > 0


@WORD.add
def quotation_age(text: Text) -> Array:
    """sentences since the last quotation began, plus one"""
    begins = np.diff(text.speech.quotations_so_far, prepend=0) > 0
    start = np.maximum.accumulate(np.where(begins, np.arange(len(text)), NOWHERE))
    return np.where(
        start >= text.document_start[text.document], np.minimum(text.sentence - text.sentence[start] + 1, 9), 0
    )


@WORD.add
def has_speaker(text: Text) -> Array:
    """has a known speaker"""
    return ~text.speech.speaker.equals("")


@WORD.add
def names_speaker(text: Text) -> Array:
    """is the name of its sentence's speaker"""
    return names_person(text, np.arange(len(text)), text.speech.speaker)


def names_person(text: Text, nodes: Array, people: Symbols) -> Array:
    """Whether each node's word is part of the name in the same row of `people`."""
    word = text.column("word")
    index = {name: code for code, name in enumerate(word.names)}
    parts = [
        number * len(index) + index[part]
        for number, name in enumerate(people.names)
        for part in {name.lower(), *map(str.lower, re.findall(r"[^\W_][^\W_A-Z]{2,}", name))}
        if part in index
    ]
    return np.isin(people.codes.astype(np.int64) * len(index) + word.codes[nodes], parts)
