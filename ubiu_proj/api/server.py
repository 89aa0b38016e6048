"""The HTTP service of `ubiu serve`. docs/pipelines.md shows it in use."""

import json
import logging
import socket
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import fields
from functools import cache, partial
from typing import Any, NamedTuple

import msgspec
from flask import Flask, Response, abort, request
from waitress import create_server
from werkzeug.exceptions import HTTPException

from ubiu_proj import __version__
from ubiu_proj.api.batching import Batcher, OverloadError
from ubiu_proj.api.failures import Failure
from ubiu_proj.api.model import Ubiu
from ubiu_proj.base.errors import UbiuError
from ubiu_proj.base.processes import DeadWorkerError, process_pool
from ubiu_proj.formats.jsonl import Record, line_of
from ubiu_proj.rewriting.rewriter import Chunk, Edit
from ubiu_proj.rewriting.settings import RewriteSettings

log = logging.getLogger(__name__)
MOST_BODY_BYTES = 2_000_000
#: What may wait or be under way at once.
MOST_REQUESTS, MOST_WAITING_BYTES = 32, 4 * MOST_BODY_BYTES
#: These answer the health check, and refuse, while all the others wait for their batch.
_SPARE_THREADS = 4
#: A body up to this size is read before it is refused, so that its sender gets the answer and no broken pipe.
_MOST_BYTES_READ = 100 * MOST_BODY_BYTES
_SETTINGS = [setting.name for setting in fields(RewriteSettings)]
#: It is long enough for its language to be identified, and to need the advisers and the compiled kernels.
_FIRST_TEXT = "Maria bought a lamp at the market yesterday, and she put it on her desk. " * 40


class Query(msgspec.Struct):
    """A text to resolve. Other keys, such as an id, come back unchanged."""

    text: str
    chunk: int | list[tuple[int, int]] | None = None
    min_confidence: float | None = None
    only_distant: bool | None = None
    pronouns_only: bool | None = None


class Answer(msgspec.Struct):
    """A line of `ubiu resolve --to jsonl`; these are its main keys. A bad record comes back as it is, with `error`."""

    text: str = ""
    char_clusters: list[list[tuple[int, int]]] = []
    chains: list[dict[str, Any]] = []
    edits: list[Edit] = []
    chunks: list[Chunk] = []
    error: str = ""


class _Task(NamedTuple):
    record: Record
    settings: dict[str, Any]


def _task(given: Any, number: int) -> _Task | Failure:
    try:
        msgspec.convert(given, Query)
        settings = {key: given[key] for key in _SETTINGS if given.get(key) is not None}
        RewriteSettings(**settings)
    except (msgspec.ValidationError, UbiuError) as error:
        return Failure(given, f"record {number}: {error}")
    record = {key: value for key, value in given.items() if key not in _SETTINGS}
    # A name by its place in the batch would depend on other clients.
    return _Task(record if record.get("id") is not None else {"doc_key": f"text{number}", **record}, settings)


def _json(value: Any, status: int = 200) -> Response:
    # A bad record may hold half a surrogate pair, which comes back as its JSON escape.
    return Response(line_of(value).encode(errors="backslashreplace"), status, mimetype="application/json")


def _resolved(model: Ubiu, tasks: list[_Task]) -> list[Record | Failure]:
    results = model.stream([task.record for task in tasks], errors="keep")
    return [
        result if isinstance(result, Failure) else result.to_dict(**task.settings)
        for task, result in zip(tasks, results, strict=True)
    ]


@contextmanager
def _workers(model: Ubiu, jobs: int) -> Iterator[Callable[[list[_Task]], list[Record | Failure]]]:
    """Gives `_resolved` as so many processes run it, with all loaded. Threads would wait for each other's Python."""
    first = [_Task({"text": _FIRST_TEXT}, {})]
    _resolved(model, first)  # workers that are forked share what this loads
    if jobs == 1:
        yield partial(_resolved, model)
        return
    with process_pool(jobs, _resolved, model) as submit:
        for loading in [submit(first) for _ in range(jobs)]:
            loading.result()
        warn_once = cache(log.warning)

        def resolved(tasks: list[_Task]) -> list[Record | Failure]:
            try:
                return submit(tasks).result()
            except DeadWorkerError as error:
                warn_once(f"{error}. The server goes on in one process.")
            except RecursionError:  # JSON may be nested more deeply than a pickle
                pass
            return _resolved(model, tasks)

        yield resolved


def _app(batcher: Batcher) -> Flask:
    app = Flask(__name__, static_folder=None)

    @app.post("/resolve")
    def resolve() -> Response:
        if (request.content_length or 0) > MOST_BODY_BYTES:
            abort(413, f"a body may have {MOST_BODY_BYTES:,} bytes; send fewer texts at once, or use ubiu resolve")
        try:
            body = json.loads(request.get_data().decode("utf-8-sig"))
        except (ValueError, RecursionError) as error:
            abort(400, f'the body is not JSON in UTF-8 ({error}); send {{"text": ...}} or a list of those')
        queries = body if isinstance(body, list) else [body]
        tasks = [_task(query, number) for number, query in enumerate(queries, 1)]
        outcomes = iter(batcher([task for task in tasks if isinstance(task, _Task)], request.content_length or 0))
        answers = [task if isinstance(task, Failure) else next(outcomes) for task in tasks]
        records = [answer.to_dict() if isinstance(answer, Failure) else answer for answer in answers]
        if isinstance(body, list):
            return _json(records)
        return _json(records[0], 400 if isinstance(answers[0], Failure) else 200)

    @app.get("/health")
    def health() -> Response:
        return _json({"status": "ok", "version": __version__})

    @app.get("/openapi.json")
    def description() -> Response:
        return _json(_openapi())

    @app.errorhandler(OverloadError)
    def overloaded(error: OverloadError) -> Response:
        response = _json({"error": "too many requests are waiting; try again shortly"}, 503)
        response.headers["Retry-After"] = "1"
        return response

    @app.errorhandler(UbiuError)
    def impossible(error: UbiuError) -> Response:
        return _json({"error": str(error)}, 400)

    @app.errorhandler(HTTPException)
    def refused(error: HTTPException) -> Response:
        return _json({"error": error.description}, error.code or 500)

    return app


def _openapi() -> dict[str, Any]:
    kinds = (Query | list[Query], Answer | list[Answer], Answer)
    schemas, components = msgspec.json.schema_components(kinds, ref_template="#/components/schemas/{name}")
    query, answer, failure = ({"content": {"application/json": {"schema": schema}}} for schema in schemas)
    responses = {
        "200": {"description": "The record, or one for each of a list's, in order.", **answer},
        "400": {"description": "The body is not JSON, or its one record is bad.", **failure},
        "413": {"description": f"The body has more than {MOST_BODY_BYTES:,} bytes.", **failure},
        "503": {"description": "Too many requests are waiting.", **failure},
    }
    resolve = {"operationId": "resolve", "requestBody": {"required": True, **query}, "responses": responses}
    health = {"operationId": "health", "responses": {"200": {"description": "The model is loaded."}}}
    return {
        "openapi": "3.1.0",
        "info": {"title": "UBIU", "version": __version__},
        "paths": {"/resolve": {"post": resolve}, "/health": {"get": health}},
        "components": {"schemas": components},
    }


@contextmanager
def server_of(model: Ubiu, listener: socket.socket, jobs: int = 1) -> Iterator[Any]:
    """Its `run` serves until it is interrupted."""
    threads = MOST_REQUESTS + _SPARE_THREADS
    with _workers(model, jobs) as resolved:
        yield create_server(
            _app(Batcher(resolved, jobs, MOST_REQUESTS, MOST_WAITING_BYTES)),
            sockets=[listener],
            threads=threads,
            connection_limit=8 * threads,
            max_request_body_size=_MOST_BYTES_READ,
        )
