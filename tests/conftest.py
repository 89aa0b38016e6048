from types import SimpleNamespace

import pytest

import ubiu_proj
from ubiu_proj.cli import run

from .helpers import TRAIN


@pytest.fixture(autouse=True)
def private_cache(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("UBIU_CACHE", str(tmp_path_factory.mktemp("cache")))


@pytest.fixture
def ubiu(capsys, tmp_path, monkeypatch):
    """Runs a command in a scratch folder and checks its exit status."""
    monkeypatch.chdir(tmp_path)

    def call(*arguments, status=0):
        code = run(list(map(str, arguments)))
        out, err = capsys.readouterr()
        assert code == status, err
        return SimpleNamespace(out=out, err=err)

    return call


def _trained(folder, config):
    path = folder.mktemp("models") / f"{config}.ubiu"
    ubiu_proj.train(TRAIN, "en", config=config).save(path)
    return path


@pytest.fixture(scope="session")
def small_model(tmp_path_factory):
    return _trained(tmp_path_factory, "default")


@pytest.fixture(scope="session")
def paper_model(tmp_path_factory):
    return _trained(tmp_path_factory, "ubiu2010")
