"""The first and second person outside quotations: labelled speakers, a narrator, and whoever a letter calls by name."""

import numpy as np

from ubiu_proj.base.columns import Array, Mask, Symbols, group_numbers, run_starts
from ubiu_proj.discourse.relinking import Revision, Rule, inherited, looked_up, nearest
from ubiu_proj.discourse.roles import PAGE, Roles
from ubiu_proj.features.word import names_person
from ubiu_proj.linking.entities import Entities
from ubiu_proj.text.words import NOWHERE

#: One who is the subject of the narration in a greater share of their names is not its narrator.
_NARRATORS_SHARE = 0.1
#: Nor is one who is called to, and not just spoken of, in a smaller share.
_CALLS = 0.3
#: In words: in a turn that is no longer, "you" means the hearer, and not just anyone.
_SHORT_TURN = 25
_VOTES_OF_AN_INTRODUCTION = 2


def follow_labels(revision: Revision, roles: Roles) -> None:
    """Each labelled speaker's I is one entity with their name. Their you is the one who spoke before."""
    batch, node, speech = roles.batch, roles.node, roles.batch.speech
    speaker, nobody = speech.speaker.codes[node], speech.speaker.names.index("")
    is_labelled = (speaker != nobody) & roles.is_outer
    if not is_labelled.any():
        return
    #: By head: the code of the speaker whom it means, or NOWHERE.
    voice = np.where(is_labelled & (roles.says_i | roles.is_label), speaker, NOWHERE)
    is_name = is_labelled & roles.is_named & roles.is_mention & ~roles.is_label
    for person in (speech.speaker, speech.next_speaker, speech.addressee):
        codes = person.codes[node]
        voice = np.where(is_name & names_person(batch, node, Symbols(codes, speech.speaker.names)), codes, voice)
    called = looked_up(voice, _call_for(roles, roles.is_call & (voice >= 0) & (voice != speaker)))
    hearer = np.where(called >= 0, called, _partner(roles, revision.entities.entity, nobody))
    voice = np.where(is_labelled & roles.says_you & (hearer != nobody) & (hearer != speaker), hearer, voice)
    voice = np.where(voice >= 0, voice, _brought_along(roles, revision.entities, voice))
    revision.gather(Rule.LABEL, voice >= 0, by=voice)


def _partner(roles: Roles, entity: Array, nobody: int) -> Array:
    """By head: whom a you would mean there, if only one other person is near and it is not just anyone."""
    batch, node, speech = roles.batch, roles.node, roles.batch.speech
    before, after = speech.addressee.codes[node], speech.next_speaker.codes[node]
    is_given = ~batch.by_sentence("addressee").equals("")[node]
    is_clear = is_given | (before == after) | (before == nobody) | (after == nobody)
    asks = np.bincount(batch.sentence, roles.dialogue.printed.asks)[roles.heads.sentence] > 0
    is_short = np.bincount(speech.turn)[speech.turn[node]] <= _SHORT_TURN
    is_linked_to_someone = np.bincount(entity, ~roles.says_you)[entity] > 0
    partner = np.where(before != nobody, before, after)
    return np.where(is_clear & (asks | is_short | is_linked_to_someone), partner, nobody)


def _brought_along(roles: Roles, entities: Entities, voice: Array) -> Array:
    """By head: the speaker whose name is in its entity, or of whom it is said, as in "I am a baker"."""
    entity, antecedent, sentence = entities.entity, entities.antecedent, roles.heads.sentence
    by_name, is_name = np.full(entity.max() + 1, NOWHERE), (voice >= 0) & roles.is_named
    by_name[entity[is_name]] = voice[is_name]
    follows = np.where(roles.is_participant, NOWHERE, by_name[entity])
    is_predicate = roles.is_noun & (looked_up(sentence, antecedent) == sentence)
    return np.where(is_predicate & (follows < 0), looked_up(voice, antecedent), follows)


def follow_calls(revision: Revision, roles: Roles) -> None:
    """Without labels or quotation marks, as in a letter, you is whoever was just called by name."""
    is_plain = roles.is_outer & roles.batch.speech.speaker.equals("")[roles.node]
    call = _call_for(roles, is_plain & roles.is_named & roles.batch.flag("vocative")[roles.node])
    call[~(is_plain & roles.says_you)] = NOWHERE
    revision.merge(Rule.CALLED, looked_up(revision.entities.entity, call), witness=call)


def _call_for(roles: Roles, is_call: Mask) -> Array:
    """By head: a call later in its sentence, or else earlier in it or in the paragraph's sentence before."""
    if not is_call.any():
        return np.full(len(is_call), NOWHERE)
    sentence, paragraph = roles.heads.sentence, roles.batch.speech.paragraph[roles.node]
    before, after = nearest(paragraph, is_call), nearest(sentence, is_call, backward=False)
    return np.where(after >= 0, after, np.where(sentence - sentence[before] <= 1, before, NOWHERE))


def _part_from_the_narrated(revision: Revision, roles: Roles, narrates: Mask) -> None:
    """An I is not a third person of its own sentence, unless that one speaks, as in "I know, she said"."""
    entities, batch, sentence = revision.entities, roles.batch, roles.heads.sentence
    reports = batch.flag("speech_verb")[batch.parent[roles.node]]
    is_third = roles.is_outer & roles.is_pronoun & batch.column("person").equals("3")[roles.node] & ~reports
    group = group_numbers(entities.entity, sentence)
    if (clashes := narrates & (np.bincount(group, is_third)[group] > 0)).any():
        # Each later I that is linked to it comes along.
        follows = inherited(np.where(narrates, entities.antecedent, NOWHERE), np.where(clashes, 0, NOWHERE)) >= 0
        revision.detach(Rule.NARRATOR, follows, apart_by=roles.heads.document)


def follow_narrators(revision: Revision, roles: Roles) -> None:
    """Where a tag says "said I", the I outside quotations is one narrator, who bears the name that others call them."""
    entities, document = revision.entities, roles.heads.document
    narrates = roles.says_i & roles.is_outer & roles.batch.speech.speaker.equals("")[roles.node]
    # A longer text that is no story may have several people who say I, and the model tells them apart better.
    is_brief = np.diff(roles.batch.document_start)[document] < PAGE
    has_tag = np.isin(document, document[narrates & roles.is_tag])
    _part_from_the_narrated(revision, roles, narrates & ~has_tag & is_brief)
    narrates &= has_tag & (roles.in_story | is_brief)
    if not narrates.any():
        return
    # As in "I, Tobias" and "call me Tobias".
    before = roles.row_of(roles.first - 1 - roles.dialogue.printed.form.equals(",")[roles.first - 1])
    is_owner = roles.batch.flag("possessive")[roles.node[before]]
    is_introduced = (looked_up(narrates, before) > 0) & ~roles.is_subject & ~is_owner
    is_introduced |= looked_up(narrates, entities.antecedent) > 0
    revision.gather(Rule.NARRATOR, narrates, by=document)
    votes, into = _votes_for_narrator(roles, entities.entity, narrates, is_introduced), np.full(len(document), NOWHERE)
    for rows in np.split(np.arange(len(document)), run_starts(document)[1:]):
        best, narrators = rows[votes[rows].argmax()], rows[narrates[rows]]
        if len(narrators) and votes[best] > 1:
            into[rows[entities.entity[rows] == entities.entity[best]]] = entities.entity[narrators[0]]
    revision.merge(Rule.NARRATORS_NAME, into)


def _votes_for_narrator(roles: Roles, entity: Array, narrates: Mask, is_introduced: Mask) -> Array:
    """By head, for its entity. A name gets a vote when it is called in answer to the narrator, and loses one when
    the narrator calls it."""

    def names(wanted: Mask) -> Array:
        return np.bincount(entity, wanted & roles.is_named)[entity]

    turns = roles.tagged_turn[np.flatnonzero(narrates & roles.is_tag)]
    is_narrators = np.isin(roles.turn, turns)
    is_answer = np.isin(roles.turn, np.add.outer(turns, (-1, 1))) & ~is_narrators & roles.is_quoted
    votes = names(roles.is_call & is_answer) - names(roles.is_call & is_narrators)
    votes += _VOTES_OF_AN_INTRODUCTION * names(is_introduced)
    uses = names(roles.is_named)
    is_narrated = names(roles.is_subject & ~roles.is_quoted & ~roles.is_call) > _NARRATORS_SHARE * uses
    is_seldom_called = names(roles.is_call | is_introduced) < _CALLS * uses
    return np.where(is_narrated | is_seldom_called, 0, votes)
