import csv
import json
from pathlib import Path

import pytest

import ubiu_proj
from ubiu_proj.formats import write_documents
from ubiu_proj.sweep import running

from ..helpers import TRAIN

GRID = ["--config", "ubiu2010", "-k", "1,3", "--metric", "O,J", "--voting", "Z,ID", "--vary", "window=1,2", "--json"]


@pytest.fixture
def corpora(ubiu):
    documents = ubiu_proj.read(TRAIN)
    for name, cut in (("en_one", 8), ("=en_two", 5)):
        write_documents(documents[:cut], f"{name}/train.conllu", "conllu")
        write_documents(documents[cut:], f"{name}/dev.conllu", "conllu")
    return ["en_one", "=en_two"]


def score_of(ubiu, *training):
    ubiu("train", "en_one", "--lang", "en", *training, "-o", "model")
    return json.loads(ubiu("test", "en_one", "-m", "model", "--json").out)["conll"]


def test_each_row_is_what_train_and_test_give(ubiu, corpora):
    results = json.loads(ubiu("sweep", *corpora, *GRID, "-o", "out").out)["results"]
    assert len(results) == 16 and results[0]["as_good_as_best"]
    assert [row["average"] for row in results] == sorted((sum(r["scores"].values()) / 2 for r in results), reverse=True)
    for row in results[::5]:
        settings = [part for key, value in row["setting"].items() for part in ("--set", f"{key}={value}")]
        assert score_of(ubiu, "--config", "ubiu2010", *settings) == pytest.approx(row["scores"]["en_one"])
    assert score_of(ubiu, "--config", "out/best.toml") == pytest.approx(results[0]["scores"]["en_one"])
    assert next(csv.reader(Path("out/results.csv").read_text().splitlines()))[-1] == "'=en_two"
    assert Path("out/plot.png").read_bytes().startswith(b"\x89PNG")


def test_the_default_configuration_can_be_swept(ubiu, corpora):
    results = json.loads(ubiu("sweep", "en_one", "-k", "5,20", "--metric", "O,M", "--json").out)["results"]
    row = next(row for row in results if row["setting"] == {"k": 20, "metric": "O"})
    assert score_of(ubiu, "--set", "k=20") == pytest.approx(row["average"])


def test_an_interrupted_sweep_resumes(ubiu, corpora, monkeypatch):
    expected, calls, score = ubiu("sweep", "en_one", *GRID).out, [], running._score

    def interrupted(sweep, task):
        calls.append(task)
        if len(calls) == 3:
            raise KeyboardInterrupt
        return score(sweep, task)

    monkeypatch.setattr(running, "_score", interrupted)
    ubiu("sweep", "en_one", *GRID, status=130)
    assert ubiu("sweep", "en_one", *GRID).out == expected and len(calls) == 5


def test_cross_validation_prints_a_table(ubiu):
    shown = ubiu("sweep", TRAIN, "--lang", "en", "--folds", 3, "--config", "ubiu2010", "-k", "1,3").out
    assert "95% interval" in shown and "on:3 folds" in shown
