"""Reading and writing annotated documents. An input's format is known by its content."""

import logging
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path

from ubiu_proj.base.errors import UbiuError
from ubiu_proj.base.files import PathLike, atomic_output, checked, display_name, read_lines, write_text
from ubiu_proj.formats import conll2012, conllu, corefud, jsonl, sacr, semeval, tabular, webanno
from ubiu_proj.formats.losses import dropped_layers
from ubiu_proj.formats.raw import RawDocument
from ubiu_proj.formats.recognition import SUFFIXES, head_of, input_files, is_sacr_text, recognise
from ubiu_proj.formats.recognition import format_of_name as format_of_name
from ubiu_proj.formats.recognition import output_format as output_format
from ubiu_proj.text.document import Document

log = logging.getLogger(__name__)
_PARSERS = {"conllu": conllu.parse, "semeval": semeval.parse, "conll2012": conll2012.parse, "jsonl": jsonl.parse}
_PARSERS |= {"webanno": webanno.parse, "sacr": sacr.parse}
#: The formats that hold one document a file.
ONE_DOCUMENT = ("webanno", "sacr")
#: Each takes a document and its number in the output file, from 1.
WRITERS: dict[str, Callable[[Document, int], str]] = {
    "conllu": conllu.write,
    "semeval": semeval.write,
    "conll2012": conll2012.write,
    "jsonl": jsonl.write,
    "webanno": webanno.write,
    "sacr": sacr.write,
}


def split_documents(
    path: PathLike, columns: str = "gold", use: str = "any", text_key: str = jsonl.TEXT_KEY
) -> Iterator[RawDocument]:
    """A file's documents, not yet parsed. A file of plain text gives one in the format "text", as does `{"text"}`."""
    source = display_name(path)
    lines = read_lines(path, keep_line_ends=True, is_checked=False)
    head = head_of(lines)
    if not any(map(str.strip, head)):
        return
    format = recognise(head, path, text_key)
    lines = chain(head, lines)
    if format != "jsonl":  # there a bad byte spoils only its line
        lines = checked(lines, source)
    if format in ("text", *ONE_DOCUMENT):
        text = "".join(lines)
        format = "sacr" if format == "text" and is_sacr_text(text, path) else format
        yield RawDocument(format, source, 1, text if format == "text" else re.sub(r"\r\n?", "\n", text))
        return
    if format == "conllu":
        raws = conllu.split(lines, source)
    else:
        clean = (line.rstrip("\r\n") + "\n" if "\r" in line else line for line in lines)
        raws = jsonl.split(clean, source, text_key) if format == "jsonl" else tabular.split(clean, source, format)
    yield from (replace(raw, columns=columns, use=use) for raw in raws)


def raw_documents(path: PathLike, columns: str = "gold", use: str = "any") -> list[RawDocument]:
    """Those of a file or a folder, plain text included. Having none is an error."""
    if raws := [raw for file in input_files(path, plain_text=True) for raw in split_documents(file, columns, use)]:
        return raws
    raise UbiuError(f"{path}: no documents found; the input is empty")


def parse_document(raw: RawDocument) -> Document:
    if raw.record is not None:
        raise raw.error(raw.first_line, 'this line has "text" but no words; give "sentences" too, or resolve it first')
    if raw.format not in _PARSERS:
        raise UbiuError(
            f"{raw.source}: this looks like plain text; give CoNLL-U, SemEval, CoNLL-2012, jsonlines, WebAnno or SACR"
        )
    return _PARSERS[raw.format](raw)


def read_documents(path: PathLike, columns: str = "gold", use: str = "any") -> Iterator[Document]:
    return map(parse_document, split_documents(path, columns, use))


def read_corpus(paths: Iterable[PathLike], columns: str = "gold", use: str = "any") -> list[Document]:
    """All documents of some files and folders. Having none is an error."""
    paths = list(paths)
    documents = [d for path in paths for file in input_files(path) for d in read_documents(file, columns, use)]
    if not documents:
        raise UbiuError(f"{', '.join(map(display_name, paths))}: no documents found; the input is empty")
    return documents


def write_documents(documents: Iterable[Document], path: PathLike, format: str) -> None:
    """Write them all or nothing, and name what the format cannot hold."""
    used_ids: set[str] = set()
    dropped: dict[str, None] = {}
    with atomic_output(path) as stream:
        for number, document in enumerate(documents, 1):
            dropped |= dict.fromkeys(dropped_layers(document, format))
            if format == "conllu":
                while not used_ids.isdisjoint(labels := corefud.entity_labels(document, number)):
                    document = _with_other_ids(document, labels, number)
                used_ids.update(labels)
            stream.write(WRITERS[format](document, number).encode())
    _report(dropped, format)


def write_folder(documents: Iterable[Document], folder: PathLike, format: str) -> None:
    """A file for each document, named after it."""
    suffix, bearers = next(suffix for suffix, named in SUFFIXES.items() if named == format), Counter[str]()
    dropped: dict[str, None] = {}
    for document in list(documents):  # bad input must stop this before the first file
        dropped |= dict.fromkeys(dropped_layers(document, format))
        name = re.sub(r"[^-\w.]|^\.", "_", document.name)
        bearers[name.lower()] += 1
        if bearers[name.lower()] > 1:
            name += f"~{bearers[name.lower()]}"
        write_text(Path(folder, name + suffix), WRITERS[format](document, 1))
    _report(dropped, format)


def _report(dropped: Iterable[str], format: str) -> None:
    if dropped:
        log.warning("left out, since %s cannot hold them: %s", format, ", ".join(dropped))


def _with_other_ids(document: Document, labels: list[str], number: int) -> Document:
    given = iter(labels)
    return document.with_each_entity(lambda entity: replace(entity, id=next(given))).with_prefixed_ids(f"d{number}.")
