"""A book as a table on the screen, and as a folder of files."""

import re
from pathlib import Path

import networkx as nx
from tabulate import tabulate

from ubiu_proj.base.errors import UbiuError
from ubiu_proj.base.files import atomic_output, write_text
from ubiu_proj.base.spreadsheets import as_csv
from ubiu_proj.book.network import network, without_controls
from ubiu_proj.book.page import READING_PAGE, book_page
from ubiu_proj.book.records import Appearance, Book, Quotation
from ubiu_proj.page.building import annotated_page

#: The screen shows so many characters, and so many aliases of each.
_ROWS, _ALIASES = 40, 4
_HEADERS = {
    "characters.csv": "name,aliases,gender,mentions,quotations",
    "quotations.csv": "chapter,start,end,speaker,addressee,confidence,text,heading",
    "mentions.csv": "chapter,start,end,character,kind,quoted,text,heading",
}
#: For each file of a folder, a pattern that stands near its start if any release of UBIU wrote it.
_SIGNS = {name: header.removesuffix(",heading") for name, header in _HEADERS.items()} | {
    "network.graphml": 'attr.name="(speaks_to|quotations|made_by_ubiu)"',
    "index.html": "--talk: #56627a",
    READING_PAGE: "<title>UBIU</title>",
}
_START = 2000


def cast_table(book: Book) -> str:
    if not book.cast:
        return f"{book.name}: no characters were found"
    rows = []
    for each in book.cast[:_ROWS]:
        aliases = ", ".join(each.aliases[:_ALIASES]) + (", …" if len(each.aliases) > _ALIASES else "")
        rows.append([each.name, each.gender, each.mentions, each.quotations, aliases])
    header = ["character", "gender", "mentions", "quotations", "also called"]
    lines = [tabulate(rows, header, disable_numparse=True, colalign=["left", "left", "right", "right", "left"])]
    if len(book.cast) > _ROWS:
        lines.append(f"and {len(book.cast) - _ROWS} more, which --json and -o list too")
    attributed = sum(character.quotations for character in book.cast)
    lines += ["", f"{book.name}: {attributed:,} of {len(book.quotations):,} quotations have a speaker"]
    return "\n".join(lines)


def check_folder(folder: Path) -> None:
    """Refuse a folder in which a file that UBIU did not write would be replaced."""
    for name, sign in _SIGNS.items():
        if (path := folder / name).is_file():
            with path.open("rb") as stream:
                if not re.search(sign.encode(), stream.read(_START)):
                    raise UbiuError(
                        f"{path}: UBIU did not write this file, and would replace it; give -o another folder"
                    )


def write_folder(book: Book, folder: Path) -> None:
    check_folder(folder)

    def row(item: Quotation | Appearance, *cells: object) -> list[object]:
        chapter = book.chapters[item.chapter]
        return [chapter.number, item.start, item.end, *cells, item.text, chapter.title]

    tables: dict[str, list[list[object]]] = {
        "characters.csv": [[c.name, "; ".join(c.aliases), c.gender, c.mentions, c.quotations] for c in book.cast],
        "quotations.csv": [row(said, said.speaker, said.addressee, said.confidence) for said in book.quotations],
        "mentions.csv": [row(each, each.character, each.kind, int(each.is_quoted)) for each in book.mentions],
    }
    for name, rows in tables.items():
        # Without the byte order mark, Excel does not read the file as UTF-8.
        write_text(folder / name, "\ufeff" + as_csv(_HEADERS[name].split(","), rows))
    graph = network(book)
    with atomic_output(folder / "network.graphml") as stream:
        nx.write_graphml(without_controls(graph), stream)
    if book.source:
        write_text(folder / READING_PAGE, annotated_page(book.source[:1], book.source[1], home="index.html"))
    write_text(folder / "index.html", book_page(book, graph))
