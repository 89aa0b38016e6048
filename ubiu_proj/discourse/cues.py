"""The conversations of a batch, who may speak in each, and the cues for each of them at each turn.

No cue knows a language. They come from the tags, the narration between turns, and who is addressed.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ubiu_proj.base.columns import Array, ranges, rank_in_run, run_starts
from ubiu_proj.discourse.dialogue import Dialogue
from ubiu_proj.discourse.roles import Roles
from ubiu_proj.text.words import NOWHERE, UNKNOWN

#: In words: the narration that ends a conversation, and how far around one its speakers are looked for.
_PAUSE, _REACH = 250, 400
_MOST_TURNS, _MOST_SPEAKERS = 80, 12
#: Each conversation has so many speakers whom nobody names.
STRANGERS = 2


@dataclass
class Cues:
    #: By turn: its conversation, its first and last node, and the head that its tag names or NOWHERE.
    conversation: Array
    first: Array
    last: Array
    tag: Array
    #: (conversations, speakers): their entities. NOWHERE is a stranger in the first places, and else an empty place.
    speakers: Array
    #: By name: (turns, speakers) values for who speaks, and (turns,) values for how the turn follows the last.
    of_speaker: dict[str, Array]
    of_move: dict[str, Array]
    #: By turn: the head of someone who is addressed in it or by its tag, or NOWHERE.
    addressed: Array

    def conversations(self) -> Iterator[tuple[slice, int]]:
        """The turns of each, and its number of speakers."""
        sizes = ((self.speakers >= 0).sum(1) + STRANGERS).tolist()
        bounds = pairwise([*run_starts(self.conversation).tolist(), len(self.conversation)])
        return ((slice(*own), size) for own, size in zip(bounds, sizes, strict=True))


def find_cues(dialogue: Dialogue, roles: Roles) -> Cues:
    return _Finder(dialogue, roles).cues()


class _Finder:
    def __init__(self, dialogue: Dialogue, roles: Roles) -> None:
        self.dialogue, self.roles, self.batch = dialogue, roles, dialogue.batch
        self.head, self.entity = roles.heads.head, roles.entity
        starts = run_starts(dialogue.turn)
        self.first, self.last = dialogue.first[starts], dialogue.last[np.append(starts[1:], len(dialogue)) - 1]
        self.turns = np.arange(len(starts))
        self.document = self.batch.document[self.first]
        is_new = np.diff(self.document, prepend=-1) > 0
        start, end = self.batch.document_start[self.document], self.batch.document_start[self.document + 1]
        #: By turn: where the narration before it begins, and where that after it ends.
        self.before = np.where(is_new, start, np.roll(self.last, 1) + 1)
        self.after = np.where(np.roll(is_new, -1), end, np.roll(self.first, -1))
        self.conversation = _conversations(np.where(is_new, _PAUSE + 1, self.first - self.before))
        self.tag = self._by_turn(roles.row_of(dialogue.tag))
        self.loose_tag = self._by_turn(roles.row_of(self.batch.speech.quoted_by[dialogue.first + 1]))
        self.narrated = np.flatnonzero(roles.may_speak & (dialogue.quotation[self.head] < 0))
        self.quoted = np.flatnonzero(roles.may_speak & (dialogue.quotation[self.head] >= 0) & ~roles.is_participant)
        self.speakers = self._candidates()

    def _by_turn(self, rows: Array) -> Array:
        """Of a row for each quotation, the first that each turn has."""
        found, wanted = np.full(len(self.turns), NOWHERE), np.flatnonzero(rows >= 0)[::-1]
        found[self.dialogue.turn[wanted]] = rows[wanted]
        return found

    def _between(self, rows: Array, start: Array, end: Array) -> tuple[Array, Array]:
        """Those of the rows whose heads lie in each range of nodes, as (the range, the row)."""
        owner, place = ranges(*np.searchsorted(self.head[rows], [start, end]))
        return owner, rows[place]

    def _candidates(self) -> Array:
        starts = run_starts(self.conversation)
        ends = np.append(starts[1:], len(self.turns)) - 1
        bounds = self.batch.document_start[self.document[starts] + np.array([[0], [1]])]
        low, high = (
            np.maximum(self.first[starts] - _REACH, bounds[0]),
            np.minimum(self.last[ends] + _REACH // 3, bounds[1]),
        )
        owner, rows = self._between(np.flatnonzero(self.roles.may_speak & ~self.roles.is_quoted_participant), low, high)
        node = self.head[rows]
        outside = np.maximum(0, np.maximum(self.first[starts][owner] - node, node - self.last[ends][owner]))
        weight = np.where(self.dialogue.quotation[node] < 0, 1 + self.batch.flag("subject")[node], 0.2)
        weight = (weight + 2 * self.roles.is_vocative[rows]) / (1 + outside / 40)
        tagged = np.flatnonzero(self.tag >= 0)
        owner, rows = np.append(owner, self.conversation[tagged]), np.append(rows, self.tag[tagged])
        keys, index = np.unique(owner * len(self.head) + self.entity[rows], return_inverse=True)
        total = np.bincount(index, np.append(weight, np.full(len(tagged), 20)), len(keys))
        owner, entity = np.divmod(keys[np.lexsort((-total, keys // len(self.head)))], len(self.head))
        # A chain of nothing but "he" is most likely a piece of someone who is known better.
        is_known = self.roles.has_noun[entity] | self.roles.is_narrator[entity]
        kind = 3 * owner + self.roles.entity_sex[entity]
        is_piece = ~is_known & np.isin(kind, kind[self.roles.has_noun[entity]]) & (self.roles.entity_sex[entity] != 0)
        owner, entity = owner[~is_piece], entity[~is_piece]
        place = rank_in_run(owner)
        speakers, kept = np.full((len(starts), STRANGERS + _MOST_SPEAKERS), NOWHERE), place < _MOST_SPEAKERS
        speakers[owner[kept], STRANGERS + place[kept]] = entity[kept]
        return speakers

    def _marks(self, turns: Array, rows: Array, values: Array | float = 1.0) -> Array:
        """(turns, speakers): for each turn, the highest value of its rows that mention each speaker."""
        hits, place = np.nonzero(
            (self.speakers[self.conversation[turns]] == self.entity[rows][:, None]) & (rows >= 0)[:, None]
        )
        marks = np.zeros((len(self.turns), self.speakers.shape[1]))
        np.maximum.at(marks, (turns[hits], place), np.broadcast_to(values, len(rows))[hits])
        return marks

    def _shifted(self, values: Array, by: int) -> Array:
        """The values of the turn so many before, within the conversation."""
        source = np.clip(self.turns - by, 0, len(self.turns) - 1)
        is_there = (self.conversation[source] == self.conversation) & (source == self.turns - by)
        return (values[source].T * is_there).T

    def _over_conversation(self, values: Array) -> Array:
        return np.add.reduceat(values, run_starts(self.conversation))[self.conversation]

    def cues(self) -> Cues:
        roles, rows, told = self.roles, self.quoted, self._told()
        turns = self.dialogue.turn[self.dialogue.quotation[self.head[rows]]]
        is_called, is_own = roles.is_vocative[rows], roles.is_introduction[rows]
        # "Herr Doktor" has a name's form, but may mean anyone.
        is_named = roles.is_named[rows] & self.batch.column("honorific").equals(UNKNOWN)[roles.edges[1, rows]] & ~is_own
        addressed = told.copy()
        for wanted in (is_called & ~is_named & (told[turns] < 0), is_called & is_named):
            addressed[turns[wanted][::-1]] = rows[wanted][::-1]
        by_name = np.maximum(
            self._marks(turns[is_called & is_named], rows[is_called & is_named]), self._marks(self.turns, told)
        )
        spoken_of = self._marks(turns[~is_called & is_named], rows[~is_called & is_named])
        is_close = 1 / (1 + (self.first - self.before)[:, None] / 20)
        of_speaker = self._tags() | self._narration() | self._presence()
        kinds = {
            "called": by_name,
            "called_by_noun": self._described(turns[is_called & ~is_named], rows[is_called & ~is_named]),
            "other_sex_called": self._sex_against(addressed) < 0,
        }
        for name, values in kinds.items():
            of_speaker[name] = values
            of_speaker[f"{name}_before"] = self._shifted(values, 1) * is_close
            of_speaker[f"{name}_after"] = self._shifted(values * is_close, -1)
        of_speaker["called_in_conversation"] = self._over_conversation(by_name) > 0
        of_speaker["introduced"] = self._marks(turns[is_own], rows[is_own])
        of_speaker["told"] = self._marks(self.turns, told)
        of_speaker["spoken_of"] = spoken_of
        of_speaker["spoken_of_in_conversation"] = np.log1p(self._over_conversation(spoken_of))
        of_speaker["spoken_of_nearby"] = np.maximum(self._shifted(spoken_of, 1), self._shifted(spoken_of, -1))
        return Cues(
            self.conversation,
            self.first,
            self.last,
            self.tag,
            self.speakers,
            of_speaker,
            self._moves(addressed),
            addressed,
        )

    def _sex_against(self, rows: Array) -> Array:
        """(turns, speakers): 1 where a speaker has the sex that the turn's row shows, -1 where the other, else 0."""
        entity = self.speakers[self.conversation]
        return np.where(rows >= 0, self.roles.sex[rows], 0)[:, None] * self.roles.entity_sex[entity] * (entity >= 0)

    def _described(self, turns: Array, rows: Array) -> Array:
        """Like `_marks`, for the speakers whom the narration calls by a row's noun or title, such as "uncle"."""
        lemma, narrated = self.batch.column("lemma").codes.astype(np.int64), self.narrated
        known = [
            lemma[nodes] * len(self.head) + self.entity[narrated]
            for nodes in (self.head[narrated], self.roles.edges[0, narrated])
        ]
        entity = self.speakers[self.conversation[turns]]
        hits, place = np.nonzero(np.isin(lemma[self.head[rows], None] * len(self.head) + entity, known) & (entity >= 0))
        marks = np.zeros((len(self.turns), self.speakers.shape[1]))
        marks[turns[hits], place] = 1
        return marks

    def _told(self) -> Array:
        """By turn: the one to whom its tag says that it is spoken."""
        batch, node = self.batch, self.head[self.narrated]
        hearer = np.full(len(batch) + 1, NOWHERE)
        rows = self.narrated[batch.flag("hearer")[node] & ~batch.flag("reflexive")[node] & (batch.parent[node] >= 0)]
        hearer[batch.parent[self.head[rows]]] = rows
        told = np.where(self.tag >= 0, hearer[batch.parent[self.head[self.tag]]], NOWHERE)
        return np.where(self.entity[told] != self.entity[self.tag], told, NOWHERE)

    def _tags(self) -> dict[str, Array]:
        roles, tag, entity = self.roles, self.tag, self.speakers[self.conversation]
        marks, is_tagged, is_someone = self._marks(self.turns, tag), (tag >= 0)[:, None], entity >= 0
        is_sure = (roles.is_named | roles.is_participant | roles.is_rank)[tag][:, None] & is_tagged
        is_pronoun = roles.is_pronoun[tag][:, None] & is_tagged & ~is_sure
        is_noun = is_tagged & ~is_sure & ~is_pronoun
        agreement = self._sex_against(tag)
        is_narrator, has_name = roles.is_narrator[entity] & is_someone, roles.has_name[entity] & is_someone
        has_own_name = roles.has_name[self.entity[tag]][:, None]
        is_new = roles.is_new[tag][:, None]
        owner = self.batch.first_child(self.batch.flag("possessive"))
        return {
            "tag_by_name": marks * is_sure,
            "tag_by_pronoun": marks * is_pronoun,
            "tag_by_noun": marks * is_noun,
            "tag_by_noun_with_name": marks * is_noun * has_name,
            "tag_by_new_noun": marks * is_noun * is_new,
            "speaker_for_noun": (self._over_conversation(marks) - marks > 0)
            * is_noun
            * ~has_own_name
            * (agreement >= 0),
            "name_for_noun": has_name * is_noun * ~has_own_name * (agreement > 0) * ~is_new,
            "described_by_tag": self._described(self.turns[is_noun[:, 0]], tag[is_noun[:, 0]]),
            "owner_of_tag": self._marks(self.turns, np.where(tag >= 0, roles.row_of(owner[self.head[tag]]), NOWHERE)),
            "tag_by_pronoun_without_noun": marks * is_pronoun * ~roles.has_noun[entity],
            "loose_tag": self._marks(self.turns, self.loose_tag) * ~is_tagged,
            "other_sex_than_tag": (agreement < 0) & ~is_sure,
            "same_sex_as_tag": (agreement > 0) & ~is_sure,
            "narrator_against_noun": is_narrator & is_noun,
            "narrator_against_pronoun": is_narrator & is_pronoun & (roles.sex[tag] != 0)[:, None],
            "tagged_in_conversation": self._over_conversation(marks) - marks > 0,
            "narrator": is_narrator,
            "has_name": has_name,
            "only_pronouns": is_someone & ~has_name & ~is_narrator & ~roles.has_noun[entity],
            "stranger": ~is_someone,
        }

    def _narration(self) -> dict[str, Array]:
        batch, dialogue, rows = self.batch, self.dialogue, self.narrated
        is_untagged = (self.tag < 0)[:, None]
        is_known = dialogue.has_paragraphs[self.document]
        subjects = rows[batch.flag("subject")[self.head[rows]] & ~np.isin(rows, self.tag)]
        main = subjects[batch.depth[self.head[subjects]] <= 1]
        others = rows[~np.isin(rows, self.tag)]

        def before(rows: Array, scale: float) -> Array:
            turns, found = self._between(rows, np.maximum(self.before, self.first - _REACH), self.first)
            return self._marks(
                turns,
                found,
                1 / (1 + (batch.sentence[self.first[turns] - 1] - batch.sentence[self.head[found]]) / scale),
            )

        def after(rows: Array) -> Array:
            turns, found = self._between(rows, self.last, np.minimum(self.after, self.last + 15))
            return self._marks(turns, found)

        turns, found = self._between(
            main, np.maximum(self.before, self.first - _REACH), np.minimum(self.after, self.last + 40)
        )
        beside = (dialogue.paragraph[self.head[found]] == dialogue.paragraph[self.first[turns]]) & is_known[turns]
        distance = np.maximum(self.first[turns] - self.head[found], self.head[found] - self.last[turns]).clip(0)
        in_paragraph = self._marks(turns[beside], found[beside], 1 / (1 + distance[beside] / 50))
        around = self._count(rows, _REACH, _REACH // 3)
        main_before = before(main, 1)
        latest = self._latest(main, self.first)
        is_pronoun = (latest >= 0) & (self.head[latest] >= self.before) & self.roles.is_pronoun[latest]
        ends = batch.column("form")[np.maximum(self.first - 1, 0)]
        is_announced = (ends.test((":", ",").__contains__) & (self.first > self.before))[:, None] & is_untagged
        return {
            "announcing_subject": (main_before == 1) * is_announced,
            "main_subject_before": main_before * is_untagged,
            "main_subject_before_tag": main_before * ~is_untagged,
            "sex_of_subject_before": self._sex_against(np.where(is_pronoun, latest, NOWHERE)) * is_untagged,
            "subject_before_pronoun": before(subjects[~self.roles.is_pronoun[subjects]], 1) * ~is_untagged,
            "subject_before": before(subjects, 1) * is_untagged,
            "mentioned_before": before(others, 2),
            "subject_after": after(subjects) * is_untagged,
            "mentioned_after": after(others),
            "subject_in_paragraph": in_paragraph * is_untagged,
            "mentions_around": np.log1p(around),
            "absent_around": around == 0,
        }

    def _latest(self, rows: Array, nodes: Array) -> Array:
        """For each node, the last of the rows before it, or NOWHERE."""
        return np.append(rows, NOWHERE)[np.searchsorted(self.head[rows], nodes) - 1]

    def _count(self, rows: Array, back: int, ahead: int) -> Array:
        """(turns, speakers): how many of the rows mention each speaker within so many words of the turn's start."""
        start, end = self.batch.document_start[self.document], self.batch.document_start[self.document + 1]
        keys = np.sort(self.entity[rows] * len(self.batch) + self.head[rows])
        base = self.speakers[self.conversation] * len(self.batch)
        low, high = np.maximum(start, self.first - back), np.minimum(end, self.first + ahead)
        return np.searchsorted(keys, base + high[:, None]) - np.searchsorted(keys, base + low[:, None])

    def _presence(self) -> dict[str, Array]:
        """Who is there, by names and descriptions alone, since one wrong pronoun leads a whole chain astray."""
        roles, tag, is_subject = self.roles, self.tag, self.batch.flag("subject")[self.head]
        nouns = self.narrated[(~roles.is_pronoun | roles.is_participant)[self.narrated]]
        acting = nouns[is_subject[nouns] | np.isin(nouns, tag)]
        subject = self._latest(self.narrated[is_subject[self.narrated]], self.first)
        is_tagged = tag >= 0
        pronoun = np.where(is_tagged, tag, np.where(self.head[subject] >= self.before, subject, NOWHERE))
        has_pronoun = (pronoun >= 0) & roles.is_pronoun[pronoun] & ~roles.is_participant[pronoun]
        cues = {}
        for name, rows in (("subject", acting), ("noun", nouns)):
            rows, latest = rows[~roles.is_participant[rows]], np.full(len(tag), NOWHERE)
            for sex in (-1, 0, 1):
                fitting = self._latest(rows[roles.entity_sex[self.entity[rows]] * sex >= 0], self.head[pronoun])
                latest = np.where(has_pronoun & (roles.sex[pronoun] == sex), fitting, latest)
            marks = self._marks(self.turns, latest)
            cues[f"last_{name}_for_tag"] = marks * is_tagged[:, None]
            cues[f"last_{name}_for_pronoun"] = marks * ~is_tagged[:, None]
            cues[f"fresh_{name}_for_tag"] = (
                marks * (is_tagged & (self.head[latest] >= self.before) & ~np.isin(latest, tag))[:, None]
            )
        is_unseen = (self.speakers[self.conversation] >= 0) & (self._count(self.narrated, 4 * _REACH, 0) == 0)
        return cues | {
            "acts_around": np.log1p(self._count(acting, _REACH, _REACH // 3)),
            "acts_in_scene": np.log1p(self._count(acting, 4 * _REACH, 2 * _REACH)),
            "speaks_in_scene": np.log1p(self._count(tag[is_tagged & ~roles.is_pronoun[tag]], 4 * _REACH, 2 * _REACH)),
            "subject_around": np.log1p(self._count(self.narrated[is_subject[self.narrated]], _REACH, _REACH // 3)),
            "unseen": is_unseen & ~is_tagged[:, None],
            "unseen_for_tag": is_unseen & (is_tagged & has_pronoun)[:, None],
        }

    def _moves(self, addressed: Array) -> dict[str, Array]:
        batch, paragraph = self.batch, self.dialogue.paragraph
        gap, is_known = self.first - self.before, self.dialogue.has_paragraphs[self.document]
        tag = np.where(self.tag >= 0, self.head[self.tag], NOWHERE)
        follows_tag = np.roll(tag, 1) >= self.before
        stops = np.append(0, np.cumsum(self.dialogue.is_stop))
        sentences = stops[np.maximum(self.first - 1, self.before)] - stops[self.before]
        is_tag_only = follows_tag & (sentences == 0)
        is_apart = paragraph[self.first] != paragraph[self.before - 1]
        questions = np.append(0, np.cumsum(batch.column("form").equals("?")))
        called = np.where(addressed >= 0, batch.column("lemma").codes[self.head[addressed]] + 1, 0)
        opening = np.minimum(self.first + 1, len(batch) - 1)
        is_first = self.turns - np.searchsorted(self.conversation, self.conversation) < 2
        return {
            "second_turn": is_first,
            "adjacent_untagged": (gap == 0) & (tag < 0),
            "after_tag_of_short_turn": is_tag_only & ~is_apart & (tag < 0) & (np.roll(self.last - self.first, 1) < 9),
            "after_tag_of_question": is_tag_only
            & (tag < 0)
            & (questions[self.before] > questions[np.maximum(self.before - 3, 0)]),
            "after_long_tag": is_tag_only & (gap > 6) & (tag < 0),
            "opens_with_interjection": batch.flag("interjection")[opening] & (gap > 0),
            "same_call_as_last": (called > 0) & (called == self._shifted(called, 1)),
            "other_call_than_last": (called > 0)
            & (self._shifted(called, 1) > 0)
            & (called != self._shifted(called, 1)),
            "same_call_as_two_before": (called > 0) & (called == self._shifted(called, 2)),
            "tag_by_pronoun": (tag >= 0) & self.roles.is_pronoun[self.tag] & ~self.roles.is_participant[self.tag],
            "tag_replies": (tag >= 0) & batch.flag("reply_verb")[batch.parent[tag]],
            "tag_goes_on": (tag >= 0) & batch.flag("continuing_verb")[batch.parent[tag]],
            "any": np.ones(len(gap)),
            "adjacent": gap == 0,
            "after_tag": is_tag_only & ~is_apart,
            "after_tag_untagged": is_tag_only & ~is_apart & (tag < 0),
            "after_narration": np.log1p(sentences),
            "after_question": questions[self.before] > questions[np.maximum(self.before - 3, 0)],
            "tagged": tag >= 0,
            "new_paragraph_at_once": is_known & is_apart & is_tag_only,
        }


def _conversations(gap: Array) -> Array:
    """A long pause ends a conversation. One that is still too long is cut at its longest pause."""
    is_start = gap > _PAUSE
    for start, end in pairwise([*np.flatnonzero(is_start).tolist(), len(gap)]):
        while end - start > _MOST_TURNS:
            start += _MOST_TURNS // 3 + int(gap[start + _MOST_TURNS // 3 : start + _MOST_TURNS].argmax())
            is_start[start] = True
    return np.cumsum(is_start) - 1
