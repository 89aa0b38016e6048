"""Our version of Table 3 of Rahman and Ng (2012) on es_ancora, and what projection is worth beside gold data."""

import os
import tempfile
import time

from common import WORK, Corpus, arguments, first_words, resolved, show

from ubiu_proj.base.parallel import Workers
from ubiu_proj.configuration.loading import load_config
from ubiu_proj.evaluation.scorer import score
from ubiu_proj.formats import conllu, read_corpus, write_documents
from ubiu_proj.language.module import load_language
from ubiu_proj.parsing.spacy_parser import reparse, tokenise_lines
from ubiu_proj.projection.alignment import choose_aligner
from ubiu_proj.projection.projector import Plan, project
from ubiu_proj.projection.translation import choose_translator, translate
from ubiu_proj.store.bundled import TRANSFER, model_path
from ubiu_proj.store.model_file import load_model
from ubiu_proj.training.fitting import train

METRICS = ("ceafm", "muc", "bcub", "blanc")
HEADER = ["", *METRICS, "average", "CoNLL"]
given = arguments(__doc__, ("time", "table", "curve", "aligners", "italian"))
spanish = Corpus(given.corpora / "es_ancora")
language, key = spanish.language, spanish.read("dev")
default, paper = load_config("default"), load_config("rahman_ng2012")


def projected(documents, config, setting=2, gold_mentions=False, aligner="statistical", own=language, translator=None):
    plan = Plan(
        own,
        config,
        setting,
        choose_aligner(aligner, None, None),
        choose_translator(translator, own),
        gold_mentions=gold_mentions,
    )
    return project(documents, plan, Workers()).documents


def projected_train(config):
    path = WORK / f"es_ancora.projected.{config.name}.conllu"
    if not path.exists():
        write_documents(projected(spanish.read("train"), config), path, "conllu")
    return read_corpus([path])


def row(name, response, truth=key):
    """The paper's four metrics keep singletons. The CoNLL score drops them."""
    scores = score(truth, response, singletons=True)
    four = [scores[metric]["f1"] for metric in METRICS]
    return [name, *four, sum(four) / 4, score(truth, response)["conll"]]


def trained(documents, config):
    return resolved(train([(documents, language)], config), language, key)


if "time" in given.parts:
    documents, times = spanish.read("train"), [time.perf_counter()]
    with tempfile.TemporaryDirectory() as os.environ["UBIU_CACHE"]:
        sentences = [conllu.sentence_text(d, sentence) for d in documents for sentence in d.sentences]
        lines = [line or "." for line in translate(choose_translator(None, language), sentences, Workers())]
        list(reparse([tokenise_lines(lines, "english", load_language("en"), False)], load_language("en")))
    times.append(time.perf_counter())
    with tempfile.TemporaryDirectory() as os.environ["UBIU_CACHE"]:
        write_documents(projected(documents, default), WORK / "es_ancora.projected.default.conllu", "conllu")
    floor, whole = times[1] - times[0], time.perf_counter() - times[1]
    show(
        "Projecting train",
        ["translating and parsing, s", "projecting, s", "ratio"],
        [[floor, whole, f"{whole / floor:.2f} x"]],
    )
if "table" in given.parts:
    memory = paper.with_values({"kind": "memory"})
    rows = [
        row("supervised, the paper's resolver", resolved(spanish.model("rahman_ng2012"), language, key)),
        row("supervised, default", resolved(spanish.model("default"), language, key)),
        row("Setting 1", projected(key, paper, setting=1)),
        row("Setting 2, true mentions", projected(key, paper, gold_mentions=True)),
        row("Setting 2, system mentions", projected(key, paper)),
        row("Setting 3, SVM", trained(projected_train(paper), paper)),
        row("Setting 3, memory on the same pairs", trained(projected_train(paper), memory)),
        row("the transfer model alone", resolved(load_model(model_path(TRANSFER)), language, key)),
        row("default projection", projected(key, default)),
        row("default, trained on that", trained(projected_train(default), default)),
    ]
    show("es_ancora dev, F1, head match", HEADER, rows)
if "curve" in given.parts:
    gold, silver, rows = spanish.read("train"), projected_train(default), []
    for words in (0, 2_000, 8_000, 32_000):
        some = first_words(gold[::2], words)
        mixed = some + first_words(silver[1::2], 30_000)
        rows.append([words, *(score(key, trained(own, default))["conll"] if own else None for own in (some, mixed))])
    show("CoNLL F1 by amount of gold data", ["gold words", "alone", "with 30,000 projected words"], rows)
if "aligners" in given.parts:
    sample = spanish.read("train")[:40]
    rows = [row(name, projected(sample, paper, aligner=name), sample) for name in ("statistical", "embedding")]
    show(f"Setting 2 on {sum(len(d.sentences) for d in sample)} sentences of train", HEADER, rows)
if "italian" in given.parts:
    italian = Corpus(given.corpora / "it_meantime")
    sample = italian.read("dev")[:10]
    response = projected(sample, default, own=italian.language, translator="hf:google/flan-t5-small")
    show("Smoke test: ten documents of it_meantime", HEADER, [row("flan-t5-small", response, sample)])
