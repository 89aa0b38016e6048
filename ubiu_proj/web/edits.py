"""The edits that a user can ask for. Each gives a new draft and says what it did, or is refused with the reason."""

import re
from dataclasses import replace
from typing import Annotated

import msgspec

from ubiu_proj.base.errors import UbiuError
from ubiu_proj.formats.corefud import unmodelled_fields
from ubiu_proj.language.written import WRITTEN
from ubiu_proj.text.zeros import Zero, has_dependents, pronoun_feats
from ubiu_proj.web.desk import Change, Desk
from ubiu_proj.web.draft import Link, Mark
from ubiu_proj.web.opinion import with_followers

Number = Annotated[int, msgspec.Meta(ge=0)]
Label = Annotated[str, msgspec.Meta(max_length=200)]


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
        return Change(draft, mark.words, message)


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
            return Change(desk.draft, mark.words, f"{desk.quoted(mark)} is a mention already.")
        return Change(desk.draft.with_marks([*desk.draft.marks, mark]), mark.words, f"Added {desk.quoted(mark)}.")


class Resize(Edit):
    mention: Number
    first: Number
    last: Number

    def apply(self, desk: Desk) -> Change:
        old = desk.mark(self.mention)
        spanned = desk.spanning(self.first, self.last, old.entity, old)
        if spanned in desk.draft.marks:
            raise UbiuError(f"Nothing changed: {desk.quoted(spanned)} is a mention already.")
        was_chosen = old.head in spanned.words and old.head != desk.head_of(old.words)
        new = old._replace(words=spanned.words, head=old.head if was_chosen else spanned.head)
        new = new._replace(other=_with_minimal_span(desk.draft.base.entity_fields, old, new))
        return Change(desk.replaced(old, new), new.words, f"Changed {desk.quoted(old)} to {desk.quoted(new)}.")


def _with_minimal_span(fields: str, old: Mark, new: Mark) -> str:
    """CorefUD's `minspan` counts words from the mention's start."""
    values = unmodelled_fields(fields, old.other)
    if places := values.get("minspan"):
        words = [word for place, word in enumerate(old.words, 1) if str(place) in places.split(",")]
        kept = [word for word in words if word in new.words] or [new.head]
        values["minspan"] = ",".join(str(new.words.index(word) + 1) for word in kept)
    return "-".join(values.values())


class Head(Edit):
    mention: Number
    word: Number

    def apply(self, desk: Desk) -> Change:
        old = desk.mark(self.mention)
        if not (nodes := [node for node in desk.nodes(self.word) if node in old.words]):
            raise UbiuError(f"The head must be one of the words of {desk.quoted(old)}.")
        new = old._replace(head=desk.head_of(nodes))
        message = f"The head of {desk.quoted(old)} is “{desk.layout.words(new.head, new.head)}”."
        return Change(desk.replaced(old, new), new.words, message)


class Remove(Edit):
    mention: Number

    def apply(self, desk: Desk) -> Change:
        gone, draft = desk.mark(self.mention), desk.draft.without([self.mention])
        pointing = [link for mark in draft.marks for link in mark.links if link.source == gone.entity]
        links = _more(len(gone.bridges) + (0 if draft.members(gone.entity) else len(pointing)), "bridge or group link")
        return Change(draft, gone.words, f"Removed the mention {desk.quoted(gone)}{links}.")


class AddZero(Edit):
    """A pronoun that is left unsaid, before the word that it depends on. It becomes a mention."""

    word: Number
    relation: str

    def apply(self, desk: Desk) -> Change:
        if self.relation not in WRITTEN["agreement"]:
            raise UbiuError(f"A zero's relation is one of {', '.join(WRITTEN['agreement'])}.")
        document, word = desk.draft.base, desk.head_of(desk.nodes(self.word))
        sentence = document.sentences[document.sentence_at(word)]
        token = next((token for token in document.tokens(sentence) if word in token.nodes), None)
        if token is None:
            raise UbiuError("A zero depends on a word. Select that word first.")
        cells = {"upos": WRITTEN["pronoun"]["upos"], "feats": pronoun_feats(document, word, self.relation)}
        zero = Zero(token.nodes[0], False, word, self.relation, cells)
        draft, (node,) = desk.draft.with_zeros([zero])
        message = f"Added a zero before “{token.form}”. Move it to its entity."
        return Change(draft.with_marks([*draft.marks, Mark((node,), node, desk.new_id())]), (node,), message)


class RemoveZero(Edit):
    """With its mention."""

    word: Number

    def apply(self, desk: Desk) -> Change:
        document, node = desk.draft.base, desk.nodes(self.word)[0]
        if not document.is_zero(node):
            raise UbiuError("Only a zero can be removed. To change a word, edit the text and start the editor again.")
        if has_dependents(document, node) or any(m.head == node and len(m.words) > 1 for m in desk.draft.marks):
            raise UbiuError("Other words depend on this zero, so it must stay.")
        return Change(desk.draft.with_zeros(removed=[node])[0], (), "Removed the zero.")


class Type(Edit):
    mention: Number
    type: Label

    def apply(self, desk: Desk) -> Change:
        mark, type_ = desk.mark(self.mention), "_".join(self.type.split())
        if re.search(r"[-()|\[\]<,=\x00-\x1f]", type_):
            raise UbiuError("A type cannot hold hyphens, brackets, commas or the signs | < and =.")
        types = {entity: given for entity, given in {**desk.draft.types, mark.entity: type_}.items() if given}
        message = f"The entity's type is “{type_}”." if type_ else "The entity has no type."
        return Change(replace(desk.draft, types=types), mark.words, message)


class Group(Edit):
    """The entities of `members` become the split antecedents of the mention's entity."""

    mention: Number
    members: list[Number]

    def apply(self, desk: Desk) -> Change:
        mark, marks = desk.mark(self.mention), list(desk.draft.marks)
        members = {desk.mark(number).entity: desk.quoted(desk.mark(number)) for number in self.members}
        if len(members) == 1 or mark.entity in members:
            raise UbiuError("A group has two or more members, and is not one of them.")
        group = desk.draft.members(mark.entity)
        holder = next((number for number in group if marks[number].parts), group[0])
        for number in group:
            parts = tuple(Link("SplitAnte", member, "") for member in members if number == holder)
            marks[number] = marks[number]._replace(links=marks[number].bridges + parts)
        said = f"stands for {' and '.join(members.values())} together" if members else "has no members"
        return Change(desk.draft.with_marks(marks), mark.words, f"{desk.quoted(mark)} {said}.")


class Name(Edit):
    """An empty name gives the entity back the one that is taken from its mentions."""

    mention: Number
    name: Label

    def apply(self, desk: Desk) -> Change:
        mark, name = desk.mark(self.mention), " ".join(self.name.replace("\0", " ").split())
        names = {entity: given for entity, given in {**desk.draft.names, mark.entity: name}.items() if given}
        message = f"Named the entity “{name}”." if name else "The entity is named after its mentions."
        return Change(replace(desk.draft, names=names), mark.words, message)


class Confirm(Edit):
    mention: Number

    def apply(self, desk: Desk) -> Change:
        mark = desk.mark(self.mention)
        draft = replace(desk.draft, confirmed=desk.draft.confirmed | {mark.head})
        return Change(draft, mark.words, f"Confirmed {desk.quoted(mark)}.")


class Check(Edit):
    checked: bool

    def apply(self, desk: Desk) -> Change:
        message = "Marked the document as checked." if self.checked else "Marked the document as not checked."
        return Change(replace(desk.draft, checked=self.checked), (), message)


AnyEdit = (
    Move | Merge | Split | Add | Resize | Head | Remove | AddZero | RemoveZero | Type | Group | Name | Confirm | Check
)
