"""A rewrite: the proposals that the settings allow, applied to the text."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

from ubiu_proj.rewriting.choosing import Chooser
from ubiu_proj.rewriting.edits import Edit
from ubiu_proj.rewriting.proposals import Proposal
from ubiu_proj.rewriting.referents import Referent, Referents, Summary
from ubiu_proj.rewriting.settings import Range, RewriteSettings
from ubiu_proj.text.surface import Surface


@dataclass(frozen=True)
class Chunk:
    """`text` is the rewrite of the original's characters from `start` to `end`."""

    start: int
    end: int
    text: str
    edits: tuple[Edit, ...]
    entities: tuple[Referent, ...]


class Rewrite:
    def __init__(
        self, original: str, edits: Sequence[Edit], ranges: Sequence[Range] = (), referents: Referents | None = None
    ) -> None:
        self.original, self.edits, self._ranges, self._referents = original, list(edits), ranges, referents
        self._old = [(edit.start, edit.end) for edit in edits]
        shifts = accumulate((edit.growth for edit in edits), initial=0)
        self._new = [(e.start + shift, e.start + shift + len(e.text)) for e, shift in zip(edits, shifts, strict=False)]

    @cached_property
    def text(self) -> str:
        parts, done = [], 0
        for edit in self.edits:
            parts += [self.original[done : edit.start], edit.text]
            done = edit.end
        return "".join([*parts, self.original[done:]])

    @cached_property
    def chunks(self) -> list[Chunk]:
        return [self._chunk(start, end) for start, end in self._ranges]

    def _chunk(self, start: int, end: int) -> Chunk:
        first, last = (bisect_left(self._old, (edge, edge)) for edge in (start, end))
        text = self.text[slice(*self.to_rewritten(start, end))]
        entities = self._referents.within(start, end) if self._referents else ()
        return Chunk(start, end, text, tuple(self.edits[first:last]), entities)

    def to_rewritten(self, start: int, end: int) -> Range:
        """Where a range of the original stands in the rewrite. One that cuts into an edit grows to hold all of it."""
        return _mapped(start, end, self._old, self._new)

    def to_original(self, start: int, end: int) -> Range:
        return _mapped(start, end, self._new, self._old)

    def __repr__(self) -> str:
        return f"Rewrite({self.text!r})"


def _mapped(start: int, end: int, here: list[Range], there: list[Range]) -> Range:
    def offset(position: int, side: int) -> int:
        index = bisect_left(here, (position, -1)) - 1
        if index < 0:
            return position
        return there[index][side] if position < here[index][1] else there[index][1] + position - here[index][1]

    return offset(start, 0), offset(end, 1)


def rewrite(
    surface: Surface, proposals: Sequence[Proposal], summaries: Sequence[Summary], settings: RewriteSettings
) -> Rewrite:
    chunks = list(Chooser(surface, proposals, settings).chunks())
    edits: list[Edit] = []
    # Chunks that overlap may each have chosen an edit of one mention.
    for edit in sorted((edit for _, chosen in chunks for edit in chosen), key=lambda edit: (edit.start, edit.end)):
        if not edits or (edits[-1].end <= edit.start and edits[-1] != edit):
            edits.append(edit)
    return Rewrite(surface.text, edits, [extent for extent, _ in chunks], Referents(surface, summaries))
