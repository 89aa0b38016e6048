"""Reading text files, writing files atomically, and finding the files that ship with UBIU."""

import codecs
import gzip
import io
import os
import shutil
import stat
import sys
import uuid
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any

from ubiu_proj.base import converting
from ubiu_proj.base.errors import UbiuError, error_at
from ubiu_proj.base.overwriting import note_input, note_output, note_replaced

PathLike = str | os.PathLike[str]
STANDARD_STREAM = "-"
_LINES_AT_ONCE = 1000
_WRITABLE = stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH


def shipped(folder: str) -> Path:
    """A folder of shipped files: inside the package in a wheel, beside it in a clone."""
    package = Path(__file__).parent.parent
    return package / folder if (package / folder).is_dir() else package.parent / folder


def cache_folder(purpose: str) -> Path:
    """Where work is kept so that an interrupted command can resume. Only its owner may read it."""
    from platformdirs import user_cache_path

    folder = Path(os.environ.get("UBIU_CACHE") or user_cache_path("ubiu")) / purpose
    folder.mkdir(0o700, parents=True, exist_ok=True)
    return folder


def document_name(path: PathLike) -> str:
    """What a document is called whose file does not name it: `ch.1` for `book/ch.1.txt.gz`."""
    return _encodable(Path(Path(path).name.removesuffix(".gz")).stem)


def display_name(path: PathLike) -> str:
    return "standard input" if str(path) == STANDARD_STREAM else _encodable(str(path))


def _encodable(name: str) -> str:
    """A file's name need not be UTF-8, but all that UBIU writes is. Escapes keep two such names apart."""
    return os.fsencode(name).decode(errors="backslashreplace")


def read_lines(path: PathLike, keep_line_ends: bool = False, is_checked: bool = True) -> Iterator[str]:
    """The lines of a file, a gzip file or standard input. They end in LF unless `keep_line_ends`.

    Text is UTF-8, or UTF-16 if it begins with that byte order mark. PDF, Word and e-mail give Markdown.
    Unless `is_checked`, bytes that are no text come as surrogates, for the caller to refuse.
    """
    name = display_name(path)
    try:
        with ExitStack() as stack:
            raw: Any = sys.stdin.buffer if str(path) == STANDARD_STREAM else stack.enter_context(open(path, "rb"))
            note_input(raw)
            if str(path).endswith(".gz"):
                raw = gzip.GzipFile(fileobj=raw)
            if (suffix := Path(str(path).removesuffix(".gz")).suffix.lower()) in converting.SUFFIXES:
                text = converting.converted(raw.read(), suffix, name)
                raw = io.BytesIO(text.replace("\0", "").encode(errors="replace"))
            raw = io.BufferedReader(raw)
            stack.callback(raw.detach)
            encoding = "utf-16" if raw.peek(2)[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE) else "utf-8-sig"
            lines = io.TextIOWrapper(raw, encoding, "surrogateescape", newline="" if keep_line_ends else None)
            stack.callback(lines.detach)
            yield from checked(lines, name) if is_checked else chain(lines)  # which cannot close the stream
    except (OSError, EOFError, UnicodeError, zlib.error) as error:
        raise UbiuError(f"{name}: cannot be read: {getattr(error, 'strerror', None) or error}") from None


def checked(lines: Iterable[str], name: str) -> Iterator[str]:
    waiting, count = iter(lines), 0
    while block := list(islice(waiting, _LINES_AT_ONCE)):
        _check_encoding(block, name, count)
        count += len(block)
        yield from block


def _check_encoding(block: list[str], name: str, lines_before: int) -> None:
    joined = "".join(block)
    try:
        joined.encode()
        position = joined.find("\0")
    except UnicodeEncodeError as error:
        position = error.start
    if position >= 0:
        line = lines_before + joined.count("\n", 0, position) + 1
        raise error_at(name, line, "this is not UTF-8 text; save the file as UTF-8")


def read_text(path: PathLike) -> str:
    return "".join(read_lines(path, keep_line_ends=True))


@contextmanager
def atomic_output(path: PathLike) -> Iterator[IO[bytes]]:
    """A stream whose bytes replace `path` only when the block ends without an error."""
    if str(path) == STANDARD_STREAM:
        note_output(sys.stdout)
        sys.stdout.flush()
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    target = Path(path)
    partial = None
    note_output(target)
    try:
        if target.exists() and not target.is_file():  # a device or a pipe must not be replaced
            with open(target, "wb") as stream:
                yield stream
            return
        target = target.resolve()
        # Replacing a file needs no leave to write to it, and an administrator always has that.
        if target.exists() and not (os.access(target, os.W_OK) and target.stat().st_mode & _WRITABLE):
            raise UbiuError(f"{path}: is write-protected; give the output another name, or allow writing to it")
        target.parent.mkdir(parents=True, exist_ok=True)
        partial = target.with_name(f".{target.name[:100]}.{uuid.uuid4().hex[:8]}.part")
        with open(partial, "xb") as stream:
            if str(path).endswith(".gz"):
                with gzip.GzipFile("", "wb", 6, stream, mtime=0) as packed:
                    yield packed  # type: ignore[misc]
            else:
                yield stream
            stream.flush()
            os.fsync(stream.fileno())
        if target.exists():
            note_replaced(target)
            shutil.copymode(target, partial)
        os.replace(partial, target)
    except OSError as error:
        raise UbiuError(f"{path}: cannot be written: {error.strerror or error}") from None
    finally:
        if partial and partial.exists():
            partial.unlink()


def write_text(path: PathLike, text: str) -> None:
    with atomic_output(path) as stream:
        stream.write(text.encode())
