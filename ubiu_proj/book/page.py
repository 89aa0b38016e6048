"""What page.html shows of a book: its cast, their presence by chapter, their network, and each one's words."""

import re
from collections import defaultdict
from dataclasses import dataclass, field

import networkx as nx
from jinja2 import Environment, PackageLoader, StrictUndefined

from ubiu_proj.book.drawing import spots_of, ties_of
from ubiu_proj.book.records import Appearance, Book, Quotation
from ubiu_proj.text.chapters import Chapter
from ubiu_proj.text.layout import Layout
from ubiu_proj.text.surface import running_text

READING_PAGE = "text.html"
#: So many characters are in the table at once, in the chapters' chart and in the network; and so many pairs are listed.
_LISTED, _CHARTED, _DRAWN, _PAIRS = 15, 20, 14, 25
#: In code points: how much of a quotation is shown, and of the text on each side of a mention.
_EXCERPT, _CONTEXT = 300, 45
_DOUBTFUL_BELOW = 0.5
#: The palest cell of the chart, in percent, and the power that keeps small parts visible beside the largest.
_PALEST, _SHADE_POWER = 15, 0.6


@dataclass
class _Part:
    """A character's part in one chapter."""

    chapter: Chapter
    said: list[Quotation] = field(default_factory=list)
    narrated: list[Appearance] = field(default_factory=list)
    quoted: list[Appearance] = field(default_factory=list)

    @property
    def present(self) -> int:
        return len(self.said) + len(self.narrated)

    @property
    def density(self) -> float:
        return self.present / max(self.chapter.end - self.chapter.start, 1)


def book_page(book: Book, graph: "nx.DiGraph[str]") -> str:
    text, piece_of = (running_text(book.source[0])[0], Layout(book.source[0]).piece_of) if book.source else ("", [0])
    parts, number = _parts(book), {character.name: place for place, character in enumerate(book.cast)}
    densest = max((part.density for each in book.cast[:_CHARTED] for part in parts[each.name].values()), default=1)

    def around(mention: Appearance) -> tuple[str, str]:
        before = text[max(0, mention.start - _CONTEXT) : mention.start]
        return before.partition(" ")[2], text[mention.end : mention.end + _CONTEXT].rpartition(" ")[0]

    templates = Environment(
        loader=PackageLoader(__name__, "."), autoescape=True, trim_blocks=True, undefined=StrictUndefined
    )
    templates.filters |= {"thousands": "{:,}".format, "label": _label, "excerpt": _excerpt}
    return templates.get_template("page.html").render(
        book=book,
        number=number,
        parts=parts,
        listed=book.cast[:_LISTED],
        rest=book.cast[_LISTED:],
        charted=book.cast[:_CHARTED],
        spots=spots_of(book.cast[:_DRAWN]),
        ties=ties_of(book.cast[:_DRAWN], graph),
        pairs=_pairs(graph, number)[:_PAIRS],
        reading_page=READING_PAGE,
        doubtful_below=_DOUBTFUL_BELOW,
        around=around,
        address=lambda item: f"{READING_PAGE}#1/{piece_of[item.nodes[0]] + 1}-{piece_of[item.nodes[1]] + 1}",
        shade=lambda part: round(_PALEST + (100 - _PALEST) * (part.density / densest) ** _SHADE_POWER),
    )


def _parts(book: Book) -> dict[str | None, dict[int, _Part]]:
    """By a character's name and a chapter's index."""
    parts: dict[str | None, dict[int, _Part]] = defaultdict(dict)
    for said in book.quotations:
        parts[said.speaker].setdefault(said.chapter, _Part(book.chapters[said.chapter])).said.append(said)
    for mention in book.mentions:
        part = parts[mention.character].setdefault(mention.chapter, _Part(book.chapters[mention.chapter]))
        (part.quoted if mention.is_quoted else part.narrated).append(mention)
    return parts


def _pairs(graph: "nx.DiGraph[str]", number: dict[str, int]) -> list[tuple[tuple[str, str], tuple[int, int, int]]]:
    """With how often each speaks to the other, and how often they are together. Those who talk most come first."""
    counts = {}
    for edge in graph.edges:
        first, second = sorted(edge, key=number.__getitem__)
        there, back = graph.get_edge_data(first, second, {}), graph.get_edge_data(second, first, {})
        counts[first, second] = there.get("speaks_to", 0), back.get("speaks_to", 0), there.get("appears_with", 0)
    return sorted(counts.items(), key=lambda pair: (-sum(pair[1][:2]), -pair[1][2]))


def _label(chapter: Chapter) -> str:
    """Its number as the book writes it, if that is in figures or Roman; or the place at which a part begins."""
    found = re.search(r"^\W*(?:[^\W\d]+ )?(\d+%?|[IVXLC]+\b)", chapter.title)
    return found[1] if found else str(chapter.number or "·")


def _excerpt(text: str) -> str:
    return (text if len(text) <= _EXCERPT else text[:_EXCERPT].rsplit(" ", 1)[0] + " …") or "∅"
