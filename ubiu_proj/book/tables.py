"""A book as a table on the screen, and as a folder of files."""

from collections.abc import Iterable
from pathlib import Path

import networkx as nx
from tabulate import tabulate

from ubiu_proj.base.files import atomic_output, write_text
from ubiu_proj.base.spreadsheets import as_csv
from ubiu_proj.book.network import network
from ubiu_proj.book.page import book_page
from ubiu_proj.book.records import Book

#: The screen shows so many characters, and so many aliases of each.
_ROWS, _ALIASES = 40, 4


def cast_table(book: Book) -> str:
    if not book.cast:
        return f"{book.name}: no characters were found"
    rows = [
        [
            own.name,
            own.gender,
            own.mentions,
            own.quotations,
            ", ".join(own.aliases[:_ALIASES]) + ", …" * (len(own.aliases) > _ALIASES),
        ]
        for own in book.cast[:_ROWS]
    ]
    header, alignment = (
        ["character", "gender", "mentions", "quotations", "also called"],
        ["left", "left", "right", "right", "left"],
    )
    lines = [tabulate(rows, header, disable_numparse=True, colalign=alignment)]
    if len(book.cast) > _ROWS:
        lines.append(f"and {len(book.cast) - _ROWS} more, which --json and -o list too")
    known = sum(own.quotations for own in book.cast)
    return "\n".join([*lines, "", f"{book.name}: {known:,} of {len(book.quotations):,} quotations have a speaker"])


def write_folder(book: Book, folder: Path) -> None:
    tables: dict[str, tuple[list[str], Iterable[list[object]]]] = {
        "characters": (
            ["name", "aliases", "gender", "mentions", "quotations"],
            ([own.name, "; ".join(own.aliases), own.gender, own.mentions, own.quotations] for own in book.cast),
        ),
        "quotations": (
            ["chapter", "start", "end", "speaker", "addressee", "confidence", "text"],
            ([q.chapter + 1, q.start, q.end, q.speaker, q.addressee, q.confidence, q.text] for q in book.quotations),
        ),
        "mentions": (
            ["chapter", "start", "end", "character", "kind", "quoted", "text"],
            ([m.chapter + 1, m.start, m.end, m.character, m.kind, int(m.is_quoted), m.text] for m in book.mentions),
        ),
    }
    for name, (header, rows) in tables.items():
        # Without the byte order mark, Excel does not read the file as UTF-8.
        write_text(folder / f"{name}.csv", "\ufeff" + as_csv(header, rows))
    graph = network(book)
    with atomic_output(folder / "network.graphml") as stream:
        nx.write_graphml(graph, stream)
    write_text(folder / "index.html", book_page(book, graph))
