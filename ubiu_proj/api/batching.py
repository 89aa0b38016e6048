"""Gathering the requests of several threads into batches, since a batch costs little more than one short text."""

import math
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
    def __init__(self, process: Callable[[list[Any]], list[Any]], lanes: int, most_requests: int, most_size: int):
        """`process` gives one outcome for each item, and works on so many batches at once as there are `lanes`.

        The limits count what waits and what is under way.
        """
        self._process, self._lanes, self._most_requests, self._most_size = process, lanes, most_requests, most_size
        self._waiting: list[_Request] = []
        self._unanswered = self._load = 0
        self._changed = threading.Condition()
        for _ in range(lanes):
            threading.Thread(target=self._work, name="ubiu-batches", daemon=True).start()

    def __call__(self, items: list[Any], size: int) -> list[Any]:
        request = _Request(items, size, Future())
        with self._changed:
            if self._unanswered >= self._most_requests or self._load + size > self._most_size:
                raise OverloadError
            self._unanswered, self._load = self._unanswered + 1, self._load + size
            self._waiting.append(request)
            self._changed.notify_all()
        return request.answer.result()

    def _work(self) -> None:
        clients, linger = 1, 0.0
        while True:
            batch = self._gather(clients, linger)
            start = time.monotonic()
            answers = self._answers(batch) if batch else []
            linger = min(_MOST_SECONDS, max(_LEAST_SECONDS, _LINGER_SHARE * (time.monotonic() - start)))
            with self._changed:
                clients = self._unanswered
                self._unanswered -= len(batch)
                self._load -= sum(request.size for request in batch)
            for request, answer in zip(batch, answers, strict=True):
                if isinstance(answer, Exception):
                    request.answer.set_exception(answer)
                else:
                    request.answer.set_result(answer)

    def _gather(self, clients: int, linger: float) -> list[_Request]:
        """One lane's share of the clients. It is empty if another lane has taken all who came."""
        with self._changed:
            self._changed.wait_for(lambda: self._waiting)
            self._changed.wait_for(lambda: len(self._waiting) * self._lanes >= clients, linger)
            share = math.ceil(max(clients, self._unanswered) / self._lanes)
            batch, self._waiting = self._waiting[:share], self._waiting[share:]
            return batch

    def _answers(self, batch: list[_Request]) -> list[list[Any] | Exception]:
        try:
            outcomes = iter(self._process([item for request in batch for item in request.items]))
            return [[next(outcomes) for _ in request.items] for request in batch]
        except Exception as error:  # it belongs to the one request that causes it
            return [error] if len(batch) == 1 else [self._answers([request])[0] for request in batch]
