"""What the view's script is told of a document. Places are given as the numbers of the layout's pieces."""

from bisect import bisect_left
from collections.abc import Sequence
from typing import Any

from ubiu_proj.text.chapters import find_chapters
from ubiu_proj.text.document import Document, Entity, Mention, mention_order
from ubiu_proj.text.layout import Layout
from ubiu_proj.text.naming import names_of
from ubiu_proj.text.surface import Surface

#: `# entity_name = e3 Aunt Polly`, on the first sentence, is a name that a user gave.
NAME_COMMENT = "# entity_name = "
NONE = -1


def given_names(document: Document) -> dict[str, str]:
    comments = (comment for sentence in document.sentences[:1] for comment in sentence.comments)
    entries = (c.removeprefix(NAME_COMMENT).partition(" ") for c in comments if c.startswith(NAME_COMMENT))
    return {entity: name for entity, _, name in entries}


def text_content(layout: Layout) -> dict[str, Any]:
    """`steps` holds each piece's distance from the one before it, and its length, in code points."""
    steps, end = [], 0
    for piece in layout.pieces:
        steps += [piece.start - end, piece.end - piece.start]
        end = piece.end
    sentences = layout.document.sentences
    speakers = [sentence.comment("speaker") or "" for sentence in sentences]
    return {
        "name": layout.document.name,
        "text": layout.text,
        "steps": steps,
        "sentences": [layout.piece_of[sentence.start] for sentence in sentences],
        "speakers": {n: who for n, who in enumerate(speakers) if who and (n == 0 or who != speakers[n - 1])},
    }


def story_content(layout: Layout, surface: Surface) -> dict[str, Any]:
    """A chapter is [first, title], and a quotation [first, last, speaker, confidence in percent]."""
    starts, story = [piece.start for piece in layout.pieces], layout.document.story
    chapters = [(bisect_left(starts, each.start), each.title) for each in find_chapters(layout.text, surface.language)]
    names = dict(enumerate(next(iter(names_of(figure, surface)), "") for figure in story.figures)) if story else {}
    return {
        "chapters": [chapter for chapter in chapters if chapter[0] < len(starts)],
        "quotations": [
            [*layout.span((said.first, said.last)), names[said.speaker], percent(said.confidence)]
            for said in (story.quotations if story else ())
            if said.speaker is not None and names[said.speaker]
        ],
    }


def in_text_order(entities: Sequence[Entity]) -> list[Mention]:
    return sorted((mention for entity in entities for mention in entity.mentions), key=mention_order)


def chain_content(
    layout: Layout, surface: Surface, entities: Sequence[Entity], mentions: Sequence[Mention], names: dict[str, str]
) -> dict[str, Any]:
    """A mention is [first, last, entity, antecedent, confidence in percent], as far as it has them."""
    index = {id(mention): number for number, mention in enumerate(mentions)}
    number_of = {id(entity): number for number, entity in enumerate(entities)}
    entity_of = {id(mention): number for number, entity in enumerate(entities) for mention in entity.mentions}

    story = layout.document.story
    figure_at = {each.head: figure for figure in (story.figures if story else ()) for each in figure.references}

    def row(mention: Mention) -> list[int]:
        cells = [*layout.span(mention.words), entity_of[id(mention)], index.get(id(mention.antecedent), NONE)]
        if mention.confidence is not None:
            return [*cells, percent(mention.confidence)]
        return cells if mention.antecedent else cells[:-1]

    def name(entity: Entity) -> str:
        if len(entity.mentions) == 1:
            return ""
        # A character goes by the name that it has in the cast.
        figure = figure_at.get(entity.mentions[0].head)
        if figure and figure is figure_at.get(entity.mentions[-1].head) and not surface.conjuncts(entity.mentions[0]):
            return next(iter(names_of(figure, surface)), "")
        return layout.words(*surface.short_span(surface.representative(entity)))

    return {
        "mentions": list(map(row, mentions)),
        "names": [names.get(entity.id) or name(entity) for entity in entities],
        "runs": {n: layout.runs(m.words) for n, m in enumerate(mentions) if m.words[-1] - m.words[0] >= len(m.words)},
        "parts": {
            number: [number_of[id(part)] for part in entity.parts if id(part) in number_of]
            for number, entity in enumerate(entities)
            if entity.parts
        },
    }


def percent(probability: float) -> int:
    return round(100 * probability)
