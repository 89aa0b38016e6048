"""A book's page: its cast, their presence by chapter, their network, and each one's words. It has no script."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from html import escape
from itertools import groupby
from pathlib import Path

import networkx as nx

from ubiu_proj.book.drawing import drawn_network
from ubiu_proj.book.records import Appearance, Book, Character, Quotation
from ubiu_proj.text.chapters import Chapter
from ubiu_proj.text.layout import Layout
from ubiu_proj.text.surface import running_text

READING_PAGE = "text.html"
#: So many characters are in the table at once, in the chapters' chart and in the network; and so many pairs are listed.
_LISTED, _CHARTED, _DRAWN, _PAIRS = 15, 20, 14, 25
#: In code points: how much of a quotation is shown, and of the text on each side of a mention.
_EXCERPT, _CONTEXT = 300, 45
_DOUBTFUL_BELOW = 0.5


def book_page(book: Book, graph: "nx.DiGraph[str]") -> str:
    page, known = _Page(book), sum(character.quotations for character in book.cast)
    rest = book.cast[_LISTED:]
    more = f"<details><summary>{len(rest):,} more</summary>{page.table(rest)}</details>" if rest else ""
    drawing, highlights = drawn_network(book.cast[:_DRAWN], graph)
    return (Path(__file__).with_name("page.html").read_text("utf-8")).format(
        style=Path(__file__).with_name("page.css").read_text("utf-8") + highlights,
        title=escape(book.name.replace("_", " ")),
        summary=f"{len(book.cast):,} characters · {len(book.quotations):,} quotations, {known:,} with a speaker",
        reading_page=READING_PAGE,
        cast=page.table(book.cast[:_LISTED]) + more,
        presence=page.presence(),
        headings="".join(f'<li dir="auto">{escape(chapter.title)}</li>' for chapter in book.chapters),
        network=drawing,
        pairs=page.pairs(graph),
        people="".join(map(page.person, book.cast)),
    )


def _label(chapter: Chapter) -> str:
    """Its number as the book writes it, if that is in figures or Roman; or the place at which a part begins."""
    found = re.search(r"^\W*(?:[^\W\d]+ )?(\d+%?|[IVXLC]+\b)", chapter.title)
    return found[1] if found else str(chapter.number or "·")


class _Page:
    def __init__(self, book: Book) -> None:
        self.book, self.number = book, {character.name: number for number, character in enumerate(book.cast)}
        self.text = running_text(book.source[0])[0] if book.source else ""
        self.piece_of = Layout(book.source[0]).piece_of if book.source else [0]
        self.items: dict[str | None, list[Quotation | Appearance]] = defaultdict(list)
        for quotation in book.quotations:
            self.items[quotation.speaker].append(quotation)
        for mention in book.mentions:
            self.items[mention.character].append(mention)

    def link(self, name: str) -> str:
        return f'<a href="#c{self.number[name]}" dir="auto">{escape(name)}</a>'

    def place(self, item: Quotation | Appearance) -> str:
        first, last = (self.piece_of[node] + 1 for node in item.nodes)
        words = item.text if len(item.text) <= _EXCERPT else item.text[:_EXCERPT].rsplit(" ", 1)[0] + " …"
        return f'<a href="{READING_PAGE}#1/{first}-{last}">{escape(words) or "∅"}</a>'

    def table(self, characters: list[Character]) -> str:
        most = [max((getattr(each, key) for each in self.book.cast), default=0) for key in ("mentions", "quotations")]

        def bar(count: int, most: int) -> str:
            return (
                f'<td class="count">{count:,}</td><td class="bar"><i style="width:{count / max(most, 1):.1%}"></i></td>'
            )

        rows = "".join(
            f'<tr class="{each.gender}"><th scope="row">{self.link(each.name)}</th>'
            f'<td class="gender">{each.gender}</td>'
            f"{bar(each.mentions, most[0])}{bar(each.quotations, most[1])}"
            f'<td class="aliases" dir="auto">{escape(", ".join(each.aliases))}</td></tr>\n'
            for each in characters
        )
        header = '<th>Character</th><th class="gender">Gender</th><th class="count">Mentions</th><th class="bar"></th>'
        header += '<th class="count">Quotations</th><th class="bar"></th><th class="aliases">Also called</th>'
        return f'<table class="cast"><thead><tr>{header}</tr></thead><tbody>\n{rows}</tbody></table>'

    def presence(self) -> str:
        chapters, counts = self.book.chapters, Counter[tuple[str, int, bool]]()
        for character in self.book.cast[:_CHARTED]:
            counts.update((character.name, item.chapter, _is_present(item)) for item in self.items[character.name])
        density = {key: count / max(chapters[key[1]].end - chapters[key[1]].start, 1) for key, count in counts.items()}
        most = max((value for key, value in density.items() if key[2]), default=1)

        def cell(name: str, number: int, chapter: Chapter) -> str:
            present, absent = counts[name, number, True], counts[name, number, False]
            if not present and not absent:
                return "<td></td>"
            look = (
                f'style="--share:{15 + 85 * (density[name, number, True] / most) ** 0.6:.0f}%"'
                if present
                else 'class="absent"'
            )
            note = escape(f"{chapter.title}: {name} is present {present} times, and spoken of {absent} times")
            return f'<td {look}><a href="#c{self.number[name]}-{number}" title="{note}"></a></td>'

        header = "".join(
            f'<td title="{escape(each.title)}"><span>{escape(_label(each))}</span></td>' for each in chapters
        )
        rows = "".join(
            f'<tr class="{each.gender}"><th scope="row">{self.link(each.name)}</th>'
            f"{''.join(cell(each.name, *numbered) for numbered in enumerate(chapters))}</tr>\n"
            for each in self.book.cast[:_CHARTED]
        )
        style = f'style="--chapters:{len(chapters)}"'
        return (
            f'<table class="presence" {style}><thead><tr><th></th>{header}</tr></thead><tbody>\n{rows}</tbody></table>'
        )

    def pairs(self, graph: "nx.DiGraph[str]") -> str:
        def counts(first: str, second: str) -> list[int]:
            there, back = (graph.get_edge_data(*pair, {}) for pair in ((first, second), (second, first)))
            return [there.get("speaks_to", 0), back.get("speaks_to", 0), there.get("appears_with", 0)]

        pairs = {(*sorted(edge, key=self.number.__getitem__),): None for edge in graph.edges}
        rows = "".join(
            f"<tr><td>{self.link(first)}</td><td>{self.link(second)}</td>"
            + "".join(f'<td class="count">{count:,}</td>' for count in counts(first, second))
            + "</tr>\n"
            for first, second in sorted(pairs, key=lambda pair: (-sum(counts(*pair)[:2]), -counts(*pair)[2]))[:_PAIRS]
        )
        header = "<th>A</th><th>B</th>" + "".join(
            f'<th class="count">{x}</th>' for x in ("A to B", "B to A", "Together")
        )
        caption = "The quotations between the pairs who talk most, and the stretches of text in which both are present."
        return f'<p>{caption}</p><table class="pairs"><thead><tr>{header}</tr></thead><tbody>\n{rows}</tbody></table>'

    def person(self, character: Character) -> str:
        """It shows only while the address points at it."""
        anchor, contents, parts = f"c{self.number[character.name]}", [], []
        for number, group in groupby(
            sorted(self.items[character.name], key=lambda item: item.chapter), lambda item: item.chapter
        ):
            items, chapter = list(group), self.book.chapters[number]
            said = [item for item in items if isinstance(item, Quotation)]
            mentions = [item for item in items if isinstance(item, Appearance)]
            kind = "present" if any(map(_is_present, items)) else "absent"
            contents.append(
                f'<a class="{kind}" href="#{anchor}-{number}" title="{escape(chapter.title)}">'
                f"{escape(_label(chapter))}</a>"
            )
            parts += [
                f'<h3 id="{anchor}-{number}" dir="auto">{escape(chapter.title)}</h3>',
                f"<ul>{''.join(map(self._quotation, said))}</ul>" if said else "",
                self._mentions("in the narration", [mention for mention in mentions if not mention.is_quoted]),
                self._mentions("in quotations", [mention for mention in mentions if mention.is_quoted]),
            ]
        aliases = f" · also called {escape(', '.join(character.aliases))}" if character.aliases else ""
        return (
            f'<section id="{anchor}" class="{character.gender}"><header><a href="#cast">‹ Cast</a>'
            f'<h2 dir="auto">{escape(character.name)}</h2></header>'
            f"<p>{character.quotations:,} quotations · {character.mentions:,} mentions{aliases}</p>"
            f'<nav aria-label="Chapters">{"".join(contents)}</nav>\n{"".join(parts)}</section>\n'
        )

    def _quotation(self, said: Quotation) -> str:
        notes = [f"to {self.link(said.addressee)}"] if said.addressee else []
        notes += ["the speaker is doubtful"] * (said.confidence < _DOUBTFUL_BELOW)
        return f'<li dir="auto">{self.place(said)} <small>{", ".join(notes)}</small></li>'

    def _mentions(self, where: str, mentions: list[Appearance]) -> str:
        def in_context(mention: Appearance) -> str:
            before = self.text[max(0, mention.start - _CONTEXT) : mention.start].partition(" ")[2]
            after = self.text[mention.end : mention.end + _CONTEXT].rpartition(" ")[0]
            return f'<li dir="auto">… {escape(before)}{self.place(mention)}{escape(after)} …</li>'

        rows: Iterable[str] = (in_context(mention) for mention in mentions if mention.kind != "pronoun")
        pronouns = " ".join(self.place(mention) for mention in mentions if mention.kind == "pronoun")
        summary = f"<summary>{len(mentions):,} {'mentions' if len(mentions) > 1 else 'mention'} {where}</summary>"
        return f"<details>{summary}<ul>{''.join(rows)}</ul><p>{pronouns}</p></details>" if mentions else ""


def _is_present(item: Quotation | Appearance) -> bool:
    return isinstance(item, Quotation) or not item.is_quoted
