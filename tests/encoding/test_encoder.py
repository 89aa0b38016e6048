import random
import shutil

import numpy as np
import pytest

import ubiu_proj
from ubiu_proj.base.errors import UbiuError, UsageError
from ubiu_proj.encoding.checkpoint import Checkpoint, Pretrained, pin
from ubiu_proj.encoding.encoder import Encoder, usable_device
from ubiu_proj.encoding.tokenising import Tokeniser
from ubiu_proj.encoding.vocabulary import load_vocabulary
from ubiu_proj.encoding.windows import windows
from ubiu_proj.store.bundled import model_path
from ubiu_proj.store.model_file import load_model

from ..helpers import TRAIN
from ..needs import needs_encoder, needs_neural

IDS = np.arange(4, 40)


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("UBIU_CACHE", str(tmp_path / "cache"))
    load_vocabulary.cache_clear()
    yield tmp_path / "cache/encoders"
    load_vocabulary.cache_clear()


@needs_neural
def test_the_graph_computes_what_transformers_does(tiny_encoder):
    import torch
    from transformers import AutoModel

    encoder = Encoder(pin(str(tiny_encoder), 8), {}, exact=True)
    ids = encoder.vocabulary.subwords([" ".join(ubiu_proj.read(TRAIN)[0].form[:9])])[0].ids
    expected = AutoModel.from_pretrained(tiny_encoder)(torch.tensor([[0, *ids, 2]])).last_hidden_state[0, 1:-1]
    assert encoder.states(ids) == pytest.approx(expected.detach().numpy(), abs=0.02)


@pytest.mark.parametrize("longest, context", [(42, (64, 32)), (512, (64, 32)), (512, (32, 8))])
def test_windows_give_each_subword_once(longest, context):
    for length in np.random.default_rng(0).integers(1, 3000, 200).tolist():
        found = windows(length, longest, context)
        assert [n for window in found for n in range(window.first, window.last)] == list(range(length))
        assert all(w.start <= w.first and w.last <= w.end <= w.start + longest - 2 for w in found)


def test_the_encoder_is_pinned_and_then_needs_no_source(tiny_encoder, tmp_path, cache):
    folder = shutil.copytree(tiny_encoder, tmp_path / "encoder")
    checkpoint = pin(str(folder), 2)
    with pytest.raises(UbiuError, match="its digest differs"):
        Encoder(Checkpoint(checkpoint.name, 2, "0" * 64), {})
    states = Encoder(checkpoint, {}).states(IDS)
    (folder / "model.safetensors").unlink()
    assert (Encoder(checkpoint, {}).states(IDS) == states).all()
    with pytest.raises(UbiuError, match=r"lacks model\.safetensors"):
        Encoder(checkpoint, {}, exact=True)


@pytest.mark.parametrize("damage", ["zeroed", "truncated", "missing"])
@pytest.mark.parametrize("name", ["graph.onnx", "subwords.table.npy", "tokenizer.json"])
def test_a_damaged_cache_is_made_anew(tiny_encoder, cache, monkeypatch, name, damage):
    monkeypatch.setattr("ubiu_proj.encoding.cache._BLOCK", 256)  # so that most of the table is not checked at the start
    checkpoint = pin(str(tiny_encoder), 2)
    states = Encoder(checkpoint, {}).states(IDS)
    load_vocabulary.cache_clear()
    (path,) = cache.glob(f"*/{name}")
    whole = path.read_bytes()
    path.unlink()
    if damage != "missing":
        path.write_bytes(whole[:512].ljust(len(whole) * (damage == "zeroed"), b"\0"))
    (cache / "tmp_of_a_killed_run").mkdir()
    assert (Encoder(checkpoint, {}).states(IDS) == states).all()
    assert path.read_bytes() == whole and not list(cache.glob("tmp*"))


def test_a_gpu_that_is_only_listed_is_not_used(monkeypatch):
    import onnxruntime

    if usable_device(None) == "cuda":
        pytest.skip("this machine has one")
    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: ["CUDAExecutionProvider"])
    assert usable_device(None) == "cpu"
    with pytest.raises(UsageError, match="finds no GPU"):
        usable_device("cuda")


@needs_encoder
def test_a_short_text_is_cut_as_the_whole_tokeniser_cuts_it():
    folder = load_vocabulary(load_model(model_path("accurate")).reader.encoder).tokeniser._folder
    rng, whole = random.Random(0), Tokeniser(folder)
    whole.cut(["<mask>"])
    parts = [
        *ubiu_proj.read(TRAIN)[0].form,
        " ",
        "  ",
        "…",
        "½",
        "e\u0301",
        "\U000e0100",
        "𓀀",
        "彼は",
        "Привет",
        "سلام",
        "\0",
    ]
    for _ in range(25):
        texts, short = ["".join(rng.choices(parts, k=rng.randrange(40))) for _ in range(2)], Tokeniser(folder)
        assert list(short.cut(texts)) == list(whole.cut(texts)) and whole._whole and not short._whole


@needs_encoder
def test_training_from_nothing_finds_the_files_that_resolving_fetched(tmp_path, monkeypatch):
    """Those are fetched by their commit, which leaves the hub's cache without a record of `main`."""
    import huggingface_hub

    checkpoint = load_model(model_path("accurate")).reader.encoder
    fetched = Pretrained(checkpoint).folder.parent
    (repository := tmp_path / fetched.parent.name).mkdir()
    (repository / "snapshots").symlink_to(fetched)
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", None)
    assert pin(checkpoint.name, checkpoint.layers) == checkpoint
