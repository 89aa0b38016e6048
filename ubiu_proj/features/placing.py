"""Pair features of where two mentions stand: in the text, in dialogue, in the tree and among the candidates."""

import numpy as np

from ubiu_proj.base.columns import Array, Mask, Symbols
from ubiu_proj.features.mention import numbers
from ubiu_proj.features.pair import both, differ, rank_among
from ubiu_proj.features.registry import PAIR, banded
from ubiu_proj.features.word import names_person, neighbour
from ubiu_proj.mentions.tables import Pairs


def _between(pairs: Pairs, counts: Array) -> Array:
    """How much a running count over the words grows from one head to the other."""
    at_head = counts[pairs.mentions.head]
    return at_head[pairs.anaphor] - at_head[pairs.antecedent]


@PAIR.add
def sentence_distance(pairs: Pairs) -> Array:
    """sentences apart"""
    return _between(pairs, pairs.mentions.batch.sentence)


@PAIR.add
def sentences_apart(pairs: Pairs) -> Array:
    """sentences apart, roughly"""
    return banded(sentence_distance(pairs))


@PAIR.add
def words_apart(pairs: Pairs) -> Array:
    """words apart"""
    return banded(pairs.heads[1] - pairs.heads[0])


@PAIR.add
def placement(pairs: Pairs) -> Symbols:
    """where the two stand (word/of words), and how far apart"""
    batch, (earlier, later) = pairs.mentions.batch, pairs.heads
    start, length = batch.sentence_start[batch.sentence] - 1, np.diff(batch.sentence_start)[batch.sentence]
    parts = (earlier - start[earlier], length[earlier], later - start[later], length[later], later - earlier)
    return Symbols.of(map("{}/{} {}/{} {}".format, *(part.tolist() for part in parts)))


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
    return np.minimum(_between(pairs, pairs.mentions.batch.speech.paragraph), 6)


@PAIR.add
def turns_apart(pairs: Pairs) -> Array:
    """changes of speaker between them"""
    return np.minimum(_between(pairs, pairs.mentions.batch.speech.turn), 8)


@PAIR.add
def quotations_apart(pairs: Pairs) -> Array:
    """quotations begun between them"""
    return np.minimum(_between(pairs, pairs.mentions.batch.speech.quotations_so_far), 8)


@PAIR.add
def speech(pairs: Pairs) -> Symbols:
    """how they relate in dialogue"""
    batch, (earlier, later) = pairs.mentions.batch, pairs.heads
    talk = batch.speech
    known, spoke, speaks = ~talk.speaker.equals("")[later], talk.speaker.codes[earlier], talk.speaker.codes[later]
    heard, hears = talk.addressee.codes[earlier], talk.addressee.codes[later]
    first, second = talk.quotation[earlier], talk.quotation[later]
    cases = {
        "speaks the anaphor": talk.quoted_by[later] == earlier,
        "spoken by the anaphor": talk.quoted_by[earlier] == later,
        "same quotation": (first > 0) & (first == second),
        "two quotations": (first > 0) & (second > 0),
        "quoted, then not": first > 0,
        "not quoted, then quoted": second > 0,
        "same speaker and addressee": known & (spoke == speaks) & (heard == hears),
        "same speaker": known & (spoke == speaks),
        "they talk to each other": known & (heard == speaks) & (spoke == hears),
        "addressee speaks": known & (heard == speaks),
        "speaker is addressed": known & (spoke == hears),
        "speaker speaks next": known & (spoke == talk.next_speaker.codes[later]),
        "other speaker": known,
    }
    return Symbols.choice(cases, "narration")


@PAIR.add
def speaker_named(pairs: Pairs) -> Array:
    """one is the name of the other's speaker (1, 2), addressee (3, 4) or next speaker (5, 6)"""
    batch, (earlier, later) = pairs.mentions.batch, pairs.heads
    result = np.zeros(len(pairs), np.int8)
    rows = np.flatnonzero(~batch.speech.speaker.equals("")[later])
    earlier, later = earlier[rows], later[rows]
    for value, people in ((5, batch.speech.next_speaker), (3, batch.speech.addressee), (1, batch.speech.speaker)):
        result[rows[names_person(batch, later, people[earlier])]] = value + 1
        result[rows[names_person(batch, earlier, people[later])]] = value
    return result


@PAIR.add
def syntax(pairs: Pairs) -> Symbols:
    """how they relate in the tree"""
    rows = np.flatnonzero(sentence_distance(pairs) == 0)
    batch, (earlier, later) = pairs.mentions.batch, (head[rows] for head in pairs.heads)
    parent, clause, subject = batch.parent, neighbour(batch, "predicate"), neighbour(batch, "clause_subject")
    above, conjunct = parent[later], batch.flag("conjunct")
    cases = {
        "same head": earlier == later,
        "apposition": (above == earlier) & batch.flag("apposition")[later],
        "conjunct": ((above == earlier) | ((above == parent[earlier]) & conjunct[earlier])) & conjunct[later],
        "subject of it": (parent[earlier] == later) & batch.flag("subject")[earlier],
        "predicate of it": (above == earlier) & batch.flag("subject")[later],
        "its parent": above == earlier,
        "its dependent": parent[earlier] == later,
        "its clause's noun": (parent[clause[later]] == earlier) & batch.flag("relative_clause")[clause[later]],
        "subject beside it": (subject[later] == earlier) & (above == parent[earlier]),
        "its clause's subject": subject[later] == earlier,
        "the subject above": (parent[clause[later]] >= 0) & (subject[parent[clause[later]]] == earlier),
        "sibling": above == parent[earlier],
        "its grandparent": batch.step("parent", above) == earlier,
        "around it": batch.phrases.subtree[1, earlier] >= later,
        "inside it": batch.phrases.subtree[0, later] <= earlier,
        "same clause": clause[earlier] == clause[later],
        "in the clause above": (parent[clause[later]] >= 0) & (clause[parent[clause[later]]] == clause[earlier]),
        "in a clause below": (parent[clause[earlier]] >= 0) & (clause[parent[clause[earlier]]] == clause[later]),
    }
    within = Symbols.choice(cases, "same sentence")
    codes = np.full(len(pairs), len(within.names), np.int32)
    codes[rows] = within.codes
    return Symbols(codes, [*within.names, "other sentence"])


@PAIR.add
def nouns_between(pairs: Pairs) -> Array:
    """nouns between them, paired or not"""
    return banded(_between(pairs, np.cumsum(pairs.mentions.batch.flag("noun"))))


@PAIR.add
def is_agreeing_noun(pairs: Pairs) -> Mask:
    """the antecedent is the nearest noun that agrees"""
    return neighbour(pairs.mentions.batch, "agreeing_noun")[pairs.heads[1]] == pairs.heads[0]


def _agree(pairs: Pairs) -> Mask:
    return ~(differ(pairs, "number") | differ(pairs, "gender") | differ(pairs, "person"))


@PAIR.add
def agreeing_rank(pairs: Pairs) -> Array:
    """closer candidates that agree"""
    return rank_among(pairs, _agree(pairs))


@PAIR.add
def salient_rank(pairs: Pairs) -> Array:
    """closer subjects and pronouns that agree"""
    salient = numbers(pairs.mentions, "is_subject") | numbers(pairs.mentions, "is_personal")
    return rank_among(pairs, _agree(pairs) & salient[pairs.antecedent])


@PAIR.add
def human_rank(pairs: Pairs) -> Array:
    """closer people that agree"""
    return rank_among(pairs, _agree(pairs) & numbers(pairs.mentions, "is_human")[pairs.antecedent])


@PAIR.add
def type_rank(pairs: Pairs) -> Array:
    """closer candidates of the anaphor's likely type"""
    return rank_among(pairs, np.equal(*both(pairs, "likely_type")) & ~differ(pairs, "number"))


@PAIR.add
def name_rank(pairs: Pairs) -> Array:
    """closer names that agree"""
    return rank_among(pairs, _agree(pairs) & numbers(pairs.mentions, "is_name")[pairs.antecedent])


@PAIR.add
def lemma_rank(pairs: Pairs) -> Array:
    """closer candidates with the anaphor's lemma"""
    return rank_among(pairs, np.equal(*both(pairs, "lemma")))
