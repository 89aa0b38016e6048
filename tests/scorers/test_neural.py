import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import ubiu_proj
from ubiu_proj.base.errors import UbiuError
from ubiu_proj.formats import write_documents
from ubiu_proj.scorers.neural.checkpoint import Checkpoint, converted, pin
from ubiu_proj.scorers.neural.encoder import Encoder
from ubiu_proj.store.model_file import load_model

from ..helpers import STORY, TRAIN, chains_of, sketch, text_of, with_chains
from ..needs import needs_neural

pytestmark = needs_neural


def test_the_graph_computes_what_transformers_does(tiny_encoder):
    import torch
    from tokenizers import Tokenizer
    from transformers import AutoModel

    words = ubiu_proj.read(TRAIN)[0].form[:6]
    ids = Tokenizer.from_file(str(tiny_encoder / "tokenizer.json")).encode(" ".join(words)).ids
    expected = AutoModel.from_pretrained(tiny_encoder)(torch.tensor([ids])).last_hidden_state[0, 1:-1].detach().numpy()
    found = Encoder(pin(str(tiny_encoder), 8)).encode(text_of(sketch(" ".join(f"{w}/X/0/root" for w in words))))
    assert np.corrcoef(found.ravel(), expected.ravel())[0, 1] > 0.995


def test_every_word_of_a_long_sentence_gets_a_vector_and_the_cache_gives_the_same(tiny_encoder):
    forms = ubiu_proj.read(TRAIN)[0].form
    batch = text_of(sketch(" ".join(f"{forms[n % 7]}/X/{min(n, 1)}/dep" for n in range(300)), "a/X/0/root"))
    encoder = Encoder(pin(str(tiny_encoder), 2))
    fresh, kept, cached = (encoder.encode(batch, keep) for keep in (False, True, True))
    assert fresh.any(1).all() and (fresh == kept).all() and (kept == cached).all()


def test_the_encoder_is_pinned_and_then_needs_no_source(tiny_encoder, tmp_path):
    folder = shutil.copytree(tiny_encoder, tmp_path / "encoder")
    checkpoint = pin(str(folder), 2)
    with pytest.raises(UbiuError, match="its digest differs"):
        converted(Checkpoint(checkpoint.name, 2, "0" * 64), exact=False)
    ready = converted(checkpoint, exact=False)
    (folder / "model.safetensors").unlink()
    assert converted(checkpoint, exact=False) == ready
    with pytest.raises(UbiuError, match=r"lacks model\.safetensors"):
        converted(checkpoint, exact=True)


def test_it_resolves_new_documents_alike_alone_together_and_in_workers(ubiu, neural_model):
    key, model = ubiu_proj.read(TRAIN)[9:], ubiu_proj.load(neural_model)
    together = [result.document for result in model.stream(key)]
    assert ubiu_proj.score(key, together)["conll"] > 55
    assert [chains_of(model.resolve(document).document) for document in key] == list(map(chains_of, together))
    assert ubiu("resolve", TRAIN, "-m", neural_model, "--jobs", 2).out == ubiu("resolve", TRAIN, "-m", neural_model).out


def test_the_neighbours_decide(neural_model):
    resolver = ubiu_proj.load(neural_model)._resolver
    resolution = resolver.run(ubiu_proj.read(STORY))
    stored, pairs = resolver.model.memory, resolution.analysis.pairs
    for key, share, near in zip(pairs.key, resolution.links.share, resolver.memory.neighbours(pairs), strict=True):
        assert near.distances == pytest.approx(np.linalg.norm(stored.keys[near.rows].astype(float) - key, axis=1) / 100)
        assert share == pytest.approx(
            near.votes[stored.instances.labels[near.rows].equals("yes")].sum() / near.votes.sum()
        )


def test_explaining_and_learning(ubiu, neural_model):
    assert "Linked to" in json.loads(ubiu("explain", STORY, "2:1", "-m", neural_model, "--json").out)[0]["summary"]
    corrected = with_chains(ubiu_proj.read(STORY)[0], [(5, 6), (12, 13)])
    taught = ubiu_proj.load(neural_model).learn([corrected])
    assert chains_of(taught.resolve(corrected).document) == chains_of(corrected)
    taught.forget("story").save("again")
    assert Path("again").read_bytes() == neural_model.read_bytes()


def test_training_goes_on_from_a_model_and_a_sweep_compares_metrics(ubiu, neural_model, tiny_encoder):
    for name, documents in (("train", slice(9)), ("dev", slice(9, 12))):
        write_documents(ubiu_proj.read(TRAIN)[documents], f"en_small/{name}.conllu", "conllu")
    options = ["--config", "accurate", "--set", f"encoder={tiny_encoder}", "--set", "effort=0.1"]
    ubiu("train", "en_small", "--lang", "en", *options, "--from", neural_model, "-o", "next")
    before, after = (load_model(path).networks.pairs.members[0]["head"].ravel() for path in (neural_model, "next"))
    assert 0.9 < np.corrcoef(before, after)[0, 1] < 1
    results = json.loads(ubiu("sweep", "en_small", *options, "-k", "3,9", "--metric", "cosine,euclidean", "--json").out)
    assert len(results["results"]) == 4 and all(row["average"] > 40 for row in results["results"])
