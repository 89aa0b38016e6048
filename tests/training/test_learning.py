import json

import pytest

import ubiu_proj
from ubiu_proj.store.bundled import model_path
from ubiu_proj.store.model_file import load_model, model_bytes

from ..helpers import STORY, TRAIN, chains_of, with_chains
from ..needs import SHARED, needs_shared


@pytest.mark.parametrize("name", ["en", "universal"])
def test_a_correction_counts_even_where_the_pair_was_pruned_and_can_be_forgotten(name, tmp_path):
    model, story = ubiu_proj.load(name), ubiu_proj.read(STORY)[0]
    result = model.resolve(story)
    harbour = result.explain(result.text.index("harbour"))
    assert all(candidate.score is None for candidate in harbour.candidates if "cousin" in candidate.text)
    corrected = with_chains(story, [(5, 6), (12, 13)], [0, 8])
    taught = model.learn([corrected])
    assert [chain for chain in chains_of(taught.resolve(story).document) if len(chain) > 1] == chains_of(corrected)
    voter = taught.resolve(story).explain(result.text.index("harbour")).candidates[0].voters[0]
    assert voter.is_correction and voter.distance == 0
    taught.learn([corrected]).forget("story").save(tmp_path / "model")
    assert (tmp_path / "model").read_bytes() == model_bytes(load_model(model_path(name)))


def test_learn_and_forget_on_the_command_line(ubiu):
    ubiu("learn", "en", TRAIN, "-o", "model")
    assert json.loads(ubiu("test", TRAIN, "-m", "model", "--json").out)["conll"] > 97
    ubiu("learn", "model", "--forget", "bakery", "-o", "model")
    assert "bakery" not in ubiu("info", "model").out and "violin" in ubiu("info", "model").out
    assert "no document 'bakery'" in ubiu("learn", "model", "--forget", "bakery", "-o", "model", status=1).err


@needs_shared
def test_learning_halves_the_error_and_spares_other_documents():
    documents, model = ubiu_proj.read(SHARED / "corpora/en_gum/dev.conllu"), ubiu_proj.load("en")
    taught = model.learn(documents[::3])

    def scores(key):
        return [
            ubiu_proj.score(key, [result.document for result in own.stream(key)])["conll"] for own in (model, taught)
        ]

    (before, after), (others_before, others_after) = scores(documents[::3]), scores(documents[1::3])
    assert 100 - after < (100 - before) / 2 and others_after > others_before - 1
