import json
import math

import pytest

from ubiu_proj.output.terminal import coloured_chains

from ..helpers import STORY, TRAIN, sketch, with_chains


@pytest.mark.parametrize(("model", "decay"), [("small_model", 2), ("paper_model", 0)])
def test_the_score_can_be_recomputed_from_the_examples_shown(ubiu, request, model, decay):
    explanations = json.loads(ubiu("explain", STORY, "her", "-m", request.getfixturevalue(model), "--json").out)
    voted = [candidate for own in explanations for candidate in own["candidates"] if candidate["score"] is not None]
    assert len(explanations) == 3 and len(voted) > 3
    for candidate in voted:
        votes = [(math.exp(-decay * v["distance"]), v["coreferent"]) for v in candidate["voters"]]
        assert candidate["score"] == pytest.approx(sum(w for w, yes in votes if yes) / sum(w for w, _ in votes))


def test_precedents_are_shown_in_their_sentences(ubiu, small_model):
    shown = ubiu("explain", STORY, "story-2:1", "-m", small_model, "--corpus", TRAIN, "--votes").out
    assert "Linked to" in shown and "same: " in shown and "different: " in shown
    assert "[She]" in shown or "[He]" in shown


def test_why_there_is_no_link(ubiu):
    assert "does not take this word" in ubiu("explain", STORY, "1:8", "--lang", "en").out
    assert "Not linked." in ubiu("explain", STORY, "1:1", "--lang", "en").out
    assert "pruned before the vote" in ubiu("explain", STORY, "4:7", "--lang", "en", "--votes", "--candidates", 99).out
    assert "found no" in ubiu("explain", STORY, "9:9", "--lang", "en", status=1).err


def test_the_list_of_chains_has_the_spaces_of_the_text():
    words = "核/NOUN/2/compound/_/SpaceAfter=No 兵器/NOUN/0/root それ/PRON/2/dep"
    assert coloured_chains(with_chains(sketch(words), [(0, 1), 2])).endswith("  核兵器 = それ\n")


def test_words_cannot_steer_the_terminal():
    shown = coloured_chains(with_chains(sketch("a\x1b[2J/NOUN/0/root it/PRON/1/dep"), [0, 1]))
    assert "\x1b[36m" in shown and "\x1b[2J" not in shown
