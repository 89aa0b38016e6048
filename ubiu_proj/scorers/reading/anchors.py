"""Between the pipeline's heads and the network's anchors.

Corpora disagree on the head of a name, so the network knows a mention by the name's last word, and by a `Slot`.
"""

import numpy as np

from ubiu_proj.base.columns import Array, Nodes, Scores, as_symbols, ranges, run_starts
from ubiu_proj.features.word import word_feature
from ubiu_proj.mentions.tables import Mentions
from ubiu_proj.reader.network import Places, Slot
from ubiu_proj.text.batch import Batch


class DocumentWords:
    """One document of a batch as the network counts it, which is without zeros."""

    def __init__(self, batch: Batch, number: int) -> None:
        start, end = batch.document_start[number : number + 2]
        self.batch, self.passage = batch, batch.documents[number]
        #: By word.
        self.nodes = start + np.flatnonzero(~batch.is_zero[start:end])
        self.sentence = batch.sentence[self.nodes]

    def word_at(self, nodes: Nodes) -> Array:
        return np.searchsorted(self.nodes, nodes).clip(max=len(self.nodes) - 1)


def places_at(batch: Batch, anchors: Nodes) -> Places:
    assert batch.first_subword is not None
    speaker = batch.speech.speaker[anchors]
    return Places(
        word=np.cumsum(~batch.is_zero)[anchors],
        sentence=batch.sentence[anchors],
        spelling=as_symbols(word_feature(batch, "base_form")).codes[anchors],
        first_subword=batch.first_subword[anchors],
        speaker=np.where(speaker.equals(""), 0, speaker.codes + 1),
    )


def anchors_of(mentions: Mentions, last: Array) -> tuple[Array, Array]:
    """The node and the slot of mentions that are given, with the `last` word of each."""
    batch, head = mentions.batch, mentions.head
    anchor, is_flat = head.copy(), batch.flag("flat")
    growing = np.flatnonzero(anchor < last)
    while len(growing):
        following = anchor[growing] + 1
        growing = growing[is_flat[following] & (batch.parent[following] >= head[growing])]
        anchor[growing] += 1
        growing = growing[anchor[growing] < last[growing]]
    kinds = {
        Slot.ZERO_SUBJECT: batch.is_zero[head] & batch.flag("subject")[head],
        Slot.ZERO_POSSESSOR: batch.is_zero[head] & batch.flag("complement")[head],
        Slot.ZERO_OBJECT: batch.is_zero[head],
        Slot.COORDINATION: mentions.coordinated,
    }
    has_parent = batch.is_zero[head] & (batch.parent[head] >= 0)
    return np.where(has_parent, batch.parent[head], anchor), np.select(list(kinds.values()), list(kinds), Slot.PHRASE)


def heads_of(batch: Batch, anchor: Nodes, slot: Array, span: Array, score: Scores) -> Array:
    """For each mention that the network has found, the highest word of its span that is free, or else -1.

    Likelier mentions choose first. Of two with one span, which the network may find in two slots, one is left.
    """
    parent, heads = batch.parent, np.full(len(anchor), -1)
    paths = [anchor]
    while (climbs := (parent[paths[-1]] >= span[0]) & (parent[paths[-1]] <= span[1])).any():
        paths.append(np.where(climbs, parent[paths[-1]], paths[-1]))
    # A parser's errors may leave several tops in a span. A treebank's head is then the highest, as CorefUD has it.
    is_given = np.array([document.has_lemmas for document in batch.documents], bool)[batch.document[anchor]]
    paths.append(np.where(is_given, _highest(batch, span), paths[-1]))
    order = np.argsort(-score, kind="stable")
    taken: set[tuple[int, int]] = set()
    spans: set[tuple[int, ...]] = set()
    options = np.array(paths[::-1])[:, order].T.tolist()
    for row, kind, edges, nodes in zip(
        order.tolist(), slot[order].tolist(), span.T[order].tolist(), options, strict=True
    ):
        free = next((node for node in nodes if (node, kind) not in taken), None)
        if free is not None and tuple(edges) not in spans:
            heads[row] = free
            taken.add((free, kind))
            spans.add(tuple(edges))
    return heads


def _highest(batch: Batch, span: Array) -> Array:
    mention, node = ranges(span[0], span[1] + 1)
    is_no_word = (batch.is_zero | batch.flag("punctuation"))[node]
    return node[np.lexsort((batch.depth[node], is_no_word, mention))[run_starts(mention)]]
