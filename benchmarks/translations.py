"""The second paper with people's translations: `large` resolves NTREX's English, and its chains are carried over.

The accurate tier is then trained on those, and measured on a corpus that neither has seen.
"""

import gzip
from itertools import groupby

from common import Corpus, arguments, cached_parses, kept_model, open_resolver, show
from plain_text import plain_text_score

from ubiu_proj.base.parallel import Workers
from ubiu_proj.configuration.loading import load_config
from ubiu_proj.projection.alignment import choose_aligner
from ubiu_proj.projection.projector import Plan, project
from ubiu_proj.training.fitting import train

#: Each corpus with the split that it is measured on, and NTREX's name for its language.
TESTS = {"de_pcc": ("train", "deu"), "it_meantime": ("dev", "ita")}


def lines_of(path):
    with gzip.open(path, "rt", encoding="utf-8") as file:
        return [line.strip() for line in file]


def resolved_english(folder):
    resolver = open_resolver("large", "en")
    rows = zip(lines_of(folder / "DOCUMENT_IDS.tsv.gz"), lines_of(folder / "src.eng.txt.gz"), strict=True)
    for name, story in groupby(rows, lambda row: row[0]):
        yield from resolver.resolve([resolver.parsing.parser().lines([line for _, line in story], name)])


def trained_on_translation(english, translation, language):
    model, config = open_resolver("accurate", language.code).model, load_config("accurate")
    aligner = choose_aligner(None, None, None, model.reader)
    plan = Plan(language, config, 2, aligner, model, translation=str(translation), from_english=True)
    return train([(project(english, plan, Workers()).documents, language)], config)


if __name__ == "__main__":
    given = arguments(__doc__, tuple(TESTS))
    folder = given.corpora.parent / "texts/ntrex"
    english = cached_parses("ntrex.english", lambda: resolved_english(folder))
    for name in given.parts:
        corpus, (split, code) = Corpus(given.corpora / name), TESTS[name]
        translation = folder / f"ref.{code}.txt.gz"
        model = kept_model(f"ntrex.{code}", lambda: trained_on_translation(english, translation, corpus.language))  # noqa: B023
        show(
            name,
            ["accurate", "trained on the translation"],
            [[plain_text_score(m, corpus, split) for m in ("accurate", model)]],
        )
