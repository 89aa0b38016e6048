"""Tables that open safely in a spreadsheet."""

import csv
import io
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any


def as_csv(header: Sequence[Any], rows: Iterable[Sequence[Any]]) -> str:
    csv.writer(text := io.StringIO(), lineterminator="\n").writerows(
        map(_inert, cells) for cells in chain([header], rows)
    )
    return text.getvalue()


def _inert(cell: Any) -> Any:
    """A spreadsheet would run text that looks like a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(tuple("=+-@")) else cell
