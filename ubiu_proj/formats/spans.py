"""Chains as plain word ranges, for the formats that know neither zeros nor gaps."""

from collections import Counter
from collections.abc import Iterable

from ubiu_proj.formats.brackets import CROSSING, crossing_spans
from ubiu_proj.formats.losses import report_mentions
from ubiu_proj.text.document import Document, Entity, Mention, sort_entities

Span = tuple[int, int]


def word_ranges(document: Document, brackets: bool = False) -> list[tuple[Entity, list[Span]]]:
    """Each entity with its mentions as (first node, last node) over overt words. What that loses is reported.

    With `brackets`, a span stands in one entity only, and the spans of an entity do not cross.
    """
    lost: Counter[str] = Counter()
    filled = 0
    ranges = [[_range(document, mention) for mention in entity.mentions] for entity in document.entities]
    taken = {span for of_entity in ranges for span, is_exact in of_entity if is_exact}
    written: set[Span] = set()
    chains = []
    for entity, of_entity in zip(document.entities, ranges, strict=True):
        chain = []
        for mention, (span, is_exact) in zip(entity.mentions, of_entity, strict=True):
            if span is None:
                lost["zero mentions, which only CoNLL-U holds"] += 1
            elif not is_exact and span in taken:
                lost["mentions that differ from another only by a gap or a zero"] += 1
            elif brackets and span in written:
                lost["mentions whose span is in another entity too"] += 1
            else:
                filled += mention.has_gap
                taken.add(span)
                chain.append(span)
        if brackets and (crossing := crossing_spans(chain)):
            lost[CROSSING] += len(crossing)
            chain = [span for span in chain if span not in crossing]
        if chain:
            written.update(chain)
            chains.append((entity, chain))
    report_mentions(document, "left out", lost)
    report_mentions(document, "filled the gaps of", {"mentions, since only CoNLL-U holds gaps": filled})
    return chains


def _range(document: Document, mention: Mention) -> tuple[Span | None, bool]:
    """A mention's range, if it has one, and whether that has just the mention's nodes."""
    if document.is_zero(mention.head):
        return None, False
    first, last = mention.words[0], mention.words[-1]
    if document.is_zero(first) or document.is_zero(last):
        overt = [node for node in mention.words if not document.is_zero(node)]
        return (overt[0], overt[-1]), False
    return (first, last), not mention.has_gap


def set_chains(document: Document, chains: Iterable[tuple[Entity, Iterable[Span]]]) -> None:
    """The reverse of `word_ranges`, for entities that have no mentions yet. Heads come from the tree."""
    entities = []
    for entity, chain in chains:
        spans = (tuple(range(first, last + 1)) for first, last in chain)
        entity.mentions = [Mention(words, document.head_of(words)) for words in spans]
        entities.append(entity)
    document.entities = sort_entities(entities)
    document.has_heads = document.is_parsed
