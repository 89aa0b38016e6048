import json
import subprocess
import sys
from pathlib import Path

import pytest

import ubiu_proj
from ubiu_proj.base.errors import UbiuError
from ubiu_proj.base.extras import CLONE
from ubiu_proj.language.module import load_language
from ubiu_proj.parsing.pipelines import load_pipeline
from ubiu_proj.parsing.spacy_parser import parse_text, parse_texts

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


def test_broken_words_and_capitals(english):
    broken = "Maria bought a lamp. She paid for it by cred-\nit card."
    assert english.resolve(broken).to("text", 0).endswith("Maria paid for the lamp by cred-\nit card.")
    result = english.resolve("SARAH BORROWED A BICYCLE. SHE RODE IT TO DANIEL. HE ADMIRED THE BICYCLE.")
    assert words(result) == [["SARAH", "SHE"], ["A BICYCLE", "IT", "THE BICYCLE"], ["DANIEL", "HE"]]
    assert result.to("text", 0).endswith("SARAH RODE THE BICYCLE TO DANIEL. DANIEL ADMIRED THE BICYCLE.")


def test_text_past_spacys_length_limit(english, monkeypatch):
    monkeypatch.setattr(load_pipeline(tuple(load_language("en").spacy)), "max_length", 10_001)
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


def sentences(lang, text):
    document = parse_text(text, "text", load_language(lang))
    overt = [document.overt_nodes(sentence) for sentence in document.sentences]
    assert all(text[slice(*document.offsets[node])] == document.form[node] for nodes in overt for node in nodes)
    return " / ".join(" ".join(document.form[node] for node in nodes) for nodes in overt)


@pytest.mark.parametrize(
    ("lang", "text", "expected"),
    [
        ("en", "Osric chose plan B. He met J. K. Holm.", "Osric chose plan B . / He met J. K. Holm ."),
        (
            "en",
            "It is from Dr. Q. She left the U.S. They stayed.",
            "It is from Dr. Q. / She left the U.S. / They stayed .",
        ),
        ("en", "**Maria**’s `it` isn’t “here”--yet", "Maria ’s `it` is n’t “ here ” -- yet"),
        ("es", "Ana charla y duerme", "Ana charla y duerme"),
        ("es", "Dámelo o cómelo sin decírselo", "Dá me lo o cóme lo sin decír se lo"),
        ("it", "Maria parla italiano per dirglielo.", "Maria parla italiano per dir glie lo ."),
    ],
)
def test_words_and_sentences(lang, text, expected):
    assert sentences(lang, text) == expected


@pytest.mark.parametrize(
    ("lang", "text"),
    [
        ("en", "# Notes\nMarla: Both of the two men were told by `a b` that it's late.\nHugo: I know--sadly."),
        ("de", "Der Mann, der gestern kam, hat ihr zwei Bücher und ein Heft von Anna Roth gegeben."),
        ("nl", "Hij gaf z’n eerste boek aan de twee kinderen, die het lazen."),
        ("fr", "C’est elle qui l’a donné aux deux enfants, dit-il."),
        ("es", "Dámelo. Nuestros dos amigos quieren comprárselo al vecino."),
        ("ca", "El metge va comprar els seus dos llibres. Després va llegir-los."),
        ("it", "Pietro ha comprato due libri. Vuole darglieli."),
    ],
)
def test_conllu_from_plain_text_is_valid(ubiu, lang, text):
    Path("story.txt").write_text(text, "utf-8")
    ubiu("resolve", "story.txt", "--lang", lang, "-o", "story.conllu")
    validate("story.conllu")


def test_texts_parse_together_as_they_do_alone():
    texts, language = [TEXT, "", "Hugo: I saw Ann Lee.\nAnn: Did you?"], load_language("en")
    assert parse_texts(texts, "aaa", language) == [parse_text(text, "a", language) for text in texts]


def test_a_pipeline_without_a_parser_is_refused(ubiu):
    Path("story.txt").write_text(TEXT)
    assert "has no parser" in ubiu("resolve", "story.txt", "--lang", "en", "--parser", "spacy:blank:en", status=1).err


def test_the_launcher_fetches_a_parser_or_says_what_to_run(tmp_path, monkeypatch, capsys):
    calls = []

    def downloader(command, **_):
        calls.append(command[1:])
        return subprocess.CompletedProcess(command, 1, "", "no network")

    monkeypatch.setattr(subprocess, "run", downloader)
    with pytest.raises(UbiuError, match="is not installed"):
        load_pipeline(("zz_core_news_md",))
    (tmp_path / ".venv").mkdir()
    monkeypatch.setattr(sys, "prefix", str(tmp_path / ".venv"))
    monkeypatch.setenv(CLONE, str(tmp_path))
    with pytest.raises(UbiuError, match=r"(?s)no network.*Run:.*-m spacy download zz_core_news_md"):
        load_pipeline(("zz_core_news_md",))
    assert calls == [["-m", "spacy", "download", "zz_core_news_md"]] and "Installing" in capsys.readouterr().err
