"""A book's page: its cast, their presence by chapter, and their network. It is one file, and has no script."""

import math
from collections import Counter
from html import escape
from pathlib import Path

import networkx as nx
import numpy as np

from ubiu_proj.base.columns import Array
from ubiu_proj.book.records import Book, Character

#: So many characters are in the table at once, in the chapters' chart, and in the network.
_LISTED, _CHARTED, _DRAWN = 15, 20, 18
_WIDTH, _HEIGHT = 1000, 620


def book_page(book: Book, graph: "nx.DiGraph[str]") -> str:
    template = Path(__file__).with_name("page.html").read_text("utf-8")
    known = sum(own.quotations for own in book.cast)
    summary = f"{len(book.cast):,} characters · {len(book.quotations):,} quotations, {known:,} with a speaker"
    rest = book.cast[_LISTED:]
    more = f"<details><summary>{len(rest):,} more</summary>{_table(rest, book)}</details>" if rest else ""
    drawing, highlights = _network(book.cast[:_DRAWN], graph)
    return template.format(
        style=Path(__file__).with_name("page.css").read_text("utf-8") + highlights,
        title=escape(book.name.replace("_", " ")),
        summary=summary,
        cast=_table(book.cast[:_LISTED], book) + more,
        presence=_presence(book),
        network=drawing,
    )


def _table(characters: list[Character], book: Book) -> str:
    mentions = max((own.mentions for own in book.cast), default=0)
    quotations = max((own.quotations for own in book.cast), default=0)

    def bar(count: int, most: int) -> str:
        share = count / max(most, 1)
        return f'<td class="count">{count:,}</td><td class="bar"><i style="width:{share:.1%}"></i></td>'

    rows = "".join(
        f'<tr class="{own.gender}"><th scope="row" dir="auto">{escape(own.name)}</th>'
        f'<td class="gender">{own.gender}</td>{bar(own.mentions, mentions)}{bar(own.quotations, quotations)}'
        f'<td class="aliases" dir="auto">{escape(", ".join(own.aliases))}</td></tr>\n'
        for own in characters
    )
    header = '<th>Character</th><th>Gender</th><th colspan="2">Mentions</th>'
    header += '<th colspan="2">Quotations</th><th>Also called</th>'
    columns = "".join(f'<col style="width:{share}%">' for share in (21, 8, 6, 13, 6, 13, 33))
    return f'<table class="cast">{columns}<thead><tr>{header}</tr></thead><tbody>\n{rows}</tbody></table>'


def _presence(book: Book) -> str:
    counts = Counter((mention.character, mention.chapter) for mention in book.mentions)
    density = {
        key: count / max(book.chapters[key[1]].end - book.chapters[key[1]].start, 1) for key, count in counts.items()
    }
    most, step = (
        max(density.values(), default=1),
        1 if len(book.chapters) <= 36 else 5 if len(book.chapters) <= 100 else 10,
    )
    numbers = "".join(
        f'<td title="{escape(chapter.title)}"><span>{n if n == 1 or n % step == 0 else ""}</span></td>'
        for n, chapter in enumerate(book.chapters, 1)
    )
    rows = []
    for own in book.cast[:_CHARTED]:
        cells = "".join(
            f'<td title="{escape(chapter.title)}: {counts[own.name, n]}" '
            f'style="--share:{8 + 92 * (density[own.name, n] / most) ** 0.6:.0f}%"></td>'
            if counts[own.name, n]
            else "<td></td>"
            for n, chapter in enumerate(book.chapters)
        )
        rows.append(f'<tr class="{own.gender}"><th scope="row" dir="auto">{escape(own.name)}</th>{cells}</tr>\n')
    return f'<table class="presence"><thead><tr><th></th>{numbers}</tr></thead><tbody>\n{"".join(rows)}</tbody></table>'


def _network(characters: list[Character], graph: "nx.DiGraph[str]") -> tuple[str, str]:
    """The drawing, and the style by which pointing at a character shows only their ties."""
    names = [own.name for own in characters]
    if not names:
        return "", ""
    together, spoken = (
        nx.to_numpy_array(graph.subgraph(names), names, weight=key) for key in ("appears_with", "speaks_to")
    )
    ties = together + spoken + spoken.T
    place, strongest, lines = _layout(ties), max(ties.max(), 1), []
    # All ties would hide each other, so each character keeps their four strongest.
    kept = ties >= np.maximum(np.sort(ties)[:, -min(4, len(names))], 1)[:, None]
    for a, b in sorted(zip(*np.nonzero(np.triu(ties)), strict=True), key=lambda pair: ties[pair]):
        kind = ("talk" if spoken[a, b] + spoken[b, a] > 2 else "meet") + ("" if kept[a, b] or kept[b, a] else " weak")
        note = f"{names[a]} and {names[b]} appear together {together[a, b]:.0f} times; "
        note += f"quotations to each other: {spoken[a, b]:.0f} and {spoken[b, a]:.0f}"
        lines.append(
            f'<path class="{kind} t{a} t{b}" '
            f'd="M{place[a, 0]:.0f} {place[a, 1]:.0f}L{place[b, 0]:.0f} {place[b, 1]:.0f}" '
            f'stroke-width="{0.8 + 11 * (ties[a, b] / strongest) ** 0.8:.1f}"><title>{escape(note)}</title></path>'
        )
    for number, (own, (x, y)) in enumerate(zip(characters, place.tolist(), strict=True)):
        radius = 5 + 21 * math.sqrt(own.mentions / max(characters[0].mentions, 1))
        lines.append(
            f'<g id="c{number}" class="{own.gender}" tabindex="0"><circle cx="{x:.0f}" cy="{y:.0f}" r="{radius:.1f}"/>'
            f'<text x="{x:.0f}" y="{y + radius + 15:.0f}">{escape(own.name)}</text></g>'
        )
    style = "".join(f"svg:has(#c{n}:is(:hover,:focus)) .t{n}{{opacity:.85}}" for n in range(len(names)))
    label = 'role="img" aria-label="The network of the main characters"'
    return f'<svg viewBox="0 0 {_WIDTH} {_HEIGHT}" {label}>\n' + "\n".join(lines) + "\n</svg>", style


def _layout(ties: Array) -> Array:
    """Strong ties pull together. Then places are pushed apart until their labels have room."""
    strength = ties / np.sqrt(np.outer(ties.sum(1) + 1, ties.sum(1) + 1))
    found = nx.spring_layout(
        nx.from_numpy_array(10 * strength + 0.05 * (1 - np.eye(len(ties)))), k=0.9, iterations=300, seed=0
    )
    place = np.array([found[number] for number in range(len(ties))])
    low, high, room = np.array([90, 36]), np.array([_WIDTH - 90, _HEIGHT - 50]), np.array([165, 85])
    extent = np.ptp(place, axis=0)
    place = low + (high - low) * np.where(extent > 1e-3, (place - place.min(0)) / np.maximum(extent, 1e-3), 0.5)
    for _ in range(100):
        apart = (place[:, None] - place) / room
        distance = np.maximum(np.linalg.norm(apart, axis=2, keepdims=True), 1e-3)
        place = np.clip(place + 0.25 * room * (apart / distance * np.maximum(1 - distance, 0)).sum(1), low, high)
    return place
