"""Build the bundled models, and measure them. `accurate` comes first, since it labels text for the others."""

import logging
from dataclasses import replace
from functools import partial

from common import arguments, conll, first_words, kept_model, show
from marked import read_texts
from material import Material, cached_parses, headed, language, stretches, without

from ubiu_proj.configuration.loading import load_config, with_values
from ubiu_proj.language.module import GENERIC
from ubiu_proj.parsing.spacy_parser import SpacyParser
from ubiu_proj.store.bundled import FOLDER, UNIVERSAL
from ubiu_proj.store.model_file import save_model
from ubiu_proj.training.fitting import train

#: Each source's licence and credit. NOTICE has their addresses.
SOURCES = {
    "en_gum": ("CC BY and CC BY-SA (six genres)", "GUM: Zeldes (2017) and the GUM annotators"),
    "en_litbank": ("CC BY 4.0", "LitBank: Bamman, Lewke and Mansoor (2020)"),
    "en_gap": ("Apache 2.0, text CC BY-SA 3.0", "GAP: Webster, Recasens, Axelrod and Baldridge (2018)"),
    "es_ancora": ("ODbL 1.0", "AnCora-CO: Recasens and Martí (2010), CLiC, University of Barcelona"),
    "de_gerdracor": ("CC0 1.0", "GerDraCor-Coref: Pagel and Reiter (2020)"),
    "nl_openboek": ("CC BY 4.0", "OpenBoek: van Cranenburgh and van Noord (2022)"),
    "fr_litbank": ("CC BY-SA", "French LitBank: Lattice laboratory; Landragin (2016)"),
    "hu_korkor": ("CC BY 4.0", "KorKor: Vadász (2022)"),
}
CODES = ("en", "es", "de", "nl", "fr", "hu", "it", "ca")
#: What each model is measured on.
TESTS = {
    "en": ["en_gum"], "es": ["es_ancora"], "de": ["de_pcc", "de_gerdracor"], "nl": ["nl_openboek"],
    "fr": ["fr_litbank"], "it": ["it_meantime"], "ca": ["ca_texts"], UNIVERSAL: ["hu_korkor"],
}  # fmt: skip


def wordless(material, codes=CODES):
    """What is a mention differs too much between corpora to be learned across them, so the module says."""
    config = load_config("default")
    # Treebanks disagree about the subtypes of relations.
    lists = {
        f"{section}.{key}": [name.replace("deprel", "relation") for name in getattr(getattr(config, section), key)]
        for section, key in (
            ("markables", "features"),
            ("markables", "span_features"),
            ("helper", "first_pass"),
            ("helper", "second_pass"),
        )
    }
    texts = [(material.texts(code, 1), language(GENERIC)) for code in codes if code not in ("en", "hu")]
    settings = {**lists, "words": False, "markables.heads": "head", "capacity": 50_000}
    return train(material.generic(codes, 45_000) + texts, with_values(config, settings))


def for_language(material, code):
    """A language's own material and, where that is little or of one kind, other languages' news and everyday texts."""

    def borrowed(name, documents):
        plain = without(documents, name, "relative", "reflexive") if code == "de" else documents
        return list(headed(plain, "# label_weight = 0.5")), language(name)

    def news(words):
        return borrowed("es", first_words(material.mixed("es_ancora", 200_000)[::-1], words))

    def everyday(*codes):
        return [(material.texts(other, 1), language(other)) for other in codes]

    if code == "en":
        novels = material.partial("en_litbank", 170_000)
        own = [
            *material.gum(False),
            *material.gum(True),
            *stretches(material.gum(True), 20_000),
            *first_words(novels, 90_000),
            *material.gap(),
            *material.taught("en_litbank", lambda: novels, "en", 0.5)[::2],
            *material.taught("en_gap", material.wikipedia, "en", 0.5)[::2],
        ]
        others = []
    elif code == "es":
        own = material.mixed("es_ancora", 367_000)
        own, others = own + stretches(own, 20_000), everyday("ca", "it")
    elif code == "de":
        own = first_words(material.german(106_000), 50_000)
        others = [news(70_000), borrowed("en", material.gum(True)[::2]), *everyday("nl")]
    elif code == "nl":
        own, others = material.mixed("nl_openboek", 90_000), [news(40_000), *everyday("de")]
    elif code == "fr":
        novels = material.partial("fr_litbank", 230_000)
        own = novels[::2] + material.taught("fr_litbank", lambda: novels[1::2], "fr", 0.7)
        others = [news(50_000), *everyday("it")]
    else:
        own, others = [], [news(150_000), *everyday(*{"es", "it", "ca", "fr"} - {code})]
    model = train(
        [(own + material.texts(code, 3), language(code)), *sorted(others, key=lambda part: part[1].code)],
        load_config("default"),
    )
    return replace(model, modules={code: model.modules[code]})


def scores(material, model, names):
    """With spaCy's parse and no speakers, as plain text has it. Hungarian has no spaCy model."""
    for name in names:
        if name == "ca_texts":
            key = inputs = cached_parses("texts.ca", lambda: read_texts(SpacyParser(language("ca")), "ca"))[::5]
        else:
            key = material.corpus(name).read("dev")
            inputs = key if name == "hu_korkor" else list(headed(material.corpus(name).parsed("dev"), speakers=False))
        yield name, conll(model, language(name[:2]), key, inputs)


def sources_of(name):
    own = {"es": ["es_ancora"], "it": ["es_ancora"], "ca": ["es_ancora"], "nl": ["nl_openboek", "es_ancora"]}
    own |= {
        "de": ["de_gerdracor", "es_ancora", "en_gum"],
        UNIVERSAL: ["en_gum", "es_ancora", "de_gerdracor", "nl_openboek", "hu_korkor"],
    }
    # A model that `accurate` has taught draws on all of its sources.
    return own.get(name) or list(SOURCES)


def build(material, name):
    return wordless(material) if name == UNIVERSAL else for_language(material, name)


if __name__ == "__main__":
    given = arguments(__doc__, (UNIVERSAL, "en", "es", "de", "nl", "fr", "it", "ca"))
    logging.getLogger("ubiu_proj").setLevel(logging.INFO)
    material, rows = Material(given.corpora), []
    for name in given.parts:
        model, sources = kept_model(name, partial(build, material, name)), sources_of(name)
        # A small repair to a module needs no training.
        model = replace(model, modules={code: language(code).sources for code in model.modules})
        measured = ", ".join(f"{corpus} {value:.1f}" for corpus, value in scores(material, model, TESTS[name]))
        about = {
            "corpora": ", ".join([*sources, "model-labelled texts"]),
            **model.about,
            "licence": "commercial use is allowed; "
            + "; ".join(f"{source} {SOURCES[source][0]}" for source in sources),
            "credit": "; ".join(SOURCES[source][1] for source in sources),
            "score": f"CoNLL F1 on dev: {measured}",
        }
        save_model(replace(model, about=about), FOLDER / f"{name}.ubiu")
        rows.append([name, (FOLDER / f"{name}.ubiu").stat().st_size / 1e6, measured])
        show("", ["model", "MB", "CoNLL F1"], rows[-1:])
