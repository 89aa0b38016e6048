import json
from pathlib import Path

import pytest

import ubiu_proj
from ubiu_proj.language.module import load_language
from ubiu_proj.parsing import spacy_parser as parsing

from ..cli.test_commands import validate
from ..helpers import TRAIN
from ..needs import SHARED, needs_module, needs_shared

pytestmark = needs_module(
    "spacy", *(load_language(code).spacy[0] for code in ("en", "es", "ca", "it", "de", "nl", "fr"))
)
TEXT = "Maria bought a lamp. She put it on her desk."


@pytest.fixture(scope="module")
def english():
    return ubiu_proj.load(lang="en")


def words(result):
    return [[mention.text for mention in chain.mentions] for chain in result.chains]


def test_offsets_index_the_users_own_text(ubiu):
    text = "  😀 Maria  bought\r\na\u00a0lamp.\r\n\r\n\tShe put it on her desk."
    Path("story.txt").write_bytes(text.encode())
    record = json.loads(ubiu("resolve", "story.txt", "--lang", "en", "--to", "jsonl").out)
    assert record["text"] == text
    assert ["a\u00a0lamp", "it"] in [[text[start:end] for start, end in chain] for chain in record["char_clusters"]]


def test_rewriting_and_text_with_nothing_to_do(english):
    assert english.resolve(TEXT).to("text", 0) == "Maria bought a lamp. Maria put the lamp on Maria's desk."
    for text in ("", " \n", "Rain  fell.\r\n", "The man stopped mid-wo"):
        assert english.resolve(text).to("text") == text


def test_text_past_spacys_length_limit(english, monkeypatch):
    monkeypatch.setattr(parsing.load_pipeline(tuple(load_language("en").spacy)), "max_length", 10_001)
    result = english.resolve(f"{TEXT} " * 300)
    assert max(map(len, words(result))) > 600


@pytest.mark.parametrize(
    ("lang", "text", "chain"),
    [
        ("de", "Maria kaufte einen Hut. Sie trug ihn jeden Tag.", ["Maria", "Sie"]),
        ("nl", "Jan kocht een boek. Hij las het in zijn tuin.", ["Jan", "Hij", "zijn"]),
        ("fr", "Marie a acheté un livre. Elle aime son jardin.", ["Marie", "Elle", "son"]),
        ("es", "Pedro compró un libro. Después dijo que no.", ["Pedro", ""]),
        ("ca", "El metge va comprar un llibre. Després va dir que no.", ["El metge", ""]),
        ("it", "Pietro ha comprato un libro. Poi ha detto di no.", ["Pietro", ""]),
    ],
)
def test_other_languages(lang, text, chain):
    assert chain in words(ubiu_proj.load(lang=lang).resolve(text))


def test_clitics_and_dropped_subjects_make_valid_conllu(ubiu):
    Path("es.txt").write_text("Pedro compró un libro. Quiere leerlo hoy.", "utf-8")
    ubiu("resolve", "es.txt", "--lang", "es", "-o", "es.conllu")
    validate("es.conllu")
    assert ubiu_proj.read("es.conllu")[0].form[5:9] == ["_", "Quiere", "leer", "lo"]
    assert "leerlo [un libro] hoy" in ubiu("resolve", "es.txt", "--lang", "es", "--min-confidence", 0).out


def test_a_missing_model_prints_the_install_command(ubiu):
    Path("story.txt").write_text(TEXT)
    assert (
        "-m spacy download en_none"
        in ubiu("resolve", "story.txt", "--lang", "en", "--parser", "spacy:en_none", status=1).err
    )


def test_a_file_without_a_parse_gets_one_on_request(ubiu):
    ubiu("convert", TRAIN, "-o", "train.jsonl")
    ubiu("train", "train.jsonl", "--lang", "en", "--parser", "spacy", "-o", "model")
    assert json.loads(ubiu("test", TRAIN, "-m", "model", "--parser", "spacy", "--json").out)["conll"] > 70


@needs_shared
def test_the_english_model_on_spacys_parse_of_gum(ubiu):
    assert (
        json.loads(ubiu("test", SHARED / "corpora/en_gum", "--lang", "en", "--parser", "spacy", "--json").out)["conll"]
        >= 60
    )


def test_the_component_survives_processes_docbin_and_disk(tmp_path):
    import spacy
    from spacy.tokens import DocBin

    nlp = spacy.load("en_core_web_md")
    nlp.add_pipe("ubiu")
    nlp.to_disk(tmp_path / "nlp")
    docs = [nlp(TEXT), *nlp.pipe([TEXT] * 3, n_process=2, batch_size=1), spacy.load(tmp_path / "nlp")(TEXT)]
    for doc in DocBin().from_bytes(DocBin(docs=docs).to_bytes()).get_docs(nlp.vocab):
        spans = {key: [span.text for span in group] for key, group in doc.spans.items()}
        assert spans == {"coref_clusters_1": ["Maria", "She", "her"], "coref_clusters_2": ["a lamp", "it"]}
    assert not nlp("").spans and not nlp(" \n").spans
