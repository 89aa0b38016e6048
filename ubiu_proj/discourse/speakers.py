"""Each quotation gets its speaker, whom the first person in it then follows, as the second follows the addressee."""

from dataclasses import dataclass

import numpy as np

from ubiu_proj.base.columns import Array
from ubiu_proj.discourse.attribution import Voice, find_addressees, find_speakers
from ubiu_proj.discourse.cues import Cues, find_cues
from ubiu_proj.discourse.dialogue import Dialogue
from ubiu_proj.discourse.relinking import commonest, inherited, regroup
from ubiu_proj.discourse.roles import Roles, participants
from ubiu_proj.linking.entities import Entities
from ubiu_proj.text.words import NOWHERE

#: Below this confidence the model's own link is as good.
_LEAST_CONFIDENCE = 0.3


@dataclass
class Attribution:
    """By quotation: the entities that speak and are spoken to or NOWHERE, and how likely the speaker is right."""

    speaker: Array
    addressee: Array
    confidence: Array


def prepared_cues(entities: Entities, dialogue: Dialogue) -> tuple[Roles, Cues]:
    """A narrator is first given the name that others call them by."""
    roles = Roles(entities, dialogue)
    cues = find_cues(dialogue, roles)
    if _name_narrators(entities, dialogue, roles, cues):
        roles = Roles(entities, dialogue)
        cues = find_cues(dialogue, roles)
    return roles, cues


def follow_quotations(entities: Entities, dialogue: Dialogue) -> Attribution:
    if not len(dialogue) or not len(entities.heads):
        return Attribution(np.full(len(dialogue), NOWHERE), np.full(len(dialogue), NOWHERE), np.zeros(len(dialogue)))
    roles, cues = prepared_cues(entities, dialogue)
    speaker = find_speakers(cues)
    addressee = find_addressees(cues, speaker, entities.entity)
    label = _relink(entities, dialogue, roles, cues, speaker, addressee)
    # A label that a head still bears leads to that head's new entity.
    renamed = np.full(len(label) + 1, NOWHERE)
    renamed[label[label < len(label)]] = entities.entity[label < len(label)]
    turn = dialogue.turn
    return Attribution(
        renamed[speaker.entity(cues)][turn], renamed[addressee.entity(cues)][turn], speaker.confidence[turn]
    )


def _relink(
    entities: Entities, dialogue: Dialogue, roles: Roles, cues: Cues, speaker: Voice, addressee: Voice
) -> Array:
    heads, entity, size = entities.heads, entities.entity, len(entities.heads)
    quotation = dialogue.quotation[heads.head]
    turn, is_said = dialogue.turn[quotation], (quotation >= 0) & ~dialogue.is_nested[heads.head]
    speaks, hears = (own & is_said for own in participants(entities))
    label, evidence, confidence = np.full(size, NOWHERE), np.full(size, NOWHERE), np.zeros(size)
    is_exchange = np.bincount(cues.conversation)[cues.conversation] > 1
    for wanted, voice, shown in ((speaks, speaker, cues.tag), (hears, addressee, cues.addressed)):
        known = voice.entity(cues)
        own = np.where(known >= 0, known, size + 2 * cues.conversation + voice.place)
        is_sure = np.where(known >= 0, voice.confidence >= _LEAST_CONFIDENCE, is_exchange & (voice.place >= 0))
        rows = np.flatnonzero(wanted & is_sure[turn])
        label[rows], evidence[rows], confidence[rows] = own[turn[rows]], shown[turn[rows]], voice.confidence[turn[rows]]
    # Whoever is addressed, it is not the speaker.
    own = hears & (label < 0) & (entity == speaker.entity(cues)[turn]) & (speaker.confidence[turn] > 0.5)
    label[own] = size + 2 * len(cues.speakers) + turn[own]
    is_moved = (cues.tag >= 0) & (speaker.entity(cues) >= 0) & (speaker.confidence > 0.5)
    is_moved &= speaker.entity(cues) != entity[cues.tag]
    is_moved &= ~roles.is_named[cues.tag]
    label[cues.tag[is_moved]], confidence[cues.tag[is_moved]] = (
        speaker.entity(cues)[is_moved],
        speaker.confidence[is_moved],
    )
    # "My dear" and "a fool" go with the you and the I that they are linked to.
    is_loose = (quotation >= 0) & (quotation == quotation[entities.antecedent]) & ~roles.is_named
    follows = is_loose & (~roles.is_pronoun | roles.is_participant)
    label = inherited(np.where(follows, entities.antecedent, NOWHERE), label)
    label = np.where(label >= 0, label, entity)
    name_of = commonest(entity, np.where(roles.is_named, heads.batch.column("form").codes[heads.head], NOWHERE), size)

    def reason(row: int) -> str:
        name = (
            heads.batch.column("form").names[name_of[label[row]]]
            if label[row] < size and name_of[label[row]] >= 0
            else ""
        )
        if hears[row]:
            return f"This quotation is spoken to {name or 'this person'}."
        return f"{name or 'This person'} speaks {'this quotation' if speaks[row] else 'the quotation that this tags'}."

    regroup(entities, label, evidence, confidence, reason)
    return label


def _name_narrators(entities: Entities, dialogue: Dialogue, roles: Roles, cues: Cues) -> bool:
    """The name is said next to the narrator's own turns, or follows their I, and the narration hardly uses it."""
    heads, entity, batch = entities.heads, entities.entity, entities.heads.batch
    is_narrated = dialogue.quotation[heads.head] < 0
    says_i = participants(entities)[0] & is_narrated & batch.speech.speaker.equals("")[heads.head]
    if not says_i.any():
        return False
    narrator = commonest(heads.document, np.where(says_i, entity, NOWHERE), len(batch.documents))
    is_own = (cues.tag >= 0) & says_i[cues.tag]
    is_joined = np.append(np.diff(cues.conversation) == 0, False)
    is_beside = (np.roll(is_own, -1) & is_joined) | np.roll(is_own & is_joined, 1)
    called = cues.addressed[is_beside & ~is_own & (cues.addressed >= 0)]
    after_i = np.zeros(len(batch) + 2, bool)
    following = heads.head[says_i] + 1
    after_i[following + np.append(batch.column("form").equals(","), False)[following]] = True
    introduced = np.flatnonzero(
        after_i[roles.edges[0]]
        & is_narrated
        & ~batch.flag("subject")[heads.head]
        & ~batch.flag("possessive")[roles.edges[0] - 1]
    )
    rows = np.append(called, introduced)
    rows = rows[roles.is_named[rows] & roles.may_speak[rows]]
    names = np.bincount(entity, roles.is_named, len(heads))
    acts = np.bincount(
        entity, roles.is_named & is_narrated & batch.flag("subject")[heads.head] & ~roles.is_set_off, len(heads)
    )
    tags = cues.tag[cues.tag >= 0]
    acts += np.bincount(entity[tags], roles.is_named[tags], len(heads))
    # A narrator may also call on themselves, outside all quotations.
    calls = np.bincount(entity, roles.is_named & roles.is_set_off, len(heads))
    calls += np.bincount(entity[introduced], minlength=len(heads))
    is_told_of = np.bincount(entity, roles.is_pronoun & ~roles.is_participant & is_narrated, len(heads)) > np.maximum(
        names - 1, 0
    )
    rows = rows[((acts <= 0.1 * names) & (calls >= 0.3 * names) & (~is_told_of | (calls >= 10)))[entity[rows]]]
    name = commonest(heads.document[rows], entity[rows], len(batch.documents))
    is_found = (name >= 0) & (narrator >= 0) & (names[narrator] < 0.2 * names[name])
    if not is_found.any():
        return False
    moved = is_found[heads.document] & (entity == name[heads.document])
    label = np.where(moved, narrator[heads.document], entity)
    regroup(
        entities, label, np.full(len(heads), NOWHERE), 0.7 * moved, lambda row: "Others call the narrator by this name."
    )
    return True
