"""What corrected documents do for other documents, by cross-validation over corpora that the model has not seen."""

import time

import numpy as np
from common import Corpus, arguments, first_words, kept_model, open_resolver, show

from ubiu_proj.configuration.loading import load_config, with_values
from ubiu_proj.evaluation.scorer import score
from ubiu_proj.training.fitting import train
from ubiu_proj.training.learning import learn

_FOLDS, _COUNTS = 12, (5, 20)
#: GUM's genres that are in no model.
_UNSEEN_GENRES = ("conversation", "essay", "fiction", "letter", "podcast", "speech", "textbook", "vlog", "whow")
#: Each with its corpus, the module that reads it, and every how manieth document takes part.
TESTS = {
    "German, generic module": ("de_pcc", "ud", 1),
    "German": ("de_pcc", "de", 1),
    "Italian": ("it_meantime", "it", 1),
    "English, other genres": ("en_gum", "en", 3),
}
#: The control has no labels of Hungarian. It is trained from nothing on so many words of each of these.
_CONTROL_WORDS = {"en_gum": 80_000, "es_ancora": 60_000, "nl_openboek": 30_000, "de_gerdracor": 30_000}


def control(folder):
    corpora = [(Corpus(folder / name), words) for name, words in _CONTROL_WORDS.items()]
    config = with_values(load_config("accurate"), {"start_from": "none", "adviser": "none", "epochs": 6})
    return train([(first_words(corpus.read("train"), words), corpus.language) for corpus, words in corpora], config)


def documents_of(corpus, step):
    documents = corpus.read("dev" if corpus.folder.name == "it_meantime" else "train")
    is_unseen = (not d.name.startswith("GUM_") or d.name.split("_")[1] in _UNSEEN_GENRES for d in documents)
    return [document for document, unseen in zip(documents, is_unseen, strict=True) if unseen][::step]


def gains(resolver, documents):
    """Each fold learns from another place in a shuffled corpus, and is measured on all that it has not learned."""
    documents = [documents[n] for n in np.random.default_rng(0).permutation(len(documents))]
    if resolver.model.reader:  # so that each is encoded once
        for document, reading in zip(documents, resolver.scorer.reader.readings(documents), strict=True):
            document.reading = reading
    before, found = list(resolver.resolve(documents)), {count: [] for count in _COUNTS}
    for fold in range(_FOLDS):
        order = np.roll(np.arange(len(documents)), fold * len(documents) // _FOLDS)
        key, unchanged = ([side[n] for n in order[max(_COUNTS) :]] for side in (documents, before))
        for count in _COUNTS:
            model = learn(resolver, [documents[n] for n in order[:count]])
            after = list(resolver.with_model(model).resolve(key))
            found[count].append(score(key, after)["conll"] - score(key, unchanged)["conll"])
    start = time.process_time()
    learn(resolver.with_model(model), [key[0]])
    ranges = [f"{np.mean(gain):+.1f} ({min(gain):+.1f} to {max(gain):+.1f})" for gain in found.values()]
    return [score(documents, before)["conll"], *ranges, time.process_time() - start]


def report(title, name, resolver, documents):
    header = ["", "before", *(f"after {count}" for count in _COUNTS), "CPU s for one more"]
    show(title, header, [[name, *gains(resolver, documents)]])


given = arguments(__doc__, ("accurate", "fast", "control"))
for part in given.parts:
    if part == "control":
        model = kept_model("control", lambda: control(given.corpora))
        report(part, "Hungarian", open_resolver(model, "hu"), documents_of(Corpus(given.corpora / "hu_korkor"), 1))
    else:
        for name, (corpus, lang, step) in TESTS.items():
            report(part, name, open_resolver(part, lang), documents_of(Corpus(given.corpora / corpus), step))
