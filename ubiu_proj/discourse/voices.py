"""The first and second person outside quotations: labelled speakers, and a narrator."""

import numpy as np

from ubiu_proj.base.columns import Array, run_starts
from ubiu_proj.discourse.dialogue import Dialogue, tag_nodes
from ubiu_proj.discourse.relinking import commonest, inherited, is_mention, nearest, regroup
from ubiu_proj.discourse.roles import participants
from ubiu_proj.features.word import names_person
from ubiu_proj.linking.entities import Entities
from ubiu_proj.text.words import NOWHERE

#: How often each rule is right: I by a label, I as the narrator, you by a label or a name, and you by taking turns.
_LABELLED, _NARRATOR, _CALLED, _BY_TURN = 0.95, 0.9, 0.85, 0.7
#: So many tags, or of a narrator's I, make a long story.
_MANY = 20


def follow_voices(entities: Entities, dialogue: Dialogue) -> None:
    """Each labelled speaker's I is one entity with their name, and a narrator's I is nobody whom they tell of."""
    heads, batch = entities.heads, entities.heads.batch
    node, people = heads.head, batch.speech.speaker
    is_outer = (dialogue.quotation[node] < 0) & ~dialogue.is_cited[node]
    speaks, hears = (own & is_outer for own in participants(entities))
    is_labelled = ~people.equals("")[node]
    # With as much you as this, it is a talk whose speakers are not given, and has no narrator.
    is_talk = np.bincount(heads.document, ~is_labelled * (hears - 0.3 * speaks)) > 1
    # But "said I" tells a story, as do many tags of any kind.
    is_talk &= np.bincount(heads.document, tag_nodes(dialogue)[node] * np.where(speaks, 7, 1)) < _MANY
    speaks &= is_labelled | ~is_talk[heads.document]
    if not speaks.any() and not (hears & is_labelled).any():
        return
    base = heads.document * len(people.names)
    voice, confidence = np.full(len(heads), NOWHERE), np.zeros(len(heads))
    voice[speaks] = (base + people.codes[node])[speaks]
    confidence[speaks] = np.where(is_labelled, _LABELLED, _NARRATOR)[speaks]
    named = np.full(len(heads), NOWHERE)
    if is_labelled.any():
        named = _named_speakers(entities, is_labelled)
        hearer, sure = _hearers(entities, named, hears & is_labelled)
        for rows, codes, chance in ((hearer >= 0, hearer, sure), (named >= 0, named, np.full(len(heads), _CALLED))):
            voice[rows], confidence[rows] = (base + codes)[rows], chance[rows]
    label = _labels(entities, dialogue, voice, named >= 0, speaks & is_labelled, speaks & ~is_labelled)

    def reason(row: int) -> str:
        name = people.names[voice[row] % len(people.names)]
        if not name:
            return "The narrator says this, outside all quotations."
        return (
            f"{name} is speaking." if speaks[row] else f"{name} is spoken to." if hears[row] else f"This names {name}."
        )

    regroup(entities, label, np.full(len(heads), NOWHERE), confidence, reason)


def follow_calls(entities: Entities, dialogue: Dialogue) -> None:
    """Without labels or quotation marks, as in a letter, you is whoever was just called by name."""
    heads, batch = entities.heads, entities.heads.batch
    node = heads.head
    is_outer = (dialogue.quotation[node] < 0) & ~dialogue.is_cited[node] & batch.speech.speaker.equals("")[node]
    is_name = batch.flag("name") | (batch.first_child(batch.flag("name_part")) >= 0)
    is_call = is_outer & (batch.flag("vocative") & is_name)[node] & ~heads.coordinated
    hears = participants(entities)[1] & is_outer
    if not is_call.any() or not hears.any():
        return
    before, after = nearest(dialogue.paragraph[node], is_call), nearest(heads.sentence, is_call, backward=False)
    call = np.where(after >= 0, after, np.where(heads.sentence - heads.sentence[before] <= 1, before, NOWHERE))
    call[~hears] = NOWHERE
    label = np.where(call >= 0, entities.entity[call], entities.entity)
    regroup(entities, label, call, _CALLED * (call >= 0), lambda row: "This person is called by name here.")


def _named_speakers(entities: Entities, is_labelled: Array) -> Array:
    """By head: the speaker whom it names, among the one who speaks and those who speak before and after."""
    heads, batch = entities.heads, entities.heads.batch
    speech, flag = batch.speech, batch.flag
    # A label is a sentence of its own, which the tagger may take for anything.
    is_label = (np.diff(batch.sentence_start)[heads.sentence] <= 5) & (batch.parent[heads.head] < 0)
    is_label &= batch.column("form").equals(":")[batch.sentence_start[heads.sentence + 1] - 1]
    is_name = flag("name")[heads.head] & is_mention(entities) & ~flag("name_part")[heads.head]
    rows = np.flatnonzero((is_name | is_label) & is_labelled & ~heads.coordinated)
    node, named = heads.head[rows], np.full(len(heads), NOWHERE)
    before, after = _neighbours(entities)
    # One who shares a name with the speaker is more likely meant than the speaker, but for a label.
    for codes, wanted in (
        (speech.speaker.codes[node], True),
        (after[rows], ~is_label[rows]),
        (before[rows], ~is_label[rows]),
        (speech.addressee.codes[node], ~is_label[rows]),
    ):
        people = type(speech.speaker)(codes, speech.speaker.names)
        fits = names_person(batch, node, people) & wanted
        named[rows[fits]] = codes[fits]
    return named


def _neighbours(entities: Entities) -> tuple[Array, Array]:
    """By head: who spoke before and who speaks next. One who says I or you counts first, unlike stage directions."""
    batch, node = entities.heads.batch, entities.heads.head
    speech = batch.speech
    nobody, codes = speech.speaker.names.index(""), speech.speaker.codes
    spoken = np.flatnonzero(codes != nobody)
    starts = spoken[run_starts(batch.document[spoken] * len(speech.speaker.names) + codes[spoken])]
    turn = np.searchsorted(starts, node, "right")
    who, where = np.pad(codes[starts], (2, 1), constant_values=nobody), np.pad(batch.document[starts], (2, 1))
    found = []
    for offset, known in ((0, speech.addressee.codes[node]), (2, speech.next_speaker.codes[node])):
        plain = np.where(where[turn + offset] == entities.heads.document, who[turn + offset], nobody)
        found.append(np.where(known != nobody, known, plain))
    return found[0], found[1]


def _hearers(entities: Entities, named: Array, hears: Array) -> tuple[Array, Array]:
    """By head: the speaker whom a second person means, where that is clearer than the model's link; and how likely."""
    heads, batch = entities.heads, entities.heads.batch
    node, people = heads.head, batch.speech.speaker
    nobody, speaker = people.names.index(""), people.codes[node]
    before, after = _neighbours(entities)
    hearer = np.where(before != nobody, before, after)
    is_given = ~batch.by_sentence("addressee").equals("")[node]
    is_clear = is_given | (before == after) | (before == nobody) | (after == nobody)
    called = np.full(len(batch.sentences), NOWHERE)
    calls = (named >= 0) & (named != speaker) & batch.flag("vocative")[node]
    called[heads.sentence[calls]] = named[calls]
    is_called = called[heads.sentence] >= 0
    hearer = np.where(is_called & ~is_given, called[heads.sentence], hearer)
    # A chain of nothing but you, in a long turn and outside questions, means anyone.
    asks = np.bincount(batch.sentence[batch.column("form").equals("?")], minlength=len(batch.sentences)) > 0
    size = len(heads)
    is_alone = np.bincount(entities.entity, ~hears, size)[entities.entity] == 0
    turn = np.cumsum(np.diff(people.codes, prepend=-1) != 0)
    is_short = np.bincount(turn)[turn[node]] <= 25
    is_own = (
        commonest(entities.entity, np.where(participants(entities)[0], speaker, NOWHERE), size)[entities.entity]
        == speaker
    )
    is_generic = is_alone & ~asks[heads.sentence] & ~is_short & ~is_called
    is_speaker = np.isin(heads.document * len(people.names) + hearer, heads.document * len(people.names) + speaker)
    wanted = (
        hears & (hearer != nobody) & (hearer != speaker) & ~is_generic & (is_clear | is_called | is_own) & is_speaker
    )
    return np.where(wanted, hearer, NOWHERE), np.where(is_given | is_called, _CALLED, _BY_TURN)


def _labels(
    entities: Entities, dialogue: Dialogue, voice: Array, named: Array, labelled: Array, narrating: Array
) -> Array:
    """The rest of an entity stays with the voice that it names, or that says I in it, unless that cannot be."""
    heads, batch, entity = entities.heads, entities.heads.batch, entities.entity
    node, size, flag = heads.head, len(heads), batch.flag

    def has(wanted: Array) -> Array:
        return np.bincount(entity, wanted, size) > 0

    is_third = (voice < 0) & ~batch.column("person").test(("1", "2").__contains__)[node]
    is_told_of = is_third & (dialogue.quotation[node] < 0) & (flag("subject") | flag("object") | flag("pronoun"))[node]
    is_told_of &= ~flag("relative")[node] & ~flag("reflexive")[node]
    by_name, by_label, by_narrator = (
        commonest(entity, np.where(own, voice, NOWHERE), size) for own in (named, labelled, narrating)
    )
    is_other = np.isin(by_label, voice[named]) & has(is_third & flag("name")[node])
    owner = np.select(
        [by_name >= 0, (by_label >= 0) & ~is_other, (by_narrator >= 0) & ~has(is_told_of)],
        [by_name, by_label, by_narrator],
        NOWHERE,
    )[entity]
    # A predicate goes with its I, and a pronoun with the name that it is linked to.
    follows = np.where(
        is_told_of | flag("name")[node],
        inherited(entities.antecedent, np.where(named, voice, NOWHERE)),
        inherited(entities.antecedent, voice),
    )
    is_predicate = (
        is_third & (heads.sentence[entities.antecedent] == heads.sentence) & (voice[entities.antecedent] >= 0)
    )
    voices = np.select([voice >= 0, (follows >= 0) & (is_predicate | (by_name[entity] >= 0))], [voice, follows], owner)
    # Only a narrator who speaks in tags is surely one. Letters and songs have their own I, which the model tells apart.
    is_story = np.bincount(heads.document, narrating & tag_nodes(dialogue)[node]) > 0
    is_own = np.isin(voices, voice[narrating])
    is_loose = is_own & ~is_story[heads.document]
    # So long a chain of I would gather many names. Its own is found by how others answer it.
    is_long = np.bincount(heads.document, narrating) > _MANY
    voices[is_own & ~is_loose & is_long[heads.document] & flag("name")[node] & (voice < 0)] = NOWHERE
    return np.where(voices >= 0, np.where(is_loose, size + entity, 2 * size + voices), entity)
