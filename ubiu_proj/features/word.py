"""Features of a single word, and the neighbours that a feature name can step to."""

import re
import unicodedata

import numpy as np

from ubiu_proj.base.columns import Array, Column, Mask, Nodes, Symbols, as_symbols, joined
from ubiu_proj.base.errors import UsageError
from ubiu_proj.features.registry import NEIGHBOUR, WORD, banded
from ubiu_proj.language.module import GENERIC
from ubiu_proj.language.rules import FIELDS, STEPS, is_feats_entry
from ubiu_proj.mentions.labelling import PROJECTED, heading
from ubiu_proj.text.base_forms import base_forms
from ubiu_proj.text.batch import Batch
from ubiu_proj.text.words import NOWHERE, UNKNOWN

#: Fibonacci hashing, which spreads a checksum over all 64 bits.
_GOLDEN_RATIO, _FOLD = np.uint64(0x9E3779B97F4A7C15), np.uint64(29)
_STEM_LETTERS = 5
_ACCENT = re.compile("[\u0300-\u036f]")
#: A part of a speaker's label, such as Mary and Ann in MaryAnn_B.
_LABEL_PART = re.compile(r"[^\W_][^\W_A-Z]{2,}")


def word_feature(batch: Batch, name: str) -> Column:
    """`name` is a field, a tag or a flag of the language module, or a function below."""
    if name not in batch.features:
        language = batch.languages[0]
        if name in WORD:
            batch.features[name] = WORD[name](batch)
        elif name.startswith("is_") and name[3:] in language.flags:
            batch.features[name] = batch.flag(name[3:])
        elif name.startswith("has_") and name[4:] in language.flags:
            batch.features[name] = batch.first_child(batch.flag(name[4:])) >= 0
        elif name in FIELDS or name in language.tags or is_feats_entry(name):
            batch.features[name] = batch.column(name)
        else:
            raise UsageError(
                f"unknown feature '{name}', or one that this configuration does not learn; see docs/features.md"
            )
    return batch.features[name]


def feature_at(batch: Batch, nodes: Nodes, path: str) -> Column:
    """Follow a name such as `parent.marker.lemma` from these nodes. A missing neighbour has an empty value."""
    *steps, name = path.split(".")
    for step in steps:
        if step in STEPS:
            nodes = batch.step(step, nodes)
        else:
            nodes = np.where(nodes >= 0, neighbour(batch, step)[nodes], NOWHERE)
    column, exists = word_feature(batch, name)[nodes], nodes >= 0
    if exists.all():
        return column
    return column.where(exists, "") if isinstance(column, Symbols) else column * exists


def neighbour(batch: Batch, name: str) -> Array:
    """A function below, or else the first child that has the flag of this name."""
    key = f"{name}."
    if key not in batch.features:
        if name not in NEIGHBOUR and name not in batch.languages[0].flags:
            raise UsageError(f"unknown neighbour '{name}' in a feature; docs/features.md lists them")
        batch.features[key] = NEIGHBOUR[name](batch) if name in NEIGHBOUR else batch.first_child(batch.flag(name))
    return np.asarray(batch.features[key])


def word_hashes(batch: Batch, name: str) -> Array:
    """A well-mixed 64-bit number for each word's value."""
    key = f"#{name}"
    if key not in batch.features:
        column = as_symbols(word_feature(batch, name))
        mixed = (column.names.hashes.astype(np.uint64) + np.uint64(1)) * _GOLDEN_RATIO
        batch.features[key] = (mixed ^ (mixed >> _FOLD))[column.codes]
    return np.asarray(batch.features[key])


def _climb(batch: Batch, stop: Mask) -> Array:
    """For each node, the nearest one at or above it where `stop` holds, or its root."""
    target = np.where(stop | (batch.parent < 0), np.arange(len(batch)), batch.parent)
    for _ in range(int(batch.depth.max(initial=0)).bit_length()):
        target = target[target]
    return target


@NEIGHBOUR.add
def predicate(batch: Batch) -> Array:
    """the head of its clause"""
    return _climb(batch, batch.flag("clause") | batch.flag("verb") | (neighbour(batch, "subject") >= 0))


@NEIGHBOUR.add
def clause_subject(batch: Batch) -> Array:
    """the subject of its clause"""
    subject = neighbour(batch, "subject")
    verb_with_subject = _climb(batch, (subject >= 0) | ~batch.flag("shares_subject"))
    return subject[verb_with_subject[neighbour(batch, "predicate")]]


@NEIGHBOUR.add
def speaker(batch: Batch) -> Array:
    """the speaker of its quotation"""
    return batch.speech.quoted_by


@NEIGHBOUR.add
def agreeing_noun(batch: Batch) -> Array:
    """the nearest earlier noun that agrees with it"""
    nodes, number, gender = np.arange(len(batch)), batch.column("number"), batch.column("gender")
    nominal = (batch.flag("noun") | batch.flag("name")) & ~batch.flag("name_part")
    pronoun, nearest = batch.flag("pronoun"), np.full(len(batch), NOWHERE)

    def agreeing(column: Symbols, code: int) -> Mask:
        return (column.codes == code) | column.equals(UNKNOWN) | (column.names[code] == UNKNOWN)

    kinds = set(zip(number.codes[pronoun].tolist(), gender.codes[pronoun].tolist(), strict=True))
    for number_code, gender_code in kinds:
        fits = nominal & agreeing(number, number_code) & agreeing(gender, gender_code)
        asking = pronoun & (number.codes == number_code) & (gender.codes == gender_code)
        nearest[asking] = np.maximum.accumulate(np.where(fits, nodes, NOWHERE))[asking]
    return np.where(nearest >= batch.document_start[batch.document], nearest, NOWHERE)


@WORD.add
def relation(batch: Batch) -> Symbols:
    """relation, without its subtype"""
    return batch.column("deprel").map(lambda deprel: deprel.partition(":")[0])


@WORD.add
def context(batch: Batch) -> Symbols:
    """function and parent"""
    return joined(batch.column("function"), as_symbols(feature_at(batch, np.arange(len(batch)), "parent.lemma")))


@WORD.add
def nominative(batch: Batch) -> Symbols:
    """nominative form, if a pronoun"""
    given = batch.column("nominative")
    return given.where(~given.equals(UNKNOWN), batch.column("lemma")).where(batch.flag("pronoun"), "NA")


@WORD.add
def named_class(batch: Batch) -> Symbols:
    """class of named entity"""
    return batch.column("entity_class").where(~batch.column("ne").equals(""), UNKNOWN)


@WORD.add
def fine_tag(batch: Batch) -> Symbols:
    """fine part of speech, or else the kind of pronoun"""
    xpos = batch.column("xpos")
    return xpos.where(~xpos.equals("_"), joined(batch.column("upos"), batch.column("PronType")))


@WORD.add
def base_form(batch: Batch) -> Symbols:
    """word without its case ending"""
    return base_forms(batch)


@WORD.add
def stem(batch: Batch) -> Symbols:
    """first five letters"""
    return batch.column("lemma").map(stem_of)


def stem_of(word: str) -> str:
    return (word if word.isascii() else _ACCENT.sub("", unicodedata.normalize("NFD", word)))[:_STEM_LETTERS]


def lemma_letters(batch: Batch, backward: bool) -> Array:
    """A lemma's first or last eight letters as the bytes of one number, so that pairs compare them in one step."""
    key = f"letters{backward}"
    if key not in batch.features:
        lemma = batch.column("lemma")
        letters = np.array([name[::-1] for name in lemma.names] if backward else lemma.names, "U8").view(np.uint32)
        as_bytes = np.where(letters > 0, letters % 255 + 1, 0).astype(np.uint8)  # 0 stays for "no letter"
        batch.features[key] = as_bytes.view("<u8")[lemma.codes]
    return np.asarray(batch.features[key])


@WORD.add
def ending(batch: Batch) -> Symbols:
    """last four letters of the lemma"""
    return batch.column("lemma").map(lambda lemma: lemma[-4:])


@WORD.add
def suffix(batch: Batch) -> Symbols:
    """last two letters"""
    return batch.column("word").map(lambda word: word[-2:])


@WORD.add
def shape(batch: Batch) -> Symbols:
    """capitals and digits"""

    def describe(form: str) -> str:
        if form.isupper():
            return "AA" if len(form) > 1 else "A"
        if form[:1].isupper():
            return "Aa"
        if form[:1].isdigit():
            return "9"
        return "a" if re.search(r"\w", form) else form

    return batch.column("form").map(describe)


@WORD.add
def lemma_length(batch: Batch) -> Array:
    """length in letters"""
    word = batch.column("lemma")
    return banded(np.fromiter(map(len, word.names), int, len(word.names)))[word.codes]


@WORD.add
def position(batch: Batch) -> Array:
    """place in the sentence"""
    return banded(np.arange(len(batch)) - batch.sentence_start[batch.sentence])


@WORD.add
def words_left(batch: Batch) -> Array:
    """words until the sentence ends"""
    return banded(batch.sentence_start[batch.sentence + 1] - np.arange(len(batch)))


@WORD.add
def sentence_number(batch: Batch) -> Array:
    """place in the document"""
    return np.minimum(batch.sentence - batch.sentence[batch.document_start[batch.document]], 12)


@WORD.add
def depth(batch: Batch) -> Array:
    """depth in the tree"""
    return banded(batch.depth)


@WORD.add
def dependents(batch: Batch) -> Array:
    """number of dependents"""
    return banded(np.bincount(batch.parent[(batch.parent >= 0) & ~batch.flag("punctuation")], minlength=len(batch)))


@WORD.add
def parent_offset(batch: Batch) -> Array:
    """words from its parent"""
    return np.where(batch.parent >= 0, np.clip(np.arange(len(batch)) - batch.parent, -10, 10), 0)


@WORD.add
def is_zero(batch: Batch) -> Mask:
    """is a zero"""
    return batch.is_zero


@WORD.add
def is_quoted(batch: Batch) -> Mask:
    """is in a quotation"""
    return batch.speech.quotation > 0


@WORD.add
def quotation_age(batch: Batch) -> Array:
    """sentences since the last quotation began, plus one"""
    begins = np.diff(batch.speech.quotations_so_far, prepend=0) > 0
    start = np.maximum.accumulate(np.where(begins, np.arange(len(batch)), NOWHERE))
    age = np.minimum(batch.sentence - batch.sentence[start] + 1, 9)
    return np.where(start >= batch.document_start[batch.document], age, 0)


@WORD.add
def has_speaker(batch: Batch) -> Mask:
    """has a known speaker"""
    return ~batch.speech.speaker.equals("")


@WORD.add
def names_speaker(batch: Batch) -> Array:
    """is the name of its sentence's speaker"""
    return names_person(batch, np.arange(len(batch)), batch.speech.speaker)


def names_person(batch: Batch, nodes: Nodes, people: Symbols) -> Mask:
    """Whether each node's word is part of the name in the same row of `people`."""
    word = batch.column("word")
    parts = [{name.lower(), *map(str.lower, _LABEL_PART.findall(name))} for name in people.names]
    named = word[nodes].is_in(set().union(*parts))
    rows = np.flatnonzero(named)
    people_named = zip(people.codes[rows].tolist(), word.codes[nodes[rows]].tolist(), strict=True)
    named[rows] = [word.names[code] in parts[person] for person, code in people_named]
    return named


@WORD.add
def scheme(batch: Batch) -> Symbols:
    """annotation scheme, which is its language's unless `# scheme` names another"""
    # A language without a module is read by the generic one, and gets the scheme that was learned with that.
    codes = (language.code if len(language.sources) > 1 else GENERIC for language in batch.languages)
    schemes = (heading(document, "scheme") or code for document, code in zip(batch.documents, codes, strict=True))
    return Symbols.of(schemes)[batch.document]


@WORD.add
def is_projected(batch: Batch) -> Mask:
    """was labelled by projection"""
    return np.array([heading(document, "scheme") == PROJECTED for document in batch.documents], bool)[batch.document]
