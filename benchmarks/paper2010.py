"""The experiments of Zhekova and Kübler (2010): their three settings, and their choice of k, metric and weighting."""

from common import CORPORA, Corpus, arguments, resolved, show

from ubiu_proj.base.parallel import Workers
from ubiu_proj.configuration.loading import load_config
from ubiu_proj.evaluation.scorer import score
from ubiu_proj.sweep import grid, ranking
from ubiu_proj.sweep.running import Sweep, run_sweep
from ubiu_proj.training.fitting import train

GOLD_SYNTAX = ("en_gum",)
METRICS = ("mentions", "ceafm", "muc", "bcub", "blanc")


def three_settings(corpus, config):
    name, language, key = corpus.folder.name, corpus.language, corpus.read("dev")
    model = corpus.model("ubiu2010")
    responses = {1: resolved(model, language, key, gold_mentions=True)}
    responses[2 if name in GOLD_SYNTAX else 3] = resolved(model, language, key)
    if name in GOLD_SYNTAX:
        responses[3] = resolved(train([(corpus.parsed("train"), language)], config), language, corpus.parsed("dev"))
    for setting, response in responses.items():
        scores = score(key, response, singletons=True)
        yield [setting, name, *(scores[metric]["f1"] for metric in METRICS)]


given, config = arguments(__doc__, ("settings", "sweep")), load_config("ubiu2010")
if "settings" in given.parts:
    rows = [row for name in CORPORA for row in three_settings(Corpus(given.corpora / name), config)]
    show("F1, head match, singletons kept", ["setting", "corpus", *METRICS], sorted(rows, key=lambda row: row[0]))
if "sweep" in given.parts:
    settings = grid.settings_of(config, grid.parse_axes(["k=1,3,5", "metric=O,M,J", "weighting=none,gr,ig"]))
    splits = grid.load_splits([str(given.corpora / name) for name in CORPORA], [], None)
    print(ranking.as_table(ranking.rank(settings, run_sweep(Sweep(splits), settings, Workers())), ""))
