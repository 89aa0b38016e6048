import gzip
import io
import json
import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

from ubiu_proj.api import files as batch
from ubiu_proj.base.parallel import Workers

from ..helpers import PHRASE, STORY, TRAIN
from ..needs import needs_module, needs_program


@pytest.fixture
def small_tasks(monkeypatch):
    monkeypatch.setattr(batch, "_TASK_CHARACTERS", 3000)


def test_jobs_gzip_and_standard_input_give_the_same_bytes(ubiu, small_model, small_tasks, monkeypatch):
    expected = ubiu("resolve", TRAIN, "-m", small_model).out
    Path("in.conllu.gz").write_bytes(gzip.compress(TRAIN.read_bytes()))
    ubiu("resolve", "in.conllu.gz", "-m", small_model, "--jobs", 2, "-o", "out.conllu.gz")
    assert gzip.decompress(Path("out.conllu.gz").read_bytes()).decode() == expected
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(TRAIN.read_bytes())))
    assert ubiu("resolve", "-", "-m", small_model).out == expected


def test_a_bad_file_is_reported_the_others_finish_and_a_rerun_skips_them(ubiu, small_model, paper_model):
    Path("in/deeper").mkdir(parents=True)
    Path("in/a.conllu").write_bytes(STORY.read_bytes())
    Path("in/bad.conllu").write_bytes(TRAIN.read_bytes()[:-20])
    Path("in/deeper/c.conllu").write_bytes(TRAIN.read_bytes())
    Path("in/empty.conllu").touch()
    assert "in/bad.conllu:" in ubiu("resolve", "in", "-m", small_model, "-o", "out", status=1).err
    assert sorted(path.name for path in Path("out").rglob("*.conllu")) == ["a.conllu", "c.conllu", "empty.conllu"]
    assert ubiu("resolve", "in", "-m", small_model, status=1).out.count("# newdoc") == 13
    written = Path("out/a.conllu").stat().st_mtime_ns
    Path("in/bad.conllu").write_bytes(STORY.read_bytes())
    assert "3 of 4 files are done" in ubiu("resolve", "in", "-m", small_model, "-o", "out").err
    assert Path("out/a.conllu").stat().st_mtime_ns == written and Path("out/bad.conllu").exists()
    assert "done already" not in ubiu("resolve", "in", "-m", paper_model, "-o", "out").err


@pytest.fixture(scope="module")
def cluster():
    from distributed import LocalCluster

    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as running:
        yield running


def slow_sum(shared, task):
    time.sleep(0.05)
    return shared + task, os.getpid()


@needs_module("distributed")
def test_a_killed_worker_loses_and_doubles_nothing(cluster):
    results = []
    for value, pid in Workers(scheduler=cluster.scheduler_address).map(slow_sum, 100, range(40)):
        results.append(value)
        if len(results) == 10:
            os.kill(pid, signal.SIGKILL)
    assert results == list(range(100, 140))


@needs_module("distributed")
def test_resolve_and_sweep_on_a_cluster(ubiu, cluster, small_model, small_tasks):
    Path("in.conllu").write_bytes(TRAIN.read_bytes() * 3)
    cluster.wait_for_workers(2)
    killer = threading.Timer(1.0, os.kill, [cluster.workers[0].pid, signal.SIGKILL])
    killer.start()
    sweep = ["sweep", TRAIN, "--lang", "en", "--folds", 2, "--config", "ubiu2010", "-k", "1,3", "--json"]
    for command in (["resolve", "in.conllu", "-m", small_model], sweep):
        assert ubiu(*command, "--scheduler", cluster.scheduler_address).out == ubiu(*command).out
    killer.join()


@needs_module("distributed", "en_core_web_md", "es_core_news_md")
@needs_program("apertium")
def test_project_on_a_cluster(ubiu, cluster):
    Path("es.txt").write_text("Pedro tiene un perro. El perro ama a Pedro.")
    command = ["project", "es.txt", "--lang", "es", "-o", "-"]
    assert ubiu(*command, "--scheduler", cluster.scheduler_address).out == ubiu(*command).out


def test_a_bad_input_leaves_the_earlier_output_whole(ubiu, small_model):
    Path("both.conllu").write_text("earlier")
    failed = ubiu("resolve", STORY, "missing.conllu", "-m", small_model, "-o", "both.conllu", status=1)
    assert "both.conllu is not written" in failed.err and Path("both.conllu").read_text() == "earlier"


def test_a_rerun_keeps_an_output_that_was_edited(ubiu, small_model, paper_model):
    ubiu("resolve", STORY, TRAIN, "-m", small_model, "-o", "out/")
    first = Path("out/train.conllu").read_text()
    Path("out/story.conllu").write_text("my corrections")
    ubiu("resolve", STORY, TRAIN, "-m", small_model, "-o", "out/")
    assert "story.conllu holds changes" in ubiu("resolve", STORY, TRAIN, "-m", paper_model, "-o", "out/", status=1).err
    assert Path("out/story.conllu").read_text() == "my corrections" and Path("out/train.conllu").read_text() != first
    Path("out/story.conllu").unlink()
    Path("out/.ubiu-done").unlink()
    ubiu("resolve", STORY, TRAIN, "-m", paper_model, "-o", "out/")
    assert Path("out/story.conllu").read_text().startswith("# newdoc")


def test_names_with_dots_or_in_latin_1_stay_apart(ubiu, small_model):
    Path("in").mkdir()
    names = ["ch.1.conllu", "ch.2.conllu", os.fsdecode(b"caf\xe8.conllu"), os.fsdecode(b"caf\xe9.conllu")]
    for name in names:
        Path("in", name).write_text(PHRASE.format("_", "_"))
    written = ubiu("resolve", "in", "-m", small_model, "--to", "jsonl").out.splitlines()
    assert [json.loads(line)["doc_key"] for line in written] == ["caf\\xe8", "caf\\xe9", "ch.1", "ch.2"]
    ubiu("resolve", "in", "-m", small_model, "-o", "out")
    assert all(Path("out", name).exists() for name in names)


def test_htm_is_a_page(ubiu, small_model):
    ubiu("resolve", STORY, "-m", small_model, "-o", "page.htm")
    assert Path("page.htm").read_text().lower().startswith("<!doctype html")


@needs_module("spacy", "en_core_web_md")
def test_parsing_in_a_second_process_gives_the_same_bytes(ubiu):
    lines = "".join(
        json.dumps({"id": n, "text": f"Maria bought {n} lamps. She sold them."}) + "\n" for n in range(2, 30)
    )
    Path("in.jsonl").write_text(lines)
    code = """if 1:
        import sys, ubiu_proj.api.files, ubiu_proj.cli
        ubiu_proj.api.files._TASK_CHARACTERS = 3000
        sys.exit(ubiu_proj.cli.run(["resolve", "-", "--lang", "en"]) or "spacy" in sys.modules)"""
    done = subprocess.run(
        [sys.executable, "-c", code], input=lines.encode(), capture_output=True, env=os.environ | {"UBIU_THREADS": "2"}
    )
    assert done.returncode == 0 and done.stdout.decode() == ubiu("resolve", "in.jsonl", "--lang", "en").out
