import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from ubiu_proj.formats import read_corpus, write_documents
from ubiu_proj.text.document import Entity

from ..helpers import STORY, TRAIN
from ..needs import SHARED, needs_shared, needs_timbl


def validate(path):
    command = [Path(sys.executable).with_name("udvalidate"), "--lang", "ud", "--level", "2", "--coref", path]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-2000:]


def test_demo(ubiu):
    assert "Daniel = He = he" in ubiu("demo").out


def test_help_and_the_import_load_nothing_heavy():
    code = "import sys, ubiu_proj.cli as c; c.run(['--help']); print({'numba', 'spacy', 'numpy'} & {*sys.modules})"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout.endswith("set()\n")


@pytest.mark.parametrize("config", ["ubiu2010", "rahman_ng2012", "default"])
def test_train_test_and_score_agree(ubiu, config):
    write_documents(read_corpus([TRAIN])[:9], "train.conllu", "conllu")
    write_documents(read_corpus([TRAIN])[9:], "dev.conllu", "conllu")
    ubiu("train", "train.conllu", "--lang", "en", "--config", config, "-o", "model")
    scores = json.loads(ubiu("test", "dev.conllu", "-m", "model", "-o", "out.conllu", "--json").out)
    assert list(scores) == ["muc", "bcub", "ceafm", "ceafe", "blanc", "lea", "mentions", "conll"]
    assert scores["conll"] > {"ubiu2010": 50, "rahman_ng2012": 15, "default": 70}[config]
    assert json.loads(ubiu("score", "dev.conllu", "out.conllu", "--json").out) == scores
    assert config in ubiu("info", "model").out
    validate("out.conllu")


@pytest.mark.parametrize("extra", [[], ["--gold-mentions"]])
def test_the_answers_are_hidden(ubiu, extra):
    """The output is the same with no chains or, where the mentions are given, with all of them in one typed entity."""
    documents = read_corpus([TRAIN])
    other = [d.with_entities([Entity(list(d.mentions()), type="person")] if extra else []) for d in documents]
    write_documents(other, "other.conllu", "conllu")
    for name, data in (("a.conllu", TRAIN), ("b.conllu", "other.conllu")):
        ubiu("test", data, "--lang", "en", "-o", name, *extra)
    assert Path("a.conllu").read_text() == Path("b.conllu").read_text() and "Entity=" in Path("a.conllu").read_text()


def test_gold_mentions_are_all_identified(ubiu, paper_model):
    scores = json.loads(ubiu("test", TRAIN, "-m", paper_model, "--gold-mentions", "--match", "exact", "--json").out)
    assert scores["mentions"] == {"recall": 100, "precision": 100, "f1": 100}


@needs_timbl
def test_instances_and_classify_on_both_engines(ubiu):
    for name, data in (("train", TRAIN), ("test", STORY)):
        ubiu("instances", data, "--lang", "en", "--config", "ubiu2010", "-o", name)
    assert {line.count("\t") for line in Path("train").read_text().splitlines()} == {27}
    outputs = [ubiu("classify", "train", "test", "--engine", engine, "-o", "-").out for engine in ("native", "timbl")]
    assert outputs[0] == outputs[1] and list(json.loads(outputs[0].split("\n")[0])) == ["label", "votes", "distance"]
    assert (
        ubiu("classify", "train", "test", "--engine", "timbl", "-k", 1, "--timbl", "-a1 +D", "-o", "-").out
        != outputs[0]
    )
    Path("bad").write_text(Path("test").read_text() + "a\tb\n")
    assert re.search(r"bad:\d+: expected 28", ubiu("classify", "train", "bad", "-o", "out", status=1).err)


@needs_timbl
def test_timbl_runs_the_default_memory(ubiu, small_model):
    outputs = [ubiu("resolve", STORY, "-m", small_model, "--engine", engine).out for engine in ("native", "timbl")]
    assert outputs[0] == outputs[1]


@needs_timbl
@needs_shared
def test_both_engines_write_the_same_file_on_de_pcc(ubiu):
    corpus = SHARED / "corpora" / "de_pcc"
    ubiu("train", corpus / "train.conllu", "--lang", "de", "--config", "ubiu2010", "-o", "model")
    for engine in ("native", "timbl"):
        ubiu("test", corpus / "dev.conllu", "-m", "model", "--engine", engine, "-o", f"{engine}.conllu")
    assert Path("native.conllu").read_bytes() == Path("timbl.conllu").read_bytes()


@needs_shared
@pytest.mark.parametrize(
    "path",
    [
        "corpora/es_ancora/dev.conllu",
        "corpora/hu_korkor/dev.conllu",
        "formats/gum_original/GUM_interview_cyclone.conllu",
    ],
)
def test_resolved_corpora_pass_the_validator(ubiu, path):
    ubiu("resolve", SHARED / path, "--lang", "en" if "gum" in path else path[8:10], "-o", "out.conllu")
    validate("out.conllu")


def test_comparing_two_responses(ubiu, paper_model):
    ubiu("resolve", TRAIN, "--lang", "en", "-o", "out.jsonl")
    shown = ubiu("score", TRAIN, "out.jsonl", TRAIN).out
    assert re.search(r"second less first: \+\d", shown) and "match:head|singletons:dropped" in shown


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["resolve", STORY, "--parser", "stanza"], 2, "unknown parser"),
        (["resolve", "missing.conllu", "--lang", "en", "-o", "out"], 1, "missing.conllu: cannot be read"),
        (["resolve", STORY, "-m", "quick"], 1, "quick: there is no such model; give a model's file, or fast"),
        (["test", TRAIN, "-m", TRAIN], 1, "not a UBIU model"),
        (["train", TRAIN, "--lang", "en", "--set", "kk=1", "-o", "out"], 2, "names no single setting"),
        (["train", TRAIN, "--lang", "en", "--set", "k=many", "-o", "out"], 2, "must be a whole number"),
        (
            ["train", TRAIN, "--lang", "en", "--config", "ubiu2010", "--set", 'learner.features=["nope"]', "-o", "out"],
            2,
            "unknown feature",
        ),
        (["train", "empty.conllu", "--lang", "en", "-o", "out"], 1, "no documents"),
        (["train", "story.conllu", "--lang", "en", "-o", "story.conllu"], 2, "would be lost"),
        (["resolve", "story.conllu", "--lang", "en", "-o", "./story.conllu"], 2, "would be lost"),
        (["resolve", "story.conllu", "--lang", "en", "-o", "."], 2, "would replace"),
        (["convert", "story.conllu", "-o", "story.conllu"], 2, "would be lost"),
    ],
)
def test_refusals_leave_no_output(ubiu, arguments, status, message):
    Path("story.conllu").write_bytes(STORY.read_bytes())
    Path("empty.conllu").touch()
    assert message in ubiu(*arguments, status=status).err
    assert not Path("out").exists() and Path("story.conllu").read_bytes() == STORY.read_bytes()


def test_info_keeps_a_long_name_apart_from_its_value(ubiu):
    assert "\nteacher's commit " in ubiu("info", "universal").out
