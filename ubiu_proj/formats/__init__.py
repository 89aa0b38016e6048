"""Reading and writing annotated documents. An input's format is known by its content."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path

from ubiu_proj.base.errors import UbiuError
from ubiu_proj.base.files import PathLike, atomic_output, display_name, read_lines
from ubiu_proj.formats import conll2012, conllu, jsonl, semeval, tabular
from ubiu_proj.formats.raw import RawDocument
from ubiu_proj.text.document import Document

_PARSERS = {"conllu": conllu.parse, "semeval": semeval.parse, "conll2012": conll2012.parse, "jsonl": jsonl.parse}
#: Each takes a document and its number in the output file, from 1.
WRITERS: dict[str, Callable[[Document, int], str]] = {
    "conllu": conllu.write,
    "semeval": semeval.write,
    "conll2012": conll2012.write,
    "jsonl": jsonl.write,
}
SUFFIXES = {
    ".conllu": "conllu",
    ".semeval": "semeval",
    ".conll": "conll2012",
    ".conll2012": "conll2012",
    ".v4_gold_conll": "conll2012",
    ".gold_conll": "conll2012",
    ".jsonl": "jsonl",
    ".jsonlines": "jsonl",
    ".json": "jsonl",
    ".txt": "text",
    ".html": "html",
}


def format_of_name(path: PathLike) -> str | None:
    return SUFFIXES.get(Path(str(path).removesuffix(".gz")).suffix.lower())


def output_format(path: PathLike, input_format: str) -> str:
    """The format that the output's name asks for, and else the input's. SemEval files are named .conll too."""
    named = format_of_name(path)
    ambiguous = str(path).removesuffix(".gz").endswith((".conll", ".txt")) and input_format == "semeval"
    return input_format if ambiguous or not named else named


def _recognise(head: list[str], path: PathLike) -> str:
    """The format of a file whose lines up to its first word are `head`."""
    first = head[-1].strip()
    row = tabular.cells(first)
    begins = any(tabular.BEGIN.match(line) for line in head)
    named = format_of_name(path)
    if first.startswith("{") and (named == "jsonl" or '"sentences"' in first):
        return "jsonl"
    if not begins and "\t" in first and len(row) == 10 and row[0][:1].isdigit():
        return "conllu"
    if begins or named in ("conll2012", "semeval"):
        numbered_twice = len(row) > 2 and row[1].isdigit() and row[2] == "0"
        wide = len(row) >= semeval.MIN_COLUMNS and row[0] == "1" and not numbered_twice
        return "semeval" if wide or named == "semeval" else "conll2012"
    if any(line.startswith(("# sent_id", "# newdoc")) for line in head):
        return "conllu"
    return named if named in _PARSERS else "text"


def split_documents(path: PathLike, columns: str = "gold") -> Iterator[RawDocument]:
    """A file's documents, not yet parsed. A file of plain text gives one, in the format "text"."""
    source = display_name(path)
    lines = read_lines(path, keep_line_ends=True)
    head = []
    for line in lines:
        head.append(line)
        if line.strip() and not line.startswith("#"):
            break
    if not any(map(str.strip, head)):
        return
    format = _recognise(head, path)
    if format == "text":
        yield RawDocument(format, source, 1, "".join(chain(head, lines)))
        return
    clean = (line.rstrip("\r\n") + "\n" if "\r" in line else line for line in chain(head, lines))
    if format == "conllu":
        yield from conllu.split(clean, source)
    elif format == "jsonl":
        yield from jsonl.split(clean, source)
    else:
        yield from (replace(raw, columns=columns) for raw in tabular.split(clean, source, format))


def parse_document(raw: RawDocument) -> Document:
    if raw.format not in _PARSERS:
        raise UbiuError(
            f"{raw.source}: this looks like plain text; give CoNLL-U, SemEval-2010, CoNLL-2012 or jsonlines"
        )
    return _PARSERS[raw.format](raw)


def read_documents(path: PathLike, columns: str = "gold") -> Iterator[Document]:
    return map(parse_document, split_documents(path, columns))


def read_corpus(paths: Iterable[PathLike], columns: str = "gold") -> list[Document]:
    """All documents of some files and folders. Having none is an error."""
    paths = list(paths)
    documents = [d for path in paths for file in input_files(path) for d in read_documents(file, columns)]
    if not documents:
        raise UbiuError(f"{', '.join(map(display_name, paths))}: no documents found; the input is empty")
    return documents


def input_files(path: PathLike, plain_text: bool = False) -> list[Path]:
    """The path itself or, for a folder, the files below it whose names show a known format."""
    folder = Path(path)
    if not folder.is_dir():
        return [folder]
    wanted = {*_PARSERS, "text"} if plain_text else set(_PARSERS)
    return sorted(
        file
        for file in folder.rglob("*")
        if file.is_file()
        and format_of_name(file) in wanted
        and not any(part.startswith(".") for part in file.relative_to(folder).parts)
    )


def write_documents(documents: Iterable[Document], path: PathLike, format: str) -> None:
    used_ids: set[str] = set()
    with atomic_output(path) as stream:
        for number, document in enumerate(documents, 1):
            if any(entity.id in used_ids for entity in document.entities):
                document = document.with_prefixed_ids(f"d{number}.")
            used_ids.update(entity.id for entity in document.entities if entity.id)
            stream.write(WRITERS[format](document, number).encode())
