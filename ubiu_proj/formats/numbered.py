"""Tables under `#begin document` whose rows begin with a word's number and the word, as many tools write them.

A wide one has the ten columns of CoNLL-U first. The chains are last.
"""

from ubiu_proj.formats.raw import RawDocument, parent_lookup
from ubiu_proj.text.document import Document
from ubiu_proj.text.passage import EMPTY

_UD_WIDTH = 10
_HEAD, _DEPREL = 6, 7
_UD_COLUMNS = {"lemma": 2, "upos": 3, "xpos": 4, "feats": 5, "deprel": _DEPREL}


def is_numbered(rows: list[list[str]], format: str) -> bool:
    """CoNLL-2012 begins with the document's name. SemEval-2010 has features where CoNLL-U has heads."""
    if min(map(len, rows)) < 3:
        return False
    if format == "semeval":
        return all(len(row) > _UD_WIDTH and row[_HEAD].isdigit() and not row[_DEPREL].isdigit() for row in rows)
    numbers = [row[0] for row in rows]
    counts = any(numbers == [str(first + place) for place in range(len(rows))] for first in (0, 1))
    return counts and not all(row[1].isdigit() for row in rows)


def read_sentence(raw: RawDocument, document: Document, rows: list[list[str]], lines: list[int]) -> None:
    width = max(map(len, rows))
    for row, line in zip(rows, lines, strict=True):
        if len(row) < max(3, min(width, _UD_WIDTH + 1)):
            raise raw.error(line, f"this line has only {len(row)} columns; write _ for none")
    start = document.add_sentence([row[1] or EMPTY for row in rows], line=lines[0]).start
    lookup = parent_lookup([row[0] for row in rows], start)
    if width > _UD_WIDTH and all(row[_HEAD] in lookup for row in rows):
        document.parent[start:] = [lookup[row[_HEAD]] for row in rows]
        for name, column in _UD_COLUMNS.items():
            getattr(document, name)[start:] = [row[column] or EMPTY for row in rows]


def unread(row: list[str]) -> dict[str, list[str]]:
    return {"further columns": row[_DEPREL + 1 : -1] if len(row) > _UD_WIDTH else row[2:-1]}
