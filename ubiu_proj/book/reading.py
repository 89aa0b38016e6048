"""From a resolved document to its cast and quotations. The model that resolved it may be of any age."""

from bisect import bisect_right
from collections import Counter

import numpy as np

from ubiu_proj.base.columns import Array
from ubiu_proj.base.files import read_text, shipped
from ubiu_proj.book.cast import Casting
from ubiu_proj.book.cast_file import GivenCast
from ubiu_proj.book.chapters import find_chapters
from ubiu_proj.book.records import Appearance, Book, Character, Quotation
from ubiu_proj.discourse.characters import Characters, decide_characters
from ubiu_proj.discourse.dialogue import Dialogue, tag_nodes
from ubiu_proj.discourse.names import is_bare_rank
from ubiu_proj.discourse.narration import ground_narration
from ubiu_proj.discourse.relinking import is_mention, nearest
from ubiu_proj.discourse.roles import Roles
from ubiu_proj.discourse.speakers import follow_quotations
from ubiu_proj.discourse.voices import follow_voices
from ubiu_proj.language.module import Language, compile_language
from ubiu_proj.linking.entities import Entities
from ubiu_proj.mentions.gold import gold_mentions
from ubiu_proj.mentions.tables import Mentions
from ubiu_proj.text.batch import Batch
from ubiu_proj.text.document import Document
from ubiu_proj.text.surface import Surface
from ubiu_proj.text.words import NOWHERE, UNKNOWN


def read_book(document: Document, language: Language, cast: GivenCast | None = None) -> Book:
    if not len(document):
        return Book(document.name)
    cast, surface = cast or GivenCast(), Surface(document, up_to_date(language))
    entities, spans, dialogue, characters = before_quotations(surface, cast)
    said = follow_quotations(entities, dialogue)
    roles, heads = Roles(entities, dialogue), entities.heads
    counted = is_mention(entities) | (characters.named >= 0) | tag_nodes(dialogue)[heads.head]
    members = Casting(surface, roles, dialogue, characters).members(counted, said.speaker, cast)
    name_of = {label: member.name for member in members for label in member.entities}
    book = Book(document.name, chapters=find_chapters(surface))
    starts = [chapter.start for chapter in book.chapters]

    def place(first: int, last: int) -> tuple[int, int, str]:
        start, end = surface.range(first, last)
        return start, end, " ".join(surface.text[start:end].split())

    columns = (dialogue.first, dialogue.last, said.speaker, said.addressee, said.confidence)
    for first, last, speaker, addressee, confidence in zip(*(own.tolist() for own in columns), strict=True):
        (start, end, text), name = place(first, last), name_of.get(speaker)
        hearer = name_of.get(addressee) if name_of.get(addressee) != name else None
        chance = round(confidence, 3) if name else 0.0
        book.quotations.append(Quotation(start, end, text, name, hearer, chance, bisect_right(starts, start) - 1))
    kinds = np.where(roles.is_pronoun, "pronoun", np.where(characters.names.first >= 0, "name", "noun"))
    for row in sorted(row for member in members for row in member.rows):
        start, end, text = place(*spans[:, row].tolist())
        name, is_quoted = name_of[entities.entity[row]], bool(dialogue.quotation[heads.head[row]] >= 0)
        book.mentions.append(
            Appearance(
                start,
                end,
                text,
                place(heads.head[row], heads.head[row])[0],
                name,
                str(kinds[row]),
                is_quoted,
                bisect_right(starts, start) - 1,
            )
        )
    spoken = Counter(quotation.speaker for quotation in book.quotations)
    book.cast = [Character(own.name, own.aliases, own.gender, len(own.rows), spoken[own.name]) for own in members]
    return book


def before_quotations(surface: Surface, cast: GivenCast) -> tuple[Entities, Array, Dialogue, Characters]:
    """The document's entities with their mentions' spans, once characters and voices are decided."""
    entities, spans = _entities(surface.words, surface.document)
    dialogue = Dialogue(surface.words)
    ground_narration(entities, dialogue)
    characters = decide_characters(entities, dialogue, np.array([True]), cast.aliases())
    follow_voices(entities, dialogue)
    return entities, spans, dialogue, characters


def up_to_date(language: Language) -> Language:
    """A model's copies of the shipped modules may predate the rules for speech and names. A user's module stays."""
    sources, renewed = [], set()
    for name, text in language.sources:
        installed = shipped("lang_modules") / name
        if installed.is_file() and name not in renewed and _heading(text) == _heading(current := read_text(installed)):
            text = current
        renewed.add(name)
        sources.append((name, text))
    return language if sources == language.sources else compile_language(language.code, sources)


def _heading(text: str) -> list[str]:
    """The lines by which a shipped module is known in all its versions."""
    return [line.strip() for line in text.splitlines() if line.startswith(('name = "', "extends = "))][:2]


def _entities(batch: Batch, document: Document) -> tuple[Entities, Array]:
    """The document's mentions, and the module's other heads too, since a model may leave out a tag's lone subject."""
    known = gold_mentions(batch, [document])
    is_free = batch.flag("head").copy()
    is_free[known.mentions.head[~known.mentions.coordinated]] = False
    free = np.flatnonzero(is_free)
    head = np.append(known.mentions.head, free)
    coordinated = np.append(known.mentions.coordinated, np.zeros(len(free), bool))
    order = np.lexsort((~coordinated, head))
    row = np.argsort(order)[: len(known.entity)]
    label = np.append(known.entity, len(document.entities) + np.arange(len(free)))[order]
    _, first, index = np.unique(label, return_index=True, return_inverse=True)
    row_of = {id(mention): own for mention, own in zip(known.originals, row.tolist(), strict=True)}
    antecedent = np.full(len(head), NOWHERE)
    antecedent[row] = [row_of.get(id(mention.antecedent), NOWHERE) for mention in known.originals]
    if (antecedent < 0).all():  # chains from a file have no links
        antecedent = nearest(label, np.ones(len(label), bool))
    is_name = batch.flag("proper") | is_bare_rank(batch) | ~batch.column("kin").equals(UNKNOWN)
    heads = Mentions(batch, head[order], coordinated[order])
    entities = Entities(
        heads, first[index], (order < len(known.entity)) | is_name[heads.head], antecedent, np.ones(len(head))
    )
    return entities, np.append(known.span, batch.phrases.core[:, free], 1)[:, order]
