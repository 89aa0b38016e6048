"""Training the model without words on several languages."""

import json

import numpy as np
from common import WORK, Corpus, first_words

from ubiu_proj.configuration.loading import config_from, load_config
from ubiu_proj.features.word import neighbour
from ubiu_proj.language.module import GENERIC, load_language
from ubiu_proj.store.model_file import load_model, save_model
from ubiu_proj.text.batch import Batch
from ubiu_proj.text.document import Entity, Mention, sort_entities
from ubiu_proj.training.fitting import train

#: What is a mention at all differs too much between corpora to be learned across them, so the module says.
SETTINGS = {"learner.words": False, "markables.heads": "head"}
#: Words taken from each corpus. fr_litbank would teach that only people are mentions.
UNIVERSAL_WORDS = {
    "en_gum": 80_000,
    "es_ancora": 60_000,
    "nl_openboek": 50_000,
    "de_gerdracor": 35_000,
    "hu_korkor": 20_000,
}


def wordless_config():
    """Treebanks disagree about the subtypes of relations, so those go too."""
    config = load_config("default").with_values(SETTINGS)
    return config_from(json.loads(json.dumps(config.as_dict()).replace('deprel"', 'relation"')))


def with_relative_pronouns(document, language):
    """GUM does not link a relative pronoun to its noun, and the other corpora do."""
    text, entities = Batch([document], [language]), [Entity(list(entity.mentions)) for entity in document.entities]
    entity_at = {mention.head: entity for entity in entities for mention in entity.mentions}
    for node in np.flatnonzero(text.flag("relative") & text.flag("pronoun")).tolist():
        clause = neighbour(text, "predicate")[node]
        if node not in entity_at and text.flag("relative_clause")[clause] and text.parent[clause] in entity_at:
            entity_at[text.parent[clause]].mentions.append(Mention((node,), node))
    return document.with_entities(sort_entities(entities))


def wordless(corpora, without=""):
    """Every other document is read by the generic module, which is all that most languages have."""
    names = [name for name in UNIVERSAL_WORDS if name[:2] != without]
    path, generic, parts = WORK / f"wordless-{without}.ubiu", load_language(GENERIC), []
    if not path.exists():
        for name in names:
            documents = first_words(Corpus(corpora / name).read("train"), UNIVERSAL_WORDS[name])
            if name == "en_gum":
                documents = [with_relative_pronouns(document, load_language("en")) for document in documents]
            parts += [(documents[::2], Corpus(corpora / name).language), (documents[1::2], generic)]
        save_model(train(parts, wordless_config()), path)
    return load_model(path), names
