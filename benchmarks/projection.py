"""Projection on es_ancora: Table 3 of Rahman and Ng (2012), today's recipe, and what it is worth beside gold data.

No model here has seen a Spanish or Catalan label, except those that are called supervised or get gold words.
"""

from build_models import without_language
from common import TIERS, WORK, arguments, conll, first_words, kept_model, resolved, show
from material import Material, language

from ubiu_proj.base.parallel import Workers
from ubiu_proj.configuration.loading import load_config, with_values
from ubiu_proj.evaluation.scorer import score
from ubiu_proj.formats import read_corpus, write_documents
from ubiu_proj.projection.alignment import choose_aligner
from ubiu_proj.projection.projector import Plan, bundled_model, project
from ubiu_proj.projection.translation import choose_translator
from ubiu_proj.training.fitting import train

METRICS = ("ceafm", "muc", "bcub", "blanc")
HEADER = ["", *METRICS, "average", "CoNLL"]
#: So many words of train are projected.
WORDS = 120_000
given = arguments(__doc__, ("paper", "recipe", "gold", "aligners", "unseen"))
material, spanish = Material(given.corpora), language("es")
corpus, transfer = material.corpus("es_ancora"), bundled_model(spanish)
key, text = corpus.read("dev"), first_words(corpus.read("train")[1::2], WORDS)
default, paper = load_config("default"), load_config("rahman_ng2012")
accurate = with_values(load_config("accurate"), {"start_from": "transfer"})


def projected(documents, config, model=None, setting=2, aligner=None, translating=True, **options):
    aligner = choose_aligner(aligner, None, None, model and model.networks.encoder)
    translator = choose_translator(None, spanish, options.get("from_english", False)) if translating else None
    return project(
        documents, Plan(spanish, config, setting, aligner, model, translator, **options), Workers()
    ).documents


def kept_corpus(name, make):
    if not (path := WORK / f"{name}.conllu").exists():
        write_documents(make(), path, "conllu")
    return read_corpus([path])


def trained(name, documents, config):
    return kept_model(f"es.{name}", lambda: train([(documents, spanish)], config))


def row(name, response, truth=key):
    """The paper's four metrics keep singletons. The CoNLL score drops them."""
    scores = score(truth, response, singletons=True)
    four = [scores[metric]["f1"] for metric in METRICS]
    return [name, *four, sum(four) / 4, score(truth, response)["conll"]]


def recipe(translating):
    """The accurate model and the corpus that it labels."""
    name = "translating" if translating else "alone"
    first = kept_corpus(f"es.{name}.1", lambda: projected(text, default, transfer, translating=translating))
    if translating:
        first += kept_corpus("es.carried", lambda: projected(material.gum(False), default, transfer, from_english=True))
    model = trained(f"{name}.accurate", first, accurate)
    return model, kept_corpus(f"es.{name}.2", lambda: projected(text, default, model, translating=translating))


if "paper" in given.parts:
    silver = kept_corpus("es.paper", lambda: projected(text, paper))
    models = {
        "supervised": trained("paper.supervised", text, paper),
        "Setting 3, SVM": trained("paper.svm", silver, paper),
        "Setting 3, memory": trained("paper.memory", silver, with_values(paper, {"learner.kind": "memory"})),
    }
    rows = [
        row("Setting 1", projected(key, paper, setting=1)),
        row("Setting 2, true mentions", projected(key, paper, gold_mentions=True)),
        row("Setting 2, system mentions", projected(key, paper)),
        *(row(name, resolved(model, spanish, key)) for name, model in models.items()),
    ]
    show("The paper's settings on es_ancora dev", HEADER, rows)
if "recipe" in given.parts:
    labelled = [projected(key, default, transfer, translating=translating) for translating in (False, True)]
    scores = [conll(transfer, spanish, key), *(score(key, response)["conll"] for response in labelled)]
    show("dev itself", ["resolved by transfer", "projected", "projected with a translation"], [scores])
    for name, translating in (("alone", False), ("translating", True)):
        model, silver = recipe(translating)
        scores = [conll(own, spanish, key) for own in (model, trained(f"{name}.default", silver, default))]
        show("", ["recipe", "accurate", "default"], [[name, *scores]])
if "gold" in given.parts:
    silver, rows = recipe(False)[1], []
    for words in (8_000, 32_000):
        gold = first_words(corpus.read("train")[::2], words)
        models = trained(f"gold-{words}", gold, default), trained(f"mixed-{words}", gold + silver, default)
        rows.append([words, *(conll(model, spanish, key) for model in models)])
    show("default, by amount of gold data", ["gold words", "alone", "with the projection"], rows)
if "aligners" in given.parts:
    sample = text[:40]
    rows = [row(name, projected(sample, paper, aligner=name), sample) for name in ("statistical", "embedding")]
    show(f"Setting 2 on {sum(len(d.sentences) for d in sample)} sentences of train", HEADER, rows)
if "unseen" in given.parts:
    for name in ("de_pcc", "nl_openboek", "hu_korkor"):
        own, models = material.corpus(name), [without_language(material, name[:2], tier) for tier in TIERS]
        scores = [conll(model, own.language, own.read("dev")) for model in models]
        show("", ["left out", "universal", "accurate"], [[name, *scores]])
