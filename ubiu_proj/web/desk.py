"""What an edit works with, and the checks that edits share."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from typing import NamedTuple

from ubiu_proj.base.errors import UbiuError
from ubiu_proj.text.document import cross
from ubiu_proj.text.layout import Layout
from ubiu_proj.text.surface import Surface
from ubiu_proj.web.draft import Draft, Mark
from ubiu_proj.web.opinion import Standing

#: The language module's flags, from the word that is likeliest to be a head.
_HEADS = ("noun", "name", "content", "pronoun", "candidate")
_LONGEST_QUOTE = 49


class Change(NamedTuple):
    draft: Draft
    #: The nodes to select afterwards.
    words: tuple[int, ...]
    message: str


@dataclass
class Desk:
    draft: Draft
    layout: Layout
    surface: Surface
    standings: list[Standing]
    new_id: Callable[[], str]

    def mark(self, number: int) -> Mark:
        if number >= len(self.draft.marks):
            raise UbiuError("There is no such mention.")
        return self.draft.marks[number]

    def quoted(self, mark: Mark) -> str:
        words = self.layout.words(mark.words[0], mark.words[-1])
        return f"“{words if len(words) <= _LONGEST_QUOTE else words[:_LONGEST_QUOTE] + '…'}”"

    def moved(self, number: int, moving: Collection[int], entity: str) -> tuple[Draft, tuple[int, ...]]:
        """The links that this cuts are the user's decision, and so no longer in doubt."""
        draft, old = self.draft, self.draft.marks[number].entity
        if len(moving) == len(draft.members(old)):  # what points at the entity follows it
            draft = draft.renamed({old: entity})
        else:
            inherited = {entity: draft.types[old]} if old in draft.types and not draft.members(entity) else {}
            left = draft.leaving_parts_behind(moving)
            marks = (mark._replace(entity=entity) if n in moving else mark for n, mark in enumerate(left))
            draft = replace(draft, marks=tuple(marks), types={**draft.types, **inherited})
        cut = {draft.marks[n].head for n in moving if self.standings[n].antecedent not in moving}
        return self.as_entity(replace(draft, confirmed=draft.confirmed | cut), entity), draft.marks[number].words

    def replaced(self, old: Mark, new: Mark) -> Draft:
        draft = self.draft.with_marks(new if mark is old else mark for mark in self.draft.marks)
        return replace(draft, confirmed=draft.confirmed | {new.head}) if old.head in draft.confirmed else draft

    def nodes(self, piece: int) -> list[int]:
        if piece >= len(self.layout.pieces):
            raise UbiuError("There are no such words.")
        return self.layout.pieces[piece].nodes

    def head_of(self, words: Collection[int]) -> int:
        """Where the tree does not join the words, as after a misparse, the likeliest of its tops by their kind."""
        document = self.draft.base
        tops = [node for node in words if document.parent[node] not in words]
        likely = ([node for node in tops if self.surface.flag(flag)[node]] for flag in _HEADS)
        best = next(filter(None, likely), list(words)) if document.is_parsed else list(words)
        return document.head_of(best)

    def as_entity(self, draft: Draft, entity: str) -> Draft:
        """CoNLL-U's brackets cannot tell apart two mentions of one entity that cross or coincide."""
        around: list[Mark] = []
        for mark in (mark for mark in draft.marks if mark.entity == entity):
            around = [other for other in around if other.words[-1] >= mark.words[0]]
            if other := next((m for m in around if m.words == mark.words or cross(m.words, mark.words)), None):
                raise UbiuError(f"{self.quoted(other)} and {self.quoted(mark)} overlap, and so cannot be one entity.")
            around.append(mark)
        return draft

    def spanning(self, first: int, last: int, entity: str, instead_of: Mark | None = None) -> Mark:
        """A mark for these pieces, or the one that has them already."""
        document = self.layout.document
        if not first <= last < len(self.layout.pieces):
            raise UbiuError("There are no such words.")
        words = self.layout.nodes(first, last)
        if document.sentence_at(words[0]) != document.sentence_at(words[-1]):
            raise UbiuError("A mention must lie within one sentence.")
        if same := next((other for other in self.draft.marks if other.words == words), None):
            return same
        mark = Mark(words, self.head_of(words), entity)
        if other := next((m for m in self.draft.marks if m is not instead_of and cross(m.words, mark.words)), None):
            raise UbiuError(f"That would cross the mention {self.quoted(other)}. Change or remove that one first.")
        return mark
