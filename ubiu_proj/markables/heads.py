"""Heads of markables: those that the language module finds, or those of the documents' own mentions."""

from dataclasses import dataclass

import numpy as np

from ..columns import Array
from ..document import Mention
from ..errors import UsageError
from ..mentions import Mentions, Pairs, Text
from ..words import NOWHERE


def propose_heads(text: Text, flag: str, coordinations: bool) -> Mentions:
    if flag not in text.languages[0].flags:
        raise UsageError(f"markables.heads is '{flag}'; give a flag of the language module, such as head or candidate")
    heads = text.flag(flag)
    groups = heads & (_first_conjunct(text) >= 0) & ~text.flag("verb") & coordinations
    keys = np.sort(np.concatenate([2 * np.flatnonzero(groups), 2 * np.flatnonzero(heads) + 1]))
    return Mentions(text, keys // 2, keys % 2 == 0)


def _first_conjunct(text: Text) -> Array:
    return text.first_child(text.flag("conjunct") & ~text.flag("verb"))


@dataclass
class Annotation:
    """The mentions that the documents hold, row by row with their entities and spans."""

    mentions: Mentions
    entity: Array
    entity_type: list[str]
    span: Array
    originals: list[Mention]

    @property
    def chained(self) -> Array:
        return np.bincount(self.entity)[self.entity] > 1

    def coreferent(self, pairs: Pairs) -> Array:
        row = self.rows_for(pairs.mentions)
        entity = np.where(row >= 0, np.append(self.entity, 0)[row], -1 - np.arange(len(row)))
        return entity[pairs.antecedent] == entity[pairs.anaphor]

    def rows_for(self, proposed: Mentions) -> Array:
        """For each proposed mention, the annotated one with its head. Of several, a chained one, then the shortest."""
        own = self.mentions
        order = np.lexsort((self.span[0] - self.span[1], self.chained))
        table = np.full((len(own.text), 2), NOWHERE)
        table[own.head[order], own.coordinated[order].astype(int)] = order
        offered = np.zeros((len(own.text), 2), bool)
        offered[proposed.head, proposed.coordinated.astype(int)] = True
        unclaimed = np.where(offered, NOWHERE, table)[:, ::-1]
        return np.where(table >= 0, table, unclaimed)[proposed.head, proposed.coordinated.astype(int)]


def annotated_mentions(text: Text) -> Annotation:
    parent, conjunct = text.parent.tolist(), _first_conjunct(text).tolist()
    rows, originals = [], []
    types: list[str] = []
    for document, offset in zip(text.documents, text.document_start.tolist(), strict=False):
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
    order = np.lexsort((table[:, 2] - table[:, 3], table[:, 1], table[:, 0]))
    heads, single, firsts, lasts, entities = table[order].T
    mentions = Mentions(text, heads, single == 0)
    return Annotation(mentions, entities, types, np.array([firsts, lasts]), [originals[row] for row in order.tolist()])
