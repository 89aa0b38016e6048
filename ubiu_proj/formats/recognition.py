"""Which format a file has, by its name and its first lines, and which files of a folder can be read."""

import logging
import re
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

from ubiu_proj.base import converting
from ubiu_proj.base.errors import UbiuError, some_of
from ubiu_proj.base.files import PathLike, read_lines, read_text
from ubiu_proj.formats import sacr, semeval, tabular, webanno

log = logging.getLogger(__name__)
ANNOTATED = ("conllu", "semeval", "conll2012", "jsonl", "sacr")
#: A format's first suffix is the one that its outputs get.
SUFFIXES = {
    ".conllu": "conllu",
    ".semeval": "semeval",
    ".conll": "conll2012",
    ".conll2012": "conll2012",
    ".v4_gold_conll": "conll2012",
    ".v4_auto_conll": "conll2012",
    ".gold_conll": "conll2012",
    ".auto_conll": "conll2012",
    ".jsonl": "jsonl",
    ".jsonlines": "jsonl",
    ".ndjson": "jsonl",
    ".json": "jsonl",
    ".tsv": "webanno",
    ".sacr": "sacr",
    ".txt": "text",
    ".text": "text",
    ".md": "text",
    ".markdown": "text",
    ".html": "html",
    ".htm": "html",
}
_RECORD_KEY = re.compile(r'"(sentences|tokens|text)"\s*:')
_MOST_NAMED = 20


def _suffix(path: PathLike) -> str:
    return Path(str(path).removesuffix(".gz")).suffix.lower()


def format_of_name(path: PathLike) -> str | None:
    return SUFFIXES.get(_suffix(path))


def output_format(path: PathLike, input_format: str) -> str:
    """The format that the output's name asks for, and else the input's. Tables of words bear several names."""
    named = format_of_name(path)
    ambiguous = _suffix(path) in (".conll", ".txt") and input_format == "semeval"
    ambiguous |= _suffix(path) == ".tsv" and input_format in ("semeval", "conll2012")
    return input_format if ambiguous or not named else named


def head_of(lines: Iterable[str]) -> list[str]:
    """The lines up to the first that is neither blank nor a comment."""
    head = []
    for line in lines:
        head.append(line)
        if line.strip() and not line.startswith("#"):
            break
    return head


def recognise(head: list[str], path: PathLike, text_key: str = "text") -> str:
    first = head[-1].strip()
    row = tabular.cells(first)
    begins = any(tabular.BEGIN.match(line) for line in head)
    named = format_of_name(path)
    if _suffix(path) in converting.SUFFIXES:
        return "text"
    if any(line.startswith(webanno.SIGNATURE) for line in head):
        return "webanno"
    if named == "sacr":
        return named
    if first.startswith("{") and (named == "jsonl" or text_key != "text" or _RECORD_KEY.search(first)):
        return "jsonl"
    if not begins and _is_conllu_row(row, "\t" in first):
        return "conllu"
    if begins or named in ("conll2012", "semeval"):
        numbered_twice = len(row) > 2 and row[1].isdigit() and row[2] == "0"
        wide = len(row) >= semeval.MIN_COLUMNS and row[0] == "1" and not numbered_twice
        return "semeval" if wide or named == "semeval" else "conll2012"
    if any(line.startswith(("# sent_id", "# newdoc")) for line in head):
        return "conllu"
    return named if named in ANNOTATED else "text"


def is_sacr_text(text: str, path: PathLike) -> bool:
    """A page of Markdown or HTML may merely quote SACR's marks."""
    return _suffix(path) not in (".md", ".markdown", ".html", ".htm", *converting.SUFFIXES) and sacr.is_sacr(text)


def _is_conllu_row(row: list[str], has_tabs: bool) -> bool:
    """One whose tabs have become spaces counts too, so that its reader can say what is wrong with it."""
    if len(row) != 10 or not row[0][:1].isdigit():
        return False
    is_first = re.fullmatch(r"1|1-\d|0\.1", row[0]) is not None
    return has_tabs or (is_first and (row[6].isdigit() or row[6] == "_") and ("_" in row or "=" in row[5]))


def input_files(path: PathLike, plain_text: bool = False) -> list[Path]:
    """The path itself or, for a folder, the files below it that can be read. The others are named."""
    folder = Path(path)
    if not folder.is_dir():
        return [folder]
    readable: list[Path] = []
    skipped: list[Path] = []
    for file in sorted(folder.rglob("*")):
        if not file.is_dir() and not any(part.startswith(".") for part in file.relative_to(folder).parts):
            (readable if _is_readable(file, plain_text) else skipped).append(file)
    if skipped:
        names = some_of([str(file.relative_to(folder)) for file in skipped], _MOST_NAMED)
        wanted = "plain or annotated text" if plain_text else "annotated text"
        log.warning("%s: skipped as not %s: %s", folder, wanted, names)
    return readable


def _is_readable(file: Path, plain_text: bool) -> bool:
    named = format_of_name(file)
    if not file.is_file():
        return False
    if named in ANNOTATED or (named == "text" and plain_text):
        return True
    if named == "html" or _suffix(file) in converting.SUFFIXES:
        return plain_text
    try:
        with closing(read_lines(file)) as lines:  # type: ignore[type-var]
            head = head_of(lines)
        if named == "text" and is_sacr_text(read_text(file), file):
            return True
    except UbiuError:
        return False
    # Source code and tables are text too, so prose is taken only from a file whose name claims nothing else.
    unclaimed = not _suffix(file).lstrip(".0123456789")
    return bool(head) and (recognise(head, file) != "text" or (plain_text and unclaimed))
