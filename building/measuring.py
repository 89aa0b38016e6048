"""A fast model's scores on `dev`, with spaCy's parse and no speakers, as plain text has it."""

from dataclasses import replace

from building.annotating import language, spacy_parser
from building.marked import read_texts
from building.material import CATALAN_HELD_OUT, headed
from building.sources import Sources
from ubiu_proj.evaluation.scorer import score
from ubiu_proj.resolve.resolver import Resolver
from ubiu_proj.store.bundled import UNIVERSAL

TESTS = {
    "en": ["en_gum"], "es": ["es_ancora"], "de": ["de_pcc", "de_gerdracor"], "nl": ["nl_openboek"],
    "fr": ["fr_litbank"], "it": ["it_meantime"], "ca": ["ca_texts"], "hu": ["hu_korkor"], UNIVERSAL: ["hu_korkor"],
}  # fmt: skip


def key_and_input(sources, corpus):
    """Catalan has no corpus, and Hungarian no spaCy pipeline."""
    if corpus == "ca_texts":
        key = read_texts(spacy_parser("ca"), "ca")[::CATALAN_HELD_OUT]
        return key, key
    key = sources.corpus(corpus, "dev")
    return key, key if corpus == "hu_korkor" else list(headed(spacy_parser(corpus[:2]).words(key), speakers=False))


def with_score(model, name, folder):
    """The dev sets are read apart from the material, so that they are not recorded among its sources."""
    found = []
    for corpus in TESTS[name]:
        key, documents = key_and_input(Sources(folder), corpus)
        resolver = Resolver(model, language(corpus[:2]), force=True)
        found.append(f"{corpus} {score(key, list(resolver.resolve(documents)))['conll']:.1f}")
    return replace(model, about={**model.about, "score": f"CoNLL F1 on dev: {', '.join(found)}"})
