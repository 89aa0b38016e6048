"""Local worker processes that can neither hang their parent nor outlive it.

The workers of `ProcessPoolExecutor` share one pipe for their results, so one that is killed while it writes leaves the
parent waiting for the rest for ever. Here each has a pipe of its own, which closes with it.
"""

import multiprocessing
import os
import signal
import threading
import traceback
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from multiprocessing.connection import Connection
from queue import SimpleQueue
from typing import Any

from ubiu_proj.base.errors import UbiuError


class DeadWorkerError(UbiuError):
    """All the workers have been stopped."""


@contextmanager
def process_pool(size: int, function: Callable[[Any, Any], Any], shared: Any) -> Iterator[Callable[[Any], Future[Any]]]:
    """Gives a function that starts `function(shared, task)`. Each worker receives `shared` once."""
    idle: SimpleQueue[Connection] = SimpleQueue()
    workers: list[multiprocessing.Process] = []

    def stop() -> None:
        for worker in workers:
            worker.kill()

    def call(task: Any) -> Any:
        pipe = idle.get()
        try:
            pipe.send(task)
            error, outcome = pipe.recv()
        except (EOFError, OSError):
            stop()  # the tasks before this one need not finish for the user to hear of it
            raise DeadWorkerError("a worker process died, perhaps for lack of memory; give fewer --jobs") from None
        finally:
            idle.put(pipe)
        if error:
            raise error
        return outcome

    with ExitStack() as pipes:
        callers = ThreadPoolExecutor(size)
        try:
            for _ in range(size):
                ours, theirs = multiprocessing.Pipe()
                with theirs:
                    worker = multiprocessing.Process(target=_serve, args=(theirs, function, shared), daemon=True)
                    worker.start()
                workers.append(worker)
                idle.put(pipes.enter_context(ours))
            yield lambda task: callers.submit(call, task)
        finally:
            stop()
            callers.shutdown(cancel_futures=True)
            for worker in workers:
                worker.join()


def _serve(pipe: Connection, function: Callable[[Any, Any], Any], shared: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent reports the interrupt
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    with suppress(EOFError, ConnectionError):
        while True:
            task = pipe.recv()
            try:
                pipe.send((None, function(shared, task)))
            except Exception as error:
                error.add_note(f"In a worker:\n{traceback.format_exc()}")
                pipe.send((error, None))


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
