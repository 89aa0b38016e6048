from types import SimpleNamespace

import pytest

import ubiu_proj
from ubiu_proj.base.files import cache_folder
from ubiu_proj.cli import run

from .helpers import TRAIN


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
def tiny_encoder(tmp_path_factory):
    """A folder with a random encoder of two narrow layers, whose subwords are the words of the examples."""
    import torch
    from tokenizers import Tokenizer, models, pre_tokenizers, processors
    from transformers import RobertaConfig, RobertaModel

    folder = tmp_path_factory.mktemp("encoder")
    words = dict.fromkeys(["<s>", "<pad>", "</s>", "<unk>", *(form for d in ubiu_proj.read(TRAIN) for form in d.form)])
    tokenizer = Tokenizer(models.WordLevel({word: n for n, word in enumerate(words)}, "<unk>"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.post_processor = processors.RobertaProcessing(("</s>", 2), ("<s>", 0), trim_offsets=False)
    tokenizer.save(str(folder / "tokenizer.json"))
    sizes = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 64}
    torch.manual_seed(0)
    settings = RobertaConfig(vocab_size=len(words), max_position_embeddings=42, initializer_range=0.2, **sizes)
    RobertaModel(settings).save_pretrained(folder)
    return folder


@pytest.fixture(scope="session")
def neural_model(tmp_path_factory, tiny_encoder):
    path = tmp_path_factory.mktemp("models") / "accurate.ubiu"
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("UBIU_CACHE", str(tmp_path_factory.mktemp("cache")))
        settings = {"encoder": str(tiny_encoder), "start_from": "none", "k": 8, "size": 64, "rate": 0.004, "epochs": 60}
        ubiu_proj.train(ubiu_proj.read(TRAIN)[:9], "en", config="accurate", settings=settings).save(path)
    return path
