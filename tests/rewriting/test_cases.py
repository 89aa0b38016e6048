"""Short texts from end to end. They are model-written and model-labelled, and the rules were written beside them."""

import json
from pathlib import Path

import pytest

import ubiu_proj

from ..needs import SHARED, needs_encoder, needs_module, needs_shared

CASES = Path(__file__).with_name("rewrites.jsonl")
#: A few rest on a close call, which any new model may change.
LEAST_SHARE = 0.9


def failures(path, model):
    cases = [case for case in map(json.loads, path.read_text("utf-8").splitlines()) if "rewrite" in case]
    texts = {}
    for lang in {case["lang"] for case in cases}:
        results = ubiu_proj.load(model, lang=lang).stream(case["text"] for case in cases if case["lang"] == lang)
        texts |= {result.text: result.to("text") for result in results}
    return [texts[case["text"]] for case in cases if texts[case["text"]] not in case["rewrite"]], len(cases)


@pytest.mark.parametrize(
    ("path", "model"),
    [
        pytest.param(CASES, "fast", marks=needs_module("spacy", "en_core_web_md")),
        pytest.param(CASES, "accurate", marks=needs_encoder),
        pytest.param(SHARED / "cases/realistic.jsonl", "accurate", marks=[needs_encoder, needs_shared]),
    ],
)
def test_nearly_all_hold(path, model):
    wrong, count = failures(path, model)
    assert len(wrong) <= (1 - LEAST_SHARE) * count, wrong


@needs_encoder
@pytest.mark.parametrize(
    ("text", "ending"),
    [
        (
            "Dmitri Volkov won on Monday. The 61-year-old will buy a boat.",
            "61-year-old [Dmitri Volkov] will buy a boat.",
        ),
        ("Tesla was renowned for his inventions. His patents earned money.", "Tesla's patents earned money."),
    ],
)
def test_a_word_list_does_not_rule_a_person_out(text, ending):
    assert ubiu_proj.load().resolve(text).to("text").endswith(ending)


@needs_encoder
@needs_shared
@pytest.mark.parametrize(
    ("name", "ending"),
    [
        ("front25.md", "---\n\nMaria bought a lamp. Maria put the lamp on Maria's desk."),
        ("head.md", "`<head>` element.\n\nMaria bought a lamp. Maria put the lamp on Maria's desk."),
        ("front_comment.md", "slug: it\n---\n\nShe put it on her desk."),
        ("pdf.txt", "Maria paid for the lamp by cred-\nit card."),
        ("capitals.txt", "SARAH FOLDED THE MAP AND PUT THE MAP IN SARAH'S POCKET."),
    ],
)
def test_markup_with_no_language_or_model_named(name, ending):
    (result,) = ubiu_proj.load().resolve_file(SHARED / "cases/files/markup" / name)
    assert result.to("text").rstrip().endswith(ending)
