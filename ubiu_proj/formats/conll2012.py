"""CoNLL-2012: document, part, word number, word, tag, parse, lemma, frame, sense, speaker, entities, ..., chains.

Files with fewer columns are read too, down to two. The chains are always last. As in e2e-coref, part 1 of `nw/a` has
the key `nw/a_1` in jsonlines, and the words `/.` and `/?` are `.` and `?`.
"""

import re

from ubiu_proj.formats import tabular
from ubiu_proj.formats.raw import RawDocument
from ubiu_proj.formats.speakers import NOBODY, set_speakers, speakers_of
from ubiu_proj.formats.tabular import Rows, Table, spaced, unspaced, value
from ubiu_proj.text.document import Document
from ubiu_proj.text.passage import EMPTY, Sentence

_FULL_WIDTH = 12
_MARKS = {"/.": ".", "/?": "?"}


def plain_word(cell: str) -> str:
    return _MARKS.get(cell) or spaced(cell)


def parse(raw: RawDocument) -> Document:
    return tabular.parse(raw, _read_sentence, _unread)


def _read_sentence(raw: RawDocument, document: Document, rows: Rows, lines: list[int]) -> None:
    width = min(map(len, rows))
    for row, line in zip(rows, lines, strict=True):
        if len(row) < 2 or min(len(row), _FULL_WIDTH) != min(len(rows[0]), _FULL_WIDTH):
            expected = max(2, len(rows[0]))
            raise raw.error(line, f"this line has {len(row)} columns where {expected} are expected; write - for none")
    forms = [(width > 2 and plain_word(row[min(3, width - 2)])) or EMPTY for row in rows]
    sentence = document.add_sentence(forms, line=lines[0])
    start = sentence.start
    document.has_dummy_words = width in (2, 5)
    if width > 5:
        document.xpos[start:] = [spaced(value(row[4])) for row in rows]
    if width > 7:
        document.lemma[start:] = [spaced(value(row[6])) for row in rows]
    if width >= _FULL_WIDTH - 1:
        tabular.read_named_entities(document, start, [row[10 if width >= _FULL_WIDTH else 9] for row in rows])
    if width >= _FULL_WIDTH:
        set_speakers(document, sentence, [NOBODY if value(row[9]) == EMPTY else spaced(row[9]) for row in rows])


def _unread(row: list[str]) -> dict[str, list[str]]:
    cells = row[:-1]
    return {"constituency parses": cells[5:6], "frames and senses": cells[7:9], "semantic roles": cells[11:]}


def document_key(document: Document) -> str:
    """The name with its part number, if it came with one, even if that is 0."""
    table = document.original
    return f"{document.name}_0" if isinstance(table, Table) and table.part == 0 else document.name


def write(document: Document, number: int) -> str:
    keyed = re.fullmatch(r"(.+)_(0|[1-9][0-9]{0,2})", document.name) if document.format == "jsonl" else None
    name, part = (unspaced(keyed[1]), keyed[2]) if keyed else (unspaced(document.name), "0")

    def sentence_rows(document: Document, sentence: Sentence) -> Rows:
        return [[name, part, *row] for row in _word_rows(document, sentence)]

    return tabular.write(document, "conll2012", f"({name}); part {part:0>3}", sentence_rows, "-")


def _word_rows(document: Document, sentence: Sentence) -> Rows:
    nodes = document.overt_nodes(sentence)
    named = tabular.named_entity_cells(document, nodes, "*")
    rows = []
    for index, (node, speaker, entity) in enumerate(zip(nodes, speakers_of(document, sentence), named, strict=True)):
        tag = document.xpos[node] if document.xpos[node] != EMPTY else document.upos[node]
        lemma = "-" if document.lemma[node] == EMPTY else document.lemma[node]
        cells = (document.form[node] or EMPTY, tag or EMPTY, "*", lemma or "-", "-", "-", speaker, entity)
        rows.append([str(index), *map(unspaced, cells)])
    return rows
