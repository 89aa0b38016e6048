"""The bundled models on each corpus's dev set, typed out as plain text."""

from common import Corpus, arguments, open_resolver, show
from typed import as_texts, plain_score

CORPORA = ("en_gum", "es_ancora", "de_pcc", "nl_openboek", "it_meantime", "fr_litbank", "hu_korkor")


def plain_text_score(model, corpus, split="dev"):
    key, resolver = corpus.read(split), open_resolver(model, corpus.folder.name[:2])
    return plain_score(key, list(resolver.resolve(resolver.parsed(as_texts(key)))))


if __name__ == "__main__":
    given = arguments(__doc__, ("fast", "accurate", "large"))
    for tier in given.parts:
        show(tier, list(CORPORA), [[plain_text_score(tier, Corpus(given.corpora / name)) for name in CORPORA]])
