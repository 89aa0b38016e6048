"""The answers: the mentions and entities that annotated documents hold, as a table over their batch."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ubiu_proj.base.columns import Array, Mask
from ubiu_proj.mentions.heads import first_conjunct
from ubiu_proj.mentions.labelling import labelled, weights
from ubiu_proj.mentions.tables import Mentions, Pairs
from ubiu_proj.text.batch import Batch
from ubiu_proj.text.document import Document, Mention
from ubiu_proj.text.words import NOWHERE

#: A corpus with fewer single mentions than this has them by mistake.
_SINGLETON_SHARE = 0.02


@dataclass
class GoldMentions:
    """The mentions that the documents hold, row by row with their entities and spans."""

    mentions: Mentions
    entity: Array
    entity_type: list[str]
    span: Array
    originals: list[Mention]
    #: By document: how much of it is `Labelled`, and the weight of its labels.
    labelled: Array
    weight: Array

    @property
    def chained(self) -> Mask:
        return np.bincount(self.entity)[self.entity] > 1

    @property
    def has_singletons(self) -> bool:
        return bool(np.mean(~self.chained) > _SINGLETON_SHARE)

    @property
    def anaphoric(self) -> Mask:
        """Whether each has an earlier mention in its entity."""
        anaphoric = np.ones(len(self.entity), bool)
        anaphoric[np.unique(self.entity, return_index=True)[1]] = False
        return anaphoric

    def coreferent(self, pairs: Pairs) -> Mask:
        row = self.rows_for(pairs.mentions)
        entity = np.where(row >= 0, np.append(self.entity, 0)[row], -1 - np.arange(len(row)))
        return entity[pairs.antecedent] == entity[pairs.anaphor]

    def rows_for(self, proposed: Mentions) -> Array:
        """For each proposed mention, the annotated one with its head, or NOWHERE.

        A coordination and its first conjunct share a head. Each takes the annotated mention of its own kind, or else
        that of the other kind if nothing was proposed for it.
        """
        kind = proposed.coordinated.astype(int)
        offered = np.zeros(self._by_head.shape, bool)
        offered[proposed.head, kind] = True
        same, other = self._by_head[proposed.head, kind], self._by_head[proposed.head, 1 - kind]
        return np.where((same >= 0) | offered[proposed.head, 1 - kind], same, other)

    @cached_property
    def _by_head(self) -> Array:
        """(nodes, 2): the row of each head's plain mention and coordination. A chained one wins, then a short one."""
        table = np.full((len(self.mentions.batch), 2), NOWHERE)
        worst_first = np.lexsort((self.span[0] - self.span[1], self.chained))
        table[self.mentions.head[worst_first], self.mentions.coordinated[worst_first].astype(int)] = worst_first
        return table


def gold_mentions(batch: Batch, documents: Sequence[Document]) -> GoldMentions:
    parent, conjunct = batch.parent.tolist(), first_conjunct(batch).tolist()
    rows, originals = [], []
    types: list[str] = []
    for document, offset in zip(documents, batch.document_start.tolist(), strict=False):
        for entity in document.entities:
            for mention in entity.mentions:
                head, first, last = offset + mention.head, offset + mention.words[0], offset + mention.words[-1]
                # A rewritten or predicted tree may have another word on top.
                while parent[head] >= 0 and parent[head] - offset in mention.words:
                    head = parent[head]
                rows.append((head, not first <= conjunct[head] <= last, first, last, len(types)))
                originals.append(mention)
            types.append(entity.type)
    table = np.array(rows, np.int64).reshape(-1, 5)
    heads, single, firsts, lasts, _ = table.T
    order = np.lexsort((firsts - lasts, single, heads))
    heads, single, firsts, lasts, entities = table[order].T
    mentions = Mentions(batch, heads, single == 0)
    originals, span = [originals[row] for row in order.tolist()], np.array([firsts, lasts])
    return GoldMentions(mentions, entities, types, span, originals, labelled(documents), weights(documents))
