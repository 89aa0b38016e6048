"""What the step has decided, as each document's story."""

from collections.abc import Iterator
from itertools import compress, repeat
from typing import Any

import numpy as np

from ubiu_proj.base.columns import Array, run_starts
from ubiu_proj.discourse.characters import Characters
from ubiu_proj.discourse.roles import FEMALE, MALE, Roles
from ubiu_proj.discourse.speakers import Voice
from ubiu_proj.text.story import Figure, Reference, Said, Story
from ubiu_proj.text.words import NOWHERE

_GENDERS = {MALE: "male", FEMALE: "female", 0: "unknown"}


def stories(roles: Roles, entity: Array, characters: Characters, speaker: Voice, addressee: Voice) -> list[Story]:
    batch, dialogue, document = roles.batch, roles.dialogue, roles.heads.document
    found, narrates = [Story() for _ in batch.documents], roles.says_i & roles.is_outer & roles.is_tag
    wanted = np.isin(entity, [*speaker.entity, *entity[(characters.named >= 0) | narrates | roles.is_label]])
    rows = np.flatnonzero(wanted & roles.is_whole & (roles.is_mention | roles.is_tag | roles.is_named))
    nodes = np.array([roles.node, roles.first, roles.core, roles.last]) - batch.document_start[document]
    kinds = np.select([roles.is_named, roles.is_pronoun], ["name", "pronoun"], "noun")
    columns = (column[rows].tolist() for column in (*nodes, kinds, roles.is_quoted, roles.is_tag))
    sex, index = np.sign(np.bincount(entity, roles.sex * ~roles.is_participant)), dict[int, int]()
    for row, reference in zip(rows.tolist(), map(Reference, *columns), strict=True):
        figures = found[document[row]].figures
        if index.setdefault(entity[row], len(figures)) == len(figures):
            figures.append(Figure(gender=_GENDERS[sex[entity[row]]]))
        figure = figures[index[entity[row]]]
        figure.references.append(reference)
        figure.narrates |= bool(narrates[row])
        if characters.named[row] >= 0:
            person = characters.people[characters.named[row]]
            figure.given_name = figure.given_name or person.given_name
            figure.gender = _GENDERS[person.sex] if person.sex else figure.gender
    voices = (column[dialogue.turn] for column in (speaker.entity, addressee.entity, speaker.confidence))
    is_unlabelled = batch.speech.speaker.equals("")[dialogue.first]
    marked = compress(zip(dialogue.first, dialogue.last, *voices, strict=True), is_unlabelled)
    for first, last, who, to_whom, confidence in sorted([*marked, *_labelled(roles, entity)]):
        number = batch.document[first]
        start = batch.document_start[number]
        said = Said(int(first - start), int(last - start), index.get(who), index.get(to_whom), float(confidence))
        found[number].quotations.append(said)
    return found


def _labelled(roles: Roles, entity: Array) -> Iterator[tuple[Any, ...]]:
    """In a play or a transcript, all that follows a label is a quotation. Each comes as the fields of `Said`."""
    batch, rows = roles.batch, np.flatnonzero(roles.is_label)
    starts = np.union1d(np.append(batch.document_start, roles.first[rows]), run_starts(batch.speech.speaker.codes))
    first = batch.sentence_start[roles.heads.sentence[rows] + 1]
    last = starts[np.searchsorted(starts, roles.first[rows], "right")] - 1
    before = np.where(np.diff(roles.heads.document[rows], prepend=-1) == 0, np.roll(entity[rows], 1), NOWHERE)
    return compress(zip(first, last, entity[rows], before, repeat(1.0)), first <= last)
