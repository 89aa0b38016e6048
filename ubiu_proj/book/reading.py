"""From a resolved document to its cast and quotations."""

from bisect import bisect_right
from collections import Counter

import numpy as np

from ubiu_proj.book.cast import cast_of
from ubiu_proj.book.cast_file import GivenCast
from ubiu_proj.book.records import Appearance, Book, Quotation
from ubiu_proj.configuration.settings import Linking
from ubiu_proj.discourse.relinking import nearest
from ubiu_proj.discourse.steps import revise
from ubiu_proj.discourse.weights import Weights, shipped_tables
from ubiu_proj.language.module import Language
from ubiu_proj.linking.entities import Entities
from ubiu_proj.mentions.gold import gold_mentions
from ubiu_proj.mentions.tables import Mentions
from ubiu_proj.text.batch import Batch
from ubiu_proj.text.chapters import find_chapters
from ubiu_proj.text.document import Document
from ubiu_proj.text.story import Story
from ubiu_proj.text.surface import Surface


def read_book(document: Document, language: Language, cast: GivenCast | None = None) -> Book:
    if not len(document):
        return Book(document.name)
    surface = Surface(document, language)
    story = document.story or _story_of_chains(surface.words, document)
    characters = cast_of(story, surface, cast or GivenCast())
    book = Book(document.name, chapters=find_chapters(surface.text, language), source=(document, language))
    starts = [chapter.start for chapter in book.chapters]
    names: dict[int | None, str] = {number: character.name for number, character in characters.items()}

    def place(first: int, last: int) -> tuple[int, int, str]:
        start, end = surface.range(first, last)
        return start, end, " ".join(surface.text[start:end].split())

    for said in story.quotations:
        speaker, hearer = names.get(said.speaker), names.get(said.addressee)
        nodes = said.first, said.last
        start, end, text = place(*nodes)
        chance, chapter = round(said.confidence, 3) if speaker else 0.0, bisect_right(starts, start) - 1
        hearer = hearer if hearer != speaker else None
        book.quotations.append(Quotation(start, end, text, speaker, hearer, chance, chapter, nodes))
    # Of two mentions with one head, the longer is a coordination.
    spans = {m.head: (m.words[0], m.words[-1]) for m in sorted(document.mentions(), key=lambda m: -len(m.words))}
    for number, character in characters.items():
        for each in story.figures[number].references:
            nodes = spans.get(each.head, (each.first, each.last))
            start, end, text = place(*nodes)
            head, chapter = surface.range(each.head, each.head)[0], bisect_right(starts, start) - 1
            book.mentions.append(
                Appearance(start, end, text, head, character.name, each.kind, each.is_quoted, chapter, nodes)
            )
    book.mentions.sort(key=lambda mention: mention.head)
    mentioned, spoken = Counter(m.character for m in book.mentions), Counter(q.speaker for q in book.quotations)
    by_name = {character.name: character for character in characters.values()}
    for character in by_name.values():
        character.mentions, character.quotations = mentioned[character.name], spoken[character.name]
    book.cast = sorted(by_name.values(), key=lambda character: -character.mentions)
    return book


def _story_of_chains(batch: Batch, document: Document) -> Story:
    """For chains that the step did not make, such as corrected ones. The module's other heads may be speakers too."""
    known = gold_mentions(batch, [document])
    free = np.setdiff1d(np.flatnonzero(batch.flag("head")), known.mentions.head[~known.mentions.coordinated])
    head = np.append(known.mentions.head, free)
    coordinated = np.append(known.mentions.coordinated, np.zeros(len(free), bool))
    order = np.lexsort((~coordinated, head))
    label = np.append(known.entity, len(document.entities) + np.arange(len(free)))[order]
    every, heads = np.ones(len(head), bool), Mentions(batch, head[order], coordinated[order])
    entities = Entities(heads, label, every, nearest(label, every), np.ones(len(head)))
    return (revise(entities, Linking(characters=True, speakers=True), Weights(shipped_tables("fast"))) or [Story()])[0]
