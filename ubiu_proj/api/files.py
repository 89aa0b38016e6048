"""Resolving files. Documents stream through in batches, so memory does not grow with the input."""

import logging
import re
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import count, groupby
from operator import itemgetter
from pathlib import Path
from typing import IO, TYPE_CHECKING, NamedTuple

from ubiu_proj.api.failures import Failure, outcomes
from ubiu_proj.api.folders import Ledger, digest, output_paths
from ubiu_proj.base import converting
from ubiu_proj.base.errors import UbiuError, UsageError
from ubiu_proj.base.files import STANDARD_STREAM, atomic_output
from ubiu_proj.base.overwriting import note_input, replaceable
from ubiu_proj.base.parallel import Workers
from ubiu_proj.base.progress import progress
from ubiu_proj.formats import SUFFIXES, conllu, format_of_name, input_files, jsonl, output_format, split_documents
from ubiu_proj.formats.raw import RawDocument
from ubiu_proj.resolve.loading import Resolvers
from ubiu_proj.resolve.resolver import Resolution, Resolver
from ubiu_proj.rewriting.settings import RewriteSettings
from ubiu_proj.text.batch import batches

if TYPE_CHECKING:
    from ubiu_proj.reasons.explanation import Explainer

log = logging.getLogger(__name__)
#: About 100,000 words of CoNLL-U. Plain text has fewer characters a word and takes far longer, so it counts for more.
_TASK_CHARACTERS, _PLAIN_TEXT_WEIGHT = 6_400_000, 40
#: Several workers get slow input in tasks of about 5,000 words, so that a short corpus keeps them all busy.
_SHARED_PLAIN_TEXT_WEIGHT, _SHARED_READER_WEIGHT = 240, 20
_MOST_ERRORS_SHOWN = 20


@dataclass
class Job:
    resolvers: Resolvers
    #: An output format, or None to follow the output's name and else each input's own.
    format: str | None
    columns: str = "gold"
    #: The output's name, which may ask for a format.
    name: str = ""
    rewriting: RewriteSettings = field(default_factory=RewriteSettings)
    text_key: str = jsonl.TEXT_KEY


class _Piece(NamedTuple):
    """A document, or else the error or the emptiness of its file."""

    file: int
    number: int
    raw: RawDocument | None
    error: str = ""


class _Done(NamedTuple):
    file: int
    format: str
    text: str
    error: str = ""
    #: Whether the error is of one line of jsonlines, whose file is written all the same.
    is_record: bool = False


class _Output(NamedTuple):
    file: int
    format: str
    content: IO[bytes]
    bad_records: int


class Failures(NamedTuple):
    files: int
    records: int


def _render(
    job: Job, resolver: Resolver, resolution: Resolution, numbers: Sequence[int], formats: Sequence[str]
) -> list[str]:
    """Each document of a resolution in its output format."""
    if set(formats) == {"conllu"}:  # it has no rewrites, whose code and evidence take time to load and gather
        return list(map(conllu.write, resolution.chains.documents, numbers))
    from ubiu_proj.output.findings import Findings
    from ubiu_proj.output.table import FORMATS, Order

    def explainer() -> "Explainer":
        from ubiu_proj.reasons.explanation import Explainer

        return Explainer(resolver, resolution)

    texts: list[str] = []
    for format, run in groupby(zip(Findings.of(resolution), numbers, formats, strict=True), itemgetter(2)):
        documents, run_numbers, _ = zip(*run, strict=True)
        texts += FORMATS[format].write(Order(documents, run_numbers, job.rewriting, explainer))
    return texts


def _resolve(job: Job, pieces: list[_Piece]) -> list[_Done]:
    raws = [piece.raw for piece in pieces if piece.raw]
    numbers = [piece.number for piece in pieces if piece.raw]
    formats = [job.format or output_format(job.name, raw.file_format) for raw in raws]

    def rendered(resolver: Resolver, resolution: Resolution, places: list[int]) -> list[str]:
        return _render(job, resolver, resolution, [numbers[n] for n in places], [formats[n] for n in places])

    try:
        texts = zip(formats, outcomes(job.resolvers, raws, rendered), strict=True)
    except UsageError:
        raise
    except UbiuError as error:
        return [_Done(piece.file, "", "", piece.error or str(error)) for piece in pieces]
    return [_done(p.file, p.raw, *next(texts)) if p.raw else _Done(p.file, "", "", p.error) for p in pieces]


def _done(file: int, raw: RawDocument, format: str, outcome: str | UbiuError) -> _Done:
    if isinstance(outcome, str):
        return _Done(file, format, outcome)
    if raw.file_format != "jsonl":
        return _Done(file, "", "", str(outcome))
    problem = re.sub(rf"^{re.escape(raw.source)}:\d+: ", "", str(outcome))  # a text counts its lines from 1
    error = str(raw.error(raw.first_line, problem))
    try:
        record = raw.record or jsonl.load(raw)
    except UbiuError:
        record = {"line": raw.text.rstrip("\n").encode(errors="surrogateescape").decode(errors="backslashreplace")}
    text = jsonl.line_of(Failure(record, error).to_dict()) if format == "jsonl" else ""
    return _Done(file, format, text, error, is_record=True)


def _documents(job: Job, file: Path) -> Iterator[RawDocument]:
    raws = split_documents(file, job.columns, text_key=job.text_key)
    if format_of_name(file) == "html" and isinstance(job.rewriting.chunk, int):  # chunks would cut through tags
        return (replace(raw, text=converting.converted(raw.text.encode(), ".html", raw.source)) for raw in raws)
    return raws


def _pieces(job: Job, files: Sequence[Path], one_output: bool, failed: set[int]) -> Iterator[_Piece]:
    numbers = count(1)
    for index, file in enumerate(files):
        numbers = numbers if one_output else count(1)
        try:
            for raw in _documents(job, file):
                if index in failed:
                    break
                yield _Piece(index, next(numbers), raw)
            yield _Piece(index, 0, None)
        except UsageError:
            raise
        except UbiuError as error:
            yield _Piece(index, 0, None, str(error))


def _tasks(pieces: Iterable[_Piece], job: Job, workers: Workers) -> Iterator[list[_Piece]]:
    plain_weight = _SHARED_PLAIN_TEXT_WEIGHT if workers.are_several else _PLAIN_TEXT_WEIGHT
    parsed_weight = _SHARED_READER_WEIGHT if workers.are_several and job.resolvers.names_a_reader else 1

    def effort(piece: _Piece) -> int:
        return len(piece.raw.text) * (plain_weight if piece.raw.format == "text" else parsed_weight) if piece.raw else 0

    return batches(pieces, effort, _TASK_CHARACTERS)


def _resolved_files(job: Job, files: Sequence[Path], workers: Workers, one_output: bool) -> Iterator[_Output]:
    """The whole output of each good file. A bad file is reported and gives nothing."""
    failed: set[int] = set()
    results = workers.map(_resolve, job, _tasks(_pieces(job, files, one_output, failed), job, workers))
    stream = progress((done for task in results for done in task), "resolving", unit=" documents")
    last_error = ""
    for index, documents in groupby(stream, lambda done: done.file):
        with tempfile.SpooledTemporaryFile(1 << 22) as spool:
            format = job.format or output_format(job.name, format_of_name(files[index]) or "conllu")
            bad_records = 0
            for done in documents:
                bad_records += done.is_record
                is_news = index not in failed and done.error not in ("", last_error)
                if is_news and bad_records <= _MOST_ERRORS_SHOWN:
                    log.error("%s", last_error := done.error)
                if done.error and not done.is_record:
                    failed.add(index)
                format = done.format or format
                spool.write(done.text.encode())
            if index not in failed:
                spool.seek(0)
                yield _Output(index, format, spool, bad_records)


def _write(path: Path | str, format: str | None, parts: Iterable[IO[bytes]]) -> None:
    before = after = ""
    if format and format != "conllu":
        from ubiu_proj.output.table import FORMATS

        before, after = FORMATS[format].frame()
    with atomic_output(path) as stream:
        stream.write(before.encode())
        for part in parts:
            shutil.copyfileobj(part, stream)
        stream.write(after.encode())


class _IncompleteError(Exception):
    pass


def resolve_to_file(job: Job, inputs: Sequence[str], output: str, workers: Workers) -> Failures:
    """All documents into one output. If a file is bad, only a stream gets the others."""
    with replaceable():
        files = [file for path in inputs for file in input_files(path, plain_text=True)]
    if not files:
        raise UbiuError(f"{inputs[0]}: no input files found; their names must end in {', '.join(SUFFIXES)}")
    for file in files:
        note_input(file)
    formats: list[str] = []
    bad_records: list[int] = []

    def parts() -> Iterator[IO[bytes]]:
        for index, format, part, bad in _resolved_files(job, files, workers, one_output=True):
            bad_records.append(bad)
            formats.append(format)
            if format != formats[0]:
                raise UsageError(f"{files[index]} is in another format than the inputs before it; choose one with --to")
            yield part
        if len(formats) < len(files) and (output != STANDARD_STREAM or not formats):
            raise _IncompleteError

    with suppress(_IncompleteError):
        _write(output, job.format or format_of_name(output), parts())
    return Failures(len(files) - len(formats), sum(bad_records))


def resolve_to_folder(job: Job, inputs: Sequence[str], folder: Path, workers: Workers, signature: str) -> Failures:
    """One output for each input. A file is skipped if it was resolved as it is now, under the same `signature`."""
    targets, ledger = output_paths(inputs, folder, job.format), Ledger(folder, signature)
    origins = {file: ledger.origin(file) for file in targets}
    files = [file for file, target in targets.items() if not ledger.is_current(target, origins[file])]
    if len(files) < len(targets):
        log.info("%d of %d files are done already", len(targets) - len(files), len(targets))
    finished = bad_records = 0
    for index, format, part, bad in _resolved_files(job, files, workers, one_output=False):
        target = targets[files[index]]
        try:
            if not ledger.is_foreign(target):
                _write(target, format, [part])
            elif not _would_equal(target, format, part):
                raise UbiuError(f"{target} holds changes that are not UBIU's; move it away to have it made anew")
        except UbiuError as error:
            log.error("%s", error)
            continue
        ledger.add(target, "" if bad else origins[files[index]])  # a rerun must not pass over bad records
        finished, bad_records = finished + 1, bad_records + bad
    return Failures(len(files) - finished, bad_records)


def _would_equal(target: Path, format: str, part: IO[bytes]) -> bool:
    with tempfile.TemporaryDirectory() as scratch:
        _write(Path(scratch, target.name), format, [part])
        return digest(Path(scratch, target.name)) == digest(target)
