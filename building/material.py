"""The material of the bundled models: only what allows commercial use, and only from train sets."""

import random
from dataclasses import dataclass, replace

import numpy as np

from building import unlabelled
from building.annotating import language, material_parser
from building.marked import read_gap, read_texts
from building.sources import Sources
from building.teaching import labelled_texts, labelled_words
from ubiu_proj.features.word import neighbour
from ubiu_proj.formats import conllu
from ubiu_proj.formats.raw import RawDocument
from ubiu_proj.mentions.labelling import with_heading
from ubiu_proj.text.batch import Batch
from ubiu_proj.text.document import Entity, Mention, sort_entities

#: The genres of GUM whose texts are CC BY or CC BY-SA.
OPEN_GENRES = ("academic", "bio", "court", "interview", "news", "voyage")
#: The readers' corpora that have words of their own, and the row of each among the readers' schemes.
SCHEMES = {
    "en_gum": 1, "es_ancora": 2, "de_gerdracor": 3, "nl_openboek": 4, "fr_litbank": 5, "hu_korkor": 6, "en_litbank": 7,
}  # fmt: skip
#: Catalan has no corpus to be measured on, so one in so many of its short texts is kept for that.
CATALAN_HELD_OUT = 5
#: These languages have a corpus, and get every second story only, since labelling is slow.
_HALF_THE_NEWS = ("en", "es", "fr", "hu")


def is_open(corpus, document):
    return corpus != "en_gum" or document.name.split("_")[1] in OPEN_GENRES


def unspared(sources, corpus, spared):
    """The documents of a corpus that the readers' weights have seen."""
    return [d for d in sources.corpus(corpus) if is_open(corpus, d) and d.name not in spared.get(corpus, ())]


def spread(documents, words):
    """Evenly spread documents with about so many words in all."""
    share = words / sum(map(len, documents))
    return [d for n, d in enumerate(documents) if share >= 1 or int((n + 1) * share) > int(n * share)]


def headed(documents, *comments, speakers=True):
    """Copies with more comments on their first sentence and, unless `speakers`, none that name a speaker."""
    for document in documents:
        if not speakers:
            sentences = [
                replace(s, comments=[c for c in s.comments if not c.startswith(("# speaker", "# addressee"))])
                for s in document.sentences
            ]
            document = replace(document, sentences=sentences)
        yield with_heading(document, *comments)


def without(documents, code, *flags, words=()):
    """Without the pronouns that have one of these flags, since corpora disagree about linking them."""
    for document in documents:
        batch = Batch([document], [language(code)])
        gone = np.logical_or.reduce([batch.flag(flag) for flag in flags]) & batch.flag("pronoun")
        gone |= batch.column("word").test(words.__contains__)
        yield _without_heads(document, gone)


def without_clauses(documents, code):
    """Without the mentions that a verb heads. Trees get those links right only after many gold examples."""
    for document in documents:
        yield _without_heads(document, Batch([document], [language(code)]).flag("verb"))


def _without_heads(document, gone):
    entities = (Entity([m for m in e.mentions if not gone[m.head]], type=e.type) for e in document.entities)
    return document.with_entities(sort_entities(entities))


def with_relative_pronouns(documents, code):
    for document in documents:
        batch, entities = (
            Batch([document], [language(code)]),
            [Entity(list(e.mentions), type=e.type) for e in document.entities],
        )
        entity_at = {mention.head: entity for entity in entities for mention in entity.mentions}
        for node in np.flatnonzero(batch.flag("relative") & batch.flag("pronoun")).tolist():
            clause = neighbour(batch, "predicate")[node]
            if node not in entity_at and batch.flag("relative_clause")[clause] and batch.parent[clause] in entity_at:
                entity_at[batch.parent[clause]].mentions.append(Mention((node,), node))
        yield document.with_entities(sort_entities(entities))


def stretches(documents, words):
    """Runs of one to five sentences as documents of their own, since people type short texts."""
    rng, found = random.Random(0), []
    blocks = [conllu.write(document, 1).split("\n\n")[:-1] for document in documents]
    while words > 0:
        number = rng.randrange(len(documents))
        start = rng.choice([0, rng.randrange(len(blocks[number])), rng.randrange(len(blocks[number]))])
        text = "\n\n".join(blocks[number][start : start + rng.randint(1, 5)])
        stretch = conllu.parse(RawDocument("conllu", documents[number].name, 1, text))
        stretch.name, words = documents[number].name, words - len(stretch)
        found += headed([stretch], f"# part_of = {documents[number].fingerprint()}", speakers=False)
    return found


def _reparsed(documents, code):
    return list(headed(material_parser(code).words(documents), speakers=False))


def _taught(documents):
    """A teacher's label counts for less than a person's."""
    return list(headed(documents, "# label_weight = 0.7", "# labelled = all"))


@dataclass
class Material:
    """Each method gives a list of documents."""

    sources: Sources

    def gum(self, parsed):
        documents = [d for d in self.sources.corpus("en_gum") if is_open("en_gum", d)]
        return _reparsed(documents, "en") if parsed else documents

    def mixed(self, name, words):
        """Half with the corpus's own parse, and half with spaCy's and no speakers, as plain text has it."""
        documents = spread(self.sources.corpus(name), words * 2)
        return spread(documents[::2], words // 2) + _reparsed(spread(documents[1::2], words // 2), name[:2])

    def novels(self, name, words):
        """These corpora label only some kinds of entity."""
        if name == "en_litbank":  # it has no parse of its own
            documents = _reparsed(spread(self.sources.corpus(name), words), "en")
        else:
            documents = spread(self.mixed(name, words), words)
        return list(headed(documents, "# labelled = entities"))

    def gap(self):
        cases = read_gap(self.sources.file("corpora/en_gap/train.jsonl"), material_parser("en"))
        return list(headed(cases, "# label_weight = 2"))

    def texts(self, code, weight):
        """The short model-labelled ones."""
        documents = read_texts(material_parser(code), code)
        kept = [document for number, document in enumerate(documents) if code != "ca" or number % CATALAN_HELD_OUT]
        return list(headed(kept, f"# label_weight = {weight}"))

    def generic(self, words):
        """So many words of each of five languages, with their own parse. Relative pronouns are linked."""
        return [
            *with_relative_pronouns(spread(self.gum(parsed=False), words), "en"),
            *spread(self.sources.corpus("es_ancora")[1::2], words),
            *self.sources.corpus("nl_openboek")[: max(1, words // 11_000)],
            *spread(self.sources.corpus("de_gerdracor")[1::3], words),
            *spread(self.sources.corpus("hu_korkor"), words),
        ]

    def news(self, code):
        stories = list(unlabelled.news(self.sources, code).items())[:: 2 if code in _HALF_THE_NEWS else 1]
        return _taught(labelled_texts("large", code, dict(stories)))

    def passages(self, name, words):
        """As `accurate` labels them, which is four times as fast as `large`."""
        return _taught(labelled_texts("accurate", name[:2], unlabelled.passages(self.sources, name, words)))

    def relabelled(self, code, documents):
        """With all the chains that `accurate` finds, in place of their own."""
        return _taught(labelled_words("accurate", code, documents))
