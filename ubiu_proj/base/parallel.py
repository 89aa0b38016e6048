"""Running tasks in order: in this process, in local worker processes, or on a Dask cluster."""

import logging
import os
import uuid
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from ubiu_proj.base import threads
from ubiu_proj.base.errors import UbiuError
from ubiu_proj.base.extras import require_extra

log = logging.getLogger(__name__)
_SECONDS_FOR_A_WORKER = 30
Shared = TypeVar("Shared")
Task = TypeVar("Task")
Outcome = TypeVar("Outcome")
#: From a task to its future.
Submit = Callable[[Any], Any]

#: In a Dask worker: what each running job has sent it once, such as the model.
_received: dict[str, Any] = {}


def _call(token: str, function: Callable[[Any, Any], Any], task: Any) -> Any:
    return function(_received[token], task)


@dataclass(frozen=True)
class Workers:
    #: So many processes of one thread each. None is this process, with threads where they help.
    jobs: int | None = None
    scheduler: str | None = None

    @property
    def are_several(self) -> bool:
        return bool(self.scheduler) or (self.jobs or 1) > 1

    def map(
        self, function: Callable[[Shared, Task], Outcome], shared: Shared, tasks: Iterable[Task]
    ) -> Iterator[Outcome]:
        """Only a few tasks are under way at once, so memory does not grow with their number."""
        if not self.are_several:
            with _one_thread(self.jobs == 1):
                yield from (function(shared, task) for task in tasks)
            return
        pool = _cluster(self.scheduler, function, shared) if self.scheduler else _pool(self.jobs or 1, function, shared)
        with pool as (submit, size):
            pending: deque[Any] = deque()
            for task in tasks:
                pending.append(submit(task))
                if len(pending) > 3 * size:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()


@contextmanager
def _one_thread(wanted: bool) -> Iterator[None]:
    changed = wanted and threads.LIMIT not in os.environ
    if changed:
        os.environ[threads.LIMIT] = "1"
    try:
        yield
    finally:
        if changed:
            del os.environ[threads.LIMIT]


@contextmanager
def _pool(jobs: int, function: Callable[[Any, Any], Any], shared: Any) -> Iterator[tuple[Submit, int]]:
    from ubiu_proj.base.processes import process_pool

    with _one_thread(True), process_pool(jobs, function, shared) as submit:
        yield submit, jobs


@contextmanager
def _cluster(address: str, function: Callable[[Any, Any], Any], shared: Any) -> Iterator[tuple[Submit, int]]:
    token = uuid.uuid4().hex
    require_extra("dask", ["distributed"], "--scheduler")
    from distributed import Client, KilledWorker, WorkerPlugin
    from distributed.comm import CommClosedError

    class Delivery(WorkerPlugin):
        """Unlike scattered data, a plugin also reaches the workers that join later."""

        def setup(self, worker: Any) -> None:
            _store(token, shared)

        def teardown(self, worker: Any) -> None:
            _store(token, None)

    try:
        client = Client(address, timeout=15, set_as_default=False)
    except (OSError, ValueError) as error:
        raise UbiuError(f"cannot reach the Dask scheduler at {address}: {error}") from None
    with client:
        _wait_for_a_worker(client, address)
        try:
            client.register_plugin(Delivery(), name=token)
        except CommClosedError:  # a worker died just then
            client.register_plugin(Delivery(), name=token)
        try:
            yield partial(client.submit, _call, token, function, pure=False), max(1, sum(client.nthreads().values()))
        except KilledWorker:
            raise UbiuError("one task killed several Dask workers, perhaps for lack of memory") from None
        finally:
            with suppress(CommClosedError):
                client.unregister_worker_plugin(token)


def _wait_for_a_worker(client: Any, address: str) -> None:
    if client.nthreads():
        return
    log.warning("the Dask scheduler at %s has no workers; waiting %d seconds for one", address, _SECONDS_FOR_A_WORKER)
    try:
        client.wait_for_workers(1, _SECONDS_FOR_A_WORKER)
    except TimeoutError:
        raise UbiuError(f"no worker has joined; start one with: dask worker {address}") from None


def _store(token: str, shared: Any) -> None:
    if shared is None:
        _received.pop(token, None)
    else:
        _received[token] = shared
