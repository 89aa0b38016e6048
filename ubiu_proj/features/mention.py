"""Features of one mention. Any feature of a word is one too, and then describes the head."""

from functools import partial

import numpy as np

from ubiu_proj.base.columns import (
    Array,
    Column,
    Mask,
    Nodes,
    Symbols,
    as_symbols,
    distinct,
    joined,
    ranges,
    rank_in_run,
    row_keys,
    run_starts,
    sort_order,
)
from ubiu_proj.features.registry import MENTION, banded
from ubiu_proj.features.word import feature_at, neighbour, word_hashes
from ubiu_proj.mentions.tables import Mentions

#: How many words on either side of the head count for a phrase, for its surroundings and for a name.
_PHRASE_REACH, _SURROUNDINGS_REACH, _NAME_REACH = 6, 5, 4
#: So many bits of a hash choose one of a set's 64 bits.
_CHOOSING_BITS = np.uint64(6)
_HUMAN_PERCENT, _MOST_REPEATS = 50, 44


def mention_feature(mentions: Mentions, name: str) -> Column:
    if name in mentions.learned:
        return mentions.learned[name]
    if name not in mentions.features:
        anchor, _, rest = name.partition(".")
        if "+" in name:
            left, _, right = name.partition("+")
            column: Column = joined(symbols(mentions, left), symbols(mentions, right))
        elif name in MENTION:
            column = MENTION[name](mentions)
        elif anchor in ("first", "last") and rest:
            column = feature_at(mentions.batch, mentions.span[int(anchor == "last")], rest)
        else:
            column = feature_at(mentions.batch, mentions.head, name)
        mentions.features[name] = column
    return mentions.features[name]


def symbols(mentions: Mentions, name: str) -> Symbols:
    return as_symbols(mention_feature(mentions, name))


def numbers(mentions: Mentions, name: str) -> Array:
    column = mention_feature(mentions, name)
    return column.codes if isinstance(column, Symbols) else column


def _flag(mentions: Mentions, name: str) -> Mask:
    return mentions.batch.flag(name)[mentions.head]


@MENTION.add
def kind(mentions: Mentions) -> Symbols:
    """kind of mention"""
    pronoun = _flag(mentions, "pronoun")
    cases = {
        "coordination": mentions.coordinated,
        "zero": mentions.batch.is_zero[mentions.head] & ~_flag(mentions, "possessive"),
        "relative": pronoun & _flag(mentions, "relative"),
        "reflexive": pronoun & _flag(mentions, "reflexive"),
        "possessive": pronoun & _flag(mentions, "possessive"),
        "demonstrative": pronoun & _flag(mentions, "demonstrative"),
        "pronoun": pronoun,
        "name": _flag(mentions, "name"),
        "noun": _flag(mentions, "noun"),
        "verb": _flag(mentions, "verb"),
    }
    return Symbols.choice(cases, "other")


@MENTION.add
def family(mentions: Mentions) -> Symbols:
    """pronoun, name or noun"""
    return Symbols.choice({"pronoun": _flag(mentions, "pronoun"), "name": _flag(mentions, "name")}, "noun")


@MENTION.add
def number(mentions: Mentions) -> Symbols:
    """number"""
    return mentions.batch.column("number")[mentions.head].where(~mentions.coordinated, "Pl")


@MENTION.add
def person(mentions: Mentions) -> Symbols:
    """grammatical person"""
    return mentions.batch.column("person")[mentions.head].where(_flag(mentions, "pronoun"), "3")


@MENTION.add
def pronoun_person(mentions: Mentions) -> Symbols:
    """grammatical person, if a pronoun"""
    return symbols(mentions, "person").where(_flag(mentions, "pronoun"), "NA")


@MENTION.add
def is_participant(mentions: Mentions) -> Mask:
    """is in the first or second person"""
    return symbols(mentions, "person").test(lambda value: value in "12")


@MENTION.add
def is_personal(mentions: Mentions) -> Mask:
    """is a personal or possessive pronoun, or a zero"""
    return symbols(mentions, "kind").is_in({"pronoun", "possessive", "zero"})


@MENTION.add
def is_human(mentions: Mentions) -> Mask:
    """is likely a person"""
    known = symbols(mentions, "entity_class").equals("PER") | symbols(mentions, "being").equals("person")
    return known | (numbers(mentions, "animacy") > _HUMAN_PERCENT) if "animacy" in mentions.batch.features else known


@MENTION.add
def is_nested(mentions: Mentions) -> Mask:
    """is inside another noun phrase"""
    batch = mentions.batch
    parent = batch.parent[mentions.head]
    return (parent >= 0) & batch.flag("head")[parent] & ~_flag(mentions, "outside")


@MENTION.add
def is_coordination(mentions: Mentions) -> Mask:
    """is a coordination"""
    return mentions.coordinated


@MENTION.add
def length(mentions: Mentions) -> Array:
    """length in words"""
    return banded(mentions.span[1] - mentions.span[0] + 1)


@MENTION.add
def words_before_head(mentions: Mentions) -> Array:
    """words before the head"""
    return banded(mentions.head - mentions.span[0])


def _words_near(mentions: Mentions, reach: int, extent: Array | None = None) -> tuple[Array, Array]:
    """As (mention, node), the words near each head that lie in its (first, last) `extent`, or else in its sentence."""
    start = mentions.batch.sentence_start
    first, last = (start[mentions.sentence], start[mentions.sentence + 1] - 1) if extent is None else extent
    return ranges(np.maximum(first, mentions.head - reach), np.minimum(last, mentions.head + reach) + 1)


def _core_words(mentions: Mentions) -> tuple[Array, Array]:
    """The words that a repeated mention would repeat, as (mention, node)."""
    core = np.where(mentions.coordinated, mentions.span, mentions.batch.phrases.core[:, mentions.head])
    return _words_near(mentions, _PHRASE_REACH, core)


def combine_by_mention(mentions: Mentions, owner: Array, values: Array, operation: np.ufunc) -> Array:
    combined = np.zeros(len(mentions), np.uint64)
    starts = run_starts(owner)
    if len(starts):
        combined[owner[starts]] = operation.reduceat(values, starts)
    return combined


def word_bits(hashes: Array) -> Array:
    """Sets of words are kept as 64 bits, one for each word, so that a pair compares them in one step."""
    return np.uint64(1) << (hashes >> (np.uint64(64) - _CHOOSING_BITS))


def _content_stems(mentions: Mentions, owner: Array, node: Nodes) -> Array:
    """For each mention, the set of these words that have content and are not its head."""
    counts = mentions.batch.flag("content")[node] & (node != mentions.head[owner])
    bits = word_bits(word_hashes(mentions.batch, "stem")[node[counts]])
    return combine_by_mention(mentions, owner[counts], bits, np.bitwise_or)


@MENTION.add
def string(mentions: Mentions) -> Array:
    """whole phrase"""
    owner, node = _core_words(mentions)
    return combine_by_mention(mentions, owner, word_hashes(mentions.batch, "word")[node], np.add)


@MENTION.add
def content(mentions: Mentions) -> Array:
    """content words"""
    return content_hashes(mentions, "lemma")


def content_hashes(mentions: Mentions, field: str) -> Array:
    """Equal for mentions whose head and content words are equal in this field."""
    owner, node = _core_words(mentions)
    counts = mentions.batch.flag("content")[node] | (node == mentions.head[owner])
    return combine_by_mention(mentions, owner[counts], word_hashes(mentions.batch, field)[node[counts]], np.add)


@MENTION.add
def modifiers(mentions: Mentions) -> Array:
    """modifiers"""
    return _content_stems(mentions, *_core_words(mentions))


@MENTION.add
def modifier_count(mentions: Mentions) -> Array:
    """number of modifiers"""
    return np.bitwise_count(numbers(mentions, "modifiers"))


@MENTION.add
def surroundings(mentions: Mentions) -> Array:
    """content words around it"""
    return _content_stems(mentions, *_words_near(mentions, _SURROUNDINGS_REACH))


def name_words(mentions: Mentions) -> tuple[Array, Array]:
    """The words of each mention's name, wherever its head stands among them, as (mention, node)."""
    if "name_words" not in mentions.features:
        batch, is_name = mentions.batch, mentions.batch.flag("name")
        owner, node = _words_near(mentions, _NAME_REACH)
        may_count = (is_name | batch.flag("name_part"))[node] & ~mentions.coordinated[owner]
        owner, node = owner[may_count], node[may_count]
        head, parent = mentions.head[owner], batch.parent[node]
        is_attached = batch.flag("name_part")[node] & ((parent == head) | (batch.step("parent", parent) == head))
        # A parser often breaks a name apart, so names that touch count as one.
        run = np.cumsum(~(is_name & np.append(False, is_name[:-1])))
        counts = is_attached | (is_name[node] & (run[node] == run[head]))
        mentions.features["name_words"] = np.array([owner[counts], node[counts]])
    owner, node = np.asarray(mentions.features["name_words"])
    return owner, node


@MENTION.add
def name(mentions: Mentions) -> Array:
    """words of the name"""
    owner, node = name_words(mentions)
    hashes = word_hashes(mentions.batch, "stem")[node]
    two_bits = word_bits(hashes) | word_bits(hashes << _CHOOSING_BITS)  # so that two names rarely look alike
    return combine_by_mention(mentions, owner, two_bits, np.bitwise_or)


@MENTION.add
def last_name(mentions: Mentions) -> Symbols:
    """last word of the name"""
    owner, node = name_words(mentions)
    last = np.full(len(mentions), -1)
    last[owner] = node
    return as_symbols(feature_at(mentions.batch, last, "stem"))


@MENTION.add
def possessor(mentions: Mentions) -> Symbols:
    """possessor"""
    nominative = symbols(mentions, "possessive.nominative")
    return nominative.where(~nominative.equals("NA"), symbols(mentions, "possessive.lemma"))


@MENTION.add
def name_length(mentions: Mentions) -> Array:
    """words in the name"""
    return np.bincount(name_words(mentions)[0], minlength=len(mentions))


@MENTION.add
def initials(mentions: Mentions) -> Symbols:
    """initials, or the word itself if it is in capitals"""
    form = mentions.batch.column("form")
    owner, node = _core_words(mentions)
    capital = form.test(lambda value: value[:1].isupper())[node] & mentions.batch.flag("content")[node]
    letters = [""] * len(mentions)
    for row, code in zip(owner[capital].tolist(), form.codes[node[capital]].tolist(), strict=True):
        letters[row] += form.names[code][0]
    acronym = form.map(lambda value: value.replace(".", "") if value.isupper() else "")[mentions.head]
    spelled = acronym.where(acronym.test(lambda value: len(value) > 1), Symbols.of(letters))
    return spelled.map(lambda value: value if len(value) > 1 else "")


@MENTION.add
def voice(mentions: Mentions) -> Array:
    """who is speaking"""
    speech = mentions.batch.speech
    quotation, speaker = speech.quotation[mentions.head], speech.speaker.codes[mentions.head]
    return np.where(quotation > 0, len(speech.speaker.names) + quotation, speaker) + 1


@MENTION.add
def role_in_talk(mentions: Mentions) -> Array:
    """grammatical person, number and voice"""
    parts = (numbers(mentions, name) for name in ("person", "number", "voice"))
    return row_keys(parts, len(mentions)) + 1


@MENTION.add
def agreement_class(mentions: Mentions) -> Symbols:
    """person, number and gender, if a pronoun"""
    return symbols(mentions, "person+number+gender").where(_flag(mentions, "pronoun"), "")


def _repeats(mentions: Mentions, key: str, measure: str) -> Array:
    """One measure of how the value of the feature `key` recurs in the document. One sort gives all four."""
    values = distinct(numbers(mentions, key))[1]
    keys = row_keys([mentions.document, values, mentions.coordinated], len(mentions))
    order = sort_order(keys)
    before, after = rank_in_run(keys[order]), rank_in_run(keys[order][::-1])[::-1]
    gaps = np.diff(mentions.sentence[order], prepend=0, append=0) + 1
    restore = np.empty_like(order)
    restore[order] = np.arange(len(order))
    for name, counts in zip(_REPEATS, (before, after, gaps[:-1] * (before > 0), gaps[1:] * (after > 0)), strict=True):
        mentions.features[f"{key}_{name}"] = np.minimum(banded(counts[restore]), _MOST_REPEATS)
    return numbers(mentions, f"{key}_{measure}")


_REPEATS = {
    "before": "earlier mentions with its {}",
    "after": "later mentions with its {}",
    "gap_before": "sentences since its {} last occurred",
    "gap_after": "sentences until its {} recurs",
}
for _key, _in_words in (("lemma", "lemma"), ("content", "content words"), ("stem", "stem")):
    for _measure, _description in _REPEATS.items():
        MENTION[f"{_key}_{_measure}"] = _feature = partial(_repeats, key=_key, measure=_measure)
        _feature.__doc__ = _description.format(_in_words)


@MENTION.add
def subject_rank(mentions: Mentions) -> Array:
    """subjects before it in its sentence"""
    subjects: Array = np.cumsum(_flag(mentions, "subject")) - _flag(mentions, "subject")
    first = np.arange(len(mentions)) - rank_in_run(mentions.sentence)
    return np.minimum(subjects - subjects[first], 5)


@MENTION.add
def is_speaker(mentions: Mentions) -> Mask:
    """speaks a quotation"""
    return np.isin(mentions.head, neighbour(mentions.batch, "speaker"))
