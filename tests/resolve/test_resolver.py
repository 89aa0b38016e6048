import gc
import random
import re
import weakref
from concurrent.futures import ThreadPoolExecutor

import pytest

import ubiu_proj
from ubiu_proj.base.errors import UbiuError
from ubiu_proj.formats import conllu
from ubiu_proj.resolve.loading import load_resolver
from ubiu_proj.store.bundled import bundled_models
from ubiu_proj.store.model_file import load_model

from ..formats.test_formats import ODD
from ..helpers import STORY, TRAIN, chains_of, parse, random_document, sketch, worded_chains
from ..needs import REPOSITORY


@pytest.fixture(scope="module")
def english():
    return ubiu_proj.load("en")


def test_a_trained_model_resolves_a_new_story(small_model):
    chains = worded_chains(ubiu_proj.load(small_model).resolve_file(STORY)[0].document)
    assert ["a bicycle", "it", "the bicycle"] in chains and ["Daniel", "He", "he"] in chains


def test_results_do_not_depend_on_the_batch_or_the_thread(english):
    documents = ubiu_proj.read(TRAIN)
    with ThreadPoolExecutor(4) as pool:
        assert [r.to_json() for r in pool.map(english.resolve, documents)] == [
            r.to_json() for r in english.stream(documents)
        ]


def test_a_finished_batch_is_freed_without_the_garbage_collector():
    gc.disable()
    try:
        text = weakref.ref(load_resolver("en").run(ubiu_proj.read(STORY)).analysis.heads.batch)
        assert text() is None
    finally:
        gc.enable()


def test_mentions_have_offsets_heads_and_confidences(english):
    result = english.resolve_file(STORY)[0]
    chain = next(chain for chain in result.chains if chain.representative.text == "a bicycle")
    assert all(result.text[m.start : m.end] == m.text for m in chain.mentions)
    assert chain.mentions[0].head == "bicycle" and chain.mentions[0].confidence is None
    assert all(0 < mention.confidence < 1 for mention in chain.mentions[1:])


@pytest.mark.parametrize("model", ["en", "universal", "paper"])
def test_odd_documents_keep_everything_but_their_chains(model, paper_model):
    resolver = ubiu_proj.load(paper_model if model == "paper" else model, force=True)
    rng = random.Random(0)
    for document in [
        parse(ODD),
        sketch("./PUNCT/0/root"),
        sketch("I/PRON/1/nsubj"),
        *(random_document(rng) for _ in range(5)),
    ]:
        result = resolver.resolve(document)
        assert conllu.write(result.document.with_entities([]), 1) == conllu.write(document.with_entities([]), 1)
        assert chains_of(parse(result.to("conllu"))) == chains_of(result.document)
        assert result.to("text") and result.to("html")


@pytest.mark.parametrize(
    "parent", [lambda n: n - 1, lambda n: min(n - 1, 1), lambda n: n % 5000 + 1], ids=["deep", "flat", "cycle"]
)
def test_a_sentence_of_5000_words(english, parent):
    document = sketch(
        " ".join(f"{'it' if n % 2 else 'the'}/{'PRON' if n % 2 else 'NOUN'}/{parent(n)}/nmod" for n in range(1, 5001))
    )
    assert len(english.resolve(document).document) == 5000


def test_input_that_does_not_suit_the_model_is_refused(english):
    with pytest.raises(UbiuError, match="part-of-speech tags"):
        english.resolve(sketch(" ".join(f"w/Nc/{min(n, 1)}/nmod" for n in range(9))))
    foreign = sketch(*["der/DET/2/det Hund/NOUN/3/nsubj sieht/VERB/0/root sie/PRON/3/obj"] * 20)
    with pytest.raises(UbiuError, match="does not look like the model's language"):
        english.resolve(foreign)
    with pytest.raises(UbiuError, match="is for 'en'"):
        ubiu_proj.load("en", lang="de")
    assert ubiu_proj.load("de").resolve(foreign).chains


def test_training_on_two_languages_or_without_words():
    both = ubiu_proj.train([TRAIN, STORY], ["en", "nl"], config="ubiu2010")._model
    assert list(both.modules) == ["en", "nl"]
    wordless = ubiu_proj.train(TRAIN, "en", settings={"words": False, "effort": 0.1})._model
    stored = [*wordless.memory.instances.columns, *wordless.memory.origin.values()]
    assert not any(word in column.names for column in stored for word in ("she", "She", "lamp", "she+her"))


def test_bundled_models_are_small_credited_and_fit_for_commercial_use():
    assert set(bundled_models()) == {"en", "es", "de", "nl", "fr", "it", "ca", "hu", "universal", "accurate", "large"}
    notice = (REPOSITORY / "NOTICE").read_text("utf-8")
    for path in bundled_models().values():
        model = load_model(path)
        assert path.stat().st_size <= (42_000_000 if model.reader else 6_000_000)
        assert model.about.keys() >= {"credit", "licence"}
        assert all(f"\n{corpus}: " in notice for corpus in re.findall(r"\w+_\w+", model.about["corpora"]))
        genres = {name.split("_")[1] for name in model.memory.origin["document"].names if name.startswith("GUM_")}
        assert genres <= {"academic", "bio", "court", "interview", "news", "voyage"}
    assert "de_pcc" not in notice
