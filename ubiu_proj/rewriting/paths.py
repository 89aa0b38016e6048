"""The likeliest way from each mention, along the resolver's links, to one that can name its entity."""

import heapq
import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from ubiu_proj.text.document import Entity, Mention

#: The cost of a poor source, and of following a link backwards: from a pronoun to a noun that was linked to it.
_AGAINST = 1.5
_SUREST, _MOST_LINKS_BACK = 0.995, 20


class Path(NamedTuple):
    source: Mention
    #: The confidence of the weakest link, and the logarithm of the product of all.
    weakest: float = 1.0
    log_product: float = 0.0

    def extended(self, confidence: float) -> "Path":
        return Path(self.source, min(self.weakest, confidence), self.log_product + math.log(confidence))


def bounded(confidence: float | None) -> float:
    """A link that a person made has no confidence, and is taken as sure."""
    return _SUREST if confidence is None else min(max(confidence, 1 - _SUREST), _SUREST)


class Links:
    """One entity's links. Chains that were read from a file have none, so each mention goes to the one before."""

    def __init__(self, entity: Entity) -> None:
        self._neighbours: dict[int, list[tuple[Mention, float, bool]]] = defaultdict(list)
        self._antecedents: dict[int, Mention] = {}
        given = all(mention.confidence is None for mention in entity.mentions)
        for before, mention in zip([None, *entity.mentions], entity.mentions, strict=False):
            if antecedent := before if given else mention.antecedent:
                self._antecedents[id(mention)] = antecedent
                self._neighbours[id(antecedent)].append((mention, bounded(mention.confidence), False))
                self._neighbours[id(mention)].append((antecedent, bounded(mention.confidence), True))

    def back_from(self, mention: Mention) -> Iterator[Path]:
        """To its antecedent, to that one's, and so on."""
        path = Path(mention)
        for _ in range(_MOST_LINKS_BACK):
            antecedent = self._antecedents.get(id(path.source))
            if antecedent is None or antecedent.head > path.source.head:
                return
            path = path.extended(bounded(path.source.confidence))._replace(source=antecedent)
            yield path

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
                    longer = path.extended(confidence)
                    order += 1
                    heapq.heappush(queue, (cost - math.log(confidence) + _AGAINST * against, order, other, longer))
        return found
