"""WebAnno TSV 3, which INCEpTION imports and exports.

The header names the layers, and each feature of a layer is a column. In a chain layer, `*->2-3` marks the third
mention of chain 2, and `person[2]` gives its type; `|` parts the mentions on one token. Offsets count UTF-16 units,
and a token is what they cut from the sentence's `#Text=` lines. Rows such as `1-3.1` are parts of a token.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate, groupby

from ubiu_proj.base.files import document_name
from ubiu_proj.formats.losses import report_mentions
from ubiu_proj.formats.raw import RawDocument
from ubiu_proj.formats.running import AsRead, Range, add_sentence, require_first, running_words
from ubiu_proj.formats.spans import set_chains, word_ranges
from ubiu_proj.text.document import Document, Entity

SIGNATURE = "#FORMAT=WebAnno TSV "
_CHAINS = "#T_CH=de.tudarmstadt.ukp.dkpro.core.api.coref.type.CoreferenceLink|referenceRelation|referenceType"
_ROW = re.compile(r"\d+-\d+(\.\d+)?\t(\d{1,9})-(\d{1,9})\t")
_LINK = re.compile(r"->(\d+)-(\d+)$")
_STACKED = re.compile(r"(?:\\.|[^|\\])+")
_CONTROLS = {"t": "\t", "n": "\n", "r": "\r", "f": "\f", "b": "\b"}
#: A row's id, offsets and token stand before the layers' columns.
_FIRST_COLUMN = 3


@dataclass
class _Header:
    layers: list[str]

    @property
    def chains(self) -> str | None:
        """Of several chain layers, the one for coreference."""
        found = [layer for layer in self.layers if layer.startswith("#T_CH=")]
        return min(found, key=lambda layer: "coref" not in layer.lower(), default=None)

    def column(self, layer: str | None) -> int:
        """The first of a layer, or the number of columns."""
        before = self.layers[: self.layers.index(layer)] if layer else self.layers
        return _FIRST_COLUMN + sum(max(1, len(list(filter(None, other.split("|")))) - 1) for other in before)


def _header(lines: list[str]) -> _Header:
    return _Header([line.strip() for line in lines if line.startswith(("#T_SP=", "#T_CH=", "#T_RL="))])


def _unescaped(text: str) -> str:
    return re.sub(r"\\(.)", lambda found: _CONTROLS.get(found[1], found[1]), text)


def _units(text: str) -> list[int]:
    """The UTF-16 offset of each character, and of the end."""
    return [0, *accumulate(1 + (ord(character) > 0xFFFF) for character in text)]


def parse(raw: RawDocument) -> Document:
    return _Reader(raw).read()


class _Reader:
    def __init__(self, raw: RawDocument) -> None:
        self._raw, self._lines = raw, raw.text.split("\n")
        self._document = Document(document_name(raw.source), raw.source, "webanno")
        self._header = header = _header(self._lines)
        self._width, self._reached = header.column(None), 0
        features = header.chains.split("|")[1:] if header.chains else []
        self._columns = {name: column for column, name in enumerate(features, header.column(header.chains))}
        #: By chain: the nodes of each of its links, and the types that they have.
        self._nodes: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
        self._types: dict[str, set[str]] = defaultdict(set)
        self._relations: set[str] = set()
        self._partial: set[tuple[str, str]] = set()

    def read(self) -> Document:
        document, comments = self._document, list[str]()
        if not self._raw.text.lstrip().startswith(f"{SIGNATURE}3."):
            raise self._raw.error(1, "UBIU reads WebAnno TSV 3; export the document as 'WebAnno TSV v3.3'")
        filled = ((number, line) for number, line in enumerate(self._lines, 1) if line.strip())
        for is_comment, block in groupby(filled, lambda numbered: numbered[1].startswith("#")):
            if is_comment:
                comments = [line for _, line in block]
            else:
                self._add_sentence(comments, list(block))
        if not document.sentences:
            raise self._raw.error(len(self._lines), "there are no tokens; export a document that has text")
        are_entity_types = all(len(types) == 1 for types in self._types.values())
        types = {chain: min(found) for chain, found in self._types.items() if are_entity_types}
        spans = {chain: [(nodes[0], nodes[-1]) for nodes in links.values()] for chain, links in self._nodes.items()}
        set_chains(document, ((Entity([], chain, types.get(chain, "")), found) for chain, found in spans.items()))
        report_mentions(document, "widened to whole tokens", {"mentions": len(self._partial)})
        layers = [layer for layer in self._header.layers if layer != self._header.chains]
        others = (layer.split("|")[0].rpartition(".")[2] for layer in layers)
        labels = {"the mentions' types": not are_entity_types, "the links' relations": self._relations - {"*"}}
        unread = [*(f"the layer {name}" for name in others), *(name for name, has in labels.items() if has)]
        document.original = AsRead(self._raw.text, unread)
        return document

    def _add_sentence(self, comments: list[str], rows: list[tuple[int, str]]) -> None:
        text = "\n".join(_unescaped(line.removeprefix("#Text=")) for line in comments if line.startswith("#Text="))
        place_of = {unit: place for place, unit in enumerate(_units(text))}
        words, base = list[Range](), None
        for number, line in rows:
            cells = line.rstrip().split("\t")
            if not (row := _ROW.match(line)) or len(cells) < self._width:
                problem = f"expected a token such as '1-1 0-3 Ann', in {self._width} columns with tabs between them"
                raise self._raw.error(number, f"{problem}; export the file again")
            base = int(row[2]) if base is None else base
            start, end = (place_of.get(int(offset) - base) for offset in (row[2], row[3]))
            if start is None or end is None or (row[1] and not words):
                raise self._raw.error(number, "these offsets lie outside the sentence's #Text; export the file again")
            if not row[1]:
                words.append((start, end))
            self._read_links(cells, len(self._document) + len(words) - 1, number, is_part=bool(row[1]))
        self._raw.check_length(len(words), rows[0][0])
        ids = [line.partition("=")[2].strip() for line in comments if line.startswith("#Sentence.id=")]
        said = ["# newpar"] * ((base or 0) > self._reached + 1) + [f"# sent_id = {_unescaped(id_)}" for id_ in ids]
        self._reached = int(rows[-1][1].split("\t")[1].partition("-")[2])
        add_sentence(self._document, text, words, said, rows[0][0])

    def _read_links(self, cells: list[str], node: int, line: int, is_part: bool) -> None:
        relations, types = (
            cells[self._columns[name]] if name in self._columns else "_"
            for name in ("referenceRelation", "referenceType")
        )
        for value in _STACKED.findall(relations) if relations != "_" else ():
            if not (link := _LINK.search(value)):
                raise self._raw.error(line, f"cannot read the chain link '{value[:30]}'; write one such as *->1-2")
            nodes = self._nodes[link[1]][link[2]]
            if is_part and node not in nodes[-1:]:
                self._partial.add((link[1], link[2]))
            nodes.append(node)
            self._relations.add(value[: link.start()])
        for value in _STACKED.findall(types) if types != "_" else ():
            type_, _, chain = value.removesuffix("]").rpartition("[")
            self._types[chain].add("" if type_ == "*" else _unescaped(type_))


def write(document: Document, number: int) -> str:
    require_first(number, "webanno")
    as_read = document.original if document.format == "webanno" and isinstance(document.original, AsRead) else None
    if as_read and not document.has_new_chains:
        return as_read.text
    lines, nodes = as_read.text.split("\n") if as_read else [], document.overt_nodes()
    if sum(not row[1] for row in map(_ROW.match, lines) if row) != len(nodes):
        lines = list(_bare_lines(document))
    return "\n".join(_with_chains(lines, _chain_cells(document, nodes)))


def _bare_lines(document: Document) -> Iterator[str]:
    text, ranges = running_words(document)
    units = _units(text)
    yield from (f"{SIGNATURE}3.3", "")
    for number, sentence in enumerate(document.sentences, 1):
        words = [ranges[node] for node in document.overt_nodes(sentence)]
        yield from ("", "#Text=" + text[words[0][0] : words[-1][1]].replace("\\", "\\\\"))
        for word, (start, end) in enumerate(words, 1):
            yield f"{number}-{word}\t{units[start]}-{units[end]}\t{text[start:end]}\t"
    yield ""


def _chain_cells(document: Document, nodes: list[int]) -> Iterator[list[str]]:
    """For each of these nodes, its links and their types."""
    stacks = defaultdict(list)
    for chain, (entity, spans) in enumerate(word_ranges(document), 1):
        type_ = re.sub(r"[\\\[\]|_;*]|->", r"\\\g<0>", " ".join(entity.type.split())) or "*"
        for link, (first, last) in enumerate(spans, 1):
            for node in range(first, last + 1):
                stacks[node].append((f"*->{chain}-{link}", f"{type_}[{chain}]"))
    return ([*map("|".join, zip(*stacks[node], strict=True))] or ["_", "_"] for node in nodes)


def _with_chains(lines: list[str], cells: Iterator[list[str]]) -> Iterator[str]:
    """The lines with a new chain layer, in place of the old one or before the relation layers."""
    header = _header(lines)
    following = header.chains or next((layer for layer in header.layers if layer.startswith("#T_RL=")), None)
    column, replaced = header.column(following), header.chains.count("|") if header.chains else 0
    layers, place = header.layers.copy(), header.layers.index(following) if following else len(header.layers)
    layer_type = (header.chains or _CHAINS).partition("|")[0]
    layers[place : place + bool(replaced)] = [f"{layer_type}|{_CHAINS.partition('|')[2]}"]
    for line in lines:
        if row := _ROW.match(line):
            values = line.split("\t")
            values[column : column + replaced] = ["_", "_"] if row[1] else next(cells)
            yield "\t".join(values)
        elif line.strip() not in header.layers:
            yield from [line, *layers] if line.startswith(SIGNATURE) else [line]
