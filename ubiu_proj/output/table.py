"""The one table of output formats, for files and for Python's results alike."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import repeat
from typing import TYPE_CHECKING, NamedTuple

from ubiu_proj.base.errors import UsageError
from ubiu_proj.formats import WRITERS, jsonl
from ubiu_proj.output.findings import Findings
from ubiu_proj.output.record import record_of
from ubiu_proj.rewriting.settings import RewriteSettings

if TYPE_CHECKING:
    from ubiu_proj.reasons.explanation import Explainer


@dataclass
class Order:
    """Documents to write, with their numbers in the output from 1."""

    documents: Sequence[Findings]
    numbers: Sequence[int]
    settings: RewriteSettings
    #: Gives an explainer of just these documents.
    explainer: Callable[[], "Explainer"]


class Format(NamedTuple):
    #: Gives a text for each document.
    write: Callable[[Order], Iterable[str]]
    #: Gives what stands before all documents, and after them.
    frame: Callable[[], tuple[str, str]] = lambda: ("", "")


def _each(write: Callable[[Findings, int, RewriteSettings], str]) -> Format:
    return Format(lambda order: map(write, order.documents, order.numbers, repeat(order.settings)))


def _annotated(name: str) -> Format:
    return _each(lambda found, number, _: WRITERS[name](found.document, number))


def _text(found: Findings, number: int, settings: RewriteSettings) -> str:
    return "\n" * (number > 1) + found.rewrite(settings).text


def _terminal(found: Findings, number: int, settings: RewriteSettings) -> str:
    from ubiu_proj.output.terminal import coloured_chains

    return "\n" * (number > 1) + coloured_chains(found.document)


def _jsonl(found: Findings, number: int, settings: RewriteSettings) -> str:
    """Input that came as words has no text for offsets to point into."""
    if found.document.text is None:
        return jsonl.write(found.document, number)
    return jsonl.line_of(record_of(found, settings))


def _page_sections(order: Order) -> Iterable[str]:
    from ubiu_proj.page.building import sections

    return sections(order.explainer())


def _page_frame() -> tuple[str, str]:
    from ubiu_proj.page.building import frame

    return frame()


FORMATS = {name: _annotated(name) for name in WRITERS} | {
    "jsonl": _each(_jsonl),
    "text": _each(_text),
    "html": Format(_page_sections, _page_frame),
    "terminal": _each(_terminal),
}


def format_named(name: str) -> Format:
    if name not in FORMATS:
        raise UsageError(f"unknown format '{name}'; choose from {', '.join(FORMATS)}")
    return FORMATS[name]
