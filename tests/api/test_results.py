import gc
import json
import pickle
import weakref
from pathlib import Path

import pytest

import ubiu_proj
from ubiu_proj.resolve.resolver import Resolver

from ..helpers import STORY, TRAIN
from ..needs import needs_module
from ..resolve.test_input_check import DUTCH

needs_parser = needs_module("spacy", "en_core_web_md")
TEXT = "Maria bought a lamp. She put it on her desk."


@pytest.fixture(scope="module")
def english():
    return ubiu_proj.load("en")


def applied(text, edits):
    for edit in reversed(edits):
        text = text[: edit["start"]] + edit["text"] + text[edit["end"] :]
    return text


def test_explaining_the_latest_batch_does_not_resolve_again(english, monkeypatch):
    earlier = english.resolve_file(TRAIN)[1]
    features = weakref.ref(english._latest[0].analysis.heads.batch)
    latest = english.resolve_file(TRAIN)[1]
    gc.collect()
    assert features() is None
    mention = latest.chains[0].mentions[1]
    expected = earlier.explain(mention)
    monkeypatch.delattr(Resolver, "run")
    assert latest.explain(mention) == expected


def test_a_pickle_is_small_and_still_works(english):
    result = english.resolve_file(STORY)[0]
    mention = result.chains[0].mentions[1]
    explanation, data = result.explain(mention), pickle.dumps(result)
    copy = pickle.loads(data)
    assert len(data) < 100_000 and copy.to_json() == result.to_json() and copy.explain(mention) == explanation
    assert copy.to("text", min_confidence=0) == result.to("text", min_confidence=0) != result.text


@pytest.mark.parametrize("format", ["conllu", "semeval", "conll2012", "jsonl", "text", "html"])
def test_a_result_writes_what_the_command_writes(ubiu, english, format):
    assert english.resolve_file(STORY)[0].to(format) == ubiu("resolve", STORY, "--lang", "en", "--to", format).out


@needs_parser
@pytest.mark.parametrize("options", [[], ["--min-confidence", 0], ["--only-distant"], ["--chunk", 21]])
def test_records_keep_their_keys_and_their_edits_give_the_rewrite(ubiu, options):
    text = f"😀 {TEXT}\r\n"
    Path("in.jsonl").write_text(json.dumps({"id": 7, "text": text, "tags": ["a"]}))
    record = json.loads(ubiu("resolve", "in.jsonl", "--lang", "en", *options).out)
    assert record["id"] == 7 and record["tags"] == ["a"] and record["edits"][0]["sources"][0][1] == 7
    assert applied(text, record["edits"]) == ubiu("resolve", "in.jsonl", "--lang", "en", "--to", "text", *options).out
    chain = record["chains"][0]
    assert (chain["name"], chain["type"], chain["representative"]) == ("Maria", "person", record["char_clusters"][0][0])
    assert len(chain["confidences"]) == len(record["clusters"][0])
    assert "".join(chunk["text"] for chunk in record["chunks"]) == applied(text, record["edits"])
    assert [edit for chunk in record["chunks"] for edit in chunk["edits"]] == record["edits"]


@needs_parser
@pytest.mark.parametrize("chunk", [None, 35])
def test_a_dict_is_the_line_of_jsonl(english, chunk):
    result = english.resolve({"id": 7, "text": TEXT})
    record = result.to_dict(chunk=chunk)
    assert record == json.loads(result.to("jsonl", chunk=chunk)) == json.loads(result.to_json(chunk=chunk))
    maria = record["chunks"][-1]["entities"][0]
    assert (maria["name"], maria["type"], maria["spans"][-2:]) == ("Maria", "person", [[21, 24], [35, 38]])


@pytest.fixture(scope="module")
def nlp():
    import spacy

    pipeline = spacy.load("en_core_web_md")
    pipeline.add_pipe("ubiu", config={"min_confidence": 0})
    return pipeline


@needs_parser
def test_the_component_has_the_names_of_fastcoref_and_coreferee(nlp):
    doc = nlp(TEXT, component_cfg={"ubiu": {"resolve_text": True}})
    assert (
        doc._.resolved_text
        == applied(TEXT, doc._.coref_edits)
        == "Maria bought a lamp. Maria put the lamp on Maria's desk."
    )
    assert doc._.coref_clusters == [[(0, 5), (21, 24), (35, 38)], [(13, 19), (29, 31)]]
    chains = doc._.coref_chains
    assert chains.pretty_representation == "0: Maria(0), She(5), her(9); 1: lamp(3), it(7)"
    assert chains.resolve(doc[7]) == [doc[3]] and chains.resolve(doc[3]) is None
    assert doc[7]._.coref_chains[0].representative.text == "a lamp" and 0 < chains[1][1].confidence < 1


@needs_parser
def test_a_foreign_document_stops_no_pipeline(nlp):
    docs = list(nlp.pipe([TEXT, DUTCH, TEXT, TEXT], n_process=2, batch_size=2))
    assert [len(doc._.coref_chains) for doc in docs] == [2, 0, 2, 2] and docs[1]._.resolved_text == DUTCH


@needs_parser
def test_addresses_in_a_pipelines_own_tokens_stay(nlp):
    text = "Maria wrote a handler. It calls it.next() and `it` in src/it/her."
    assert nlp(text)._.resolved_text.endswith("it.next() and `it` in src/it/her.")


@needs_parser
def test_a_result_has_its_cast_and_quotations(english):
    result = english.resolve('"Come in," said Maria.\n\n"Thank you," said Peter.')
    assert {character.name for character in result.cast} == {"Maria", "Peter"}
    assert [quotation.speaker for quotation in result.quotations] == ["Maria", "Peter"]


@pytest.mark.parametrize("name", ubiu_proj.__all__)
def test_each_public_name_can_be_imported(name):
    assert getattr(ubiu_proj, name).__name__ == name
