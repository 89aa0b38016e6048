"""The material of the bundled models: only what allows commercial use, and only from train sets.

Each function gives a list of (documents, language).
"""

import random
from dataclasses import replace
from functools import cache

import numpy as np
from common import Corpus, cached_parses, first_words, open_resolver
from marked import read_cases, read_gap, read_roles, read_texts

from ubiu_proj.features.word import neighbour
from ubiu_proj.formats import conllu
from ubiu_proj.formats.raw import RawDocument
from ubiu_proj.language.module import GENERIC, load_language
from ubiu_proj.mentions.labelling import with_heading
from ubiu_proj.parsing.spacy_parser import SpacyParser, parse_texts
from ubiu_proj.text.batch import Batch
from ubiu_proj.text.document import Entity, Mention, sort_entities

#: The genres of GUM whose texts are CC BY or CC BY-SA.
OPEN_GENRES = ("academic", "bio", "court", "interview", "news", "voyage")
language = cache(load_language)


def headed(documents, *comments, speakers=True):
    """Copies with more comments on their first sentence and, unless `speakers`, none that name a speaker."""
    for document in documents:
        if not speakers:
            sentences = [
                replace(own, comments=[c for c in own.comments if not c.startswith(("# speaker", "# addressee"))])
                for own in document.sentences
            ]
            document = replace(document, sentences=sentences)
        yield with_heading(document, *comments)


def without(documents, code, *flags, words=()):
    """Without the pronouns that have one of these flags, since corpora disagree about linking them."""
    for document in documents:
        batch = Batch([document], [language(code)])
        gone = np.logical_or.reduce([batch.flag(flag) for flag in flags]) & batch.flag("pronoun")
        gone |= batch.column("word").test(words.__contains__)
        yield document.with_entities(
            sort_entities(Entity([m for m in e.mentions if not gone[m.head]], type=e.type) for e in document.entities)
        )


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


class Material:
    def __init__(self, corpora):
        self.corpora = corpora

    def corpus(self, name):
        return Corpus(self.corpora / name)

    def gum(self, parsed):
        corpus = self.corpus("en_gum")
        documents = [d for d in corpus.read("train") if d.name.split("_")[1] in OPEN_GENRES]
        return list(headed(corpus.reparsed("open", documents), speakers=False)) if parsed else documents

    def mixed(self, name, words):
        """Half with the corpus's own parse, and half with spaCy's and no speakers, as plain text has it."""
        corpus = self.corpus(name)
        documents = first_words(corpus.read("train"), words * 2)
        own, other = first_words(documents[::2], words // 2), first_words(documents[1::2], words // 2)
        return own + list(headed(corpus.reparsed(f"{len(other)}-of-{len(documents)}", other), speakers=False))

    def german(self, words):
        """Newspaper corpora link no relatives, reflexives or *man*, and a reader gains little from those links."""
        return list(without(self.mixed("de_gerdracor", words), "de", "relative", "reflexive", words=["man"]))

    def partial(self, name, words):
        corpus = self.corpus(name)
        documents = corpus.parsed("train") if name == "en_litbank" else self.mixed(name, 230_000)
        return list(headed(first_words(documents, words), "# labelled = entities", "# scheme = novels"))

    def gap(self):
        cases = cached_parses(
            "en_gap.labelled", lambda: read_gap(self.corpora / "en_gap/train.jsonl", SpacyParser(language("en")))
        )
        return list(headed(cases, "# label_weight = 2"))

    def texts(self, code, weight=2):
        """Model-labelled. Catalan has no corpus to be measured on, so a fifth of its texts are kept for that."""
        documents = cached_parses(f"texts.{code}", lambda: read_texts(SpacyParser(language(code)), code))
        documents += (
            cached_parses("texts.roles", lambda: read_roles(SpacyParser(language(code)))) if code == "en" else []
        )
        return list(headed([d for n, d in enumerate(documents) if code != "ca" or n % 5], f"# label_weight = {weight}"))

    def generic(self, codes, words):
        """Read by the generic module, which is all that most languages have. Relative pronouns are linked."""
        parts = {
            "en": lambda: with_relative_pronouns(first_words(self.gum(False), words), "en"),
            "es": lambda: first_words(self.corpus("es_ancora").read("train")[1::2], words),
            "nl": lambda: self.corpus("nl_openboek").read("train")[: max(1, words // 11_000)],
            "de": lambda: first_words(self.corpus("de_gerdracor").read("train")[1::3], words),
            "hu": lambda: first_words(self.corpus("hu_korkor").read("train"), words),
        }
        return [([document for code in parts if code in codes for document in parts[code]()], language(GENERIC))]

    def taught(self, name, documents, code, weight):
        """Text as the accurate model labels it."""
        labelled = cached_parses(f"taught.{name}", lambda: open_resolver("accurate", code).resolve(documents()))
        return list(headed(labelled, f"# label_weight = {weight}", "# labelled = all", f"# scheme = {code}"))

    def wikipedia(self):
        cases = read_cases(self.corpora / "en_gap/train.jsonl")
        return cached_parses(
            "en_gap.passages",
            lambda: parse_texts([c["text"] for c in cases], [c["id"] for c in cases], language("en"), None),
        )
