"""spaCy in a process of its own, so that it loads while the model does and parses while the model resolves.

This module imports nothing heavy: the process is to start before NumPy and Numba are loaded.
"""

import os
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, nullcontext, suppress
from typing import Any

from ubiu_proj.base.files import STANDARD_STREAM, shipped
from ubiu_proj.base.importing import hidden
from ubiu_proj.base.threads import thread_count
from ubiu_proj.formats.recognition import head_of, recognise

#: From the arguments of `parsed_documents`, as a tuple, to its future result.
ParseAhead = Callable[[Any], Future[Any]]


@contextmanager
def parser_process(first_input: str, parser: str | None, lang: str | None = None) -> Iterator[ParseAhead | None]:
    """None where it would gain nothing: on one core, with spaCy loaded already, or for input that is parsed.

    `lang` is the language, if no model brings a module of its own.
    """
    if thread_count() < 2 or "spacy" in sys.modules or not (parser or _looks_unparsed(first_input)):
        yield None
        return
    from ubiu_proj.base.processes import process_pool

    is_official = parser in (None, "spacy") and shipped("lang_modules").joinpath(f"{lang}.toml").is_file()
    with process_pool(1, _parse, not is_official) as submit:
        submit(None)
        yield submit


def _looks_unparsed(path: str) -> bool:
    def judge(stream: Any) -> bool:
        head = head_of(stream.peek().decode("utf-8-sig", "replace").splitlines())
        return bool(head) and recognise(head, path) in ("text", "jsonl")

    if path == STANDARD_STREAM:
        return hasattr(sys.stdin.buffer, "peek") and judge(sys.stdin.buffer)
    # Opening a pipe would use it up. Reading the file proper reports any trouble.
    if os.path.isfile(path) and not path.endswith(".gz"):
        with suppress(OSError), open(path, "rb") as stream:
            return judge(stream)
    return False


def _parse(may_need_torch: bool, arguments: Any) -> Any:
    if arguments is None:
        # Without spaCy, parsing says how to install it.
        with suppress(ImportError), nullcontext() if may_need_torch else hidden("torch"):
            import spacy  # noqa: F401
        return None
    from ubiu_proj.parsing.inputs import parsed_documents

    return parsed_documents(*arguments)
