"""CoNLL-U. Everything but the coreference annotation is written back as it was read."""

import logging
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from ubiu_proj.base.files import document_name
from ubiu_proj.formats.corefud import FIELDS, LINK_ATTRIBUTES, EntityReader, entity_cells, split_antecedents
from ubiu_proj.formats.raw import RawDocument, parent_lookup
from ubiu_proj.text.document import Document, Entity
from ubiu_proj.text.passage import EMPTY, ROOT, UNPARSED, Sentence

log = logging.getLogger(__name__)
_NEWDOC = re.compile(r"#\s*newdoc\b")
_DECLARATION = re.compile(r"#\s*global\.Entity\s*=\s*(\S+)")
_EMPTY_NODE = re.compile(r"[0-9]{1,6}\.[0-9]{1,4}")
_RANGE = re.compile(r"[0-9]{1,6}-[0-9]{1,6}")


def split(lines: Iterable[str], source: str) -> Iterator[RawDocument]:
    """Cut before each block of comments that holds `# newdoc`."""
    held: list[str] = []
    first_line, words_end, declaration = 1, 0, ""

    def cut(end: int) -> RawDocument:
        nonlocal declaration
        text = "".join(held[:end])
        if own := _DECLARATION.search(text):
            declaration = own[0] + "\n"
        elif declaration:  # a file may declare its fields once, in its first document
            return RawDocument("conllu", source, first_line - 1, declaration + text)
        return RawDocument("conllu", source, first_line, text)

    for line in lines:
        if line[0] == "\ufeff":  # files that were joined keep their byte order marks
            line = line[1:] or "\n"
        held.append(line)
        if line[0] != "#":
            if not line.isspace():
                words_end = len(held)
        elif words_end and _NEWDOC.match(line):
            yield cut(words_end)
            first_line += words_end
            del held[:words_end]
            words_end = 0
    if words_end:
        yield cut(len(held))


def parse(raw: RawDocument) -> Document:
    document = Document(document_name(raw.source), raw.source, "conllu")
    entities = EntityReader(raw, document)
    comments: list[str] = []
    rows: list[list[str]] = []
    lines: list[int] = []
    shared: dict[str, str] = {}
    for number, line in raw.numbered_lines():
        if line[:1] == "#":
            if rows:
                raise raw.error(number, "a comment stands inside a sentence; put a blank line before it")
            if declared := _DECLARATION.match(line):
                entities.declare(declared[1])
            comments.append(line)
        elif line and not line.isspace():
            row = line.split("\t")
            if len(row) != 10 or line[-1] in " \t":
                row = _trimmed_row(raw, line, number)
            if "-" in row[0] and _RANGE.fullmatch(row[0]):
                document.multiword[len(document) + len(rows)] = "\t".join(row)
            else:
                rows.append(row)
                lines.append(number)
        elif rows:
            _add_sentence(raw, document, entities, comments, rows, lines, shared)
            comments, rows, lines = [], [], []
    if len(document) in document.multiword:
        raise raw.error(number - 1, "the file ends after a multiword token; add its words")
    document.original = comments
    document.name = document.sentences[0].comment("newdoc") or document.name
    entities.finish()
    return document


def _trimmed_row(raw: RawDocument, line: str, number: int) -> list[str]:
    row = line.rstrip(" \t").split("\t")
    if len(row) != 10:
        raise raw.error(
            number, f"CoNLL-U has 10 columns with tabs between them, and this line has {len(row)}; write _ for none"
        )
    return row


def _add_sentence(
    raw: RawDocument,
    document: Document,
    entities: EntityReader,
    comments: list[str],
    rows: list[list[str]],
    lines: list[int],
    shared: dict[str, str],
) -> None:
    raw.check_length(len(rows), lines[0])
    start = len(document)
    ids, forms, lemmas, upos, xpos, feats, heads, deprels, deps, misc = zip(*rows, strict=True)
    zeros = _check_ids(raw, ids, lines)
    if len(zeros) == len(ids):
        raise raw.error(lines[0], "this sentence has only empty nodes; join them to the sentence that they belong to")
    lookup = parent_lookup(ids, start)
    try:
        document.parent += [lookup[head] for head in heads]
    except KeyError as error:
        line = lines[heads.index(error.args[0])]
        raise raw.error(line, f"HEAD is {error}, and this sentence has no such word; give an ID, or 0") from None
    for zero in zeros:
        document.parent[start + zero] = lookup.get(deps[zero].partition(":")[0], UNPARSED)
    document.sentences.append(Sentence(start, start + len(rows), comments, lines[0]))
    # Cells repeat, so sharing them halves a long document's memory.
    for column, cells in (
        *((document.id, ids), (document.form, forms), (document.lemma, lemmas), (document.upos, upos)),
        *((document.xpos, xpos), (document.feats, feats), (document.deprel, deprels), (document.deps, deps)),
        (document.misc, misc),
    ):
        column += map(shared.setdefault, cells, cells)
    for offset, cell in enumerate(misc):
        if "Entity=" in cell or "<" in cell:
            kept = []
            for item in cell.split("|"):
                if item.startswith("Entity="):
                    entities.read(item[7:], start + offset, lines[offset])
                elif item.startswith(LINK_ATTRIBUTES):
                    document.links.setdefault(start + offset, []).append(item)
                else:
                    kept.append(item)
            document.misc[start + offset] = "|".join(kept) or EMPTY
    entities.end_sentence()


_COUNTING = tuple(map(str, range(1, 200)))


def _check_ids(raw: RawDocument, ids: tuple[str, ...], lines: list[int]) -> list[int]:
    """The positions of the empty nodes."""
    if ids == _COUNTING[: len(ids)]:
        return []
    zeros: list[int] = []
    for offset, id_ in enumerate(ids):
        words_before = offset - len(zeros)
        if _EMPTY_NODE.fullmatch(id_):
            zeros.append(offset)
        elif id_ != str(words_before + 1):
            raise raw.error(
                lines[offset],
                f"expected word {words_before + 1} but ID is '{id_[:30]}'; number the words from 1, "
                "and put blank lines between sentences only",
            )
    return zeros


def write(document: Document, number: int) -> str:
    misc = list(document.misc)
    for node, cell in entity_cells(_within_sentences(document), number).items():
        misc[node] = _with_attribute(misc[node], "Entity=" + cell)
    for node, links in (document.links or split_antecedents(document, number)).items():
        for link in links:
            misc[node] = _with_attribute(misc[node], link)
    ids, outside = document.id, {ROOT: "0", UNPARSED: EMPTY}
    heads = [
        EMPTY if "." in id_ else ids[parent] if parent >= 0 else outside[parent]
        for id_, parent in zip(ids, document.parent, strict=True)
    ]
    columns = (document.form, document.lemma, document.upos, document.xpos, document.feats)
    rows = list(map("\t".join, zip(ids, *columns, heads, document.deprel, document.deps, misc, strict=True)))
    for node, line in document.multiword.items():
        rows[node] = f"{line}\n{rows[node]}"
    lines = []
    for index, sentence in enumerate(document.sentences):
        lines += _comments(document, index, number)
        lines += rows[sentence.start : sentence.end]
        lines.append("")
    if document.format == "conllu" and isinstance(document.original, list):
        lines += document.original  # comments after the last sentence
    return "\n".join(lines) + "\n"


def _with_attribute(misc: str, attribute: str) -> str:
    if misc == EMPTY:
        return attribute
    items, name = misc.split("|"), attribute.partition("=")[0].lower() + "="
    position = next((n for n, item in enumerate(items) if item.lower() > name), len(items))
    return "|".join([*items[:position], attribute, *items[position:]])


def _comments(document: Document, index: int, number: int) -> list[str]:
    sentence = document.sentences[index]
    comments = [comment for comment in sentence.comments if not _DECLARATION.match(comment)]
    if document.format != "conllu":
        if sentence.comment("sent_id") is None:
            comments.append(f"# sent_id = d{number}-s{index + 1}")
        if sentence.comment("text") is None:
            comments.append(f"# text = {sentence_text(document, sentence)}")
    if index == 0:
        newdoc = next((n for n, comment in enumerate(comments) if _NEWDOC.match(comment)), -1)
        if newdoc < 0 and (number > 1 or document.format != "conllu"):
            comments.insert(newdoc := 0, f"# newdoc id = {'_'.join(document.name.split())}")
        comments.insert(newdoc + 1, f"# global.Entity = {FIELDS}")
    return comments


def sentence_text(document: Document, sentence: Sentence) -> str:
    return "".join(token.form + " " * token.space_after for token in document.tokens(sentence)).strip()


def _within_sentences(document: Document) -> Document:
    """CorefUD forbids mentions across sentences, which other formats allow."""
    if document.format == "conllu":
        return document
    sentence_of = document.sentence_numbers()
    crossing = sum(sentence_of[m.words[0]] != sentence_of[m.words[-1]] for m in document.mentions())
    if not crossing:
        return document
    log.warning("%s: %d mentions cross sentences and are cut to their head's sentence", document.name, crossing)
    entities = []
    for entity in document.entities:
        mentions = [
            replace(m, words=tuple(word for word in m.words if sentence_of[word] == sentence_of[m.head]))
            for m in entity.mentions
        ]
        entities.append(Entity(mentions, entity.id, entity.type))
    return replace(document, entities=entities)
