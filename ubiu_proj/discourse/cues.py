"""The evidence for each speaker of each turn, and for how a turn follows the last. None of it knows a language."""

import numpy as np

from ubiu_proj.base.columns import Array, Mask, Rows
from ubiu_proj.discourse.conversations import NEARBY, Conversations
from ubiu_proj.discourse.marks import TAG_WORDS
from ubiu_proj.discourse.relinking import count_between, looked_up
from ubiu_proj.discourse.roles import CHAPTER, PAGE
from ubiu_proj.discourse.turn_taking import MOVES
from ubiu_proj.text.words import NOWHERE

#: Whom a mention in a turn stands for. Two of one side multiply to 1, and two of different sides to -1.
_SPEAKER, _HEARER = 1, -1


class Cues:
    def __init__(self, talk: Conversations) -> None:
        self.talk, self.roles, self.batch = talk, talk.roles, talk.roles.batch
        roles, flag, tag, node = self.roles, self.batch.flag, talk.tag, self.roles.node
        self.narrated = talk.may_speak & ~roles.is_quoted
        hearer, rows = np.full(len(self.batch) + 1, NOWHERE), np.flatnonzero(self.narrated & flag("hearer")[node])
        hearer[self.batch.parent[node[rows]]] = rows
        told = hearer[self.batch.parent[node[tag]]]
        #: By turn: the head of whom its tag says that it is spoken to, and of whoever is addressed in any way.
        self.told = self.addressed = np.where((tag >= 0) & (talk.entity[told] != talk.entity[tag]), told, NOWHERE)
        for wanted in (roles.is_noun & (roles.is_person | flag("endearment")[node]), roles.is_named & talk.may_speak):
            called = talk.first_by_turn(*self._said(wanted & roles.is_call))
            self.addressed = np.where((called >= 0) & (self.told < 0), called, self.addressed)
        is_known = talk.is_character & (talk.has_name[talk.entity] | roles.dialogue.printed.is_title[node])
        is_known |= talk.is_character & roles.is_indefinite & ~flag("mouthpiece")[node]
        #: By turn: whether its tag leaves no doubt about who is meant.
        self.is_named = (tag >= 0) & (roles.is_named | roles.is_participant | is_known)[tag]

    def of_speakers(self) -> dict[str, Array]:
        """(turns, speakers) values. Each cue also has a weight of its own for each kind of tag."""
        talk, tag, is_open = self.talk, self.talk.tag[:, None], ~self.is_named[:, None]
        is_pronoun, named = self.roles.is_pronoun[tag], talk.marks(talk.turns, talk.tag) * ~is_open
        kinds = {"no tag": tag < 0, "pronoun as tag": (tag >= 0) & is_pronoun, "noun as tag": (tag >= 0) & ~is_pronoun}
        cues = {name: values * is_open for name, values in (self._tags() | self._narration() | self._calls()).items()}
        cues |= {f"{name}; {kind}": values * holds for name, values in cues.items() for kind, holds in kinds.items()}
        return cues | {"named in the tag": named, "named in a doubtful tag": named * (1 - talk.sureness[:, None])}

    def _said(self, wanted: Mask) -> tuple[Array, Array]:
        """The wanted heads in quotations, as (the turn, the row)."""
        rows = np.flatnonzero(wanted & self.roles.is_quoted & ~self.roles.dialogue.is_nested[self.roles.node])
        return self.roles.turn[rows], rows

    def _of(self, by_entity: Array) -> Array:
        return by_entity[self.talk.speakers] * (self.talk.speakers >= 0)

    def _agreement(self, rows: Rows) -> Array:
        """Above 0 where a speaker has the sex that the turn's row shows, and below 0 where the other."""
        return (self.roles.sex[rows] * (rows >= 0))[:, None] * self._of(self.talk.sex)

    def _described(self, rows: Rows) -> Mask:
        """The speakers whom the narration calls by the noun of the turn's row, such as "uncle", or gives that title."""
        talk, roles, word = self.talk, self.roles, self.batch.column("word").codes.astype(np.int64)
        size, known = talk.entity.max() + 1, np.flatnonzero(self.narrated & ~roles.is_pronoun)
        pairs = word[np.array([roles.node[known], roles.first[known]])] * size + talk.entity[known]
        is_described = np.isin(word[roles.node[rows], None] * size + talk.speakers, pairs)
        return is_described & (talk.speakers >= 0) & ((rows >= 0) & roles.is_noun[rows])[:, None]

    def _tags(self) -> dict[str, Array]:
        talk, roles, tag = self.talk, self.roles, self.talk.tag
        marks, agreement = talk.marks(talk.turns, tag), self._agreement(tag)
        has_name, has_noun, is_narrator = map(self._of, (talk.has_name, talk.has_noun, talk.is_narrator))
        owner = roles.row_of(looked_up(self.batch.first_child(self.batch.flag("possessive"))[roles.node], tag))
        return {
            "in the tag": marks,
            "perhaps in the tag": np.sqrt(marks),
            "linked to the tag": talk.led.to(tag[:, None], talk.speakers) * (tag >= 0)[:, None],
            "described by the tag": self._described(tag),
            "owner of the tag": talk.marks(talk.turns, owner),
            "other sex than the tag": agreement < 0,
            "same sex as the tag": agreement > 0,
            "in another tag": talk.elsewhere(marks).clip(0, 1),
            "named in the document's tags": np.log1p(self._of(talk.total(roles.is_tag & roles.is_named))),
            "no name in a long text": ~has_name * ~is_narrator * np.log1p((talk.end - talk.start)[:, None] / CHAPTER),
            "narrator": is_narrator,
            "has a name": has_name,
            "pronouns only": (talk.speakers >= 0) & ~has_noun & ~is_narrator,
            "stranger": talk.speakers < 0,
        }

    def _narration(self) -> dict[str, Array]:
        talk, roles, batch, node = self.talk, self.roles, self.batch, self.roles.node
        printed, others = roles.dialogue.printed, self.narrated & ~roles.is_tag
        subjects = others & roles.is_subject
        is_main = (batch.parent < 0) | (batch.flag("conjunct") & (batch.depth == 1))
        kinds = {"main subject": subjects & is_main[batch.parent[node]], "subject": subjects, "mention": others}
        paragraph, cues = printed.paragraph * printed.has_paragraphs, {}
        for name, wanted in kinds.items():
            for side, start, end, edge in (
                ("before", np.maximum(talk.before, talk.first - PAGE), talk.first, talk.first),
                ("after", talk.first, np.minimum(talk.after, talk.last + NEARBY), talk.last),
            ):
                turns, rows = talk.between(wanted, start, end)
                sentences = batch.sentence[edge[turns] - 1] - batch.sentence[node[rows]]
                far = sentences if side == "before" else (node[rows] - edge[turns]).clip(0) / TAG_WORDS
                is_beside = (paragraph[node[rows]] == paragraph[edge[turns]]) & printed.has_paragraphs[node[rows]]
                cues[f"{name} {side}"] = talk.marks(turns, rows, 1 / (1 + far))
                # One who acts between the quotations of a turn stands beside both.
                sides = 1 + ((node[rows] > talk.first[turns]) & (node[rows] < talk.last[turns]))
                cues[f"{name} {side}, in the paragraph"] = talk.marks(turns, rows, sides * is_beside / (1 + far))
        cues["announced"] = cues["main subject before"] ** 2 * printed.announces[talk.first - 1, None]
        leading = talk.first_by_turn(*(column[::-1] for column in talk.between(subjects, talk.before, talk.first)))
        cues["same sex as the subject"] = self._agreement(leading) > 0
        nouns = self.narrated & (~roles.is_pronoun | roles.is_participant)
        kinds = {"speaks": roles.is_tag, "acts": nouns & roles.is_subject, "is there": self.narrated}
        for name, wanted in kinds.items():
            before, after = talk.distances(wanted)
            cues[f"{name} just before"] = 1 / (1 + before / NEARBY)
            cues[f"{name} on the page before"] = 1 / (1 + before / PAGE)
            cues[f"{name} later"] = 1 / (1 + after / PAGE)
        return cues

    def _calls(self) -> dict[str, Array]:
        talk, roles, flag = self.talk, self.roles, self.batch.flag
        introduces = self.batch.first_child(flag("speaker_word") & flag("subject"))[roles.node] >= 0
        by_name = talk.marks(*self._said(roles.is_named & roles.is_call & ~introduces))
        is_close = 1 / (1 + (talk.first - talk.before)[:, None] / NEARBY)
        cues = {
            "introduced": talk.marks(*self._said(roles.is_named & introduces)),
            "told": talk.marks(talk.turns, self.told),
            "called in the conversation": talk.elsewhere(by_name) > 0,
            "spoken of": talk.marks(*self._said(roles.is_named & ~roles.is_call & ~introduces)),
            "he or she in the turn": talk.marks(*self._said(roles.is_pronoun & ~roles.is_participant)),
            "linked to its I": talk.marks(*self._said(roles.says_i)),
        }
        for name, values in {
            "called": by_name,
            "linked to a you": talk.marks(*self._said(roles.says_you)),
            "called by a noun": self._described(self.addressed),
            "other sex called": self._agreement(self.addressed) < 0,
        }.items():
            cues[name], cues[f"{name} before"] = values, talk.shifted(values, 1) * is_close
            cues[f"{name} after"] = talk.shifted(values * is_close, -1)
        return cues

    def of_moves(self) -> dict[str, Array]:
        """(turns, moves) values."""
        talk, roles, batch, printed = self.talk, self.roles, self.batch, self.roles.dialogue.printed
        tag, gap, word = looked_up(roles.node, talk.tag), talk.first - talk.before, batch.column("word").codes
        has_paragraphs, opening = printed.has_paragraphs[talk.first], np.minimum(talk.first + 1, len(batch) - 1)
        sentences = count_between(printed.is_stop, talk.before, talk.first - 1)
        paragraphs = printed.paragraph[talk.first] - printed.paragraph[talk.before - 1]
        after_tag = (np.roll(tag, 1) >= talk.before) & (sentences == 0) & ~has_paragraphs
        called = looked_up(word[roles.node], self.addressed) + 1
        asked = count_between(printed.asks, talk.before - 3, talk.before) > 0
        speaks_to = count_between(batch.flag("addressee_word") | printed.asks, talk.first, talk.last + 1) > 0
        exchanges = np.bincount(talk.document, speaks_to) / (np.bincount(talk.document) + 1)
        signs = {
            "any": np.ones(len(gap)),
            "no paragraphs": ~has_paragraphs,
            "at once": gap == 0,
            "words between": np.log1p(gap) / 2,
            "sentences between": np.log1p(sentences),
            "after a tag": after_tag,
            "after the tag of a question": after_tag & asked,
            "after the tag of a short turn": after_tag * (np.roll(talk.last - talk.first, 1) < 2 * TAG_WORDS),
            "same paragraph": has_paragraphs & (paragraphs == 0),
            "next paragraph": has_paragraphs & (paragraphs == 1),
            "after a question": asked,
            "asks": printed.asks[talk.last - 1],
            "speaks to someone": speaks_to & has_paragraphs,
            "after a broken-off turn": count_between(printed.is_dash, talk.before - 2, talk.before) > 0,
            "people address each other": np.sqrt(exchanges[talk.document]),
            "opens with an interjection": batch.flag("interjection")[opening],
            "opens like the last": word[opening] == np.roll(word[opening], 1),
            "tag follows": tag > talk.first,
            "pronoun as tag": (tag >= 0) & ~self.is_named & roles.is_pronoun[talk.tag],
            "same call as the last": (called > 0) & (called == talk.shifted(called, 1)),
            "other call than the last": (called * talk.shifted(called, 1) > 0) & (called != talk.shifted(called, 1)),
            "same call as two before": (called > 0) & (called == talk.shifted(called, 2)),
        }
        # The model's links between turns tell who is who, even where they lead to no name.
        (later, earlier, chance), turn = roles.options, np.maximum(roles.turn, roles.tagged_turn[:-1])
        side = np.select(
            [roles.is_tag, ~roles.is_quoted, roles.says_i, roles.says_you | roles.is_call],
            [_SPEAKER, 0, _SPEAKER, _HEARER],
        )
        for back in (1, 2):
            for name, product in (("the same side", 1), ("the other side", -1)):
                wanted = (side[later] * side[earlier] == product) & (turn[later] - turn[earlier] == back)
                total = np.bincount(turn[later[wanted]], chance[wanted], len(gap))
                signs[f"links to {name}, {back} before"] = np.sqrt(total.clip(0, 1))
        signs |= {f"{name}; no tag": values * (tag < 0) for name, values in signs.items()}
        moves = dict(zip(MOVES, np.eye(len(MOVES)), strict=True))
        return {f"{move}: {name}": np.outer(values, moves[move]) for name, values in signs.items() for move in moves}
