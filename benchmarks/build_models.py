"""Rebuild the bundled models from the corpus folders, and measure them.

`left-out` trains the universal model without each language in turn.
`genres` compares the choices for German and French.
"""

from dataclasses import replace

from common import WORK, Corpus, arguments, conll, resolved, show
from news import read_news
from universal import wordless

from ubiu_proj.base.files import shipped
from ubiu_proj.configuration.loading import load_config
from ubiu_proj.language.module import load_language
from ubiu_proj.store.bundled import TRANSFER, UNIVERSAL
from ubiu_proj.store.model_file import load_model, save_model
from ubiu_proj.text.document import sort_entities
from ubiu_proj.training.fitting import train

#: Genre, licence and credit. de_pcc is for non-commercial use only, so no bundled model is trained on it.
SOURCES = {
    "en_gum": ("15 written and spoken genres", "annotations CC BY 4.0", "GUM: Zeldes (2017) and the GUM annotators"),
    "es_ancora": ("news", "ODbL 1.0", "AnCora-CO: Recasens and Martí (2010), CLiC, University of Barcelona"),
    "de_gerdracor": ("drama, 1730 to 1920", "CC0 1.0", "GerDraCor-Coref: Pagel and Reiter (2020)"),
    "nl_openboek": ("novels, 1860 to 1918", "CC BY 4.0", "OpenBoek: van Cranenburgh and van Noord (2022)"),
    "fr_litbank": (
        "novels, mostly people annotated",
        "CC BY-SA",
        "French LitBank: Lattice laboratory; Landragin (2016)",
    ),
    "hu_korkor": ("news and Wikipedia", "CC BY 4.0", "KorKor: Vadász (2022)"),
}
LEFT_OUT = {"es": "es_ancora", "de": "de_pcc", "nl": "nl_openboek", "hu": "hu_korkor"}
#: The corpora of one narrow genre, and those of them that gain from the universal model's chains.
NARROW = ("de", "fr")
WIDENED = ("fr",)

given = arguments(__doc__, (UNIVERSAL, TRANSFER, "en", "es", "de", "nl", "fr", "left-out", "genres"))


def corpus(name):
    return Corpus(given.corpora / name)


def own_corpus(code):
    return corpus(next(name for name in SOURCES if name.startswith(code)))


def bundle(name, model, sources, scores):
    about = {field: "; ".join(SOURCES[s][n] for s in sources) for n, field in enumerate(("genre", "licence", "credit"))}
    about["score"] = "CoNLL F1 on dev: " + ", ".join(f"{what} {value:.1f}" for what, value in scores.items())
    path = shipped("models") / f"{name}.ubiu"
    save_model(replace(model, about={"corpora": ", ".join(sources), **model.about, **about}), path)
    print(f"{name}: {path.stat().st_size / 1e6:.1f} MB; {about['score']}", flush=True)


def completed(documents, language):
    """Add the universal model's chains wherever they touch none of the corpus's own mentions."""
    for document, guess in zip(
        documents, resolved(wordless(given.corpora, language.code)[0], language, documents), strict=True
    ):
        heads, spans = ({getattr(m, part) for m in document.mentions()} for part in ("head", "words"))
        extra = [e for e in guess.entities if not any(m.head in heads or m.words in spans for m in e.mentions)]
        yield document.with_entities(sort_entities([*document.entities, *extra]))


def language_model(code, widened):
    """Users' parses are spaCy's or a treebank's, so the model sees both. For English they differ most."""
    source, path = own_corpus(code), WORK / f"bundled-{code}-{widened}.ubiu"
    if not path.exists():
        plain, parsed = source.read("train"), source.parsed("train")
        if code == "de":  # drama always names its speakers, and plain text never does
            for sentence in (sentence for document in parsed for sentence in document.sentences):
                sentence.comments = [comment for comment in sentence.comments if not comment.startswith("# speaker")]
        documents = plain + parsed if code == "en" else plain[::2] + parsed[1::2]
        documents = list(completed(documents, source.language)) if widened else documents
        save_model(train([(documents, source.language)], load_config("default")), path)
    return load_model(path)


for part in given.parts:
    if part in (UNIVERSAL, TRANSFER):
        model, names = wordless(given.corpora, "es" if part == TRANSFER else "")
        tests = ["es_ancora"] if part == TRANSFER else [*names, "de_pcc"]
        bundle(
            part, model, names, {name: conll(model, corpus(name).language, corpus(name).read("dev")) for name in tests}
        )
    elif part == "left-out":
        rows = [
            [n, conll(wordless(given.corpora, code)[0], corpus(n).language, corpus(n).read("dev"))]
            for code, n in LEFT_OUT.items()
        ]
        show("The universal model without the language", ["corpus", "CoNLL F1"], rows)
    elif part == "genres":
        rows = []
        for code in NARROW:
            language, pcc = load_language(code), corpus("de_pcc").read("dev") if code == "de" else None
            models = {
                "own corpus": language_model(code, False),
                "widened": language_model(code, True),
                UNIVERSAL: wordless(
                    given.corpora,
                )[0],
            }
            tests = (own_corpus(code).read("dev"), pcc, read_news(language))
            rows += [[code, name, *(t and conll(model, language, t) for t in tests)] for name, model in models.items()]
        show("CoNLL F1 by genre", ["language", "model", "own dev", "de_pcc", "news"], rows)
    else:
        source, model = own_corpus(part), language_model(part, part in WIDENED)
        key = source.read("dev")
        scores = {
            "given parse": conll(model, source.language, key),
            "spaCy's parse": conll(model, source.language, key, source.parsed("dev")),
        }
        bundle(
            part,
            model,
            list(dict.fromkeys([source.folder.name, *(wordless(given.corpora, part)[1] if part in WIDENED else [])])),
            scores,
        )
