"""The likeliest way from each mention, along the resolver's links, to one that can name its entity."""

import heapq
import math
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple

from ubiu_proj.text.document import Entity, Mention

#: The cost of a poor source, and of following a link backwards: from a pronoun to a noun that was linked to it.
_AGAINST = 1.5
_SUREST = 0.995


class Path(NamedTuple):
    source: Mention
    #: The confidence of the weakest link, and the logarithm of the product of all.
    weakest: float = 1.0
    log_product: float = 0.0
    #: The mention that the link next to the source leads to.
    entry: Mention | None = None
    links: int = 0

    def extended(self, to: Mention, confidence: float) -> "Path":
        log_product = self.log_product + math.log(confidence)
        return Path(self.source, min(self.weakest, confidence), log_product, self.entry or to, self.links + 1)


def bounded(confidence: float | None) -> float:
    """A link that a person made has no confidence, and is taken as sure."""
    return _SUREST if confidence is None else min(max(confidence, 1 - _SUREST), _SUREST)


class Links:
    """One entity's links. Chains that were read from a file have none, so each mention goes to the one before."""

    def __init__(self, entity: Entity) -> None:
        self._neighbours: dict[int, list[tuple[Mention, float, bool]]] = defaultdict(list)
        given = all(mention.confidence is None for mention in entity.mentions)
        for before, mention in zip([None, *entity.mentions], entity.mentions, strict=False):
            if antecedent := before if given else mention.antecedent:
                self._neighbours[id(antecedent)].append((mention, bounded(mention.confidence), False))
                self._neighbours[id(mention)].append((antecedent, bounded(mention.confidence), True))

    def join(self, first: Mention, second: Mention) -> None:
        """Two mentions that the syntax equates."""
        self._neighbours[id(first)].append((second, _SUREST, False))
        self._neighbours[id(second)].append((first, _SUREST, False))

    def paths_from(
        self, sources: Iterable[Mention], is_poor: Callable[[Mention], bool] = lambda _: False
    ) -> dict[int, Path]:
        """By the `id` of each mention that can be reached. This is Dijkstra's search, from all sources at once."""
        found: dict[int, Path] = {}
        queue = [(_AGAINST * is_poor(source), order, source, Path(source)) for order, source in enumerate(sources)]
        heapq.heapify(queue)
        order = len(queue)
        while queue:
            cost, _, mention, path = heapq.heappop(queue)
            if id(mention) in found:
                continue
            found[id(mention)] = path
            for other, confidence, against in self._neighbours.get(id(mention), ()):
                if id(other) not in found:
                    longer = path.extended(other, confidence)
                    order += 1
                    heapq.heappush(queue, (cost - math.log(confidence) + _AGAINST * against, order, other, longer))
        return found
