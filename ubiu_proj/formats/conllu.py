"""CoNLL-U. Everything but the coreference annotation is written back as it was read."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from ubiu_proj.base.errors import UbiuError
from ubiu_proj.base.files import document_name
from ubiu_proj.formats import corefud
from ubiu_proj.formats.corefud import LINK_ATTRIBUTES, EntityReader
from ubiu_proj.formats.raw import RawDocument, parent_lookup
from ubiu_proj.text.document import Document
from ubiu_proj.text.passage import EMPTY, UNPARSED, Sentence

_NEWDOC = re.compile(r"#\s*newdoc(_id)?\b")
_DECLARATION = re.compile(r"#\s*global\.Entity\s*=\s*(\S+)")
_EMPTY_NODE = re.compile(r"[0-9]{1,6}\.[0-9]{1,4}")
_RANGE = re.compile(r"[0-9]{1,6}-[0-9]{1,6}")
_WORD_LINE = r"(?!#)[^\S\n]*\S.*"
_ANY_WORD = re.compile(f"^{_WORD_LINE}", re.MULTILINE)
#: The comments and blank lines before a sentence, and its lines.
_SENTENCE = re.compile(rf"((?:#.*\n|[^\S\n]*\n)*)((?:{_WORD_LINE}\n)*)")
_COUNTING = list(map(str, range(1, 400)))
_WIDTH, _HEAD = 10, 6
_TEXT_COLUMNS = {"form": 1, "lemma": 2, "upos": 3, "xpos": 4, "feats": 5, "deprel": 7, "deps": 8, "misc": 9}
_BLOCK = 5000


def split(lines: Iterable[str], source: str) -> Iterator[RawDocument]:
    """Cut before each block of comments that holds `# newdoc`."""
    first_line, declaration = 1, ""
    for text in _document_texts(iter(lines)):
        if declared := _DECLARATION.search(text):
            declaration = declared[0] + "\n"
        inherited = "" if declared else declaration  # a file may declare its fields once, in its first document
        if _ANY_WORD.search(text):
            yield RawDocument("conllu", source, first_line - bool(inherited), inherited + text)
        first_line += text.count("\n")


def _document_texts(lines: Iterator[str]) -> Iterator[str]:
    held: list[str] = []
    while block := list(islice(lines, _BLOCK)):
        # A block ends with a word, so that the comments before a document stand in one block.
        while not _is_word(block[-1]) and (line := next(lines, "")):
            block.append(line)
        text = "".join(block)
        if "\r" in text:
            text = text.replace("\r\n", "\n").replace("\r", "\n")
        if "\ufeff" in text:  # files that were joined keep their byte order marks
            text = re.sub("(?m)^\ufeff", "", text)
        start = reached = 0
        for newdoc in _NEWDOC.finditer(text):
            cut = newdoc.start()
            if cut < reached or (cut and text[cut - 1] != "\n"):
                continue
            reached = _SENTENCE.match(text, cut).end(1)  # type: ignore[union-attr]
            while cut > start:  # back over the comments and blank lines before it
                line_before = text.rfind("\n", 0, cut - 1) + 1
                if _is_word(text[line_before:cut]):
                    break
                cut = line_before
            yield "".join([*held, text[start:cut]])
            held, start = [], cut
        held.append(text[start:])
    yield "".join(held)


def _is_word(line: str) -> bool:
    return line.lstrip("\ufeff")[:1] not in "#" and not line.isspace()


def newdoc_id(document: Document) -> str | None:
    """Bosque writes `# newdoc_id`."""
    return document.sentences[0].comment("newdoc") or document.sentences[0].comment("newdoc_id")


def parse(raw: RawDocument) -> Document:
    return _Reader(raw).read()


class _Reader:
    """Takes a sentence at a time and a column at a time. Only unusual sentences are gone through line by line."""

    def __init__(self, raw: RawDocument) -> None:
        self._raw = raw
        self._document = Document(document_name(raw.source), raw.source, "conllu")
        self._entities = EntityReader(self._document, self._error, keeps_fields=raw.use == "editing")
        #: Cells repeat, so sharing them halves a long document's memory.
        self._shared: dict[str, str] = {}
        #: The first node of the sentence in hand, and the line of each of its nodes.
        self._start, self._lines = 0, list[int]()
        self._is_scored = raw.use in ("key", "response")
        wanted = ("form", "deps") if self._is_scored else _TEXT_COLUMNS
        self._columns = [(_TEXT_COLUMNS[name], getattr(self._document, name)) for name in wanted]

    def read(self) -> Document:
        document, line = self._document, self._raw.first_line
        text = self._raw.text + "\n"
        comments: list[str] = []
        for block in _SENTENCE.finditer(text):
            before, words = block.groups()
            if before[:1] == "#" and block.start():
                raise self._raw.error(line, "a comment stands inside a sentence; put a blank line before it")
            lines = before.split("\n")
            comments += [comment for comment in lines if comment[:1] == "#"]
            line += len(lines) - 1
            if "global.Entity" in before:
                for declared in filter(None, map(_DECLARATION.match, comments)):
                    self._entities.declare(declared[1])
            if words:
                count = words.count("\n")
                self._lines = list(range(line, line + count))
                if text[block.end() : block.end() + 1] != "#":
                    self._add_sentence(self._cells(words, count), comments)
                comments, line = [], line + count
        for name in _TEXT_COLUMNS:
            setattr(document, name, getattr(document, name) or [EMPTY] * len(document))
        document.original = comments
        document.name = newdoc_id(document) or document.name
        self._entities.finish()
        return document

    def _error(self, node: int, problem: str) -> UbiuError:
        return self._raw.error(self._lines[node - self._start], problem)

    def _cells(self, words: str, count: int) -> list[str]:
        """The cells of all lines, with a line end after each ten."""
        cells = words.replace("\n", "\t\n\t").split("\t")
        if cells[_WIDTH :: _WIDTH + 1] == ["\n"] * count and " \n" not in words and "\t\n" not in words:
            del cells[-1]
            return cells
        cells = []
        for number, line in zip(self._lines, words.split("\n"), strict=False):
            row = line.rstrip(" \t").split("\t")
            if len(row) != _WIDTH:
                remedy = "write _ for none" if len(row) > 1 else "put tabs in place of the spaces"
                raise self._raw.error(
                    number, f"CoNLL-U has 10 columns with tabs between them, and this line has {len(row)}; {remedy}"
                )
            cells += (*row, "\n")
        return cells

    def _add_sentence(self, cells: list[str], comments: list[str]) -> None:
        document, step = self._document, _WIDTH + 1
        self._start = start = len(document)
        ids = _COUNTING[: len(self._lines)]
        zeros = []
        if cells[::step] != ids:
            zeros = self._take_irregular_rows(cells)
            ids = cells[::step]
        self._raw.check_length(len(ids), self._lines[0])
        lookup, heads = parent_lookup(ids, start), cells[_HEAD::step]
        try:
            document.parent += map(lookup.__getitem__, heads)
        except KeyError as error:
            problem = f"HEAD is {error}, and this sentence has no such word; give an ID, or 0"
            raise self._error(start + heads.index(error.args[0]), problem) from None
        for zero in zeros:
            first_head = cells[zero * step + _TEXT_COLUMNS["deps"]].partition(":")[0]
            document.parent[start + zero] = lookup.get(first_head, UNPARSED)
        document.sentences.append(Sentence(start, start + len(ids), comments, self._lines[0]))
        document.id += ids
        share = self._shared.setdefault
        for place, column in self._columns:
            values = cells[place::step]
            column += map(share, values, values)
        self._read_misc(cells[_TEXT_COLUMNS["misc"] :: step])

    def _take_irregular_rows(self, cells: list[str]) -> list[int]:
        """Move the multiword tokens out of `cells`, check the ids, and give the positions of the empty nodes."""
        step, lines = _WIDTH + 1, self._lines
        zeros: list[int] = []
        tokens: list[int] = []
        word = 1
        for row, id_ in enumerate(cells[::step]):
            if id_ == str(word):
                word += 1
            elif _EMPTY_NODE.fullmatch(id_):
                zeros.append(row - len(tokens))
            elif not _RANGE.fullmatch(id_):
                raise self._raw.error(
                    lines[row],
                    f"expected word {word} but ID is '{id_[:30]}'; number the words from 1, "
                    "and put blank lines between sentences only",
                )
            elif row + 1 == len(lines):
                raise self._raw.error(lines[row], "the sentence ends after a multiword token; add its words")
            else:
                node = self._start + row - len(tokens)
                self._document.multiword[node] = "\t".join(cells[row * step : row * step + _WIDTH])
                tokens.append(row)
        if word == 1:
            raise self._raw.error(lines[0], "this sentence has only empty nodes; join them to the one they belong to")
        for row in reversed(tokens):
            del cells[row * step : (row + 1) * step], lines[row]
        return zeros

    def _read_misc(self, cells: list[str]) -> None:
        """Take the attributes that name entities out of MISC."""
        document, use = self._document, self._raw.use
        readers = {"Entity": self._entities.read, "coref_chains": self._entities.read_stanza}
        for node, cell in enumerate(cells, self._start):
            if "Entity=" in cell or "<" in cell or "coref_chains=" in cell:
                kept = []
                for item in cell.split("|"):
                    name, _, value = item.partition("=")
                    if value and name in readers:
                        readers[name](value, node)
                    elif "<" not in item or not item.startswith(LINK_ATTRIBUTES):
                        kept.append(item)
                    elif use in ("any", "editing"):
                        document.links.setdefault(node, []).append(item)
                if not self._is_scored:
                    document.misc[node] = "|".join(kept) or EMPTY
        self._entities.end_sentence()


def write(document: Document, number: int) -> str:
    if document.format != "conllu":
        document = corefud.within_sentences(document)
    misc, labels = list(document.misc), corefud.entity_labels(document, number)
    for node, cell in corefud.entity_cells(document, labels).items():
        misc[node] = _with_attribute(misc[node], "Entity=" + cell)
    for node, links in corefud.link_attributes(document, labels).items():
        for link in links:
            misc[node] = _with_attribute(misc[node], link)
    # UNPARSED and ROOT count from the end.
    heads = list(map([*document.id, EMPTY, "0"].__getitem__, document.parent))
    if document.has_zeros:
        heads = [EMPTY if "." in id_ else head for id_, head in zip(document.id, heads, strict=True)]
    columns = (document.id, document.form, document.lemma, document.upos, document.xpos, document.feats)
    rows = list(map("\t".join, zip(*columns, heads, document.deprel, document.deps, misc, strict=True)))
    for node, line in document.multiword.items():
        rows[node] = f"{line}\n{rows[node]}"
    lines = []
    for index, sentence in enumerate(document.sentences):
        lines += _comments(document, index, number)
        lines += rows[sentence.start : sentence.end]
        lines.append("")
    if document.format == "conllu" and isinstance(document.original, list):
        lines += document.original  # comments after the last sentence
    return "\n".join([*lines, ""])


def _with_attribute(misc: str, attribute: str) -> str:
    if misc == EMPTY:
        return attribute
    items, name = misc.split("|"), attribute.partition("=")[0].lower() + "="
    position = next((n for n, item in enumerate(items) if item.lower() > name), len(items))
    return "|".join([*items[:position], attribute, *items[position:]])


def _comments(document: Document, index: int, number: int) -> list[str]:
    sentence = document.sentences[index]
    comments = [comment for comment in sentence.comments if "global" not in comment or not _DECLARATION.match(comment)]
    if document.format != "conllu":
        if sentence.comment("sent_id") is None:
            comments.append(f"# sent_id = d{number}-s{index + 1}")
        if sentence.comment("text") is None:
            comments.append(f"# text = {sentence_text(document, sentence)}")
    if index == 0:
        newdoc = next((n for n, comment in enumerate(comments) if _NEWDOC.match(comment)), -1)
        if newdoc < 0 and (number > 1 or document.format != "conllu"):
            newdoc = 0
            comments.insert(0, f"# newdoc id = {'_'.join(document.name.split())}")
        comments.insert(newdoc + 1, f"# global.Entity = {corefud.declared_fields(document)}")
    return comments


def sentence_text(document: Document, sentence: Sentence) -> str:
    return "".join(token.form + " " * token.space_after for token in document.tokens(sentence)).strip()
