"""Gathering the requests of several threads into batches, since a batch costs little more than one short text."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, NamedTuple

#: A batch waits for the clients of the last one to ask again: for this share of the time that it took, within bounds.
_LINGER_SHARE, _LEAST_SECONDS, _MOST_SECONDS = 0.1, 0.02, 0.3


class OverloadError(Exception):
    pass


class _Request(NamedTuple):
    items: list[Any]
    size: int
    answer: Future[list[Any]]


class Batcher:
    def __init__(self, process: Callable[[list[Any]], list[Any]], most_requests: int, most_size: int) -> None:
        """`process` gives one outcome for each item. The limits count what waits and what is under way."""
        self._process, self._most_requests, self._most_size = process, most_requests, most_size
        self._requests: list[_Request] = []
        self._changed = threading.Condition()
        threading.Thread(target=self._work, name="ubiu-batches", daemon=True).start()

    def __call__(self, items: list[Any], size: int) -> list[Any]:
        request = _Request(items, size, Future())
        with self._changed:
            load = size + sum(other.size for other in self._requests)
            if len(self._requests) >= self._most_requests or load > self._most_size:
                raise OverloadError
            self._requests.append(request)
            self._changed.notify()
        return request.answer.result()

    def _work(self) -> None:
        clients, linger = 1, 0.0
        while True:
            batch = self._gather(clients, linger)
            start = time.monotonic()
            answers = self._answers(batch)
            linger = min(_MOST_SECONDS, max(_LEAST_SECONDS, _LINGER_SHARE * (time.monotonic() - start)))
            with self._changed:
                clients = len(self._requests)
                del self._requests[: len(batch)]
            for request, answer in zip(batch, answers, strict=True):
                if isinstance(answer, Exception):
                    request.answer.set_exception(answer)
                else:
                    request.answer.set_result(answer)

    def _gather(self, clients: int, linger: float) -> list[_Request]:
        with self._changed:
            self._changed.wait_for(lambda: self._requests)
            self._changed.wait_for(lambda: len(self._requests) >= clients, linger)
            return list(self._requests)

    def _answers(self, batch: list[_Request]) -> list[list[Any] | Exception]:
        try:
            outcomes = iter(self._process([item for request in batch for item in request.items]))
            return [[next(outcomes) for _ in request.items] for request in batch]
        except Exception as error:  # it belongs to the one request that causes it
            return [error] if len(batch) == 1 else [self._answers([request])[0] for request in batch]
