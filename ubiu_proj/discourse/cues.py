"""The evidence for each speaker of each turn, and for how a turn follows the last. None of it knows a language."""

import numpy as np

from ubiu_proj.base.columns import Array, rank_in_run
from ubiu_proj.discourse.aliases import CHAPTER, PAGE
from ubiu_proj.discourse.conversations import NEARBY, Conversations
from ubiu_proj.discourse.marks import TAG_WORDS
from ubiu_proj.discourse.relinking import count_between, looked_up
from ubiu_proj.discourse.turn_taking import MOVES
from ubiu_proj.text.words import NOWHERE

#: These signs mean something else in a text without paragraphs.
_UNBROKEN = ("any", "at once", "sentences between", "after a question")


class Cues:
    def __init__(self, talk: Conversations) -> None:
        self.talk, self.roles, self.batch = talk, talk.roles, talk.roles.batch
        roles, has_tag = self.roles, talk.tag >= 0
        self.narrated, self.quoted = talk.may_speak & ~roles.is_quoted, roles.is_quoted & ~roles.is_pronoun
        #: By turn: the head of whom its tag says that it is spoken to, and of whoever is addressed in any way.
        self.told = self._told()
        self.addressed = self.told
        for wanted in (~roles.is_named & (roles.is_person | self.batch.flag("endearment")[roles.node]), roles.is_named):
            rows = np.flatnonzero(wanted & self.quoted & roles.is_call & (talk.may_speak | ~roles.is_named))
            called = talk.first_by_turn(roles.turn[rows], rows)
            self.addressed = np.where((called >= 0) & (self.told < 0), called, self.addressed)
        self.is_sure = is_sure = has_tag & (roles.is_named | roles.is_participant)[talk.tag]
        self.kinds = {
            "no tag": ~has_tag,
            "pronoun as tag": has_tag & ~is_sure & roles.is_pronoun[talk.tag],
            "noun as tag": has_tag & roles.is_noun[talk.tag],
        }

    def of_speakers(self) -> dict[str, Array]:
        """(turns, speakers) values. Each cue also has a weight of its own for each kind of tag."""
        is_open, kinds = ~self.is_sure[:, None], {kind: holds[:, None] for kind, holds in self.kinds.items()}
        cues = {name: values * is_open for name, values in (self._tags() | self._narration() | self._calls()).items()}
        crossed = {f"{name}, {kind}": values * holds for name, values in cues.items() for kind, holds in kinds.items()}
        return cues | crossed | {"named in the tag": self.talk.marks(self.talk.turns, self.talk.tag) * ~is_open}

    def _told(self) -> Array:
        batch, talk, node = self.batch, self.talk, self.roles.node
        hearer = np.full(len(batch) + 1, NOWHERE)
        rows = np.flatnonzero(
            self.narrated & (batch.flag("hearer") & ~batch.flag("reflexive") & (batch.parent >= 0))[node]
        )
        hearer[batch.parent[node[rows]]] = rows
        told = np.where(talk.tag >= 0, hearer[batch.parent[node[talk.tag]]], NOWHERE)
        return np.where(talk.entity[told] != talk.entity[talk.tag], told, NOWHERE)

    def _of(self, by_entity: Array) -> Array:
        return by_entity[self.talk.speakers] * (self.talk.speakers >= 0)

    def _agreement(self, rows: Array) -> Array:
        """Above 0 where a speaker has the sex that the turn's row shows, and below 0 where the other."""
        return (self.roles.sex[rows] * (rows >= 0))[:, None] * self._of(self.talk.sex)

    def _described(self, rows: Array) -> Array:
        """The speakers whom the narration calls by the noun of the turn's row, such as "uncle", or gives that title."""
        talk, roles, word = self.talk, self.roles, self.batch.column("word").codes.astype(np.int64)
        size, known = talk.entity.max() + 1, np.flatnonzero(self.narrated & ~roles.is_pronoun)
        pairs = word[np.array([roles.node[known], roles.first[known]])] * size + talk.entity[known]
        is_noun = (rows >= 0) & roles.is_noun[rows]
        return (
            np.isin(word[roles.node[rows], None] * size + talk.speakers, pairs)
            & (talk.speakers >= 0)
            & is_noun[:, None]
        )

    def _tags(self) -> dict[str, Array]:
        talk, roles, tag = self.talk, self.roles, self.talk.tag
        marks, agreement = talk.marks(talk.turns, tag), self._agreement(tag)
        has_name, has_noun, is_narrator = map(self._of, (talk.has_name, talk.has_noun, talk.is_narrator))
        surely = marks * ~self.kinds["pronoun as tag"][:, None]
        owner = roles.row_of(looked_up(self.batch.first_child(self.batch.flag("possessive"))[roles.node], tag))
        return {
            "in the tag": marks,
            "in the tag, with a name": marks * has_name,
            "in the tag, as a character": marks * talk.is_character[tag, None],
            "in the tag, with pronouns only": marks * ~has_noun,
            "in the tag, as someone new": marks * roles.is_indefinite[tag, None],
            "described by the tag": self._described(tag),
            "owner of the tag": talk.marks(talk.turns, owner),
            "other sex than the tag": agreement < 0,
            "same sex as the tag": agreement > 0,
            "in another tag": talk.elsewhere(marks) > 0,
            "named in other tags": np.log1p(talk.elsewhere(surely)),
            "named in a tag nearby": sum(talk.shifted(surely, by) for by in (-4, -3, -2, -1, 1, 2, 3, 4)) > 0,
            "named in the document's tags": np.log1p(self._of(talk.total(roles.is_tag & roles.is_named))),
            "no name in a long text": ~has_name * ~is_narrator * np.log1p((talk.end - talk.start)[:, None] / CHAPTER),
            "narrator": is_narrator,
            "has a name": has_name,
            "pronouns only": (talk.speakers >= 0) & ~has_noun & ~is_narrator,
            "stranger": talk.speakers < 0,
            "linked to its I": talk.marks(*self._said(roles.says_i)),
            "linked to its you": (hearers := talk.marks(*self._said(roles.says_you))),
            "linked to the you before": talk.shifted(hearers, 1),
            "linked to the you after": talk.shifted(hearers, -1),
        }

    def _said(self, wanted: Array) -> tuple[Array, Array]:
        """The wanted heads in quotations, as (the turn, the row)."""
        rows = np.flatnonzero(wanted & self.roles.is_quoted & ~self.roles.dialogue.is_nested[self.roles.node])
        return self.roles.turn[rows], rows

    def _narration(self) -> dict[str, Array]:
        talk, roles, batch, node = self.talk, self.roles, self.batch, self.roles.node
        printed, others = roles.dialogue.printed, self.narrated & ~roles.is_tag
        subjects, nouns = others & roles.is_subject, self.narrated & (~roles.is_pronoun | roles.is_participant)
        is_main = (batch.parent < 0) | (batch.flag("conjunct") & (batch.depth == 1))
        main = subjects & is_main[batch.parent[node]]
        cues = {}
        for name, wanted in (("main subject", main), ("subject", subjects), ("mention", others)):
            turns, rows = talk.between(wanted, np.maximum(talk.before, talk.first - PAGE), talk.first)
            sentences = batch.sentence[talk.first[turns] - 1] - batch.sentence[node[rows]]
            is_beside = (
                printed.paragraph[node[rows]] == printed.paragraph[talk.first[turns]]
            ) & printed.has_paragraphs[node[rows]]
            cues[f"{name} before"] = talk.marks(turns, rows, 1 / (1 + sentences))
            cues[f"{name} before, in the paragraph"] = talk.marks(turns, rows, is_beside / (1 + sentences))
            turns, rows = talk.between(wanted, talk.first, np.minimum(talk.after, talk.last + NEARBY))
            is_beside = (printed.paragraph[node[rows]] == printed.paragraph[talk.last[turns]]) & printed.has_paragraphs[
                node[rows]
            ]
            closeness = 1 / (1 + (node[rows] - talk.last[turns]).clip(0) / TAG_WORDS)
            cues[f"{name} after"] = talk.marks(turns, rows, closeness)
            cues[f"{name} after, in the paragraph"] = talk.marks(turns, rows, is_beside * closeness)
        is_announced = printed.matches("[:,—]|--")[talk.first - 1] & (talk.first > talk.before)
        for name in ("main subject", "subject"):
            cues[f"announcing {name}"] = (cues[f"{name} before"] == 1) * is_announced[:, None]
        # One wrong pronoun leads a whole chain astray, so names and descriptions are also asked alone.
        leading = talk.first_by_turn(*(column[::-1] for column in talk.between(subjects, talk.before, talk.first)))
        shown = np.where(talk.tag >= 0, talk.tag, leading)
        cues["same sex as the subject"] = self._agreement(leading) > 0
        for name, wanted in (("subject", nouns & roles.is_subject), ("noun", nouns)):
            latest = np.full(len(shown), NOWHERE)
            for sex in np.unique(roles.sex).tolist():
                rows = np.flatnonzero(wanted & ~roles.is_participant & (talk.sex[talk.entity] * sex >= 0))
                found = looked_up(rows, np.searchsorted(rows, shown) - 1)
                latest = np.where((shown >= 0) & ~roles.is_named[shown] & (roles.sex[shown] == sex), found, latest)
            cues[f"last fitting {name}"] = marks = talk.marks(talk.turns, latest)
            cues[f"last fitting {name}, since the last turn"] = marks * (node[latest] >= talk.before)[:, None]
        for scope, reach in (("on the page", PAGE), ("in the scene", 4 * PAGE)):
            cues[f"acts {scope}"] = np.log1p(talk.count(nouns & roles.is_subject, reach, reach // 2))
            cues[f"speaks {scope}"] = np.log1p(talk.count(nouns & roles.is_tag, reach, reach // 2))
            cues[f"absent {scope}"] = (talk.speakers >= 0) & (talk.count(self.narrated, reach, 0) == 0)
        return cues

    def _calls(self) -> dict[str, Array]:
        talk, roles, flag = self.talk, self.roles, self.batch.flag
        introduces = self.batch.first_child(flag("speaker_word") & flag("subject"))[roles.node] >= 0
        by_name = talk.marks(*self._said(roles.is_named & roles.is_call & ~introduces))
        is_close = 1 / (1 + (talk.first - talk.before)[:, None] / NEARBY)
        spoken_of = talk.marks(*self._said(roles.is_named & ~roles.is_call & ~introduces))
        cues = {
            "introduced": talk.marks(*self._said(roles.is_named & introduces)),
            "called in the conversation": talk.elsewhere(by_name) > 0,
            "spoken of": spoken_of,
            "spoken of in the conversation": np.log1p(talk.elsewhere(spoken_of)),
            "he or she in the turn": talk.marks(*self._said(roles.is_pronoun & ~roles.is_participant)),
        }
        for name, values in {
            "called": by_name,
            "told": talk.marks(talk.turns, self.told),
            "called by a noun": self._described(self.addressed),
            "other sex called": self._agreement(self.addressed) < 0,
        }.items():
            cues[name], cues[f"{name} before"] = values, talk.shifted(values, 1) * is_close
            cues[f"{name} after"] = talk.shifted(values * is_close, -1)
        return cues

    def of_moves(self) -> dict[str, Array]:
        """(turns, moves) values."""
        talk, batch, printed = self.talk, self.batch, self.roles.dialogue.printed
        tag, gap, has_paragraphs = (
            looked_up(self.roles.node, talk.tag),
            talk.first - talk.before,
            printed.has_paragraphs[talk.first],
        )
        sentences = count_between(printed.is_stop, talk.before, talk.first - 1)
        paragraphs = printed.paragraph[talk.first] - printed.paragraph[talk.before - 1]
        after_tag = (np.roll(tag, 1) >= talk.before) & (sentences == 0) & ~has_paragraphs
        called = looked_up(batch.column("word").codes[self.roles.node], self.addressed) + 1
        asked = count_between(printed.asks, talk.before - 3, talk.before) > 0
        speaks_to = count_between(batch.flag("addressee_word") | printed.asks, talk.first, talk.last + 1) > 0
        is_exchange = np.bincount(talk.document, speaks_to)[talk.document] / (
            np.bincount(talk.document)[talk.document] + 1
        )
        signs = {
            "any": np.ones(len(gap)),
            "second turn": rank_in_run(talk.conversation) == 1,
            "at once": gap == 0,
            "after a tag": after_tag,
            "after the tag of a question": after_tag & asked,
            "after the tag of a short turn": after_tag * (np.roll(talk.last - talk.first, 1) < 2 * TAG_WORDS),
            "after a long tag": after_tag & (gap > TAG_WORDS + 1),
            "same paragraph": has_paragraphs & (paragraphs == 0),
            "next paragraph": has_paragraphs & (paragraphs == 1),
            "sentences between": np.log1p(sentences),
            "after a question": asked,
            "speaks to someone": speaks_to & has_paragraphs,
            "after a you": talk.shifted(speaks_to, 1),
            "after a broken-off turn": count_between(printed.is_dash, talk.before - 2, talk.before) > 0,
            "people address each other": np.sqrt(is_exchange),
        }
        signs |= {
            f"{name}, no paragraphs": values * ~has_paragraphs for name, values in signs.items() if name in _UNBROKEN
        }
        signs |= {f"{name}, no tag": values * (tag < 0) for name, values in signs.items()}
        signs |= {
            "opens with an interjection": batch.flag("interjection")[np.minimum(talk.first + 1, len(batch) - 1)],
            "same call as the last": (called > 0) & (called == talk.shifted(called, 1)),
            "other call than the last": (called * talk.shifted(called, 1) > 0) & (called != talk.shifted(called, 1)),
            "same call as two before": (called > 0) & (called == talk.shifted(called, 2)),
            "pronoun as tag": self.kinds["pronoun as tag"],
            "tag replies": (tag >= 0) & batch.flag("reply_verb")[batch.parent[tag]],
            "tag goes on": (tag >= 0) & batch.flag("continuing_verb")[batch.parent[tag]],
        }
        moves = dict(zip(MOVES, np.eye(len(MOVES)), strict=True))
        return {f"{move}: {name}": np.outer(values, moves[move]) for name, values in signs.items() for move in moves}
