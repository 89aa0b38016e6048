import json
from pathlib import Path

import pytest

import ubiu_proj

from ..needs import needs_module

needs_parser = needs_module("spacy", "en_core_web_md")
TEXT = "Maria bought a lamp. She put it on her desk."
TOKENS = [["Maria", "bought", "a", "lamp", "."], ["She", "put", "it", "on", "her", "desk", "."]]


@pytest.fixture(scope="module")
def english():
    return ubiu_proj.load("en")


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (None, "cannot resolve NoneType"),
        (b"Maria left.", "decode it"),
        (Path("story.txt"), "resolve_file"),
        ("Maria \ud83d left.", "surrogate pair at offset 6"),
        ([["Maria", "\ud83d"]], "surrogate"),
        (["Maria left.", "Tom came."], "call stream"),
        ([["Maria", 3]], "list of strings"),
        ({"id": 7}, '7: a dict needs "text"'),
        ({"sentences": TOKENS, "speakers": ["Ann"]}, "one speaker for each"),
    ],
)
def test_what_cannot_be_resolved_gets_a_remedy(english, source, message):
    with pytest.raises(ubiu_proj.UbiuError, match=message):
        english.resolve(source)


def test_an_unknown_engine_is_refused():
    with pytest.raises(ubiu_proj.UbiuError, match="unknown engine 'typo'"):
        ubiu_proj.load("en", engine="typo")


@needs_parser
def test_all_kinds_of_source_mix_in_one_stream(english):
    import spacy

    from ubiu_proj.language.module import load_language
    from ubiu_proj.parsing.pipelines import load_pipeline

    parsed = load_pipeline(tuple(load_language("en").spacy))(TEXT)
    record = {"id": "a", "text": TEXT, "year": 1}
    results = list(english.stream([TEXT, record, parsed, TOKENS, TOKENS[0] + TOKENS[1], spacy.blank("en")(TEXT), TEXT]))
    assert [[m.text for m in result.chains[0].mentions] for result in results] == [["Maria", "She", "her"]] * 7
    assert [results[n].document.name for n in (0, 1, 6)] == ["text1", "a", "text7"]
    assert json.loads(results[1].to("jsonl")).items() >= record.items()


@needs_parser
@pytest.mark.parametrize("speakers", [["Ann", "Bob"], [["Ann"] * 5, ["Bob"] * 7]])
def test_speakers_by_sentence_or_by_token(english, speakers):
    sentences = english.resolve(TOKENS, speakers).document.sentences
    assert [sentence.comment("speaker") for sentence in sentences] == ["Ann", "Bob"]
