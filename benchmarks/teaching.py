"""What `default` gains when a corpus's `accurate` model labels more text for it. Only two corpora have any to hand."""

from common import Corpus, arguments, conll, first_words, kept_model, show
from material import Material

from ubiu_proj.base.parallel import Workers
from ubiu_proj.configuration.loading import load_config
from ubiu_proj.projection.alignment import Statistical
from ubiu_proj.projection.projector import Plan, project
from ubiu_proj.training.fitting import train


def taught(corpus: Corpus, text):
    config = load_config("default")
    labelled = project(text, Plan(corpus.language, config, 2, Statistical(), corpus.model("accurate")), Workers())
    return train([(corpus.read("train") + labelled.documents, corpus.language)], config)


given = arguments(__doc__, ("de_pcc", "en_gum"))
material = Material(given.corpora)
texts = {
    "de_pcc": lambda: material.corpus("de_gerdracor").read("train"),
    "en_gum": lambda: first_words(material.corpus("en_litbank").parsed("train"), 80_000) + material.wikipedia()[::2],
}
for name in given.parts:
    corpus = material.corpus(name)
    models = corpus.model("default"), kept_model(f"{name}.taught", lambda c=corpus: taught(c, texts[c.folder.name]()))
    show("", ["corpus", "alone", "taught"], [[name, *(conll(m, corpus.language, corpus.read("dev")) for m in models)]])
