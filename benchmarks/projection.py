"""Projection: Table 3 of Rahman and Ng (2012) on es_ancora, and today's route on a corpus that no model has seen."""

from common import WORK, Corpus, arguments, conll, first_words, kept_model, open_resolver, resolved, show

from ubiu_proj.base.parallel import Workers
from ubiu_proj.configuration.loading import load_config, with_values
from ubiu_proj.evaluation.scorer import score
from ubiu_proj.formats import read_corpus, write_documents
from ubiu_proj.language.module import load_language
from ubiu_proj.projection.alignment import choose_aligner
from ubiu_proj.projection.projector import Plan, project
from ubiu_proj.projection.translation import choose_translator
from ubiu_proj.training.fitting import train

METRICS = ("ceafm", "muc", "bcub", "blanc")
HEADER = ["", *METRICS, "average", "CoNLL"]
#: So many words of train are projected.
WORDS = 120_000
given = arguments(__doc__, ("paper", "aligners", "route"))
corpus, spanish = Corpus(given.corpora / "es_ancora"), load_language("es")
key, text = corpus.read("dev"), first_words(corpus.read("train")[1::2], WORDS)
default, paper = load_config("default"), load_config("rahman_ng2012")


def projected(documents, config, setting=2, aligner=None, **options):
    aligner, translator = choose_aligner(aligner, None, None, None), choose_translator(None, spanish, False)
    return project(documents, Plan(spanish, config, setting, aligner, None, translator, **options), Workers()).documents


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
if "aligners" in given.parts:
    sample = text[:40]
    rows = [row(name, projected(sample, paper, aligner=name), sample) for name in ("statistical", "embedding")]
    show(f"Setting 2 on {sum(len(d.sentences) for d in sample)} sentences of train", HEADER, rows)
if "route" in given.parts:
    # The generic module stands for a language that has none. No label is read but those of dev.
    german, generic = Corpus(given.corpora / "de_pcc"), load_language("ud")
    model, truth = open_resolver("accurate", "ud").model, german.read("dev")
    plan = Plan(generic, default, 2, choose_aligner(None, None, None, None), model)
    labelled, silver = (project(german.read(split), plan, Workers()).documents for split in ("dev", "train"))
    models = [open_resolver("universal", "ud").model, model, train([(silver, generic)], default)]
    scores = [*(conll(each, generic, truth) for each in models), score(truth, labelled)["conll"]]
    show("de_pcc dev", ["universal", "accurate", "default on the projection", "projected itself"], [scores])
