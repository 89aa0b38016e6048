import os
import signal
import subprocess
import sys
import threading
import time

import pytest

from ubiu_proj.base.errors import UbiuError, UsageError
from ubiu_proj.base.parallel import Workers

PARENT = """
import os, signal, time
from ubiu_proj.base.parallel import Workers
def work(shared, task):
    os.write(1, b"%d\\n" % os.getpid())
    time.sleep(60)
if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    list(Workers(2).map(work, None, range(100)))
"""


@pytest.mark.parametrize("victim", ["worker", "parent"])
@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGTERM])
def test_killing_one_process_at_work_ends_them_all(tmp_path, victim, how):
    (tmp_path / "parent.py").write_text(PARENT)
    parent = subprocess.Popen([sys.executable, tmp_path / "parent.py"], stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    workers = [int(parent.stdout.readline()) for _ in range(2)]
    os.kill(workers[1] if victim == "worker" else parent.pid, how)
    # The workers hold these pipes too, so this returns only when all have ended.
    errors = parent.communicate(timeout=20)[1]
    assert parent.returncode and (b"a worker process died" in errors) == (victim == "worker")


def die_while_answering(shared, task):
    threading.Timer(0.02, os.kill, [os.getpid(), signal.SIGKILL]).start()
    return bytes(200_000_000)


def test_a_worker_that_dies_with_half_its_result_sent():
    with pytest.raises(UbiuError, match="a worker process died"):
        list(Workers(2).map(die_while_answering, None, range(4)))


def slow_first(shared, task):
    time.sleep(0.1 * (task == 0))
    if task == 9:
        raise UsageError("nine")
    return shared + task


def test_results_and_errors_come_in_order():
    results = Workers(3).map(slow_first, 100, range(20))
    assert [next(results) for _ in range(9)] == list(range(100, 109))
    with pytest.raises(UsageError, match="nine"):
        next(results)
