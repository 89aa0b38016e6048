import json
import random
import shlex
import sys
from collections import Counter
from pathlib import Path

import pytest

import ubiu_proj
from ubiu_proj.base.errors import UbiuError
from ubiu_proj.base.parallel import Workers
from ubiu_proj.formats import write_documents
from ubiu_proj.parsing.tokenising import tokenised
from ubiu_proj.projection.alignment import Statistical
from ubiu_proj.projection.mapping import RULES, Bitext, map_mentions, project_chains
from ubiu_proj.projection.translation import Apertium, Command, translate
from ubiu_proj.text.document import Mention

from ..cli.test_commands import validate
from ..helpers import TRAIN, chains_of, with_chains, worded_chains
from ..needs import SHARED, needs_encoder, needs_module, needs_neural, needs_program, needs_shared

needs_english = needs_module("spacy", "en_core_web_md")
SPANISH = "Pedro tiene un perro.\nEl perro ama a Pedro.\n"
ENGLISH = "Pedro has a dog .\nThe dog loves Pedro .\n"
CHAINS = [["Pedro", "Pedro"], ["un perro", "El perro"]]


def bitext(links, *english_chains):
    words = tokenised("a b c d e f g h", "d", "", by_line=True)
    return Bitext.of(words, with_chains(words, *english_chains), [[(a, b, 1.0) for a, b in links]])


def test_setting_1_takes_the_smallest_covering_span_and_never_one_twice():
    report = Counter()
    projected = project_chains(bitext([(3, 0), (1, 1), (5, 3), (5, 4)], [(0, 1), 3], [4, 7]), report)
    assert chains_of(projected) == [[(1, 2, 3), (5,)]]
    assert (report["lost: span taken"], report["lost: not aligned"]) == (1, 1)


def test_setting_2_tries_its_four_rules_in_order():
    pair, report = bitext([(n, n) for n in range(7)], [(0, 1)], [(2, 3)], [4]), Counter()
    mapped = map_mentions(pair, [Mention(words, words[0]) for words in ((1,), (2,), (4, 5), (6,), (7,))], report)
    assert [partner and partner.words for partner in mapped] == [(0, 1), (2, 3), (4,), (6,), None]
    assert [report[rule] for rule in RULES] == [1, 1, 1, 1]


def test_the_aligner_learns_a_made_up_language_from_400_sentences():
    rng = random.Random(0)
    sentences = [rng.sample(range(300), 8) for _ in range(400)]
    order = [1, 0, 2, 3, 5, 4, 7, 6]
    pairs = [([f"s{n}" for n in words], [f"e{words[place]}" for place in order]) for words in sentences]
    links = Statistical().align_words(pairs)
    assert sum(order[b] == a for own in links for a, b, _ in own) > 0.97 * max(3200, sum(map(len, links)))
    assert links == Statistical().align_words(pairs)


def test_a_dictionary_and_identical_words_align_a_single_sentence():
    links = Statistical(dictionary=[(["rojo"], ["red"]), (["coche"], ["car"])]).align_words(
        [(["Ana", "coche", "rojo"], ["red", "car", "Ana"])]
    )
    assert [link[:2] for link in links[0]] == [(0, 2), (1, 1), (2, 0)]


def test_translations_are_cached_and_counted(tmp_path):
    script = (
        f"import sys; open({str(tmp_path / 'log')!r}, 'a').write(text := sys.stdin.read()); print(text.upper(), end='')"
    )
    upper = Command((sys.executable, "-c", script))
    assert translate(upper, ["a", "b", "a"], Workers()) == ["A", "B", "A"]
    assert translate(upper, ["b", "$(c)"], Workers()) == ["B", "$(C)"]
    assert (tmp_path / "log").read_text() == "a\nb\n$(c)\n"
    with pytest.raises(UbiuError, match="1 lines for the 2 sentences from 'a'"):
        translate(Command((sys.executable, "-c", "print(1)")), ["a", "b"], Workers())


@needs_program("apertium")
def test_apertium_keeps_sentences_apart():
    assert Apertium("spa-eng").translate(["un coche\uffff", "rojo"]) == ["A car", "Red"]


@pytest.fixture
def project(ubiu):
    Path("es.txt").write_text(SPANISH)
    Path("en.txt").write_text(ENGLISH)
    return lambda *options, status=0: ubiu(
        "project", "es.txt", "--lang", "es", "-o", "out.conllu", *options, status=status
    )


def projected():
    return worded_chains(ubiu_proj.read("out.conllu")[0])


@needs_english
def test_a_given_translation_with_ready_alignments(project):
    Path("links").write_text("0-0 1-1 2-2 3-3\n0-0 1-1 2-2 4-3\n")
    assert (
        json.loads(project("--setting", 1, "--translation", "en.txt", "--aligner", "pharaoh:links", "--json").out)[
            "projected"
        ]
        == 4
    )
    assert projected() == CHAINS
    Path("en.txt").write_text(ENGLISH + "More .\n")
    assert "en.txt:3: the input's 2 sentences end" in project("--setting", 1, "--translation", "en.txt", status=1).err
    Path("en.txt").write_text("Less .\n")
    assert "before sentence 2" in project("--setting", 1, "--translation", "en.txt", status=1).err


def test_another_tools_chains(project):
    record = {"sentences": [line.split() for line in ENGLISH.splitlines()], "clusters": [[[2, 3], [5, 6]]]}
    Path("chains.jsonl").write_text(json.dumps(record))
    Path("words").write_text("un\ta\nel ||| the\nperro\tdog\n")
    project("--setting", 1, "--english-chains", "chains.jsonl", "--dictionary", "words")
    assert projected() == CHAINS[1:]


@needs_encoder
@needs_program("apertium")
@needs_module("es_core_news_md", "en_core_web_md")
@pytest.mark.parametrize(
    "options",
    [["--setting", 1], ["--config", "rahman_ng2012"], ["--translator", "apertium"], ["--jobs", 2], ["-m", "universal"]],
)
def test_each_method_from_plain_text(project, options):
    project(*options)
    assert projected() == CHAINS


@needs_encoder
@needs_module("ca_core_news_md")
def test_catalan_from_plain_text_to_a_model(ubiu):
    Path("ca.txt").write_text(
        "La Marta té un gat. El gat dorm al jardí. La Marta pinta el jardí amb la seva germana.\n", "utf-8"
    )
    ubiu("project", "ca.txt", "--lang", "ca", "-o", "out.conllu")
    validate("out.conllu")
    assert ["un gat", "El gat"] in projected()
    ubiu("train", "out.conllu", "--lang", "ca", "-o", "model")
    assert "jardí" in ubiu("resolve", "ca.txt", "-m", "model").out


@needs_encoder
@needs_module("transformers", "en_core_web_md")
def test_the_neural_translator_and_aligner(project):
    project("--setting", 1, "--translation", "en.txt", "--aligner", "embedding")
    assert projected() == CHAINS
    project("--setting", 1, "--translator", "hf:google/flan-t5-small", "--save-english", "english.conllu")
    assert "has" in ubiu_proj.read("english.conllu")[0].form


@needs_neural
@needs_english
def test_an_encoder_of_few_layers_aligns(project, tiny_encoder):
    report = project("--setting", 1, "--translation", "en.txt", "--aligner", f"embedding:{tiny_encoder}", "--json")
    assert json.loads(report.out)["aligned"] > 0


@needs_encoder
@needs_program("apertium")
@needs_module("es_core_news_md")
@pytest.mark.parametrize("options", [[], ["--setting", 1], ["--translation", "es.txt"]])
def test_english_chains_are_carried_into_a_translation(ubiu, options):
    """The key says that the second dog is another, which no model would guess."""
    record = {
        "sentences": [line.split() for line in ENGLISH.replace("loves", "saw").splitlines()],
        "clusters": [[[0, 0], [8, 8]], [[2, 3]], [[5, 6]]],
    }
    Path("en.jsonl").write_text(json.dumps(record))
    Path("es.txt").write_text(SPANISH)
    ubiu(
        "project", "en.jsonl", "--from-english", "--lang", "es", "-o", "out.conllu", "--set", "gold_weight=12", *options
    )
    assert [chain for chain in projected() if len(chain) > 1] == CHAINS[:1]


@needs_encoder
@needs_module("es_core_news_md")
def test_the_module_decides_what_is_annotated_and_the_output_says_that_it_is_projected(ubiu):
    Path("es.txt").write_text("El ministro Ramos se sentó. Leyó una carta que llegó ayer.\n", "utf-8")
    ubiu("project", "es.txt", "--lang", "es", "-o", "out.conllu")
    (document,) = ubiu_proj.read("out.conllu")
    heads = [[document.form[mention.head] for mention in entity.mentions] for entity in document.entities]
    assert ["ministro", "_"] in heads and ["carta", "que"] in heads
    assert document.sentences[0].comment("scheme") == "projected"


@needs_neural
def test_a_model_of_the_language_teaches_its_own_chains(ubiu, neural_model):
    ubiu("project", TRAIN, "--lang", "en", "-m", neural_model, "-o", "taught.conllu")
    ubiu("resolve", TRAIN, "-m", neural_model, "-o", "resolved.conllu")
    taught, resolved = (list(map(chains_of, ubiu_proj.read(f"{name}.conllu"))) for name in ("taught", "resolved"))
    assert taught == resolved and any(taught)


@needs_english
def test_a_command_as_translator(project):
    project(
        "--setting", 1, "--translator", "command:" + shlex.join([sys.executable, "-c", f"print({ENGLISH!r}, end='')"])
    )
    assert CHAINS[0] in projected()


@needs_shared
@needs_encoder
def test_400_sentences_make_a_model_and_their_labels_are_never_read(ubiu):
    documents = ubiu_proj.read(SHARED / "corpora/es_ancora/dev.conllu")
    write_documents(documents[:40], "labelled.conllu", "conllu")
    write_documents([d.with_entities([]) for d in documents[:40]], "bare.conllu", "conllu")
    write_documents(documents[40:], "key.conllu", "conllu")
    for name in ("labelled", "bare"):
        ubiu("project", f"{name}.conllu", "--lang", "es", "-o", f"{name}.out.conllu")
    assert Path("labelled.out.conllu").read_bytes() == Path("bare.out.conllu").read_bytes()
    ubiu("train", "bare.out.conllu", "--lang", "es", "-o", "model")
    assert json.loads(ubiu("test", "key.conllu", "-m", "model", "--json").out)["conll"] > 54
