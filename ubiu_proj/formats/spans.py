"""Chains as plain word ranges, for the formats that know neither zeros nor gaps."""

import logging

from ubiu_proj.text.document import Document, Entity, Mention, sort_entities

log = logging.getLogger(__name__)


def word_ranges(document: Document) -> list[list[tuple[int, int]]]:
    """Each entity's mentions as (first node, last node) over overt words. What that loses is reported."""
    chains, zeros, gaps = [], 0, 0
    for entity in document.entities:
        chain = []
        for mention in entity.mentions:
            if document.is_zero(mention.head):
                zeros += 1
                continue
            overt = [node for node in mention.words if not document.is_zero(node)]
            gaps += mention.words[-1] - mention.words[0] + 1 != len(mention.words)
            chain.append((overt[0], overt[-1]))
        if chain:
            chains.append(chain)
    if zeros or gaps:
        log.warning(
            "%s: only CoNLL-U holds zeros and gaps; %d zero mentions are left out and %d gaps are filled",
            *(document.name, zeros, gaps),
        )
    return chains


def set_chains(document: Document, chains: list[list[tuple[int, int]]]) -> None:
    """The reverse of `word_ranges`. Heads come from the tree."""
    spans = [[tuple(range(first, last + 1)) for first, last in chain] for chain in chains]
    document.entities = sort_entities(
        Entity([Mention(words, document.head_of(words)) for words in chain]) for chain in spans
    )
    document.has_heads = document.is_parsed
