"""The fast models: what each is trained on."""

from dataclasses import replace

from building import measuring, provenance
from building.annotating import language
from building.material import Material, headed, spread, stretches, without, without_clauses
from building.teaching import TEACHER_COMMIT
from ubiu_proj.configuration.loading import load_config, with_values
from ubiu_proj.language.module import GENERIC
from ubiu_proj.store.bundled import UNIVERSAL
from ubiu_proj.training.fitting import train


def english(material):
    """With taught novels, meetings and Wikipedia too, it scored no better on en_gum's other genres."""
    open_genres = material.gum(parsed=True)
    documents = [
        *material.gum(parsed=False),
        *open_genres,
        *stretches(open_genres, 20_000),
        *material.novels("en_litbank", 90_000),
        *material.gap(),
        *material.news("en"),
        *material.texts("en", 3),
    ]
    return [("en", documents)]


def spanish(material):
    news = material.mixed("es_ancora", 367_000)
    documents = news + stretches(news, 20_000) + material.news("es") + material.texts("es", 3)
    return [("es", documents), *_short_texts(material, "ca", "it")]


def german(material):
    taught = material.news("de") + material.passages("de.wiki", 20_000) + material.passages("de.klexikon", 20_000)
    drama = spread(material.mixed("de_gerdracor", 106_000), 50_000)
    return [
        ("de", _as_german_news(drama + taught, "de", "man") + material.texts("de", 3)),
        ("en", _as_german_news(_borrowed(material.gum(parsed=True)[::2]), "en")),
        ("es", _as_german_news(_spanish_news(material, 70_000), "es")),
        *((code, _as_german_news(_foreign_news(material, code), code)) for code in ("en", "fr")),
        *_short_texts(material, "nl"),
    ]


def dutch(material):
    documents = material.mixed("nl_openboek", 90_000) + material.news("nl") + material.texts("nl", 3)
    borrowed = [("es", _spanish_news(material, 40_000)), ("de", _foreign_news(material, "de"))]
    return [("nl", documents), *borrowed, *_short_texts(material, "de")]


def french(material):
    novels = material.novels("fr_litbank", 230_000)
    taught = material.relabelled("fr", novels[1::2]) + material.news("fr")
    documents = novels[::2] + taught + material.texts("fr", 3)
    return [("fr", documents), ("es", _spanish_news(material, 50_000)), *_short_texts(material, "it")]


def italian(material):
    parts = [_taught_italian(material, 3), _taught_catalan(material, 1), *_romance(material)]
    parts.append(("fr", _foreign_news(material, "fr")))
    return [(code, list(without_clauses(documents, code))) for code, documents in parts]


def catalan(material):
    return [_taught_catalan(material, 3), _taught_italian(material, 1), *_romance(material)]


def hungarian(material):
    """The news has the reader's parse, which is what plain text gets."""
    return [("hu", material.sources.corpus("hu_korkor") + material.news("hu"))]


def universal(material):
    texts = [document for code in ("es", "de", "nl", "fr", "it", "ca") for document in material.texts(code, 1)]
    news = material.news("nl")[::2] + material.news("it")[1::2] + material.news("hu")
    return [(GENERIC, material.generic(45_000) + texts + news)]


#: Each gives documents by the module that reads them. The first is the model's.
RECIPES = {
    "en": english, "es": spanish, "de": german, "nl": dutch, "fr": french, "it": italian, "ca": catalan,
    "hu": hungarian, UNIVERSAL: universal,
}  # fmt: skip


def _taught_italian(material, weight):
    return "it", material.news("it") + material.passages("it.novels", 40_000) + material.texts("it", weight)


def _taught_catalan(material, weight):
    return "ca", material.news("ca") + material.texts("ca", weight)


def _romance(material):
    return [("es", _spanish_news(material, 100_000)), *_short_texts(material, "es", "fr")]


def _short_texts(material, *codes):
    return [(code, material.texts(code, 1)) for code in codes]


def _borrowed(documents):
    return list(headed(documents, "# label_weight = 0.5"))


def _spanish_news(material, words):
    return _borrowed(spread(material.mixed("es_ancora", 367_000), words))


def _foreign_news(material, code):
    """What a teacher finds in another language's news carries over through the features that hold no word."""
    return _borrowed(material.news(code))


def _as_german_news(documents, code, *words):
    """Its corpora link no relatives, reflexives or *man*, and a user gains little from those links."""
    return list(without(without_clauses(documents, code), code, "relative", "reflexive", words=words))


def wordless_config():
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
    return with_values(config, {**lists, "words": False, "markables.heads": "head"})


def build(name, sources):
    parts = RECIPES[name](Material(sources))
    origin = provenance.record(sources, [document for _, documents in parts for document in documents])
    config = wordless_config() if name == UNIVERSAL else load_config("default")
    model, code = train([(documents, language(code)) for code, documents in parts], config), parts[0][0]
    about = {**provenance.credits(sources), **model.about, **origin, "teacher's commit": TEACHER_COMMIT}
    return measuring.with_score(replace(model, modules={code: model.modules[code]}, about=about), name, sources.folder)
