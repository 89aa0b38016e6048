import json
import multiprocessing
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.client import HTTPConnection
from pathlib import Path

import pytest

from ubiu_proj.api.batching import Batcher, OverloadError

from ..needs import needs_module

TEXT = "Maria bought a lamp. She put it on her desk."
needs_parser = needs_module("spacy", "en_core_web_md")


def asking(address):
    def ask(body=None, path="/resolve"):
        connection = HTTPConnection(*address, timeout=60)
        content = body if isinstance(body, bytes | None) else json.dumps(body)
        connection.request("GET" if body is None else "POST", path, content)
        response = connection.getresponse()
        return response.status, json.load(response)

    return ask


@contextmanager
def served(jobs):
    """Gives the server's process, and a function that asks it."""
    command = [sys.executable, "-m", "ubiu_proj", "serve", "-m", "en", "--port", "0", "--jobs", str(jobs)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield process, asking(("127.0.0.1", int(process.stdout.readline().rpartition(":")[2])))
        finally:
            process.terminate()


@pytest.fixture(scope="module", params=[1, 2], ids=["one process", "two workers"])
def ask(request):
    with served(request.param) as (_, ask):
        yield ask


@needs_parser
def test_eight_clients_get_what_the_command_writes(ask, ubiu):
    records = [
        {"id": n, "text": f"Tom lost {n} hats. He found them. " + TEXT * (n % 3), "year": 7} for n in range(2, 26)
    ]
    Path("in.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
    expected = list(map(json.loads, ubiu("resolve", "in.jsonl", "-m", "en", "--chunk", 40).out.splitlines()))
    with ThreadPoolExecutor(8) as clients:
        answers = list(clients.map(lambda record: ask({**record, "chunk": 40}), records))
    assert answers == [(200, record) for record in expected]


@needs_parser
def test_a_bad_record_costs_that_record_alone(ask):
    status, answers = ask([{"id": 1, "text": None}, {"text": TEXT}, 7, {"text": TEXT, "chunk": 0}, {"text": ""}])
    assert status == 200 and ["error" in answer for answer in answers] == [True, False, True, True, False]
    assert answers[0]["id"] == 1 and answers[1]["edits"][0]["text"] == "Maria"
    assert ["error" in answer for answer in ask([{"text": "\ud800"}, {"text": TEXT}])[1]] == [True, False]
    assert ask({"txt": TEXT})[0] == 400 and ask([]) == (200, [])


@needs_parser
@pytest.mark.parametrize(
    ("body", "status"), [(b"{", 400), (b"\xff", 400), (b"[" * 100_000, 400), (b" " * 3_000_000, 413)], ids=range(4)
)
def test_bad_bodies_are_refused_with_a_reason(ask, body, status):
    assert ask(body)[0] == status and ask(body)[1]["error"] and ask(path="/health")[1]["status"] == "ok"


@needs_parser
def test_the_description_names_keys_that_an_answer_has(ask):
    schemas = ask(path="/openapi.json")[1]["components"]["schemas"]
    answer = ask({"text": TEXT})[1]
    assert schemas["Answer"]["properties"].keys() - answer.keys() == {"error"}
    assert schemas["Chunk"]["properties"].keys() == answer["chunks"][0].keys()


def test_waiting_requests_share_a_batch_and_one_too_many_is_refused():
    batches, go = [], threading.Event()

    def process(items):
        batches.append(items)
        go.wait()
        return [1 / item for item in items]

    batcher = Batcher(process, lanes=1, most_requests=4, most_size=100)
    with ThreadPoolExecutor(4) as clients:
        answers = []
        for item in (1, 2, 0, 4):
            answers.append(clients.submit(batcher, [item], 10))
            while batcher._unanswered < len(answers) or not batches:
                time.sleep(0.001)
        with pytest.raises(OverloadError):
            batcher([5], 10)
        go.set()
    assert batches[:2] == [[1], [2, 0, 4]] and isinstance(answers.pop(2).exception(), ZeroDivisionError)
    assert [answer.result() for answer in answers] == [[1], [0.5], [0.25]]
    with pytest.raises(OverloadError):
        batcher([5], 101)


def test_a_short_request_passes_a_long_one_in_another_lane():
    started, go = threading.Event(), threading.Event()

    def process(items):
        if "long" in items:
            started.set()
            assert go.wait(60)
        return items

    batcher = Batcher(process, lanes=2, most_requests=4, most_size=100)
    with ThreadPoolExecutor(1) as clients:
        long = clients.submit(batcher, ["long"], 1)
        started.wait()
        assert [batcher([number], 1) for number in range(3)] == [[0], [1], [2]] and not long.done()
        go.set()
    assert long.result() == ["long"]


@needs_parser
@pytest.mark.skipif(multiprocessing.get_start_method() != "fork", reason="the workers must be the only children")
def test_the_server_outlives_a_worker():
    with served(jobs=2) as (process, ask):
        expected = ask({"text": TEXT})
        workers = subprocess.check_output(["pgrep", "-P", str(process.pid)]).split()
        os.kill(int(workers[0]), signal.SIGKILL)
        assert len(workers) == 2 and [ask({"text": TEXT}) for _ in range(3)] == [expected] * 3
        process.terminate()
        assert process.communicate(timeout=20)[1].count("a worker process died") == 1 and process.returncode == 0


@needs_parser
def test_a_deeply_nested_key_comes_back(ask):
    nested = json.loads("[" * 600 + "]" * 600)
    status, answer = ask({"text": TEXT, "nested": nested})
    assert status == 200 and answer["nested"] == nested


def test_a_port_in_use_is_named(ubiu):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "127.0.0.1" in ubiu("serve", "-m", "en", "--port", taken.getsockname()[1], status=1).err
