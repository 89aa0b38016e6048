"""The open-close notation for mentions, which CoNLL-U, CoNLL-2012 and SemEval-2010 share."""

from collections import defaultdict
from collections.abc import Callable, Iterable

from ubiu_proj.base.errors import UbiuError
from ubiu_proj.text.document import MAX_NESTING

CROSSING = "mentions that cross another of their entity, which brackets cannot show"


class BracketMatcher:
    """Pairs each closing bracket with the latest open one of the same label. `error` places a problem at a node."""

    def __init__(self, error: Callable[[int, str], UbiuError]) -> None:
        self._error = error
        self._open: dict[str, list[tuple[int, str]]] = defaultdict(list)
        self._depth = 0

    def open(self, label: str, node: int, attributes: str = "") -> None:
        self._open[label].append((node, attributes))
        self._depth += 1
        if self._depth > MAX_NESTING:
            raise self._error(node, f"more than {MAX_NESTING} mentions are open here; close the earlier ones")

    def close(self, label: str, node: int) -> tuple[int, str]:
        """The first node and the attributes of the mention that ends here."""
        if not (stack := self._open[label]):
            raise self._error(node, f"'{label})' closes a mention that was never opened; add '({label}' before")
        self._depth -= 1
        return stack.pop()

    def require_closed(self, unit: str) -> None:
        if self._depth:
            node, label = min((node, label) for label, stack in self._open.items() for node, _ in stack)
            raise self._error(
                node, f"'({label}' opens a mention that is not closed in its {unit}; add '{label})' to its last word"
            )


def crossing_spans(spans: Iterable[tuple[int, int]]) -> set[tuple[int, int]]:
    """Those of one label's (first, last) that start inside an earlier one and end after it, and would be misread."""
    crossing = set()
    ends: list[int] = []
    for first, last in sorted(spans, key=lambda span: (span[0], -span[1])):
        while ends and ends[-1] <= first:
            ends.pop()
        if ends and ends[-1] < last:
            crossing.add((first, last))
        else:
            ends.append(last)
    return crossing


def bracket_cells(spans: Iterable[tuple[int, int, str, str]], separator: str) -> dict[int, str]:
    """For spans given as (first node, last node, opening label, closing label), each node's brackets."""
    cells: dict[int, str] = {}
    closing: dict[int, str] = {}
    opens = set()
    for first, last, opener, closer in sorted(spans, key=lambda span: (span[0], -span[1])):
        if first == last:
            bracket = f"({opener})"
        else:
            bracket = "(" + opener
            opens.add(first)
            closing[last] = f"{closer}){separator}{closing[last]}" if last in closing else closer + ")"
        cells[first] = cells[first] + separator + bracket if first in cells else bracket
    for node in closing.keys() & cells.keys():
        closes = closing.pop(node)
        cells[node] = closes + separator + cells[node] if node in opens else cells[node] + separator + closes
    return cells | closing
