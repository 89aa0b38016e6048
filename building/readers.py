"""Make the bundled `accurate` and `large` from trained weights: a memory and thresholds from the spared documents."""

import json
from dataclasses import replace

import numpy as np
from safetensors.numpy import load_file
from sklearn.linear_model import Ridge

from building import provenance
from building.annotating import language
from building.marked import read_texts
from building.material import SCHEMES, headed, is_open, spread, unspared, without
from ubiu_proj.configuration.loading import load_config, with_values
from ubiu_proj.encoding.checkpoint import pin
from ubiu_proj.features.mention import symbols
from ubiu_proj.language.module import GENERIC
from ubiu_proj.memory.examples import with_origin
from ubiu_proj.reader.parser import ReaderParser
from ubiu_proj.reader.reading import Reader
from ubiu_proj.reader.stored import StoredReader, shipped_labels
from ubiu_proj.store.bundled import model_path
from ubiu_proj.store.model_file import load_model
from ubiu_proj.training import fitting
from ubiu_proj.training.advising import fit_adviser
from ubiu_proj.training.answers import answers
from ubiu_proj.training.sparing import chains_digest

#: Each model's weights, its encoder and the layers that are kept.
READERS = {
    "accurate": ("base.safetensors", "FacebookAI/xlm-roberta-base", 8),
    "large": ("large.safetensors", "FacebookAI/xlm-roberta-large", 20),
}
#: The other model shares its advisers. Its second reader is this one before distilling, which made the two more alike.
BUILT_FIRST = "accurate"
#: The sources whose sentences may stand in a precedent.
CREDITS = {
    "en_gum": "{}, in GUM (Zeldes 2017), CC BY-SA",
    "de_gerdracor": "{}, in GerDraCor-Coref (Pagel and Reiter 2020), CC0",
    "hu_korkor": "{}, in KorKor (Vadász 2022), CC BY 4.0",
    "en_litbank": "{}, in LitBank (Bamman, Lewke and Mansoor 2020), CC BY 4.0",
    "texts": "UBIU's model-labelled texts",
}
_LONGEST_SENTENCE = 30
#: English corpora link common nouns more freely than the others, whose examples are most of the memory. These log-odds
#: make up for that: for all pairs of a noun, and besides where its word is repeated. The keys are rows of the network's
#: slopes. These and the next were chosen on documents of en_gum's train that the reader has not seen.
_NOUN_LEANING = {0: 1.1, 2: -0.7}
_BENEFIT_OF_DOUBT = {"en": 0.1}
#: Chosen on the spared documents, and on the train of de_pcc and of en_gum's other genres.
_CALIBRATION, _DISTILLED_CALIBRATION, _THRESHOLD = (2 / 3, -0.5), (0.75, -0.5), 0.35
#: Less than a trained model gets. It reads a tenth faster, and costs 0.1 points on held-out English and more in novels.
_CONTEXT = (32, 8)
#: Fewer voters and far candidates than a trained model gets. Explaining is quicker, and held-out English loses 0.15.
_LEANER = {"k": 160, "k_share": 1.0, "sources": [{"count": 1, "same": "content", "anaphor": "is_name"}]}


def published(name, sources):
    file, encoder, layers = READERS[name]
    weights = load_file(sources.file(f"reader/weights/{file}"))
    changes = {key.removeprefix("encoder."): weights.pop(key) for key in sorted(weights) if key.startswith("encoder.")}
    reader = StoredReader(pin(encoder, layers), changes, dict(sorted(weights.items())), shipped_labels())
    return replace(reader, calibration=_CALIBRATION, context=_CONTEXT)


def distilled(sources, spared):
    from building.distilling import fitting as distilling

    reader = distilling.distilled(published("large", sources), published(BUILT_FIRST, sources), sources, spared)
    return replace(reader, calibration=_DISTILLED_CALIBRATION)


def bundled(name):
    """Its weights alone. Distilling takes too long to be done again for a new memory."""
    reader = load_model(model_path(name)).reader
    return replace(reader, variants={}, benefit_of_doubt={}, key_space=None)


def material(sources, spared):
    """The spared documents by corpus, and the record of those that the weights have seen."""
    held_out, seen = {}, {}
    for name in SCHEMES:
        for document in sources.corpus(name):
            if document.name in spared.get(name, ()):
                held_out.setdefault(name, []).append(document)
            elif is_open(name, document):
                seen[document.fingerprint()] = chains_digest(document)
    held_out["en_litbank"] = list(headed(held_out["en_litbank"], "# labelled = entities"))
    return held_out, dict(sorted(seen.items()))


def parsed(reader, held_out, spared_texts):
    """As plain text has them: with the reader's parse, and without speakers. Each with its source and language."""
    for name, documents in held_out.items():
        parser = ReaderParser(Reader(reader, language(name[:2])))
        yield name, parser.words(headed(documents, speakers=False)), language(name[:2])
    for code in dict.fromkeys(name[:2] for name in spared_texts):
        yield "texts", read_texts(ReaderParser(Reader(reader, language(code))), code, spared_texts), language(code)


def trained_advisers(reader, sources, spared):
    """For the languages where they gained on documents held out. They learn from the reader's parse, as they get it."""

    def sample(name, words):
        documents = unspared(sources, name, spared)
        return ReaderParser(Reader(reader, language(name[:2]))).words(headed(spread(documents, words), speakers=False))

    def fitted(*corpora):
        gold = answers([(documents, language(code)) for code, documents in corpora])
        return fit_adviser(gold, load_config("default"))

    english = sample("en_gum", 80_000)
    # German has no open corpus of news, so its trees borrow from others. Its module links no relatives or reflexives.
    borrowed = {"de": sample("de_gerdracor", 40_000), "en": english[::2], "es": sample("es_ancora", 40_000)}
    german = [(code, list(without(documents, code, "relative", "reflexive"))) for code, documents in borrowed.items()]
    return {"de": fitted(*german), "en": fitted(("en", english))}


def leaning_to_nouns(reader, corpora, config):
    """The weights that add `_NOUN_LEANING` to the pairs of a common noun, as far as its vector shows it to be one."""
    mentions = fitting.examples_of(corpora, config, replace(reader, second=None), {}, None).analysis.heads
    is_noun = symbols(mentions, "family").equals("noun")
    fitted = Ridge().fit(mentions.learned["vector"].astype(np.float64), is_noun)
    weight, bias = (reader.weights[f"slopes.{part}"].copy() for part in ("weight", "bias"))
    for row, leaning in _NOUN_LEANING.items():
        weight[row], bias[row] = weight[row] + leaning * fitted.coef_, bias[row] + leaning * fitted.intercept_
    return {"slopes.weight": weight, "slopes.bias": bias}


def build(name, sources, distil=False):
    spared = json.loads(sources.file("reader/spared.json").read_bytes())
    config = with_values(load_config(name), _LEANER)
    held_out, seen = material(sources, spared)
    if name == BUILT_FIRST:
        reader = replace(distilled(sources, spared) if distil else bundled(name), seen=seen)
        advisers = trained_advisers(reader, sources, spared)
    else:
        first = load_model(model_path(BUILT_FIRST))
        reader, advisers = replace(published(name, sources), seen=seen), first.advisers
        reader.second = published(BUILT_FIRST, sources)
    parts = list(parsed(reader, held_out, spared["texts"]))
    training = fitting.examples_of([part[1:] for part in parts], config, reader, advisers, None)
    (tuning,) = fitting.tunings(training, [config], "native")
    model = fitting.finish(training, config, replace(tuning, thresholds=[_THRESHOLD] * len(tuning.thresholds)))
    reader.benefit_of_doubt = _BENEFIT_OF_DOUBT
    reader.variants["en"] = leaning_to_nouns(reader, [part[1:] for part in parts if part[2].code == "en"], config)
    credits = {
        d.name: CREDITS[source].format(d.name) for source, documents, _ in parts if source in CREDITS for d in documents
    }
    sentences = {
        document: {key: words for key, words in by_id.items() if len(words) <= _LONGEST_SENTENCE}
        for document, by_id in fitting.sentences_of(training.analysis.pairs[training.stored]).items()
        if document in credits
    }
    # With its sentence at hand, an example may also say which of two equal words it means.
    places = with_origin(training.instances, training.analysis.pairs[training.stored], words=False).origin
    has_sentences = places["document"].test(credits.__contains__)
    model.memory.origin |= {key: places[key].where(has_sentences, "") for key in ("antecedent_id", "anaphor_id")}
    about = {
        "corpora": "those below, 41 Universal Dependencies treebanks, and model-labelled texts",
        "memory from": model.about["trained on"],
        "licence": "commercial use is allowed; attribution and share-alike apply; see NOTICE",
        "credit": "; ".join(credit for _, credit in provenance.CREDITS.values()),
        **provenance.record(sources, [document for _, documents, _ in parts for document in documents]),
    }
    modules = {GENERIC: language(GENERIC).sources}
    return replace(model, modules=modules, sentences=sentences, credits=credits, about=about)
