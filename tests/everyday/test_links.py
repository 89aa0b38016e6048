"""Two mentions that must, or must not, share a chain. The cases are model-written and model-labelled.

They only guard against regressions: the short training texts are of the same kinds, and rules were written beside them.
"""

import json
import re
from pathlib import Path

import pytest

from benchmarks.typed import entity_at
from ubiu_proj.formats.raw import RawDocument
from ubiu_proj.resolve.loading import load_resolver

from ..needs import needs_encoder, needs_module

_PIPELINES = [f"{code}_core_news_md" for code in ("de", "es", "ca", "it", "fr", "nl")]


def entity_of(document, phrase, occurrence):
    whole_words = list(re.finditer(rf"(?<!\w){re.escape(phrase)}(?!\w)", document.text))
    start, end = (whole_words or list(re.finditer(re.escape(phrase), document.text)))[occurrence - 1].span()
    return entity_at(document, start, end)


def holds(case, document):
    one, other = (entity_of(document, *place) for place in case.get("same") or case["different"])
    return (one is not None and one == other) == ("same" in case)


@pytest.mark.parametrize(
    ("file", "model", "least_share"),
    [
        pytest.param("en.jsonl", "fast", 0.88, marks=needs_module("spacy", "en_core_web_md")),
        pytest.param("other.jsonl", "fast", 0.87, marks=needs_module("spacy", *_PIPELINES)),
        pytest.param("en.jsonl", "accurate", 0.92, marks=needs_encoder),
        pytest.param("other.jsonl", "accurate", 0.92, marks=needs_encoder),
    ],
)
def test_nearly_all_hold(file, model, least_share):
    cases, failed = list(map(json.loads, Path(__file__).with_name(file).read_text("utf-8").splitlines())), []
    for lang in sorted({case["lang"] for case in cases}):
        resolver, chosen = load_resolver(model, lang), [case for case in cases if case["lang"] == lang]
        documents = resolver.resolve(resolver.parsed(RawDocument("text", "case", 1, case["text"]) for case in chosen))
        failed += [case["text"] for case, found in zip(chosen, documents, strict=True) if not holds(case, found)]
    assert len(failed) <= (1 - least_share) * len(cases), failed
