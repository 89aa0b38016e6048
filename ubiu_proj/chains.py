"""The last stage: linked heads get their spans and become the documents' entities."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from .columns import Array
from .document import Document, Entity, Mention, sort_entities
from .linking import Links, Tuning
from .markables.heads import Annotation
from .markables.spans import spanned_mentions
from .mentions import Mentions
from .pipeline import Analysis


@dataclass
class Chains:
    documents: list[Document]
    #: By row of the analysis's heads, the mention that was written.
    written: dict[int, Mention]


def build_chains(
    analysis: Analysis,
    links: Links,
    tuning: Tuning,
    singletons: bool,
    spans_of: Callable[[Mentions], Array],
    given: Annotation | None,
) -> Chains:
    heads, paired, text = analysis.heads, analysis.paired, analysis.heads.text
    entity = np.arange(len(heads))
    entity[paired] = paired[links.entity]
    rows = np.flatnonzero(
        (np.bincount(entity)[entity] > 1) | (analysis.stands_alone & (singletons or given is not None))
    )
    if given:
        written = {row: Mention(given.originals[row].words, given.originals[row].head) for row in rows.tolist()}
    else:
        chosen = heads[rows]
        written = {int(rows[row]): mention for row, mention in spanned_mentions(chosen, spans_of(chosen)).items()}
    linked = np.flatnonzero(links.chosen >= 0)
    pair = links.chosen[linked]
    antecedents, confidences = paired[analysis.pairs.antecedent[pair]], tuning.confidence(links.share[pair])
    for row, antecedent, confidence in zip(
        paired[linked].tolist(), antecedents.tolist(), confidences.tolist(), strict=True
    ):
        if row in written:
            written[row].antecedent, written[row].confidence = written.get(antecedent), confidence
    members: list[dict[int, list[Mention]]] = [defaultdict(list) for _ in text.documents]
    for (row, mention), document in zip(written.items(), heads.document[list(written)].tolist(), strict=True):
        members[document][entity[row]].append(mention)
    documents = [
        document.with_entities(sort_entities(map(Entity, own.values())))
        for document, own in zip(text.documents, members, strict=True)
    ]
    return Chains(documents, written)
