"""Edits stand in order, and offsets map across them."""

import random
from itertools import pairwise

import pytest

from ubiu_proj.language.module import load_language
from ubiu_proj.output.findings import Findings
from ubiu_proj.rewriting.edits import Edit
from ubiu_proj.rewriting.rewriter import Rewrite
from ubiu_proj.rewriting.settings import RewriteSettings
from ubiu_proj.text.surface import Surface

from ..helpers import sketch, with_chains


@pytest.mark.parametrize("seed", range(20))
def test_offsets_map_both_ways(seed):
    rng = random.Random(seed)
    text, cuts = "".join(rng.sample("abcdefghijklmnopqrstuvwxyzé😀", 28)), sorted(rng.sample(range(29), 8))
    spans = [(start, rng.choice([start, end])) for start, end in zip(cuts[::2], cuts[1::2], strict=True)]
    whole = Rewrite(text, [Edit(start, end, "#" * rng.randint(1, 5), 1, ()) for start, end in spans])
    for place, letter in enumerate(text):
        edit = next((edit for edit in whole.edits if edit.start <= place < edit.end), None)
        start, end = whole.to_rewritten(place, place + 1)
        assert whole.text[start:end] == edit.text if edit else whole.text[start:end].lstrip("#") == letter
        assert whole.to_original(start, end) == ((edit.start, edit.end) if edit else (place, place + 1))


WORDS = """the/DET/det/PronType=Art this/DET/det/PronType=Dem these/PRON/nsubj/PronType=Dem|Number=Plur it/PRON/obj/_
    her/PRON/nmod:poss/Poss=Yes Tom/PROPN/nsubj/_ Reed/PROPN/flat/_ UN/PROPN/appos/_ "/PUNCT/punct/_ "/PUNCT/punct/_
    lots/NOUN/obj/Number=Plur of/ADP/case/_ ships/NOUN/nmod/Number=Plur and/CCONJ/cc/_ ship/NOUN/conj/_"""


@pytest.mark.parametrize("lang", ["en", "de", "ud"])
def test_any_parse_and_chains_give_edits_in_order(lang):
    rng, language = random.Random(0), load_language(lang)

    def sentence():
        chosen = enumerate(word.split("/") for word in rng.choices(WORDS.split(), k=8))
        return " ".join(f"{w}/{upos}/{n and rng.randint(1, n)}/{rel}/{feats}" for n, (w, upos, rel, feats) in chosen)

    made = 0
    for _ in range(40):
        starts = rng.sample([start for start in range(48) if start % 8 < 6], 18)
        spans = [(start, start + rng.randint(0, 2)) for start in starts]
        document = with_chains(sketch(*(sentence() for _ in range(6))), *(sorted(spans[n::3]) for n in range(3)))
        edits = Findings(Surface(document, language)).rewrite(RewriteSettings(0, chunk=1)).edits
        assert all(before.end <= edit.start for before, edit in pairwise(edits))
        made += len(edits)
    assert made > 20
