"""The open-close notation for mentions, which CoNLL-U, CoNLL-2012 and SemEval-2010 share."""

from collections import defaultdict
from collections.abc import Iterable

from ubiu_proj.formats.raw import RawDocument
from ubiu_proj.text.document import MAX_NESTING


class BracketMatcher:
    """Pairs each closing bracket with the latest open one of the same label."""

    def __init__(self, raw: RawDocument) -> None:
        self._raw = raw
        self._open: dict[str, list[tuple[int, int, str]]] = defaultdict(list)
        self._depth = 0

    def open(self, label: str, node: int, line: int, attributes: str = "") -> None:
        self._open[label].append((node, line, attributes))
        self._depth += 1
        if self._depth > MAX_NESTING:
            raise self._raw.error(line, f"more than {MAX_NESTING} mentions are open here; close the earlier ones")

    def close(self, label: str, line: int) -> tuple[int, str]:
        """The first node and the attributes of the mention that ends here."""
        if not self._open[label]:
            raise self._raw.error(line, f"'{label})' closes a mention that was never opened; add '({label}' before")
        self._depth -= 1
        node, _, attributes = self._open[label].pop()
        return node, attributes

    def require_closed(self, unit: str) -> None:
        if self._depth:
            line, label = min((line, label) for label, stack in self._open.items() for _, line, _ in stack)
            raise self._raw.error(
                line, f"'({label}' opens a mention that is not closed in its {unit}; add '{label})' to its last word"
            )


def bracket_cells(spans: Iterable[tuple[int, int, str, str]], separator: str) -> dict[int, str]:
    """For spans given as (first node, last node, opening label, closing label), each node's brackets."""
    opening: dict[int, list[str]] = defaultdict(list)
    single: dict[int, list[str]] = defaultdict(list)
    closing: dict[int, list[str]] = defaultdict(list)
    for first, last, opener, closer in sorted(spans, key=lambda span: (span[0], -span[1])):
        if first == last:
            single[first].append(f"({opener})")
        else:
            opening[first].append(f"({opener}")
            closing[last].append(f"{closer})")
    cells = {}
    for node in opening.keys() | single.keys() | closing.keys():
        opens, singles, closes = opening.get(node, []), single.get(node, []), closing.get(node, [])[::-1]
        cells[node] = separator.join(closes + opens + singles if opens else singles + closes)
    return cells
