"""CoNLL-2012: document, part, word number, word, tag, parse, lemma, frame, sense, speaker, entities, ..., chains.

Files with fewer columns are read too, down to two. The chains are always last.
"""

from urllib.parse import quote, unquote

from ubiu_proj.formats import tabular
from ubiu_proj.formats.raw import RawDocument
from ubiu_proj.formats.tabular import Rows, value
from ubiu_proj.text.document import Document
from ubiu_proj.text.passage import EMPTY, Sentence


def parse(raw: RawDocument) -> Document:
    return tabular.parse(raw, _read_sentence)


def _read_sentence(raw: RawDocument, document: Document, rows: Rows, lines: list[int]) -> None:
    width = min(map(len, rows))
    for row, line in zip(rows, lines, strict=True):
        if len(row) < 2 or min(len(row), 12) != min(len(rows[0]), 12):
            expected = max(2, len(rows[0]))
            raise raw.error(line, f"this line has {len(row)} columns where {expected} are expected; write - for none")
    speaker = value(rows[0][9]) if width >= 12 else EMPTY
    comments = [] if speaker == EMPTY else [f"# speaker = {' '.join(unquote(speaker).split())}"]
    forms = [(width > 2 and row[min(3, width - 2)]) or EMPTY for row in rows]
    start = document.add_sentence(forms, comments, lines[0]).start
    document.has_dummy_words = width in (2, 5)
    if width > 5:
        document.xpos[start:] = [value(row[4]) for row in rows]
    if width > 7:
        document.lemma[start:] = [value(row[6]) for row in rows]
    if width >= 11:
        tabular.read_named_entities(document, start, [row[10 if width >= 12 else 9] for row in rows])


def write(document: Document, number: int) -> str:
    return tabular.write(document, "conll2012", f"({_unspaced(document.name)}); part 000", _sentence_rows, "-")


def _unspaced(text: str) -> str:
    """Other tools split this format's lines at any white space."""
    return "".join(quote(c) if c.isspace() or c == "%" else c for c in text)


def _sentence_rows(document: Document, sentence: Sentence) -> Rows:
    nodes = document.overt_nodes(sentence)
    name, speaker = _unspaced(document.name), _unspaced(sentence.comment("speaker") or "-")
    rows = []
    for index, (node, entity) in enumerate(zip(nodes, tabular.named_entity_cells(document, nodes, "*"), strict=True)):
        tag = document.xpos[node] if document.xpos[node] != EMPTY else document.upos[node]
        lemma = "-" if document.lemma[node] == EMPTY else document.lemma[node]
        rows.append([name, "0", str(index), document.form[node], tag, "*", lemma, "-", "-", speaker, entity])
    return rows
