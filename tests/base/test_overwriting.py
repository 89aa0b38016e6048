import os
import shutil
from pathlib import Path

import pytest

import ubiu_proj
from ubiu_proj.base.files import read_text, write_text
from ubiu_proj.base.overwriting import guarding

from ..helpers import STORY, TRAIN
from ..needs import REPOSITORY


@pytest.fixture
def files(ubiu, paper_model):
    shutil.copy(STORY, "story.conllu")
    shutil.copy(paper_model, "model")
    shutil.copy(REPOSITORY / "configs" / "ubiu2010.toml", "config.toml")
    Path("base.toml").write_text('extends = "en"\n')
    Path("en.toml").write_text('extends = "./base.toml"\n')
    os.link("story.conllu", "link.conllu")
    return {path: path.read_bytes() for path in Path().iterdir()}


@pytest.mark.parametrize(
    "command",
    [
        "resolve story.conllu -m model --lang ./en.toml -o en.toml",
        "resolve story.conllu -m model --lang ./en.toml -o base.toml",
        "resolve story.conllu -m model -o model",
        "resolve story.conllu -m model -o link.conllu",
        "resolve - -m model -o story.conllu",
        "resolve . -m model -o story.conllu",
        "convert - -o story.conllu",
        "instances story.conllu --lang en --config config.toml -o config.toml",
        "test story.conllu -m model -o model",
        "learn model story.conllu -o story.conllu",
        "learn model story.conllu --lang ./en.toml -o base.toml",
    ],
)
def test_no_file_that_a_command_reads_is_replaced(ubiu, files, monkeypatch, command):
    with open("story.conllu") as redirected:
        monkeypatch.setattr("sys.stdin", redirected)
        assert "would be lost" in ubiu(*command.split(), status=2).err
    assert {path: path.read_bytes() for path in Path().iterdir()} == files


def test_an_output_that_no_option_names_is_checked_too(ubiu, files):
    Path("out").mkdir()
    shutil.copy("config.toml", "out/best.toml")
    with guarding(), pytest.raises(ubiu_proj.UbiuError, match="would be lost"):
        write_text("out/best.toml", read_text("out/best.toml") + "# changed")
    assert Path("out/best.toml").read_bytes() == files[Path("config.toml")]


def test_learn_and_python_may_replace_a_model(ubiu, files):
    ubiu("learn", "model", TRAIN, "-o", "model")
    learned = Path("model").read_bytes()
    ubiu_proj.load("model").forget(ubiu_proj.read(TRAIN)[0].name).save("model")
    assert files[Path("model")] != learned != Path("model").read_bytes()
