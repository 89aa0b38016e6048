"""The first and second person outside quotations: labelled speakers, a narrator, and whoever a letter calls by name."""

import numpy as np

from ubiu_proj.base.columns import Array, Symbols, group_numbers
from ubiu_proj.discourse.relinking import Revision, Rule, inherited, looked_up, nearest
from ubiu_proj.discourse.roles import PAGE, Roles
from ubiu_proj.features.word import names_person
from ubiu_proj.text.words import NOWHERE

#: One who is the subject of the narration in a greater share of their names is not its narrator.
_NARRATORS_SHARE = 0.1
#: Nor is one who is called to, and not just spoken of, in a smaller share.
_CALLS = 0.3
#: In words: in a turn that is no longer, "you" means the hearer, and not just anyone.
_SHORT_TURN = 25


def follow_labels(revision: Revision, roles: Roles) -> None:
    """Each labelled speaker's I is one entity with their name. Their you is the one who spoke before."""
    batch, node, speech = roles.batch, roles.node, roles.batch.speech
    speaker, nobody = speech.speaker.codes[node], speech.speaker.names.index("")
    is_labelled = (speaker != nobody) & roles.is_outer
    if not is_labelled.any():
        return
    before, after = speech.addressee.codes[node], speech.next_speaker.codes[node]
    voice = np.where(is_labelled & (roles.says_i | roles.is_label), speaker, NOWHERE)
    is_name = is_labelled & roles.is_named & roles.is_mention & ~roles.is_label
    for codes in (speaker, after, before):
        voice = np.where(is_name & names_person(batch, node, Symbols(codes, speech.speaker.names)), codes, voice)
    called = looked_up(voice, _call_for(roles, roles.is_call & (voice >= 0) & (voice != speaker)))
    is_given = ~batch.by_sentence("addressee").equals("")[node]
    is_clear = is_given | (before == after) | (before == nobody) | (after == nobody)
    asks = np.bincount(batch.sentence, roles.dialogue.printed.asks)[roles.heads.sentence] > 0
    is_personal = asks | (np.bincount(speech.turn)[speech.turn[node]] <= _SHORT_TURN)
    is_personal |= np.bincount(revision.entities.entity, ~roles.says_you)[revision.entities.entity] > 0
    partner = np.where(before != nobody, before, after)
    hearer = np.select([called >= 0, is_clear & is_personal], [called, partner], nobody)
    voice = np.where(is_labelled & roles.says_you & (hearer != nobody) & (hearer != speaker), hearer, voice)
    # All that was known of a name comes along with it.
    entity = revision.entities.entity
    by_name = np.full(entity.max() + 1, NOWHERE)
    by_name[entity[(voice >= 0) & roles.is_named]] = voice[(voice >= 0) & roles.is_named]
    follows = np.where(roles.is_participant | (voice >= 0), NOWHERE, by_name[entity])
    antecedent, sentence = revision.entities.antecedent, roles.heads.sentence
    is_predicate = roles.is_noun & (looked_up(sentence, antecedent) == sentence)
    follows = np.where(is_predicate & (follows < 0), looked_up(voice, antecedent), follows)
    voice = np.where(voice >= 0, voice, follows)
    revision.gather(Rule.LABEL, voice >= 0, by=voice)


def follow_calls(revision: Revision, roles: Roles) -> None:
    """Without labels or quotation marks, as in a letter, you is whoever was just called by name."""
    is_plain = roles.is_outer & roles.batch.speech.speaker.equals("")[roles.node]
    call = _call_for(roles, is_plain & roles.is_named & roles.batch.flag("vocative")[roles.node])
    call[~(is_plain & roles.says_you)] = NOWHERE
    revision.merge(Rule.CALLED, looked_up(revision.entities.entity, call), witness=call)


def _call_for(roles: Roles, is_call: Array) -> Array:
    """By head: a call later in its sentence, or else earlier in it or in the paragraph's sentence before."""
    if not is_call.any():
        return np.full(len(is_call), NOWHERE)
    sentence, paragraph = roles.heads.sentence, roles.batch.speech.paragraph[roles.node]
    before, after = nearest(paragraph, is_call), nearest(sentence, is_call, backward=False)
    return np.where(after >= 0, after, np.where(sentence - sentence[before] <= 1, before, NOWHERE))


def _part_from_the_narrated(revision: Revision, roles: Roles, narrates: Array) -> None:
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
    is_linked = (looked_up(narrates, before) > 0) & ~roles.is_subject & ~is_owner
    is_linked |= looked_up(narrates, entities.antecedent) > 0
    revision.gather(Rule.NARRATOR, narrates, by=document)

    def total(wanted: Array) -> Array:
        return np.bincount(entities.entity, wanted & roles.is_named)[entities.entity]

    turns = roles.tagged_turn[np.flatnonzero(narrates & roles.is_tag)]
    is_answered = np.isin(roles.turn, np.add.outer(turns, (-1, 1))) & ~np.isin(roles.turn, turns) & roles.is_quoted
    is_called_by_them = roles.is_call & np.isin(roles.turn, turns)
    votes = total(roles.is_call & is_answered) + 2 * total(is_linked) - total(is_called_by_them)
    acts = total(roles.is_subject & ~roles.is_quoted & ~roles.is_call)
    uses = total(roles.is_named)
    votes[(acts > _NARRATORS_SHARE * uses) | (total(roles.is_call | is_linked) < _CALLS * uses)] = 0
    into = np.full(len(narrates), NOWHERE)
    for rows in np.split(np.arange(len(document)), np.flatnonzero(np.diff(document)) + 1):
        best, narrators = rows[votes[rows].argmax()], rows[narrates[rows]]
        if len(narrators) and votes[best] > 1:
            into[rows[entities.entity[rows] == entities.entity[best]]] = entities.entity[narrators[0]]
    revision.merge(Rule.NARRATORS_NAME, into)
