"""The conversations of a batch, and who may speak in each."""

from itertools import pairwise

import numpy as np

from ubiu_proj.base.columns import Array, Mask, Rows, ranges, rank_in_run, run_starts
from ubiu_proj.discourse.roles import PAGE, Roles
from ubiu_proj.linking.entities import Entities
from ubiu_proj.text.words import NOWHERE

_MOST_TURNS, _MOST_SPEAKERS = 80, 10
#: Each conversation has so many speakers whom nobody names.
STRANGERS = 2
#: In words: the distance at which a mention counts half.
NEARBY = 40
#: How much a title tells of someone's sex, where any other sign counts 1.
_TITLE_WEIGHT = 3
#: How much a mention in a quotation counts towards being present, and what a call adds. One in the narration counts 1.
_SPOKEN_OF, _CALLED = 0.2, 2


class Conversations:
    def __init__(self, roles: Roles, entities: Entities, is_character: Mask) -> None:
        entity = entities.entity
        self.roles, self.entity, self.is_character = roles, entity, is_character
        dialogue, batch = roles.dialogue, roles.batch
        starts = run_starts(dialogue.turn)
        self.turns = np.arange(len(starts))
        #: By turn: its first and last node, and the head that its tag names or NOWHERE.
        self.first, self.last = dialogue.first[starts], dialogue.last[np.append(starts[1:], len(dialogue)) - 1]
        self.tag = self.first_by_turn(dialogue.turn, roles.row_of(dialogue.tag))
        #: By turn: how likely its tag is its speaker.
        self.sureness = np.maximum.reduceat(dialogue.sureness, starts)
        self.document = batch.document[self.first]
        self.start, self.end = batch.document_start[self.document], batch.document_start[self.document + 1]
        #: By turn: where the narration before it begins, where that after it ends, and its conversation.
        self.before = np.maximum(self.start, np.append(0, self.last[:-1] + 1))
        self.after = np.minimum(self.end, np.append(self.first[1:], len(batch)))
        self.conversation = _numbered(np.where(self.before == self.start, PAGE + 1, self.first - self.before))
        #: By entity.
        self.has_name, self.has_noun = self.total(roles.is_named) > 0, self.total(~roles.is_pronoun) > 0
        self.sex = np.sign(self.total(roles.sex * np.where(roles.title >= 0, _TITLE_WEIGHT, 1)))
        self.is_narrator = self.total(roles.says_i) > self.total(roles.is_pronoun & ~roles.is_quoted & (roles.sex != 0))
        is_person = (roles.is_person | (roles.sex != 0)) & roles.is_single & ~roles.is_named
        as_person = self.total(is_person)
        is_alive = (as_person > 0) & (3 * as_person >= self.total(roles.is_whole)) & ~self.has_name
        speaks = roles.is_tag & (~roles.is_pronoun | ~self.has_name[entity])
        is_alive |= self.is_narrator | (self.total(is_character | speaks) > 0)
        #: By head.
        self.may_speak = is_alive[entity] & roles.is_whole & (roles.is_mention | roles.is_tag | roles.is_named)
        self.may_speak &= ~(roles.is_participant & roles.is_quoted)
        #: By head: whether it is a pronoun whose entity is in doubt. And the entities that each head may lead to.
        self._is_open = roles.is_pronoun & (entities.antecedent >= 0) & ~(roles.is_participant & ~roles.is_quoted)
        self.led = roles.walk(np.where(self._is_open, NOWHERE, entity), self.sex)
        #: (turns, speakers): their entities. NOWHERE is a stranger in the first places, and else an empty place.
        self.speakers = self._candidates()[self.conversation]
        self.is_there = (self.speakers >= 0) | (np.arange(self.speakers.shape[1]) < STRANGERS)

    def total(self, values: Array) -> Array:
        """By entity. The I and you of quotations do not count, since they are what is to be decided."""
        counts = self.roles.is_whole & ~(self.roles.is_participant & self.roles.is_quoted)
        return np.bincount(self.entity, values * counts)

    def first_by_turn(self, turns: Array, rows: Rows) -> Array:
        found, wanted = np.full(len(self.turns), NOWHERE), np.flatnonzero(rows >= 0)[::-1]
        found[turns[wanted]] = rows[wanted]
        return found

    def between(self, wanted: Mask, start: Array, end: Array) -> tuple[Array, Array]:
        """The wanted heads in each range of nodes, as (the range, the row)."""
        rows = np.flatnonzero(wanted)
        owner, place = ranges(*np.searchsorted(self.roles.node[rows], [start, end]))
        return owner, rows[place]

    def marks(self, turns: Array, rows: Rows, values: Array | float = 1.0) -> Array:
        """(turns, speakers): for each turn, the highest value of its rows, each times the chance that it is they."""
        speakers, rows, marks = self.speakers[turns], rows[:, None], np.zeros(self.speakers.shape)
        chances = np.where(self._is_open[rows], self.led.to(rows, speakers), self.entity[rows] == speakers)
        np.maximum.at(marks, turns, chances * (rows >= 0) * np.reshape(values, (-1, 1)))
        return marks

    def distances(self, wanted: Mask) -> tuple[Array, Array]:
        """(turns, speakers): the words since each speaker's last wanted head before the turn, and to the next after."""
        size = len(self.roles.batch)
        keys = np.sort(np.append(self.entity[wanted] * size + self.roles.node[wanted], [-np.inf, np.inf]))
        first, last = (self.speakers * size + edge[:, None] for edge in (self.first, self.last))
        before, after = first - keys[np.searchsorted(keys, first) - 1], keys[np.searchsorted(keys, last)] - last
        room = (self.first - self.start)[:, None], (self.end - self.last)[:, None]
        return np.where(before <= room[0], before, np.inf), np.where(after < room[1], after, np.inf)

    def shifted(self, values: Array, by: int) -> Array:
        """The values of the turn so many before, within the conversation."""
        source = np.clip(self.turns - by, 0, len(self.turns) - 1)
        is_within = (self.conversation[source] == self.conversation) & (source == self.turns - by)
        return (values[source].T * is_within).T

    def elsewhere(self, values: Array) -> Array:
        """The sum over the conversation's other turns."""
        return np.add.reduceat(values, run_starts(self.conversation))[self.conversation] - values

    def _candidates(self) -> Array:
        """Those whom a tag names, and then those who are most mentioned around the conversation or called in it."""
        roles, starts = self.roles, run_starts(self.conversation)
        first, last = self.first[starts], self.last[np.append(starts[1:], len(self.turns)) - 1]
        reach = np.maximum(first - 2 * PAGE, self.start[starts]), np.minimum(last + PAGE // 2, self.end[starts])
        owner, rows = self.between(self.may_speak, *reach)
        outside = np.maximum(first[owner] - roles.node[rows], roles.node[rows] - last[owner]).clip(0)
        weight = np.where(roles.is_quoted[rows], _SPOKEN_OF + _CALLED * roles.is_call[rows], 1 + roles.is_subject[rows])
        weight = weight / (1 + outside / NEARBY) + _MOST_TURNS * (roles.is_tag[rows] & (outside < NEARBY))
        (owner, entity), index = np.unique([owner, self.entity[rows]], axis=1, return_inverse=True)
        order = np.lexsort((-np.bincount(index, weight, len(owner)), owner))
        owner, entity, place = owner[order], entity[order], rank_in_run(owner[order])
        speakers, kept = np.full((len(starts), STRANGERS + _MOST_SPEAKERS), NOWHERE), place < _MOST_SPEAKERS
        speakers[owner[kept], STRANGERS + place[kept]] = entity[kept]
        return speakers


def _numbered(gap: Array) -> Array:
    """A page of narration ends a conversation. One that is still too long is cut at its longest pause."""
    is_start, least = gap > PAGE, _MOST_TURNS // 3
    for start, end in pairwise([*np.flatnonzero(is_start).tolist(), len(gap)]):
        while end - start > _MOST_TURNS:
            start += least + int(gap[start + least : start + _MOST_TURNS].argmax())
            is_start[start] = True
    return np.cumsum(is_start) - 1
