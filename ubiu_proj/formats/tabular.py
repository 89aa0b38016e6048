"""What CoNLL-2012 and SemEval-2010 share: `#begin document`, a word a line, and brackets in the last column."""

import logging
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from ubiu_proj.base.files import document_name
from ubiu_proj.formats.brackets import BracketMatcher, bracket_cells
from ubiu_proj.formats.raw import RawDocument
from ubiu_proj.formats.spans import set_chains, word_ranges
from ubiu_proj.text.document import Document
from ubiu_proj.text.passage import EMPTY, Sentence, attribute

log = logging.getLogger(__name__)
BEGIN = re.compile(r"\ufeff?#\s*begin document\b\s*(.*)")
_END = re.compile(r"#\s*end document\b")
# A label with no bracket marks a word inside a mention in some corpora, and says nothing new.
_BRACKET = re.compile(r"\(([^()|\s]+)(\)?)|([^()|\s]+)\)|([()])")
_NAMED_ENTITY = re.compile(r"\(([^()|*]+)|(\))")

Rows = list[list[str]]
SentenceReader = Callable[[RawDocument, Document, Rows, list[int]], None]


@dataclass
class Table:
    """A document as it was read, so that its own format gets every column back."""

    header: str
    rows: Rows = field(default_factory=list)


def split(lines: Iterable[str], source: str, format: str) -> Iterator[RawDocument]:
    held: list[str] = []
    first_line, has_words = 1, False
    for line in lines:
        if has_words and BEGIN.match(line):
            yield RawDocument(format, source, first_line, "".join(held))
            first_line += len(held)
            held, has_words = [], False
        held.append(line)
        has_words = has_words or not (line.isspace() or _is_comment(line))
    if has_words:
        yield RawDocument(format, source, first_line, "".join(held))


def _is_comment(line: str) -> bool:
    return line.startswith(("#", "\ufeff#")) and "\t" not in line.strip()


def cells(line: str) -> list[str]:
    return [cell.strip() for cell in line.strip().split("\t")] if "\t" in line.strip() else line.split()


def parse(raw: RawDocument, read_sentence: SentenceReader) -> Document:
    table = Table("")
    document = Document(document_name(raw.source), raw.source, raw.format, original=table)
    matcher = BracketMatcher(raw)
    labels: dict[tuple[int, int], str] = {}
    rows: Rows = []
    lines: list[int] = []
    ended = False
    for number, line in raw.numbered_lines():
        if begin := BEGIN.match(line):
            table.header = begin[1].strip()
            document.name = _name(table.header) or document.name
            ended = False
        elif _END.match(line):
            ended = True
        elif line.strip() and not _is_comment(line):
            rows.append(cells(line))
            lines.append(number)
            _read_brackets(raw, rows[-1][-1], len(document) + len(rows) - 1, number, matcher, labels)
            continue
        if rows:
            raw.check_length(len(rows), lines[0])
            read_sentence(raw, document, rows, lines)
            table.rows += rows
            rows, lines = [], []
    if table.header and not ended:
        raise raw.error(number - 1, f"'{document.name}' has no '#end document' line; is the file cut short?")
    if not document.sentences:
        raise raw.error(raw.first_line, "this document has no words; remove it")
    matcher.require_closed("document")
    chains = defaultdict(list)
    for span, label in labels.items():
        chains[label].append(span)
    set_chains(document, list(chains.values()))
    return document


def _name(header: str) -> str:
    parts = re.fullmatch(r"\((.*)\);?\s*(?:part\s+(\d+)|.*)", header)
    if not parts:
        return header
    return parts[1].strip("_") + (f"_{parts[2].lstrip('0')}" if parts[2] and parts[2].lstrip("0") else "")


def _read_brackets(
    raw: RawDocument,
    cell: str,
    node: int,
    line: int,
    matcher: BracketMatcher,
    labels: dict[tuple[int, int], str],
) -> None:
    for opener, closed, closer, stray in _BRACKET.findall(cell.lstrip("-")):
        if stray:
            raise raw.error(line, f"cannot read the coreference cell '{cell}'; write (7, 7) or (7)")
        if opener:
            matcher.open(opener, node, line)
        if closer or closed:
            label = closer or opener
            # As in the official scorer, a span that two entities claim goes to the one that closes first.
            if labels.setdefault((matcher.close(label, line)[0], node), label) != label:
                log.warning("%s:%d: this span is in two entities; it is left out of %s", raw.source, line, label)


def value(cell: str) -> str:
    return EMPTY if cell in ("", "-", "*") else cell


def read_named_entities(document: Document, start: int, column: Sequence[str]) -> None:
    """Store the innermost entity of each word, whether tags stand in brackets or bare."""
    stack: list[str] = []
    for node, cell in enumerate(column, start):
        marks = _NAMED_ENTITY.findall(cell)
        opened = [label for label, _ in marks if label]
        stack += opened
        if stack:
            document.add_misc(node, f"NER={'B' if opened else 'I'}-{stack[-1]}")
        elif not marks and value(cell) != EMPTY:
            inside = node > start and column[node - start - 1] == cell
            document.add_misc(node, f"NER={'I' if inside else 'B'}-{cell.partition('|')[0]}")
        del stack[max(0, len(stack) - len(marks) + len(opened)) :]


def named_entity_cells(document: Document, nodes: list[int], filler: str) -> list[str]:
    tags = [attribute(document.misc[node], "NER") for node in nodes]
    column = []
    for tag, following in zip(tags, [*tags[1:], ""], strict=True):
        opens = f"({tag[2:]}" if tag.startswith("B-") else ""
        closes = ")" if tag[1:2] == "-" and following != f"I-{tag[2:]}" else ""
        column.append(opens + filler + closes if filler else opens + (closes if opens else closes and tag[2:] + ")"))
    return [cell or EMPTY for cell in column]


def write(
    document: Document, format: str, header: str, sentence_rows: Callable[[Document, Sentence], Rows], empty: str
) -> str:
    """`sentence_rows` gives the columns before the last, unless the document came in this format."""
    table = document.original if isinstance(document.original, Table) and document.format == format else None
    chains = enumerate(word_ranges(document))
    brackets = bracket_cells(((*span, str(n), str(n)) for n, chain in chains for span in chain), "|")
    lines = [f"#begin document {table.header if table and table.header else header}"]
    given = iter(table.rows if table else ())
    for sentence in document.sentences:
        nodes = document.overt_nodes(sentence)
        rows = [next(given)[:-1] for _ in nodes] if table else sentence_rows(document, sentence)
        lines += ("\t".join([*row, brackets.get(node, empty)]) for node, row in zip(nodes, rows, strict=True))
        lines.append("")
    return "\n".join([*lines, "#end document\n"])
