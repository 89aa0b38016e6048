"""A fast model's scores on `dev`, with spaCy's parse and no speakers, as plain text has it."""

from building.annotating import language, spacy_parser
from building.marked import read_texts
from building.material import CATALAN_HELD_OUT, headed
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


def scores(sources, name, model):
    """CoNLL F1 by corpus."""
    found = {}
    for corpus in TESTS[name]:
        key, documents = key_and_input(sources, corpus)
        resolver = Resolver(model, language(corpus[:2]), force=True)
        found[corpus] = score(key, list(resolver.resolve(documents)))["conll"]
    return found
