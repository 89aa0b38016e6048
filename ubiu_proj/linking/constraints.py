"""What keeps entities apart although the vote would join them."""

from typing import NamedTuple

import numpy as np

from ubiu_proj.base.columns import Array, Mask, Probabilities
from ubiu_proj.configuration.settings import Linking
from ubiu_proj.features.grammar import (
    Conflict,
    agrees,
    bound_to,
    contrast,
    labels_differ,
    names_differ,
    needs_a_being,
    opposite,
)
from ubiu_proj.features.mention import numbers
from ubiu_proj.mentions.tables import Mentions, Pairs
from ubiu_proj.text.words import NOWHERE

__all__ = ["Conflict", "Constraints", "constraints_of"]


class Constraints(NamedTuple):
    #: (rivals, 3): two mentions whose entities never join, and the `Conflict` between them.
    rivals: Array
    #: By mention: its `traits`, of which no entity has two opposite ones.
    traits: Array
    #: By pair: the `Conflict` that forbids this one link, though its entities might join by another.
    forbidden: Array


def constraints_of(pairs: Pairs, candidates: Pairs, settings: Linking, share: Probabilities) -> Constraints:
    """`share` is each pair's share of the vote."""
    mentions = pairs.mentions
    rivals = [np.zeros((0, 3), np.int64)]
    traits, forbidden = np.zeros(len(mentions), np.uint64), np.zeros(len(pairs), np.int8)

    def keep_apart(ones: Array, others: Array, conflict: Conflict) -> None:
        found = (others >= 0) & (others != ones)
        rivals.append(np.stack([ones[found], others[found], np.full(np.count_nonzero(found), conflict)], 1))

    rows = np.arange(len(mentions))
    if settings.constraints:
        keep_apart(rows, np.where(mentions.coordinated, mentions.at(mentions.head), NOWHERE), Conflict.COORDINATION)
        subject = np.where(mentions.coordinated, NOWHERE, _subject_of_noun_object(mentions))
        keep_apart(rows, subject, Conflict.SAME_CLAUSE)
    if settings.grammar:
        keep_apart(rows, bound_to(mentions), Conflict.SAME_CLAUSE)
        nominal = ~numbers(mentions, "is_pronoun")
        nominals = candidates[np.flatnonzero(nominal[candidates.anaphor] & nominal[candidates.antecedent])]
        for conflict, degree in ((Conflict.CONTRAST, contrast(nominals)), (Conflict.NAMES, names_differ(nominals))):
            is_certain = degree > 1
            keep_apart(nominals.anaphor[is_certain], nominals.antecedent[is_certain], conflict)
        forbidden[labels_differ(pairs)] = Conflict.NAMES
        # A pronoun shows what it is. For Santa or Basil a word list only guesses.
        is_sure = (share >= settings.overrule) & (nominal[pairs.antecedent] | nominal[pairs.anaphor])
        forbidden[needs_a_being(pairs) & ~is_sure] = Conflict.ANIMACY
        forbidden[agrees(pairs).equals("I") & ~is_sure] = Conflict.AGREEMENT
        traits = _undisputed_traits(pairs[np.flatnonzero(is_sure)], nominal)
    return Constraints(np.concatenate(rivals), traits, forbidden)


def _undisputed_traits(sure: Pairs, nominal: Mask) -> Array:
    """A name or a noun loses the traits that a sure link contradicts."""
    traits = numbers(sure.mentions, "traits")
    disputed = np.zeros_like(traits)
    for one, other in ((sure.antecedent, sure.anaphor), (sure.anaphor, sure.antecedent)):
        np.bitwise_or.at(disputed, one, opposite(traits[other]))
    return np.where(nominal, traits & ~disputed, traits)


def _subject_of_noun_object(mentions: Mentions) -> Array:
    batch, head = mentions.batch, mentions.head
    subject = np.append(batch.first_child(batch.flag("subject")), NOWHERE)[batch.parent[head]]
    free = batch.flag("reflexive")[head] | numbers(mentions, "is_participant") | numbers(mentions, "is_pronoun")
    return np.where(batch.flag("object")[head] & ~free, mentions.at(subject), NOWHERE)
