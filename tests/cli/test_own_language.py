"""The manual's walk from raw text to a resolver of one's own, in a language with no module and no labels."""

import json
from pathlib import Path

import pytest
import tomli_w

import ubiu_proj
from ubiu_proj.evaluation.pronoun_check import drafted_rules, pronoun_gaps
from ubiu_proj.formats import write_documents
from ubiu_proj.language.module import load_language

from ..helpers import sketch, with_chains, worded_chains
from ..needs import needs_encoder, needs_module

pytestmark = needs_encoder
#: Model-written.
PORTUGUESE = [
    "A Joana comprou uma casa. Ela pintou a casa de azul. O Rui visitou a Joana e elogiou a casa.",
    "O Pedro encontrou um gato. Ele levou o gato ao veterinário. O gato gostou do Pedro.",
    "A empresa contratou a Inês. Ela dirige um projeto. O projeto custa caro à empresa.",
]


@pytest.fixture
def texts(ubiu):
    Path("textos").mkdir()
    for number, text in enumerate(PORTUGUESE):
        Path(f"textos/{number}.txt").write_text(text, "utf-8")


def test_project_train_correct_and_learn(ubiu, texts):
    ubiu("project", "textos", "--lang", "pt", "-o", "projected.conllu")
    ubiu("train", "projected.conllu", "--lang", "pt", "-o", "pt.ubiu")
    assert ubiu_proj.load("pt.ubiu").resolve(PORTUGUESE[0]).chains
    first = ubiu_proj.read("projected.conllu")[0]
    first.entities = [entity for entity in first.entities if "casa" in first.words_of(entity.mentions[0])]
    write_documents([first], "corrected.jsonl", "jsonl")  # which has no parse
    ubiu("learn", "accurate", "corrected.jsonl", "-o", "mine.ubiu")
    learned = ubiu_proj.load("mine.ubiu").resolve(PORTUGUESE[0]).document
    assert worded_chains(learned) == [["uma casa", "a casa", "a casa"]]


@needs_module("spacy", "en_core_web_md")
def test_setting_1_writes_what_the_other_commands_take(ubiu):
    Path("pt.txt").write_text("O Pedro tem um cão.\nO cão adora o Pedro.\nO Pedro tem uma casa.\n", "utf-8")
    Path("en.txt").write_text("Pedro has a dog.\nThe dog loves Pedro.\nPedro has a house.\n")
    options = ["--setting", 1, "--translation", "en.txt", "--aligner", "embedding"]
    ubiu("project", "pt.txt", "--lang", "pt", *options, "-o", "bare.conllu")
    assert not ubiu_proj.read("bare.conllu")[0].is_parsed
    ubiu("train", "bare.conllu", "--lang", "pt", "--config", "ubiu2010", "-o", "pt.ubiu")
    assert "documents learned: 1" in ubiu("learn", "accurate", "bare.conllu", "-o", "mine.ubiu").err


def test_a_module_is_drafted_from_chains_and_then_misses_nothing_there(ubiu):
    """A possessive that its parse calls a plain determiner, and a pronoun that has no number."""
    sentence = (
        "Ani/PROPN/2/nsubj/Number=Sing baca/VERB/0/root buku/NOUN/2/obj nya/DET/3/det dia/PRON/2/obl/PronType=Prs"
    )
    resolved = [with_chains(sketch(*[sentence] * 3), [node for node in range(15) if node % 5 in (0, 3, 4)])]
    gaps = pronoun_gaps(load_language("ud"), resolved)
    assert {gap.word: gap.lacks for gap in gaps} == {
        "nya": "pronoun, personal, possessive, number Sg, person 3",
        "dia": "number Sg, person 3",
    }
    Path("id.toml").write_text(tomli_w.dumps(drafted_rules(gaps)))
    assert not pronoun_gaps(load_language("id.toml"), resolved)


def test_lang_needs_no_labels(ubiu, texts):
    assert "Drafted rules for" in ubiu("lang", "new", "pt", "--from", "textos").out
    assert json.loads(ubiu("lang", "check", "pt.toml", "textos", "--json").out) == {"missed": []}
