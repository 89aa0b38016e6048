"""The entities that a chunk speaks of."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ubiu_proj.rewriting.settings import Range
from ubiu_proj.text.document import Mention
from ubiu_proj.text.surface import Surface


class Summary(NamedTuple):
    """What a whole document calls an entity."""

    representative: Mention
    #: Its fullest name, or else its plain description. Pronouns alone, and a noun that never recurs, give none.
    name: str | None
    type: str | None
    aliases: tuple[str, ...] = ()


@dataclass(frozen=True)
class Referent:
    name: str
    type: str | None
    #: Its other names and descriptions, from the whole document.
    aliases: tuple[str, ...]
    #: The ranges of its mentions in the chunk, as offsets of the input.
    spans: tuple[Range, ...]


class Referents:
    def __init__(self, surface: Surface, summaries: Sequence[Summary]) -> None:
        self._summaries = summaries
        self._mentions = sorted(
            (surface.span(mention), number)
            for number, entity in enumerate(surface.document.entities)
            if summaries[number].name
            for mention in entity.mentions
        )

    def within(self, start: int, end: int) -> tuple[Referent, ...]:
        """In the order of their first mentions there. A mention that the chunk cuts off is clipped."""
        first, last = (bisect_left(self._mentions, edge, key=lambda mention: mention[0][0]) for edge in (start, end))
        spans = defaultdict(list)
        for span, entity in self._mentions[first:last]:
            spans[entity].append((span[0], min(span[1], end)))
        summaries = (self._summaries[entity] for entity in spans)
        return tuple(
            Referent(summary.name or "", summary.type, summary.aliases, tuple(ranges))
            for summary, ranges in zip(summaries, spans.values(), strict=True)
        )
