"""Pair features of how alike two mentions are in their words."""

from collections.abc import Callable

import numpy as np

from ubiu_proj.base.columns import Array, Mask, Symbols, as_symbols, distinct
from ubiu_proj.features.mention import symbols, word_bits
from ubiu_proj.features.pair import agreement, both, rank_among, verdict
from ubiu_proj.features.registry import PAIR
from ubiu_proj.features.word import lemma_letters, neighbour, word_feature, word_hashes
from ubiu_proj.mentions.tables import Pairs

_LONGEST_STRING, _SHORTEST_PART = 40, 3
_AFFINITY_STEPS = 40


def _compare_strings(pairs: Pairs, column: Symbols, test: Callable[[str, str], bool]) -> Mask:
    """The test runs once for each distinct pair of strings."""
    names = column.names
    keys, codes = distinct(column.codes[pairs.antecedent].astype(np.int64) * len(names) + column.codes[pairs.anaphor])
    earlier, later = map(names.at, np.divmod(keys, max(1, len(names))))
    return np.fromiter(map(test, earlier, later), bool, len(keys))[codes]


def _either_contains(a: str, b: str) -> bool:
    return a in b or b in a


@PAIR.add
def head_match(pairs: Pairs) -> Symbols:
    """the heads are the same string"""
    return verdict(np.equal(*both(pairs, "word")))


@PAIR.add
def head_substring(pairs: Pairs) -> Symbols:
    """one head is a substring of the other"""
    return verdict(_compare_strings(pairs, symbols(pairs.mentions, "word"), _either_contains))


@PAIR.add
def pronoun_match(pairs: Pairs) -> Symbols:
    """both are pronouns and the same string"""
    return verdict(np.logical_and(*both(pairs, "is_pronoun")) & np.equal(*both(pairs, "word")))


@PAIR.add
def non_pronoun_match(pairs: Pairs) -> Symbols:
    """neither is a pronoun, and they are the same string"""
    return verdict(~np.logical_or(*both(pairs, "is_pronoun")) & np.equal(*both(pairs, "word")))


@PAIR.add
def pronoun_paradigm(pairs: Pairs) -> Symbols:
    """both are forms of one pronoun"""
    pronouns = np.logical_and(*both(pairs, "is_pronoun"))
    same = np.equal(*both(pairs, "nominative")) | np.equal(*both(pairs, "word"))
    return verdict(pronouns & same, pronouns)


@PAIR.add
def both_pronouns(pairs: Pairs) -> Symbols:
    """both are pronouns"""
    earlier, later = both(pairs, "is_pronoun")
    return verdict(earlier & later, ~(earlier | later))


@PAIR.add
def both_names(pairs: Pairs) -> Symbols:
    """both are proper nouns"""
    earlier, later = both(pairs, "is_name")
    return verdict(earlier & later, ~(earlier | later))


def _phrases(pairs: Pairs, fold_case: bool) -> Symbols:
    mentions = pairs.mentions
    if "phrase" not in mentions.features:
        forms = mentions.batch.column("form").strings()
        spans = zip(*mentions.span.tolist(), strict=True)
        phrases = (" ".join(forms[first : min(last + 1, first + _LONGEST_STRING)]) for first, last in spans)
        mentions.features["phrase"] = Symbols.of(phrases)
    phrase = as_symbols(mentions.features["phrase"])
    return phrase.map(str.lower) if fold_case else phrase


@PAIR.add
def string_match(pairs: Pairs) -> Symbols:
    """they are the same string"""
    codes = _phrases(pairs, False).codes
    return verdict(codes[pairs.antecedent] == codes[pairs.anaphor])


@PAIR.add
def caseless_string_match(pairs: Pairs) -> Symbols:
    """they are the same string, case aside"""
    codes = _phrases(pairs, True).codes
    return verdict(codes[pairs.antecedent] == codes[pairs.anaphor])


@PAIR.add
def substring_match(pairs: Pairs) -> Symbols:
    """one is a substring of the other"""
    return verdict(_compare_strings(pairs, _phrases(pairs, False), _either_contains))


@PAIR.add
def caseless_substring_match(pairs: Pairs) -> Symbols:
    """one is a substring of the other, case aside"""
    return verdict(_compare_strings(pairs, _phrases(pairs, True), _either_contains))


@PAIR.add
def alias(pairs: Pairs) -> Symbols:
    """one is an acronym or abbreviation of the other"""
    shape = symbols(pairs.mentions, "shape").equals("AA")
    acronym = agreement(pairs, "initials")[0] & (shape[pairs.antecedent] | shape[pairs.anaphor])
    word = symbols(pairs.mentions, "word")
    short = word.test(lambda value: len(value) > 2 and value.endswith("."))
    rows = np.flatnonzero(short[pairs.antecedent] != short[pairs.anaphor])
    acronym[rows] |= _compare_strings(pairs[rows], word, lambda a, b: a.startswith(b[:-1]) or b.startswith(a[:-1]))
    return verdict(acronym & np.not_equal(*both(pairs, "word")))


def set_relation(earlier: Array, later: Array) -> Symbols:
    shared = earlier & later
    cases = {
        "neither has any": (earlier | later) == 0,
        "only the anaphor": earlier == 0,
        "only the antecedent": later == 0,
        "equal": earlier == later,
        "fewer": shared == later,
        "more": shared == earlier,
        "overlap": shared != 0,
    }
    return Symbols.choice(cases, "disjoint")


@PAIR.add
def modifier_overlap(pairs: Pairs) -> Symbols:
    """the anaphor's modifiers, beside the antecedent's"""
    return set_relation(*both(pairs, "modifiers"))


@PAIR.add
def name_overlap(pairs: Pairs) -> Symbols:
    """the anaphor's name, beside the antecedent's"""
    return set_relation(*both(pairs, "name"))


@PAIR.add
def shared_modifiers(pairs: Pairs) -> Array:
    """modifiers in common"""
    return np.bitwise_count(np.bitwise_and(*both(pairs, "modifiers")))


@PAIR.add
def shared_surroundings(pairs: Pairs) -> Array:
    """nearby words in common"""
    return np.bitwise_count(np.bitwise_and(*both(pairs, "surroundings")))


@PAIR.add
def head_as_modifier(pairs: Pairs) -> Array:
    """the anaphor's head modifies the antecedent (1), the reverse (2), or both"""
    bit = word_bits(word_hashes(pairs.mentions.batch, "stem")[pairs.mentions.head])
    earlier, later = both(pairs, "modifiers")
    return ((earlier & bit[pairs.anaphor]) != 0) + np.int8(2) * ((later & bit[pairs.antecedent]) != 0)


def _shared_letters(pairs: Pairs, backward: bool) -> Array:
    """Up to 8; and 10 more where those letters are the whole of one lemma, as in a compound."""
    letters = lemma_letters(pairs.mentions.batch, backward)[pairs.mentions.head]
    difference = letters[pairs.antecedent] ^ letters[pairs.anaphor]
    equal_low_bits = np.bitwise_count(~difference & (difference - np.uint64(1)))
    shared = equal_low_bits // 8
    is_whole = (shared >= _SHORTEST_PART) & (shared >= np.minimum(*both(pairs, "lemma_length")))
    return shared + np.uint8(10) * is_whole


@PAIR.add
def shared_beginning(pairs: Pairs) -> Array:
    """first letters in common"""
    return _shared_letters(pairs, False)


@PAIR.add
def shared_ending(pairs: Pairs) -> Array:
    """last letters in common"""
    return _shared_letters(pairs, True)


@PAIR.add
def type_affinity(pairs: Pairs) -> Array:
    """how likely they are of one entity type"""
    shares = np.asarray(word_feature(pairs.mentions.batch, "type_shares"))[pairs.mentions.head]
    affinity = np.einsum("ij,ij->i", shares.take(pairs.antecedent, 0), shares.take(pairs.anaphor, 0))
    return np.round(_AFFINITY_STEPS * affinity).astype(np.int8)


@PAIR.add
def title_match(pairs: Pairs) -> Mask:
    """one's lemma is that of the other's apposition"""
    batch, (earlier, later) = pairs.mentions.batch, pairs.heads
    lemma, title = batch.column("lemma").codes, neighbour(batch, "apposition")
    title = np.where(title >= 0, lemma[title], -1)
    return (title[earlier] == lemma[later]) | (title[later] == lemma[earlier])


@PAIR.add
def repeats_name(pairs: Pairs) -> Mask:
    """the antecedent is the last mention with the anaphor's very name"""
    same = np.logical_and(*both(pairs, "is_name")) & np.equal(*both(pairs, "content")) & np.equal(*both(pairs, "lemma"))
    return same & (rank_among(pairs, same) == 0)
