"""The edits that a user can ask for. Each gives a new draft and says what it did, or is refused with the reason."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from typing import Annotated, NamedTuple

import msgspec

from ubiu_proj.base.errors import UbiuError
from ubiu_proj.output.layout import Layout
from ubiu_proj.web.draft import Draft, Mark
from ubiu_proj.web.opinion import Standing, with_followers

Number = Annotated[int, msgspec.Meta(ge=0)]


class Change(NamedTuple):
    draft: Draft
    #: The mark to select afterwards.
    mark: Mark | None
    message: str


@dataclass
class Desk:
    """What an edit works with."""

    draft: Draft
    layout: Layout
    standings: list[Standing]
    new_id: Callable[[], str]

    def mark(self, number: int) -> Mark:
        if number >= len(self.draft.marks):
            raise UbiuError("There is no such mention.")
        return self.draft.marks[number]

    def quoted(self, mark: Mark) -> str:
        words = self.layout.words(mark.words[0], mark.words[-1])
        return f"“{words if len(words) < 50 else words[:45] + '…'}”"

    def moved(self, number: int, moving: Collection[int], entity: str) -> tuple[Draft, Mark]:
        """The links that this cuts are the user's decision, and so no longer in doubt."""
        marks = [m._replace(entity=entity, links=()) if n in moving else m for n, m in enumerate(self.draft.marks)]
        cut = {marks[n].head for n in moving if self.standings[n].antecedent not in moving}
        return self.as_entity(
            replace(self.draft, confirmed=self.draft.confirmed | cut).with_marks(marks), entity
        ), marks[number]

    def as_entity(self, draft: Draft, entity: str) -> Draft:
        """CoNLL-U's brackets cannot tell apart two mentions of one entity that cross or coincide."""
        around: list[Mark] = []
        for mark in (mark for mark in draft.marks if mark.entity == entity):
            around = [other for other in around if other.words[-1] >= mark.words[0]]
            if other := next((own for own in around if own.words == mark.words or _cross(own, mark)), None):
                raise UbiuError(f"{self.quoted(other)} and {self.quoted(mark)} overlap, and so cannot be one entity.")
            around.append(mark)
        return draft

    def spanning(self, first: int, last: int, entity: str, instead_of: Mark | None = None) -> Mark:
        """A mark for these pieces, or the one that has them already."""
        document = self.layout.document
        if not first <= last < len(self.layout.pieces):
            raise UbiuError("There are no such words.")
        words = self.layout.nodes(first, last)
        if any(words[0] < sentence.start <= words[-1] for sentence in document.sentences):
            raise UbiuError("A mention must lie within one sentence.")
        if same := next((other for other in self.draft.marks if other.words == words), None):
            return same
        mark = Mark(words, document.head_of(words), entity)
        if other := next((own for own in self.draft.marks if own is not instead_of and _cross(own, mark)), None):
            raise UbiuError(f"That would cross the mention {self.quoted(other)}. Change or remove that one first.")
        return mark


def _cross(one: Mark, other: Mark) -> bool:
    (start, end), (later_start, later_end) = sorted((mark.words[0], mark.words[-1]) for mark in (one, other))
    return start < later_start <= end < later_end


def _more(count: int, noun: str) -> str:
    return f" and {count:,} {noun}{'s' * (count > 1)}" if count else ""


class Edit(msgspec.Struct, tag=str.lower, tag_field="action", forbid_unknown_fields=True):
    def apply(self, desk: Desk) -> Change:
        raise NotImplementedError


class Move(Edit):
    """To the entity of `target` or, without one, to a new entity."""

    mention: Number
    target: Number | None = None
    followers: bool = False

    def apply(self, desk: Desk) -> Change:
        mark = desk.mark(self.mention)
        moving = with_followers(desk.standings, self.mention) if self.followers else {self.mention}
        what = desk.quoted(mark) + _more(len(moving) - 1, "follower")
        if self.target is None:
            if len(moving) == len(desk.draft.members(mark.entity)):
                raise UbiuError(f"Nothing changed: the entity has only {what}.")
            return Change(*desk.moved(self.mention, moving, desk.new_id()), f"Moved {what} to a new entity.")
        target = desk.mark(self.target)
        if target.entity == mark.entity:
            raise UbiuError(f"Nothing changed: {desk.quoted(mark)} is in that entity already.")
        message = f"Moved {what} to the entity of {desk.quoted(target)}."
        return Change(*desk.moved(self.mention, moving, target.entity), message)


class Merge(Edit):
    mention: Number
    target: Number

    def apply(self, desk: Desk) -> Change:
        mark, target = desk.mark(self.mention), desk.mark(self.target)
        if mark.entity == target.entity:
            raise UbiuError("Nothing changed: these are one entity already.")
        draft = desk.as_entity(desk.draft.renamed({mark.entity: target.entity}), target.entity)
        size = len(draft.members(target.entity))
        message = f"Merged the entities of {desk.quoted(mark)} and {desk.quoted(target)}: {size:,} mentions."
        return Change(draft, draft.marks[self.mention], message)


class Split(Edit):
    """The mention and all later ones of its entity become a new entity."""

    mention: Number

    def apply(self, desk: Desk) -> Change:
        mark = desk.mark(self.mention)
        members = desk.draft.members(mark.entity)
        if members[0] == self.mention:
            raise UbiuError("Nothing changed: this is the entity's first mention. Split at a later one, or detach it.")
        moving = {number for number in members if number >= self.mention}
        message = f"Split off {desk.quoted(mark)}{_more(len(moving) - 1, 'later mention')} as a new entity."
        return Change(*desk.moved(self.mention, moving, desk.new_id()), message)


class Add(Edit):
    first: Number
    last: Number

    def apply(self, desk: Desk) -> Change:
        mark = desk.spanning(self.first, self.last, desk.new_id())
        if mark in desk.draft.marks:
            return Change(desk.draft, mark, f"{desk.quoted(mark)} is a mention already.")
        return Change(desk.draft.with_marks([*desk.draft.marks, mark]), mark, f"Added {desk.quoted(mark)}.")


class Resize(Edit):
    mention: Number
    first: Number
    last: Number

    def apply(self, desk: Desk) -> Change:
        old = desk.mark(self.mention)
        spanned = desk.spanning(self.first, self.last, old.entity, old)
        if spanned in desk.draft.marks:
            raise UbiuError(f"Nothing changed: {desk.quoted(spanned)} is a mention already.")
        new = old._replace(words=spanned.words, head=spanned.head)
        draft = desk.draft.with_marks(new if mark is old else mark for mark in desk.draft.marks)
        if old.head in draft.confirmed:
            draft = replace(draft, confirmed=draft.confirmed | {new.head})
        return Change(draft, new, f"Changed {desk.quoted(old)} to {desk.quoted(new)}.")


class Remove(Edit):
    mention: Number

    def apply(self, desk: Desk) -> Change:
        gone = desk.mark(self.mention)
        draft = desk.draft.with_marks(mark for mark in desk.draft.marks if mark is not gone)
        return Change(draft, gone, f"Removed the mention {desk.quoted(gone)}.")


class Name(Edit):
    """An empty name gives the entity back the one that is taken from its mentions."""

    mention: Number
    name: Annotated[str, msgspec.Meta(max_length=200)]

    def apply(self, desk: Desk) -> Change:
        mark, name = desk.mark(self.mention), " ".join(self.name.replace("\0", " ").split())
        names = {entity: own for entity, own in {**desk.draft.names, mark.entity: name}.items() if own}
        message = f"Named the entity “{name}”." if name else "The entity is named after its mentions."
        return Change(replace(desk.draft, names=names), mark, message)


class Confirm(Edit):
    mention: Number

    def apply(self, desk: Desk) -> Change:
        mark = desk.mark(self.mention)
        draft = replace(desk.draft, confirmed=desk.draft.confirmed | {mark.head})
        return Change(draft, mark, f"Confirmed {desk.quoted(mark)}.")


class Check(Edit):
    checked: bool

    def apply(self, desk: Desk) -> Change:
        message = "Marked the document as checked." if self.checked else "Marked the document as not checked."
        return Change(replace(desk.draft, checked=self.checked), None, message)


AnyEdit = Move | Merge | Split | Add | Resize | Remove | Name | Confirm | Check
