"""SemEval-2010 Task 1. After ID and TOKEN, each layer has a gold column and a predicted one.

The layers are LEMMA, POS, FEAT, HEAD, DEPREL, NE and PRED. Semantic roles follow, and COREF is last.
"""

from ubiu_proj.formats import tabular
from ubiu_proj.formats.raw import RawDocument, parent_lookup
from ubiu_proj.formats.tabular import Rows, value
from ubiu_proj.text.document import Document
from ubiu_proj.text.passage import EMPTY, ROOT, Sentence

MIN_COLUMNS = 15
_LEMMA, _POS, _FEAT, _HEAD, _DEPREL, _NE, _PRED, _ROLES = range(2, 17, 2)


def parse(raw: RawDocument) -> Document:
    return tabular.parse(raw, _read_sentence, _unread)


def _unread(row: list[str]) -> dict[str, list[str]]:
    layers = zip(row[_LEMMA:_PRED:2], row[_LEMMA + 1 : _PRED : 2], strict=False)
    rivals = [predicted for gold, predicted in layers if value(gold) not in (EMPTY, predicted)]
    return {"either the gold or the predicted columns": rivals, "predicates and their roles": row[_PRED:-1]}


def _read_sentence(raw: RawDocument, document: Document, rows: Rows, lines: list[int]) -> None:
    for expected, (row, line) in enumerate(zip(rows, lines, strict=True), 1):
        if len(row) < MIN_COLUMNS:
            raise raw.error(line, f"SemEval-2010 has 17 columns or more and this line has {len(row)}; write _ for none")
        if row[0] != str(expected):
            raise raw.error(line, f"expected word {expected} but ID is '{row[0][:30]}'; number the words from 1")

    def layer(gold_column: int) -> list[str]:
        gold, predicted = ([value(row[column]) for row in rows] for column in (gold_column, gold_column + 1))
        return gold if raw.columns == "gold" and set(gold) != {EMPTY} else predicted

    start = document.add_sentence([row[1] or EMPTY for row in rows], line=lines[0]).start
    document.lemma[start:] = layer(_LEMMA)
    document.xpos[start:] = layer(_POS)
    document.feats[start:] = layer(_FEAT)
    document.deprel[start:] = layer(_DEPREL)
    lookup = parent_lookup(document.id[start:], start)
    for node, (head, line) in enumerate(zip(layer(_HEAD), lines, strict=True), start):
        if head not in lookup:
            raise raw.error(line, f"HEAD is '{head[:30]}', and this sentence has no such word; give an ID, or 0")
        document.parent[node] = lookup[head]
    tabular.read_named_entities(document, start, layer(_NE))
    _read_roles(document, start, rows, raw.columns == "gold")


def _read_roles(document: Document, start: int, rows: Rows, prefer_gold: bool) -> None:
    """Keep each word's first semantic role."""
    gold_end = _ROLES + sum(len(row) > _ROLES and value(row[_PRED]) != EMPTY for row in rows)
    columns = slice(_ROLES, gold_end) if prefer_gold and gold_end > _ROLES else slice(gold_end, None)
    for node, row in enumerate(rows, start):
        if role := next((cell for cell in row[:-1][columns] if value(cell) != EMPTY), None):
            document.add_misc(node, f"Role={role.partition('|')[0]}")


def write(document: Document, number: int) -> str:
    return tabular.write(document, "semeval", " ".join(document.name.split()), _sentence_rows, EMPTY)


def _sentence_rows(document: Document, sentence: Sentence) -> Rows:
    nodes = document.overt_nodes(sentence)
    rows = []
    for node, entity in zip(nodes, tabular.named_entity_cells(document, nodes, ""), strict=True):
        parent = document.parent[node]
        head = document.id[parent] if parent >= 0 else "0" if parent == ROOT else EMPTY
        tag = document.upos[node] if document.upos[node] != EMPTY else document.xpos[node]
        layers = (document.lemma[node], tag, document.feats[node], head, document.deprel[node], entity, EMPTY)
        rows.append([document.id[node], document.form[node], *(cell for cell in layers for _ in range(2))])
    return rows
