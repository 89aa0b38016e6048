"""Features of a candidate antecedent and an anaphor.

A name is a function below, or a mention feature behind one of these prefixes:

- `antecedent.` and `anaphor.`: the value of that mention;
- `both.`: the two values joined;
- `same.`: C where they are equal, I where they differ, and NA where one is unknown.

`a+b` joins two features. In the papers' terms the antecedent is m_j and the anaphor m_k.
"""

from collections.abc import Callable

import numpy as np

from ..columns import Array, Column, Symbols, as_symbols, distinct, joined, rank_in_run
from ..errors import UsageError
from ..mentions import Pairs
from ..words import UNKNOWN
from .mention import mention_feature, numbers, symbols
from .registry import PAIR, banded
from .word import lemma_letters, names_person, neighbour, word_feature, word_hashes

_UNKNOWN_VALUES = (UNKNOWN, "", "_", "NA")
_LONGEST_STRING = 40


def pair_feature(pairs: Pairs, name: str) -> Column:
    if name in pairs.learned:
        return pairs.learned[name]
    if name in PAIR:
        return PAIR[name](pairs)
    if "+" in name:
        left, _, right = name.partition("+")
        return joined(as_symbols(pair_feature(pairs, left)), as_symbols(pair_feature(pairs, right)))
    prefix, _, rest = name.partition(".")
    if prefix in ("antecedent", "anaphor"):
        return mention_feature(pairs.mentions, rest)[getattr(pairs, prefix)]
    if prefix == "both":
        return pair_feature(pairs, f"antecedent.{rest}+anaphor.{rest}")
    if prefix == "same":
        return _verdict(*agreement(pairs, rest))
    raise UsageError(f"unknown feature '{name}'; docs/features.md lists them")


def known_values(column: Column) -> Array:
    """The values as numbers, with 0 for an unknown one."""
    if isinstance(column, Symbols):
        return np.where(column.test(_UNKNOWN_VALUES.__contains__), 0, column.codes + 1)
    return column + np.int8(1) if column.dtype == bool else column


def agreement(pairs: Pairs, name: str) -> tuple[Array, Array]:
    key = f"{name}?"
    if key not in pairs.mentions.features:
        pairs.mentions.features[key] = known_values(mention_feature(pairs.mentions, name))
    earlier, later = _both(pairs, key)
    known = (earlier != 0) & (later != 0)
    return known & (earlier == later), known & (earlier != later)


def _verdict(compatible: Array, incompatible: Array | None = None) -> Symbols:
    incompatible = ~compatible if incompatible is None else incompatible & ~compatible
    return Symbols(compatible + np.int32(2) * incompatible, ["NA", "C", "I"])


def _both(pairs: Pairs, name: str) -> tuple[Array, Array]:
    column = numbers(pairs.mentions, name)
    return column[pairs.antecedent], column[pairs.anaphor]


def _between(pairs: Pairs, counts: Array) -> Array:
    """How much a running count over the words grows from one head to the other."""
    at_head = counts[pairs.mentions.head]
    return at_head[pairs.anaphor] - at_head[pairs.antecedent]


def _compare_strings(pairs: Pairs, column: Symbols, test: Callable[[str, str], bool]) -> Array:
    """The test runs once for each distinct pair of strings."""
    names = column.names
    keys, codes = distinct(column.codes[pairs.antecedent].astype(np.int64) * len(names) + column.codes[pairs.anaphor])
    earlier, later = (map(names.__getitem__, part.tolist()) for part in np.divmod(keys, max(1, len(names))))
    return np.fromiter(map(test, earlier, later), bool, len(keys))[codes]


def _either_contains(a: str, b: str) -> bool:
    return a in b or b in a


@PAIR.add
def head_match(pairs: Pairs) -> Symbols:
    """the heads are the same string"""
    return _verdict(np.equal(*_both(pairs, "word")))


@PAIR.add
def head_substring(pairs: Pairs) -> Symbols:
    """one head is a substring of the other"""
    return _verdict(_compare_strings(pairs, symbols(pairs.mentions, "word"), _either_contains))


@PAIR.add
def pronoun_match(pairs: Pairs) -> Symbols:
    """both are pronouns and the same string"""
    return _verdict(np.logical_and(*_both(pairs, "is_pronoun")) & np.equal(*_both(pairs, "word")))


@PAIR.add
def non_pronoun_match(pairs: Pairs) -> Symbols:
    """neither is a pronoun, and they are the same string"""
    return _verdict(~np.logical_or(*_both(pairs, "is_pronoun")) & np.equal(*_both(pairs, "word")))


@PAIR.add
def pronoun_paradigm(pairs: Pairs) -> Symbols:
    """both are forms of one pronoun"""
    pronouns = np.logical_and(*_both(pairs, "is_pronoun"))
    same = np.equal(*_both(pairs, "nominative")) | np.equal(*_both(pairs, "word"))
    return _verdict(pronouns & same, pronouns)


@PAIR.add
def both_pronouns(pairs: Pairs) -> Symbols:
    """both are pronouns"""
    earlier, later = _both(pairs, "is_pronoun")
    return _verdict(earlier & later, ~(earlier | later))


@PAIR.add
def both_names(pairs: Pairs) -> Symbols:
    """both are proper nouns"""
    earlier, later = _both(pairs, "is_name")
    return _verdict(earlier & later, ~(earlier | later))


def _phrases(pairs: Pairs, fold_case: bool) -> Symbols:
    mentions = pairs.mentions
    if "phrase" not in mentions.features:
        forms = mentions.text.column("form").strings()
        spans = zip(*mentions.span.tolist(), strict=True)
        phrases = (" ".join(forms[first : min(last + 1, first + _LONGEST_STRING)]) for first, last in spans)
        mentions.features["phrase"] = Symbols.of(phrases)
    phrase = as_symbols(mentions.features["phrase"])
    return phrase.map(str.lower) if fold_case else phrase


@PAIR.add
def string_match(pairs: Pairs) -> Symbols:
    """they are the same string"""
    codes = _phrases(pairs, False).codes
    return _verdict(codes[pairs.antecedent] == codes[pairs.anaphor])


@PAIR.add
def caseless_string_match(pairs: Pairs) -> Symbols:
    """they are the same string, case aside"""
    codes = _phrases(pairs, True).codes
    return _verdict(codes[pairs.antecedent] == codes[pairs.anaphor])


@PAIR.add
def substring_match(pairs: Pairs) -> Symbols:
    """one is a substring of the other"""
    return _verdict(_compare_strings(pairs, _phrases(pairs, False), _either_contains))


@PAIR.add
def caseless_substring_match(pairs: Pairs) -> Symbols:
    """one is a substring of the other, case aside"""
    return _verdict(_compare_strings(pairs, _phrases(pairs, True), _either_contains))


@PAIR.add
def alias(pairs: Pairs) -> Symbols:
    """one is an acronym or abbreviation of the other"""
    shape = symbols(pairs.mentions, "shape").equals("AA")
    acronym = agreement(pairs, "initials")[0] & (shape[pairs.antecedent] | shape[pairs.anaphor])
    word = symbols(pairs.mentions, "word")
    short = word.test(lambda value: len(value) > 2 and value.endswith("."))
    rows = np.flatnonzero(short[pairs.antecedent] != short[pairs.anaphor])
    acronym[rows] |= _compare_strings(pairs[rows], word, lambda a, b: a.startswith(b[:-1]) or b.startswith(a[:-1]))
    return _verdict(acronym & np.not_equal(*_both(pairs, "word")))


@PAIR.add
def sentence_distance(pairs: Pairs) -> Array:
    """sentences apart"""
    return _between(pairs, pairs.mentions.text.sentence)


@PAIR.add
def sentences_apart(pairs: Pairs) -> Array:
    """sentences apart, roughly"""
    return banded(sentence_distance(pairs))


@PAIR.add
def words_apart(pairs: Pairs) -> Array:
    """words apart"""
    return banded(pairs.heads[1] - pairs.heads[0])


@PAIR.add
def mentions_apart(pairs: Pairs) -> Array:
    """mentions apart"""
    return banded(pairs.anaphor - pairs.antecedent)


@PAIR.add
def gap(pairs: Pairs) -> Array:
    """words between the two phrases"""
    span = pairs.mentions.span
    return np.clip(span[0, pairs.anaphor] - span[1, pairs.antecedent], -1, 8)


@PAIR.add
def subjects_between(pairs: Pairs) -> Array:
    """subjects between them"""
    subjects = np.cumsum(numbers(pairs.mentions, "is_subject"))
    return banded(subjects[pairs.anaphor - 1] - subjects[pairs.antecedent])


@PAIR.add
def paragraphs_apart(pairs: Pairs) -> Array:
    """paragraphs apart"""
    return np.minimum(_between(pairs, pairs.mentions.text.speech.paragraph), 6)


@PAIR.add
def turns_apart(pairs: Pairs) -> Array:
    """changes of speaker between them"""
    return np.minimum(_between(pairs, pairs.mentions.text.speech.turn), 8)


@PAIR.add
def quotations_apart(pairs: Pairs) -> Array:
    """quotations begun between them"""
    return np.minimum(_between(pairs, pairs.mentions.text.speech.quotations_so_far), 8)


@PAIR.add
def speech(pairs: Pairs) -> Symbols:
    """how they relate in dialogue"""
    text, (earlier, later) = pairs.mentions.text, pairs.heads
    talk = text.speech
    known, speaks, hears = ~talk.speaker.equals("")[later], talk.speaker.codes, talk.addressee.codes
    first, second = talk.quotation[earlier], talk.quotation[later]
    cases = {
        "speaks the anaphor": talk.quoted_by[later] == earlier,
        "spoken by the anaphor": talk.quoted_by[earlier] == later,
        "same quotation": (first > 0) & (first == second),
        "two quotations": (first > 0) & (second > 0),
        "quoted, then not": first > 0,
        "not quoted, then quoted": second > 0,
        "same speaker and addressee": known & (speaks[earlier] == speaks[later]) & (hears[earlier] == hears[later]),
        "same speaker": known & (speaks[earlier] == speaks[later]),
        "they talk to each other": known & (hears[earlier] == speaks[later]) & (speaks[earlier] == hears[later]),
        "addressee speaks": known & (hears[earlier] == speaks[later]),
        "speaker is addressed": known & (speaks[earlier] == hears[later]),
        "speaker speaks next": known & (speaks[earlier] == talk.next_speaker.codes[later]),
        "other speaker": known,
    }
    return Symbols.choice(cases, "narration")


@PAIR.add
def speaker_named(pairs: Pairs) -> Array:
    """one is the name of the other's speaker (1, 2), addressee (3, 4) or next speaker (5, 6)"""
    text, (earlier, later) = pairs.mentions.text, pairs.heads
    result = np.zeros(len(pairs), np.int8)
    rows = np.flatnonzero(~text.speech.speaker.equals("")[later])
    earlier, later = earlier[rows], later[rows]
    for value, people in ((5, text.speech.next_speaker), (3, text.speech.addressee), (1, text.speech.speaker)):
        result[rows[names_person(text, later, people[earlier])]] = value + 1
        result[rows[names_person(text, earlier, people[later])]] = value
    return result


@PAIR.add
def syntax(pairs: Pairs) -> Symbols:
    """how they relate in the tree"""
    rows = np.flatnonzero(sentence_distance(pairs) == 0)
    text, (earlier, later) = pairs.mentions.text, (head[rows] for head in pairs.heads)
    parent, clause, subject = text.parent, neighbour(text, "predicate"), neighbour(text, "clause_subject")
    above, conjunct = parent[later], text.flag("conjunct")
    cases = {
        "same head": earlier == later,
        "apposition": (above == earlier) & text.flag("apposition")[later],
        "conjunct": ((above == earlier) | ((above == parent[earlier]) & conjunct[earlier])) & conjunct[later],
        "subject of it": (parent[earlier] == later) & text.flag("subject")[earlier],
        "predicate of it": (above == earlier) & text.flag("subject")[later],
        "its parent": above == earlier,
        "its dependent": parent[earlier] == later,
        "its clause's noun": (parent[clause[later]] == earlier) & text.flag("relative_clause")[clause[later]],
        "subject beside it": (subject[later] == earlier) & (above == parent[earlier]),
        "its clause's subject": subject[later] == earlier,
        "the subject above": (parent[clause[later]] >= 0) & (subject[parent[clause[later]]] == earlier),
        "sibling": above == parent[earlier],
        "its grandparent": text.step("parent", above) == earlier,
        "around it": text.phrases.subtree[1, earlier] >= later,
        "inside it": text.phrases.subtree[0, later] <= earlier,
        "same clause": clause[earlier] == clause[later],
        "in the clause above": (parent[clause[later]] >= 0) & (clause[parent[clause[later]]] == clause[earlier]),
        "in a clause below": (parent[clause[earlier]] >= 0) & (clause[parent[clause[earlier]]] == clause[later]),
    }
    within = Symbols.choice(cases, "same sentence")
    codes = np.full(len(pairs), len(within.names), np.int32)
    codes[rows] = within.codes
    return Symbols(codes, [*within.names, "other sentence"])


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
    return set_relation(*_both(pairs, "modifiers"))


@PAIR.add
def name_overlap(pairs: Pairs) -> Symbols:
    """the anaphor's name, beside the antecedent's"""
    return set_relation(*_both(pairs, "name"))


@PAIR.add
def shared_modifiers(pairs: Pairs) -> Array:
    """modifiers in common"""
    return np.bitwise_count(np.bitwise_and(*_both(pairs, "modifiers")))


@PAIR.add
def shared_surroundings(pairs: Pairs) -> Array:
    """nearby words in common"""
    return np.bitwise_count(np.bitwise_and(*_both(pairs, "surroundings")))


@PAIR.add
def head_as_modifier(pairs: Pairs) -> Array:
    """the anaphor's head modifies the antecedent (1), the reverse (2), or both"""
    bit = np.uint64(1) << (word_hashes(pairs.mentions.text, "stem")[pairs.mentions.head] >> np.uint64(58))
    earlier, later = _both(pairs, "modifiers")
    return ((earlier & bit[pairs.anaphor]) != 0) + np.int8(2) * ((later & bit[pairs.antecedent]) != 0)


def _shared_letters(pairs: Pairs, backward: bool) -> Array:
    """Up to 8; and 10 more where those letters are the whole of one lemma, as in a compound."""
    letters = lemma_letters(pairs.mentions.text, backward)[pairs.mentions.head]
    difference = letters[pairs.antecedent] ^ letters[pairs.anaphor]
    shared = np.bitwise_count(~difference & (difference - np.uint64(1))) // 8
    return shared + np.uint8(10) * ((shared >= 3) & (shared >= np.minimum(*_both(pairs, "lemma_length"))))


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
    shares = np.asarray(word_feature(pairs.mentions.text, "type_shares"))[pairs.mentions.head]
    return np.round(40 * np.einsum("ij,ij->i", shares[pairs.antecedent], shares[pairs.anaphor])).astype(np.int8)


@PAIR.add
def title_match(pairs: Pairs) -> Array:
    """one's lemma is that of the other's apposition"""
    text, (earlier, later) = pairs.mentions.text, pairs.heads
    lemma, title = text.column("lemma").codes, neighbour(text, "apposition")
    title = np.where(title >= 0, lemma[title], -1)
    return (title[earlier] == lemma[later]) | (title[later] == lemma[earlier])


@PAIR.add
def nouns_between(pairs: Pairs) -> Array:
    """nouns between them, paired or not"""
    return banded(_between(pairs, np.cumsum(pairs.mentions.text.flag("noun"))))


@PAIR.add
def is_agreeing_noun(pairs: Pairs) -> Array:
    """the antecedent is the nearest noun that agrees"""
    return neighbour(pairs.mentions.text, "agreeing_noun")[pairs.heads[1]] == pairs.heads[0]


def _rank_among(pairs: Pairs, counted: Array) -> Array:
    """How many closer candidates of the same anaphor are counted."""
    before = np.cumsum(counted) - counted
    return banded(before - before[np.arange(len(pairs)) - rank_in_run(pairs.anaphor)])


def _agree(pairs: Pairs) -> Array:
    return ~(agreement(pairs, "number")[1] | agreement(pairs, "gender")[1] | agreement(pairs, "person")[1])


@PAIR.add
def agreeing_rank(pairs: Pairs) -> Array:
    """closer candidates that agree"""
    return _rank_among(pairs, _agree(pairs))


@PAIR.add
def salient_rank(pairs: Pairs) -> Array:
    """closer subjects and pronouns that agree"""
    salient = numbers(pairs.mentions, "is_subject") | numbers(pairs.mentions, "is_personal")
    return _rank_among(pairs, _agree(pairs) & salient[pairs.antecedent])


@PAIR.add
def human_rank(pairs: Pairs) -> Array:
    """closer people that agree"""
    return _rank_among(pairs, _agree(pairs) & numbers(pairs.mentions, "is_human")[pairs.antecedent])


@PAIR.add
def type_rank(pairs: Pairs) -> Array:
    """closer candidates of the anaphor's likely type"""
    return _rank_among(pairs, np.equal(*_both(pairs, "likely_type")) & ~agreement(pairs, "number")[1])


@PAIR.add
def name_rank(pairs: Pairs) -> Array:
    """closer names that agree"""
    return _rank_among(pairs, _agree(pairs) & numbers(pairs.mentions, "is_name")[pairs.antecedent])


@PAIR.add
def lemma_rank(pairs: Pairs) -> Array:
    """closer candidates with the anaphor's lemma"""
    return _rank_among(pairs, np.equal(*_both(pairs, "lemma")))
