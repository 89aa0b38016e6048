"""What CoNLL-2012 and SemEval-2010 share: `#begin document`, a word a line, and brackets in the last column."""

import logging
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from urllib.parse import quote, unquote

from ubiu_proj.base.errors import UbiuError
from ubiu_proj.base.files import document_name
from ubiu_proj.formats import numbered
from ubiu_proj.formats.brackets import BracketMatcher, bracket_cells
from ubiu_proj.formats.raw import RawDocument
from ubiu_proj.formats.spans import Span, set_chains, word_ranges
from ubiu_proj.text.document import Document, Entity
from ubiu_proj.text.passage import EMPTY, Sentence, attribute

log = logging.getLogger(__name__)
BEGIN = re.compile(r"\ufeff?#\s*begin document\b\s*(.*)")
_END = re.compile(r"#\s*end document\b")
# A label with no bracket marks a word inside a mention in some corpora, and says nothing new.
_BRACKET = re.compile(r"\(([^()|\s]+)(\)?)|([^()|\s]+)\)|([()])")
# SACR's converter joins a cell's brackets by an underscore, and not by a bar.
_UNDERSCORE = re.compile(r"(?<=\))_|_(?=\()")
#: The ID of a line for a multiword token, such as French "du". Its words follow.
_TOKEN_RANGE = re.compile(r"(\d+)-\d+\s+\S")
_NAMED_ENTITY = re.compile(r"\(([^()|*]+)|(\))")
_CHAINS_THEN_TAB = re.compile(r"(?:\([^\t\n()*]{0,40}\d|\d\))\t[\t ]*$", re.MULTILINE)
_PART = re.compile(r"\((.*)\);?\s*(?:part\s+(\d{1,9})|.*)")
_NUMBERED_ID = re.compile(r"(?:d\d+\.)?e(\d+)")
#: Each kind of white space in percent-encoding, without its first %.
_SPACE = "0[9A-D]|1[C-F]|20|C2%85|C2%A0|E1%9A%80|E2%80%(?:8[0-9A]|A[89F])|E2%81%9F|E3%80%80"
_UNSAFE, _ESCAPED = re.compile(rf"\s|%(?=(?:25)*(?:{_SPACE}))"), re.compile(rf"%((?:25)*)({_SPACE})")
#: The fewest columns that stand before the chains.
_CONLL_2012_COLUMNS = 11

Rows = list[list[str]]
SentenceReader = Callable[[RawDocument, Document, Rows, list[int]], None]
#: A row's cells that the document does not hold, by what they are.
UnreadCells = Callable[[list[str]], dict[str, list[str]]]


@dataclass
class Table:
    """A document as it was read, so that its own format gets every column and comment back."""

    unread_cells: UnreadCells
    header: str = ""
    part: int | None = None
    rows: Rows = field(default_factory=list)
    #: Comments and the lines of multiword tokens, by the node that they precede.
    comments: dict[int, list[str]] = field(default_factory=dict)
    #: Those before `#begin document`, and the lines from `#end document` on.
    opening: list[str] = field(default_factory=list)
    closing: list[str] = field(default_factory=list)

    @property
    def unread(self) -> list[str]:
        """The layers that no other format gets."""
        layers = (item for row in self.rows for item in self.unread_cells(row).items())
        return list(dict.fromkeys(name for name, layer in layers if any(value(cell) != EMPTY for cell in layer)))


def unspaced(text: str) -> str:
    """Other tools split lines at any white space. A % is escaped only where it would be taken for a space."""
    return _UNSAFE.sub(lambda match: quote(match[0]), text)


def spaced(cell: str) -> str:
    if "%" not in cell:
        return cell
    plain = _ESCAPED.sub(lambda match: f"%{match[0][3:]}" if match[1] else unquote(match[0]), cell)
    return re.sub(r"[\t\n\r]", " ", plain)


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


def _is_multiword_token(line: str, below: str) -> bool:
    found = _TOKEN_RANGE.match(line)
    return found is not None and below.split()[:1] == [found[1]]


def cells(line: str) -> list[str]:
    return [cell.strip() for cell in line.strip().split("\t")] if "\t" in line.strip() else line.split()


def parse(raw: RawDocument, read_sentence: SentenceReader, unread_cells: UnreadCells) -> Document:
    table = Table(unread_cells)
    document = Document(document_name(raw.source), raw.source, raw.format, original=table)
    text = [*raw.text.split("\n"), ""]
    is_padded = _CHAINS_THEN_TAB.search(raw.text) is not None
    lines: list[int] = []
    comments: list[str] = []
    for number, line in enumerate(text, raw.first_line):
        if begin := BEGIN.match(line):
            table.header, table.opening, table.comments, table.closing = begin[1].strip(), list(comments), {}, []
            document.name, table.part = _name_and_part(table.header, document.name)
        elif _END.match(line) or (table.closing and _is_comment(line)):
            table.closing.append(line.strip())
        elif _is_comment(line):
            comments.append(line.strip().lstrip("\ufeff"))
            table.comments.setdefault(len(lines), []).append(comments[-1])
            continue
        elif _is_multiword_token(line, text[min(number - raw.first_line + 1, len(text) - 1)]):
            table.comments.setdefault(len(lines), []).append(line)
            document.multiword[len(lines)] = "\t".join([*cells(line)[:2], *[EMPTY] * 8])
            continue
        elif line.strip():
            lines.append(number)
            continue
        sentence = lines[len(document) :]
        if sentence:
            raw.check_length(len(sentence), sentence[0])
            rows = _rows([text[line - raw.first_line] for line in sentence], is_padded, table.rows)
            if not table.rows and numbered.is_numbered(rows, raw.format):
                read_sentence, table.unread_cells = numbered.read_sentence, numbered.unread
            read_sentence(raw, document, rows, sentence)
            table.rows += rows
            document.sentences[-1].comments[:0], comments = comments, []
    if table.header and not table.closing:
        raise raw.error(number - 1, f"'{document.name}' has no '#end document' line; is the file cut short?")
    if not document.sentences:
        raise raw.error(raw.first_line, "this document has no words; remove it")
    document.sentences[-1].comments += comments + table.closing[1:]
    chains = _read_chains(raw, [row[-1] for row in table.rows], lines)
    set_chains(document, ((Entity([], label), chain) for label, chain in chains.items()))
    return document


def _rows(lines: list[str], is_padded: bool, earlier: Rows) -> Rows:
    """A tab at a line's end is padding, or else leads to an empty cell of chains, as in LitBank."""
    rows = list(map(cells, lines))
    tabbed = [row for row, line in zip(rows, lines, strict=True) if line.rstrip(" ").endswith("\t")]
    width = max(map(len, rows))
    if len(tabbed) == len(rows) and (width >= _CONLL_2012_COLUMNS or (earlier and len(earlier[-1]) > width)):
        width += 1
    for row in () if is_padded else tabbed:
        if len(row) < width:
            row.append("")
    return rows


def _name_and_part(header: str, default: str) -> tuple[str, int | None]:
    if not (parts := _PART.fullmatch(header)):
        return header or default, None
    part = int(parts[2]) if parts[2] else None
    return (spaced(parts[1]).strip("_") or default) + (f"_{part}" if part else ""), part


def _read_chains(raw: RawDocument, column: list[str], lines: list[int]) -> dict[str, list[Span]]:
    def error(node: int, problem: str) -> UbiuError:
        return raw.error(lines[node], problem)

    matcher = BracketMatcher(error)
    labels: dict[Span, str] = {}
    for node, cell in enumerate(column):
        for opener, closed, closer, stray in _BRACKET.findall(_UNDERSCORE.sub("|", cell.lstrip("-"))):
            if stray:
                raise error(node, f"cannot read the coreference cell '{cell}'; write (7, 7) or (7)")
            if opener:
                matcher.open(opener, node)
            if closer or closed:
                label = closer or opener
                # As in the official scorer, a span that two entities claim goes to the one that closes first.
                if labels.setdefault((matcher.close(label, node)[0], node), label) != label:
                    log.warning("%s", error(node, f"this span is in two entities; it is left out of {label}"))
    matcher.require_closed("document")
    chains = defaultdict(list)
    for span, label in labels.items():
        chains[label].append(span)
    return chains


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
    chains = word_ranges(document, brackets=True)
    labels = _labels([entity.id for entity, _ in chains], table is not None)
    spans = ((*span, label, label) for label, (_, chain) in zip(labels, chains, strict=True) for span in chain)
    brackets = bracket_cells(spans, "|")
    given, kept = iter(table.rows if table else ()), table or Table(lambda _: {})
    empty = next((row[-1] for row in kept.rows if row[-1] in ("-", EMPTY, "")), empty)
    lines = [*kept.opening, f"#begin document {kept.header or header}"]
    for sentence in document.sentences:
        nodes = document.overt_nodes(sentence)
        rows = [next(given)[:-1] for _ in nodes] if table else sentence_rows(document, sentence)
        for node, row in zip(nodes, rows, strict=True):
            lines += kept.comments.get(node, ())
            lines.append("\t".join([*row, brackets.get(node, empty)]))
        lines.append("")
    return "\n".join([*lines, *kept.comments.get(len(document), ()), *(kept.closing or ["#end document"]), ""])


def _labels(ids: list[str], are_as_read: bool) -> list[str]:
    """The entities' own labels or numbers, if each has one, and else new numbers."""

    def label(id_: str) -> str:
        if numbered_id := _NUMBERED_ID.fullmatch(id_):
            return numbered_id[1]
        return id_ if are_as_read or id_.isdecimal() else ""

    labels = list(map(label, ids))
    return labels if all(labels) and len(set(labels)) == len(ids) else list(map(str, range(len(ids))))
