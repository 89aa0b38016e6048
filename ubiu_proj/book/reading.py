"""From a resolved document to its cast and quotations."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator

import numpy as np

from ubiu_proj.book.cast import Cast, cast_of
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
from ubiu_proj.text.chapters import Chapter, find_chapters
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
    book.quotations = list(_quotations(story, characters, surface, book.chapters))
    book.mentions = list(_appearances(story, characters, surface, book.chapters))
    book.mentions.sort(key=lambda mention: mention.head)
    mentioned, spoken = Counter(m.character for m in book.mentions), Counter(q.speaker for q in book.quotations)
    by_name = {character.name: character for character in characters.values()}
    for character in by_name.values():
        character.mentions, character.quotations = mentioned[character.name], spoken[character.name]
    book.cast = sorted(by_name.values(), key=lambda character: -character.mentions)
    return book


def _quotations(story: Story, cast: Cast, surface: Surface, chapters: list[Chapter]) -> Iterator[Quotation]:
    names: dict[int | None, str] = {figure: character.name for figure, character in cast.items()}
    for said in story.quotations:
        speaker, hearer = names.get(said.speaker), names.get(said.addressee)
        start, end, text, chapter = _place(surface, chapters, said.first, said.last)
        hearer, confidence = hearer if hearer != speaker else None, round(said.confidence, 3) if speaker else 0.0
        yield Quotation(start, end, text, speaker, hearer, confidence, chapter, (said.first, said.last))


def _appearances(story: Story, cast: Cast, surface: Surface, chapters: list[Chapter]) -> Iterator[Appearance]:
    # Of two mentions with one head, the longer is a coordination.
    longest_first = sorted(surface.document.mentions(), key=lambda mention: -len(mention.words))
    spans = {mention.head: (mention.words[0], mention.words[-1]) for mention in longest_first}
    for figure, character in cast.items():
        for each in story.figures[figure].references:
            nodes, head = spans.get(each.head, (each.first, each.last)), surface.offsets[each.head][0]
            start, end, text, chapter = _place(surface, chapters, *nodes)
            yield Appearance(start, end, text, head, character.name, each.kind, each.is_quoted, chapter, nodes)


def _place(surface: Surface, chapters: list[Chapter], first: int, last: int) -> tuple[int, int, str, int]:
    start, end = surface.range(first, last)
    chapter = bisect_right(chapters, start, key=lambda chapter: chapter.start) - 1
    return start, end, " ".join(surface.text[start:end].split()), chapter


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
