"""The bundled readers on real text."""

import gzip
import json
import os
import pickle
import subprocess
import sys
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest

import ubiu_proj
from ubiu_proj.configuration.loading import with_values
from ubiu_proj.encoding.encoder import Encoder
from ubiu_proj.language.module import load_language
from ubiu_proj.memory.vectors import VectorMemory
from ubiu_proj.reader.parser import ReaderParser
from ubiu_proj.reader.reading import Reader
from ubiu_proj.resolve.resolver import Resolver
from ubiu_proj.store.bundled import model_path
from ubiu_proj.store.model_file import load_model, save_model

from ..cli.test_commands import validate
from ..helpers import STORY, chains_of, worded_chains
from ..needs import SHARED, needs_encoder, needs_large_encoder, needs_neural, needs_shared

pytestmark = needs_encoder
TEXTS = {
    "pt": ("A Maria comprou um carro. Ela gosta muito dele.", ["Maria", "Ela"]),
    "ru": ("Анна купила машину. Она очень рада.", ["Анна", "Она"]),
    "zh": ("李明买了一辆车。他的朋友很喜欢这辆车。", ["李明", "他"]),
    "ja": ("田中さんは車を買った。彼はとても喜んでいる。", ["田中さん", "彼"]),
    "es": ("Pedro compró un libro. Quiere leerlo mañana.", ["un libro", "lo"]),
    "de": ("Anna , die in Kiel wohnt , freut sich . Sie lacht .", ["Anna , die in Kiel wohnt", "Sie"]),
}


def chains(result):
    return [[mention.text for mention in chain.mentions] for chain in result.chains]


def news(language, lines):
    with gzip.open(next((SHARED / "texts/ntrex").glob(f"*.{language}.txt.gz")), "rt", encoding="utf-8") as file:
        return [next(file).strip() for _ in range(lines)]


@pytest.mark.parametrize("lang", TEXTS)
def test_plain_text_in_any_language_needs_no_options(lang):
    text, (name, pronoun) = TEXTS[lang]
    found = chains(ubiu_proj.load().resolve(text))
    assert any(name in chain[0] and chain[1:] == [pronoun] for chain in found), found


def test_a_dropped_subject_is_a_mention_and_another_man_is_another():
    spanish, english = ubiu_proj.load().stream([TEXTS["es"][0], "A man came in. Then another man sat down."])
    assert ["Pedro", "∅"] in worded_chains(spanish.document)
    assert not english.chains


def test_a_clause_is_a_mention_only_where_the_languages_corpora_have_such():
    text = "Es ist gut, dass der Verein den Park unterstützt. Die Preise sind gestiegen. Das ärgert viele Kunden."

    def linked_verbs(lang):
        document = ubiu_proj.load("accurate", lang=lang).resolve(text).document
        return [m for e in document.entities for m in e.mentions if document.upos[m.head] == "VERB"]

    assert linked_verbs("en") and not linked_verbs("de") and not linked_verbs("pt")


def test_parsed_input_gets_the_fast_tier_and_bare_words_the_reader():
    model, story = ubiu_proj.load(lang="en"), ubiu_proj.read(STORY)[0]
    assert chains_of(model.resolve(story).document) == chains_of(ubiu_proj.load("en").resolve(story).document)
    bare = model.resolve([["Ann", "is", "n't", "here", "."], ["She", "left", "."]]).document
    assert worded_chains(bare) == [["Ann", "She"]] and not bare.has_lemmas


def test_resolving_loads_no_other_framework_and_opens_no_connection(tmp_path):
    """ONNX Runtime's telemetry would leave its queue of events and a device id in the home folder."""
    ubiu_proj.load("accurate").resolve("It is converted now.")
    script = """if 1:
        import sys
        sys.addaudithook(lambda event, _: event in ("socket.connect", "socket.getaddrinfo") and sys.exit(event))
        import ubiu_proj
        assert ubiu_proj.load().resolve("Ann left. She was tired.").chains
        assert not {"torch", "spacy", "huggingface_hub"} & sys.modules.keys()
    """
    kept = {name: value for name, value in os.environ.items() if not name.startswith(("ORT_", "XDG_"))}
    subprocess.run([sys.executable, "-c", script], env=kept | {"HOME": str(tmp_path), "CI": ""}, check=True)
    assert not [path for path in tmp_path.rglob("*") if "onnx" in str(path.relative_to(tmp_path)).lower()]


@needs_shared
def test_conllu_is_valid_and_no_result_depends_on_its_neighbours(ubiu):
    odd = [
        "",
        "...",
        "a " * 700,
        "``x`` <s> </s> ½ … e\u0301 👩‍👩‍👧 \u200b",
        "# Title\n\nAnn: Hi!\nBob: You again?\nAnn: I am.",
    ]
    texts = [" ".join(news(code, 6)) for code in ("por", "pol", "zho-CN", "jpn", "arb", "hun", "tha", "spa")] + odd
    Path("in.jsonl").write_text(
        "".join(json.dumps({"id": n, "text": t}) + "\n" for n, t in enumerate(texts) if "\u0301" not in t)
    )
    written = ubiu("resolve", "in.jsonl", "--to", "conllu").out
    Path("out.conllu").write_text(written)
    validate("out.conllu")
    assert ubiu("resolve", "in.jsonl", "--to", "conllu", "--jobs", 2).out == written
    model = ubiu_proj.load("accurate")
    for text, result in zip(texts, model.stream(texts), strict=True):
        assert result.chains == model.resolve(text).chains
        document = result.document
        assert all(text[slice(*document.offsets[node])].strip() for node in document.overt_nodes())


def test_a_pickled_result_is_explained_from_its_text_again():
    result = pickle.loads(pickle.dumps(ubiu_proj.load().resolve("Ann’s dog—a collie—barked. She **fed** it.")))
    assert "Linked to 'Ann" in result.explain(result.text.index("She")).summary


def test_a_scripts_own_full_stop_ends_a_sentence():
    document = ubiu_proj.load(lang="zh").resolve("王明买了一辆自行车。他每天骑车去上班。").document
    assert ["".join(document.form[s.start : s.end]).replace("_", "")[0] for s in document.sentences] == ["王", "他"]


def test_the_neighbours_decide():
    resolver = Resolver(load_model(model_path("accurate")), load_language("en"))
    resolution = resolver.run(ubiu_proj.read(STORY))
    stored, pairs = resolver.model.memory, resolution.analysis.pairs
    for key, share, near in zip(pairs.key, resolution.links.share, resolver.memory.neighbours(pairs), strict=True):
        of_its_kind = stored.instances.columns[0].codes == stored.instances.columns[0].codes[near.rows[0]]
        distances = np.linalg.norm(stored.keys.astype(float) - key, axis=1) / 100
        assert near.distances == pytest.approx(np.sort(distances[of_its_kind])[: len(near.rows)])
        assert near.distances == pytest.approx(distances[near.rows])
        coreferent = stored.instances.labels[near.rows].equals("yes")
        assert share == pytest.approx(near.votes[coreferent].sum() / near.votes.sum())


def test_under_the_cosine_only_a_keys_direction_counts():
    resolver = Resolver(load_model(model_path("accurate")), load_language("en"))
    stored, pairs = resolver.model.memory, resolver.analyse(ubiu_proj.read(STORY)).pairs

    def votes(metric, length):
        learner = with_values(resolver.model.config, {"metric": metric}).learner
        return VectorMemory(stored.instances, stored.keys.astype(int) * length, learner).vote(pairs).votes

    assert (votes("cosine", 1) == votes("cosine", 2)).all() and (votes("euclidean", 1) != votes("euclidean", 2)).any()


@needs_shared
@needs_neural
@pytest.mark.parametrize(
    "name, size", [("accurate", "base"), pytest.param("large", "large", marks=needs_large_encoder)]
)
def test_it_agrees_with_the_reference_script(name, size, tmp_path):
    """That has no memory or grammar, and keeps a span's last stop. So some links differ.

    It cuts windows in another way, so each text here fits in one. And distilling has moved `accurate` a little.
    """
    texts = [" ".join(news(code, 40)[start : start + 8]) for code in ("eng", "por") for start in range(0, 40, 8)]
    bundled = load_model(model_path(name))
    save_model(replace(bundled, advisers={}, reader=replace(bundled.reader, second=None)), tmp_path / "bare.ubiu")
    model = ubiu_proj.load(tmp_path / "bare.ubiu", lang="ud")
    script = """if 1:
        import contextlib, json, sys, torch
        from example import *
        torch.autocast = lambda *_: contextlib.nullcontext()  # bfloat16 takes minutes where a processor lacks it
        model, tokenizer = load(sys.argv[1])
        for found in predict(model.float(), [raw(tokenizer, "", text) for text in sys.argv[2:]], plain=True):
            start = found["ranges"][found["first"], 0].tolist()
            tags = [UPOS[tag] for tag in found["tags"][:, 0]]
            parents = [start[head] for head in found["head"]]
            print(json.dumps([list(zip(start, tags, parents)), character_chains(found)]))
    """
    command = [sys.executable, "-B", "-c", script, size, *texts]
    lines = subprocess.run(command, cwd=SHARED / "reader", capture_output=True, check=True).stdout.splitlines()
    shared, total, is_same = 0, 0, []
    for text, line in zip(texts, lines, strict=True):
        words, expected = json.loads(line)
        result = model.resolve(text)
        document, start = result.document, [first for first, _ in result.document.offsets]
        ours = {(start[n], document.upos[n], start[p if p >= 0 else n]) for n, p in enumerate(document.parent)}
        is_same += [tuple(word) in ours for word in words]
        found = [[(m.start, m.end) for m in chain.mentions if m.text] for chain in result.chains]
        # Of all pairs, one close call in a long chain would change dozens.
        links = [{link for chain in side for link in pairwise(sorted(map(tuple, chain)))} for side in (found, expected)]
        shared, total = shared + 2 * len(links[0] & links[1]), total + sum(map(len, links))
    assert np.mean(is_same) > 0.96 and shared > 0.75 * total > 100


def test_eight_bit_products_stay_near_the_exact_ones():
    stored = load_model(model_path("accurate")).reader
    reader = Reader(stored, load_language("en"))
    ids = reader.subwords([(STORY.parent / "story.txt").read_text().strip()])[0].ids
    exact, rough = Encoder(stored.encoder, stored.changes, exact=True).states(ids), reader.encoder.states(ids)
    # Rounding differs by processor. A ruined subword is as far from its exact state as from any other.
    assert (np.linalg.norm(rough - exact, axis=1) < 0.25 * np.linalg.norm(exact - exact.mean(0), axis=1)).all()


def test_lines_are_sentences():
    reader = Reader(load_model(model_path("accurate")).reader, load_language("en"))
    assert ReaderParser(reader).lines(["One. Two.", "Three"], "lines").sentence_numbers() == [0, 0, 0, 0, 1]
