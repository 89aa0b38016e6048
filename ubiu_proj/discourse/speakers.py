"""Each quotation gets its speaker, whom the first person in it then follows, as the second follows the addressee."""

from typing import NamedTuple

import numpy as np

from ubiu_proj.base.columns import Array, Mask, Probabilities
from ubiu_proj.discourse.conversations import Conversations
from ubiu_proj.discourse.cues import Cues
from ubiu_proj.discourse.relinking import Revision, Rule, inherited, looked_up
from ubiu_proj.discourse.roles import Roles
from ubiu_proj.discourse.turn_taking import marginals
from ubiu_proj.text.words import NOWHERE

#: Below this confidence the model's link for an I or a you is as good.
_LEAST_CONFIDENCE = 0.2


class Voice(NamedTuple):
    """By turn: a place among the conversation's speakers, its entity or NOWHERE, and how likely that is right."""

    place: Array
    entity: Array
    confidence: Probabilities


def follow_quotations(revision: Revision, roles: Roles, is_character: Mask) -> tuple[Voice, Voice]:
    """Returns each turn's speaker and addressee."""
    talk = Conversations(roles, revision.entities, is_character)
    cues, score = Cues(talk), revision.weights.score
    fit, moves = score("speaker", cues.of_speakers(), talk), score("move", cues.of_moves(), talk)
    fit = np.exp(fit) * talk.is_there
    states = marginals(fit, np.exp(moves), talk.conversation).states
    speaker = _likeliest(talk, states.sum(2))
    # Whoever is called is spoken to, and else the last other speaker.
    chances = states[talk.turns, speaker.place] / speaker.confidence[:, None]
    called = talk.marks(talk.turns, np.where(roles.is_noun[cues.addressed] & (cues.told < 0), NOWHERE, cues.addressed))
    called[talk.turns, speaker.place] = 0
    sure = revision.weights.tables["rules"][Rule.CALLED.name]
    chances = np.where(called.any(1, keepdims=True), sure * called, chances * speaker.confidence[:, None])
    addressee = _likeliest(talk, chances)
    is_said = roles.is_quoted & ~roles.dialogue.is_nested[roles.node]
    _follow(revision, Rule.SPEAKER, talk, roles.says_i & is_said, speaker, talk.tag)
    _follow(revision, Rule.ADDRESSEE, talk, roles.says_you & is_said, addressee, cues.addressed)
    return speaker, addressee


def _likeliest(talk: Conversations, chances: Probabilities) -> Voice:
    place = chances.argmax(1)
    return Voice(place, talk.speakers[talk.turns, place], chances[talk.turns, place])


def _follow(revision: Revision, rule: Rule, talk: Conversations, wanted: Mask, voice: Voice, shown: Array) -> None:
    roles, turn, antecedent = talk.roles, talk.roles.turn, revision.entities.antecedent
    wanted = wanted & (voice.confidence[turn] >= _LEAST_CONFIDENCE)
    into = np.where(wanted, voice.entity[turn], NOWHERE)
    # "My dear" and "a fool" go with the you and the I that they are linked to.
    follows = roles.is_noun & roles.is_quoted & (turn == looked_up(turn, antecedent))
    into = inherited(np.where(follows, antecedent, NOWHERE), into)
    revision.merge(rule, into, looked_up(shown, turn), voice.confidence[turn])
