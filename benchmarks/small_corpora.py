"""Settings of `default` by cross-validation over the small corpora, whose dev sets are too small to tell."""

import numpy as np
from common import Corpus, arguments, resolved, show

from ubiu_proj.configuration.loading import load_config, with_values
from ubiu_proj.evaluation.metrics import conll_f1
from ubiu_proj.evaluation.scorer import document_counts
from ubiu_proj.training.fitting import finish, prepare, tunings

FOLDS, DRAWS = 4, 1000
#: These need trees of their own. The others share those of `default`.
TREE_SETTINGS = [{"helper.effort": 2.0}, {"helper.folds": 5}]
OTHER_SETTINGS = [
    {},
    {"learner.k": 12},
    {"learner.k": 60},
    {"learner.voting": "ID"},
    {"learner.voting": "ED:1"},
    {"linking.accept": "label"},
    {"linking.grammar": False},
    {"linking.characters": False, "linking.speakers": False},
]


def held_out_counts(corpus, settings):
    """For each of the settings, the metrics' counts of every document. All share the first one's trees."""
    documents, language = corpus.read("train"), corpus.language
    configs = [with_values(load_config("default"), values) for values in settings]
    counts = [[] for _ in configs]
    for fold in range(FOLDS):
        key, rest = documents[fold::FOLDS], [d for number, d in enumerate(documents) if number % FOLDS != fold]
        training = prepare([(rest, language)], configs[0])
        for found, config in zip(counts, configs, strict=True):
            model = finish(training, config, tunings(training, [config], "native")[0])
            found.append(document_counts(key, resolved(model, language, key), "head", False))
    return list(map(np.concatenate, counts))


def spread_of_a_dev_set(counts, documents):
    """The standard deviation of the score of so many documents."""
    draws = np.random.default_rng(0).integers(len(counts), size=(DRAWS, documents))
    return np.std([conll_f1(counts[drawn].sum(0)) for drawn in draws])


if __name__ == "__main__":
    given = arguments(__doc__, ("de_pcc", "hu_korkor", "trees"))
    groups = [OTHER_SETTINGS, *([values] for values in TREE_SETTINGS if "trees" in given.parts)]
    for name in (part for part in given.parts if part != "trees"):
        corpus, rows = Corpus(given.corpora / name), []
        for settings in groups:
            for values, counts in zip(settings, held_out_counts(corpus, settings), strict=True):
                spread = spread_of_a_dev_set(counts, len(corpus.read("dev")))
                rows.append([str(values or "default"), conll_f1(counts.sum(0)), spread])
        show(name, ["setting", "CoNLL F1", "standard deviation on a set like dev"], rows)
