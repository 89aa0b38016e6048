"""Features of what grammar allows: agreement, binding, contrast and names. The facts come from the language module."""

from enum import IntEnum

import numpy as np

from ubiu_proj.base.columns import Array, Mask, Symbols
from ubiu_proj.features.mention import combine_by_mention, name_words, numbers, symbols, word_bits
from ubiu_proj.features.pair import both, rank_among, verdict
from ubiu_proj.features.registry import MENTION, NEIGHBOUR, PAIR
from ubiu_proj.features.word import neighbour, word_hashes
from ubiu_proj.mentions.tables import Mentions, Pairs
from ubiu_proj.text.batch import Batch
from ubiu_proj.text.words import NOWHERE

#: A set of agreement classes has a bit for each: masculine, feminine, neuter and plural.
_CLASS = {"M": 1, "F": 2, "N": 4, "P": 8}
_ANY_CLASS, _HE_OR_SHE = sum(_CLASS.values()), _CLASS["M"] | _CLASS["F"]
#: In `traits`, the lower bit of each two.
_LOWER_BITS = np.uint64(0b01_01_01_01_01)
_DEEPEST = 4


class Conflict(IntEnum):
    """Why two mentions, or their entities, cannot be one."""

    NONE = 0
    SEX = 1
    NUMBER = 2
    ANIMACY = 3
    AGREEMENT = 4
    SAME_CLAUSE = 5
    COORDINATION = 6
    CONTRAST = 7
    NAMES = 8


@MENTION.add
def agreement_classes(mentions: Mentions) -> Array:
    """classes of pronoun that it goes with"""
    column = mentions.batch.column("agreement")
    bits = np.array([sum(_CLASS.get(letter, 0) for letter in name) or _ANY_CLASS for name in column.names], np.uint8)
    return np.where(mentions.coordinated, _ANY_CLASS, bits[column.codes[mentions.head]])


@MENTION.add
def is_third_person(mentions: Mentions) -> Mask:
    """is a personal pronoun of the third person"""
    return numbers(mentions, "is_personal") & ~numbers(mentions, "is_participant")


@PAIR.add
def agrees(pairs: Pairs) -> Symbols:
    """the pronoun agrees with the other in gender and number"""
    earlier, later = both(pairs, "agreement_classes")
    known = np.logical_or(*both(pairs, "is_third_person")) & (earlier != _ANY_CLASS) & (later != _ANY_CLASS)
    return verdict(known & ((earlier & later) != 0), known)


@MENTION.add
def is_inflected(mentions: Mentions) -> Mask:
    """differs from its lemma"""
    return (word_hashes(mentions.batch, "word") != word_hashes(mentions.batch, "lemma"))[mentions.head]


@PAIR.add
def fitting_rank(pairs: Pairs) -> Array:
    """closer candidates that grammar allows"""
    earlier, later = both(pairs, "traits")
    allowed = ~agrees(pairs).equals("I") & ((earlier & opposite(later)) == 0) & ~is_bound(pairs)
    return rank_among(pairs, allowed & np.equal(*both(pairs, "is_participant")))


def _exclusions(mentions: Mentions) -> list[tuple[Array, Array]]:
    """Pairs of kinds of mention that no entity has both of. Only near-certain signs count."""
    sex, being, number = (symbols(mentions, name) for name in ("sex", "being", "number"))
    classes, third = numbers(mentions, "agreement_classes"), numbers(mentions, "is_third_person")
    single, pronoun, noun = ~mentions.coordinated, numbers(mentions, "is_pronoun"), numbers(mentions, "is_noun")
    sexed = single & ~number.equals("Pl") & ~sex.equals("U")
    named, speaker = sexed & numbers(mentions, "is_name"), symbols(mentions, "person").equals("1") & number.equals("Sg")
    somebody = named | (sexed & pronoun) | speaker
    lifeless = noun & single & being.is_in({"thing", "abstract", "time"}) & (classes & _HE_OR_SHE == 0)
    several = noun & single & number.equals("Pl") & being.equals("person") & numbers(mentions, "is_inflected")
    return [
        (sexed & sex.equals("M"), sexed & sex.equals("F")),
        (somebody, several),
        (named, third & (classes == _CLASS["P"])),
        (somebody, lifeless),
        (named | (sexed & pronoun), third & (classes == _CLASS["N"])),
    ]


#: The conflict behind each of those pairs. `traits` has two bits for each, one for either side.
TRAIT_CONFLICTS = (Conflict.SEX, Conflict.NUMBER, Conflict.NUMBER, Conflict.ANIMACY, Conflict.ANIMACY)


@MENTION.add
def traits(mentions: Mentions) -> Array:
    """what it tells of its entity's sex, number and animacy"""
    bits = np.zeros(len(mentions), np.uint64)
    for place, (one, other) in enumerate(_exclusions(mentions)):
        bits |= ((one & ~other) + 2 * (other & ~one)).astype(np.uint64) << np.uint64(2 * place)
    return bits


def opposite(bits: Array) -> Array:
    """The traits that these exclude."""
    return ((bits & _LOWER_BITS) << 1) | ((bits >> 1) & _LOWER_BITS)


@NEIGHBOUR.add
def understood_subject(batch: Batch) -> Array:
    """who does what its verb says, also where an earlier clause names them"""
    nodes, flag = np.arange(len(batch)), batch.flag
    subject, parent = np.append(neighbour(batch, "subject"), NOWHERE), np.append(batch.parent, NOWHERE)
    direct = np.append(batch.first_child(flag("object")), NOWHERE)
    is_person = np.append(batch.column("being").equals("person"), False)
    controls = np.append(flag("object_control"), False)
    shares, joined = np.append(flag("shares_subject"), False), np.append(flag("conjunct"), False)
    # In "made them cheaper", a parser may take the pronoun for the subject of what follows it.
    clause = np.where(flag("subject"), parent[batch.parent], batch.parent)
    found = subject[clause]
    clause = np.where(batch.column("function").equals("indirect"), NOWHERE, clause)  # too often the subject above
    for _ in range(_DEEPEST):
        clause, below = np.where((found < 0) & shares[clause], parent[clause], NOWHERE), clause
        doer = np.where(joined[below] | (direct[clause] == nodes), NOWHERE, direct[clause])
        # "She sent Tom to fetch her": where the clause above has a person for its object, either may be meant.
        unclear = is_person[doer] & ~controls[clause]
        controlled = (doer >= 0) & controls[clause]
        found = np.where(found < 0, np.select([controlled, unclear], [doer, NOWHERE], subject[clause]), found)
        clause = np.where(unclear, NOWHERE, clause)
    return np.where(found == nodes, NOWHERE, found)


def bound_to(mentions: Mentions) -> Array:
    """For an object pronoun, the mention that it cannot be since that is its verb's subject."""
    batch = mentions.batch
    subject = neighbour(batch, "understood_subject")[mentions.head]
    row = np.where(batch.flag("disjoint_object")[mentions.head], mentions.at(subject), NOWHERE)
    # A coordination is the subject as a whole, and stands right before its first conjunct.
    before = np.maximum(row - 1, 0)
    return np.where((row > 0) & mentions.coordinated[before] & (mentions.head[before] == subject), before, row)


@PAIR.add
def is_bound(pairs: Pairs) -> Mask:
    """one is the object of a verb whose subject is the other"""
    subject = bound_to(pairs.mentions)
    return (subject[pairs.anaphor] == pairs.antecedent) | (subject[pairs.antecedent] == pairs.anaphor)


@NEIGHBOUR.add
def later_subject(batch: Batch) -> Array:
    """for a word in an opening clause or phrase, the subject of the main clause that follows"""
    nodes, subject = np.arange(len(batch)), np.append(neighbour(batch, "subject"), NOWHERE)
    found, branch = np.full(len(batch), NOWHERE), nodes
    opens = np.append(batch.flag("shares_subject") | batch.column("function").equals("oblique"), False)
    for _ in range(_DEEPEST):
        above = batch.step("parent", branch)
        fits = (found < 0) & opens[branch] & (subject[above] > branch) & (subject[above] > nodes) & (branch != nodes)
        found, branch = np.where(fits, subject[above], found), above
    return found


@PAIR.add
def is_cataphora(pairs: Pairs) -> Mask:
    """the pronoun opens a sentence whose subject is the other"""
    mentions = pairs.mentions
    subject = neighbour(mentions.batch, "later_subject")[mentions.head]
    waiting = np.where(numbers(mentions, "is_third_person"), subject, NOWHERE)
    return waiting[pairs.antecedent] == pairs.heads[1]


def _children_as_bits(mentions: Mentions, wanted: Mask) -> Array:
    batch = mentions.batch
    children = np.flatnonzero(wanted & (batch.parent >= 0))
    bits = np.zeros(len(batch), np.uint64)
    hashes = word_hashes(batch, "stem")[children]
    np.bitwise_or.at(bits, batch.parent[children], word_bits(hashes))
    return bits[mentions.head]


@MENTION.add
def telling_words(mentions: Mentions) -> Array:
    """words that tell it from others of its kind"""
    flag = mentions.batch.flag
    return _children_as_bits(mentions, flag("contrastive") & ~flag("determiner") & ~flag("conjunct") & ~flag("outside"))


@MENTION.add
def naming_words(mentions: Mentions) -> Array:
    """names and numbers that modify it"""
    batch = mentions.batch
    bare = batch.flag("name") & (batch.column("function").equals("compound") | batch.flag("name_part"))
    return _children_as_bits(mentions, bare | batch.flag("numeral")) * numbers(mentions, "is_noun")


def _each_has_its_own(earlier: Array, later: Array) -> Mask:
    return ((earlier & ~later) != 0) & ((later & ~earlier) != 0)


@PAIR.add
def contrast(pairs: Pairs) -> Array:
    """they have one noun with contrasting modifiers (2), or with other names or numbers (1)"""
    alike = np.equal(*both(pairs, "lemma")) & ~np.logical_or(*both(pairs, "is_coordination"))
    telling, naming = (both(pairs, name) for name in ("telling_words", "naming_words"))
    named_apart = _each_has_its_own(*naming) & ((naming[0] & naming[1]) == 0)
    return alike * np.where(_each_has_its_own(*telling), np.int8(2), named_apart)


def labels_differ(pairs: Pairs) -> Mask:
    """As in "the river Ouse" and "the river Trent": one noun, followed by names that have nothing in common."""
    mentions, flag = pairs.mentions, pairs.mentions.batch.flag
    labelled = _children_as_bits(mentions, flag("name") & flag("name_part") & flag("apposition")) != 0
    labelled &= ~symbols(mentions, "being").equals("person")  # one person may go by several names
    return (contrast(pairs) > 0) & labelled[pairs.antecedent] & labelled[pairs.anaphor]


def needs_a_being(pairs: Pairs) -> Mask:
    """As in "They laughed", which is not said of photographs."""
    mentions = pairs.mentions
    sentient = numbers(mentions, "is_sentient") & numbers(mentions, "is_third_person")
    lifeless = symbols(mentions, "being").is_in({"thing", "abstract"}) & ~mentions.coordinated
    return sentient[pairs.anaphor] & lifeless[pairs.antecedent]


def _personal_names(mentions: Mentions) -> tuple[Array, Array, Array]:
    """For a person's name of two words or more: its first letter, its last word, and the initials in between."""
    batch, (owner, node) = mentions.batch, name_words(mentions)
    kept = ~batch.flag("title")[node] & batch.flag("name")[node] & symbols(mentions, "being").equals("person")[owner]
    owner, node = owner[kept], node[kept]
    first, last = np.full((2, len(mentions)), NOWHERE)
    first[owner[::-1]], last[owner] = node[::-1], node
    letter = batch.column("word").map(lambda word: word[:1]).codes + 1
    inner = (node != first[owner]) & (node != last[owner])
    initials = np.uint64(1) << (letter[node[inner]] % 64).astype(np.uint64)
    middle = combine_by_mention(mentions, owner[inner], initials, np.bitwise_or)
    whole = first != last
    return np.where(whole, letter[first], 0), np.where(whole, batch.column("word").codes[last] + 1, 0), middle


@PAIR.add
def names_differ(pairs: Pairs) -> Array:
    """they are people's full names with one surname but other initials (2), or with nothing in common (1)"""
    mentions = pairs.mentions
    if "personal_names" not in mentions.features:
        mentions.features["personal_names"] = np.array(_personal_names(mentions), np.uint64)
    rows = np.flatnonzero(np.logical_and(*both(pairs, "is_name")))
    names = np.asarray(mentions.features["personal_names"])
    letter, surname, middle = names[:, pairs.antecedent[rows]]
    other_letter, other_surname, other_middle = names[:, pairs.anaphor[rows]]
    whole, related = (surname != 0) & (other_surname != 0), surname == other_surname
    # "Pérez Roque" is part of "Felipe Pérez Roque", though it begins with another letter.
    apart = (letter != other_letter) & _each_has_its_own(*both(pairs[rows], "name"))
    apart |= (middle != other_middle) & (middle != 0) & (other_middle != 0) & (letter == other_letter)
    result = np.zeros(len(pairs), np.int8)
    result[rows] = whole * apart * (1 + related)
    return result
