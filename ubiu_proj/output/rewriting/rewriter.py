"""A rewrite: the proposals that the settings allow, applied to the text."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

from ubiu_proj.output.rewriting.proposals import Edit, Proposal
from ubiu_proj.output.rewriting.settings import Range, RewriteSettings
from ubiu_proj.text.surface import Surface


@dataclass(frozen=True)
class Chunk:
    """`text` is the rewrite of the original's characters from `start` to `end`."""

    start: int
    end: int
    text: str


class Rewrite:
    def __init__(self, original: str, edits: Sequence[Edit], ranges: Sequence[Range] = ()) -> None:
        self.original, self.edits, self._ranges = original, list(edits), ranges
        self._old = [(edit.start, edit.end) for edit in edits]
        shifts = accumulate((len(edit.text) - (edit.end - edit.start) for edit in edits), initial=0)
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
        return [Chunk(start, end, self.text[slice(*self.to_rewritten(start, end))]) for start, end in self._ranges]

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


def rewrite(surface: Surface, proposals: Sequence[Proposal], settings: RewriteSettings) -> Rewrite:
    sure: list[Proposal] = []
    for proposal in proposals:
        is_free = not sure or (sure[-1].node != proposal.node and sure[-1].edit.end <= proposal.edit.start)
        if is_free and proposal.edit.confidence >= settings.min_confidence:
            sure.append(proposal)
    if settings.chunk is None:
        ranges, chosen = [], list(_distant(sure)) if settings.only_distant else sure
    else:
        ranges = _ranges(surface, settings.chunk)
        chosen = _once_a_chunk([p for p in sure if not (settings.only_distant and p.is_near)], ranges)
    return Rewrite(surface.text, [proposal.edit for proposal in chosen], ranges)


def _distant(proposals: list[Proposal]) -> Iterator[Proposal]:
    named = set()
    for proposal in proposals:
        if not proposal.is_near and (proposal.entity, proposal.sentence) not in named:
            named.add((proposal.entity, proposal.sentence))
            yield proposal


def _once_a_chunk(proposals: list[Proposal], ranges: list[Range]) -> list[Proposal]:
    """In each chunk, an entity's first pronoun unless its name came before."""
    starts = [proposal.edit.start for proposal in proposals]
    chosen: set[int] = set()
    for start, end in ranges:
        inside = [
            n for n in range(bisect_left(starts, start), bisect_left(starts, end)) if proposals[n].edit.end <= end
        ]
        named = set()
        for index in inside:
            if proposals[index].entity not in named and proposals[index].named_at < start:
                chosen.add(index)
            named.add(proposals[index].entity)
    return [proposals[index] for index in sorted(chosen)]


def _ranges(surface: Surface, chunk: int | Sequence[Range]) -> list[Range]:
    """For a size: as many whole sentences as fit in it, and at least one. Together they are the whole text."""
    length = len(surface.text)
    if isinstance(chunk, Sequence):
        return [(min(int(start), length), min(int(end), length)) for start, end in chunk]
    cuts = [*(_opening(surface, sentence.start) for sentence in surface.document.sentences[1:]), length]
    ranges, start = [], 0
    while start < length:
        end = cuts[max(bisect_right(cuts, start + chunk) - 1, bisect_right(cuts, start))]
        ranges.append((start, end))
        start = end
    return ranges


def _opening(surface: Surface, node: int) -> int:
    """Where a sentence begins, with any markup that stands before its first word."""
    after, start = surface.range(node - 1, node - 1)[1], surface.range(node, node)[0]
    between = surface.text[after:start]
    return after + 1 + (between.rfind("\n") if "\n" in between else between.rfind(" ")) if between.strip() else start
