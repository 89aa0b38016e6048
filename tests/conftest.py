from types import SimpleNamespace

import pytest

import ubiu_proj
from ubiu_proj.base.files import cache_folder
from ubiu_proj.cli import run

from .helpers import TRAIN
from .needs import REPOSITORY


@pytest.fixture(scope="session")
def encoders():
    """Converting the real encoder takes a while, so all tests use the user's own converted ones."""
    return cache_folder("encoders")


@pytest.fixture(autouse=True)
def private_cache(tmp_path_factory, monkeypatch, encoders):
    monkeypatch.setenv("UBIU_CACHE", str(cache := tmp_path_factory.mktemp("cache")))
    (cache / "encoders").symlink_to(encoders)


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


@pytest.fixture(scope="session")
def tiny_encoder():
    """A random encoder of two narrow layers, whose subwords are the words of the examples."""
    return REPOSITORY / "tests/store/format2/encoder"


@pytest.fixture(scope="session")
def neural_model(tmp_path_factory, tiny_encoder):
    """A reader that is trained from nothing, its encoder included."""
    path = tmp_path_factory.mktemp("models") / "accurate.ubiu"
    network = {"encoder": str(tiny_encoder), "start_from": "none", "size": 64, "tune_encoder": True, "k": 8}
    run = {"epochs": 160, "step_size": 400, "rate": 0.006, "encoder_rate": 0.004, "masked": 0.03}
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("UBIU_THREADS", "1")  # such small products only wait for each other
        ubiu_proj.train(ubiu_proj.read(TRAIN)[:9], "en", config="accurate", settings=network | run).save(path)
    return path
