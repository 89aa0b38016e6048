"""The operations that move heads between entities. Links stay a forest within each entity."""

from enum import Enum

import numpy as np

from ubiu_proj.base.columns import Array, Mask, Probabilities, Rows, group_numbers
from ubiu_proj.discourse.weights import Weights
from ubiu_proj.linking.entities import Entities
from ubiu_proj.text.trees import depths
from ubiu_proj.text.words import NOWHERE


class Rule(Enum):
    """Why a head was moved, as the user reads it. Training measures how often each rule's links are right."""

    CHARACTER = "Over the whole document, these names and descriptions belong to one character."
    LABEL = "The speaker's label tells who this is."
    NARRATOR = "The narrator says this, outside all quotations."
    NARRATORS_NAME = "Others call the narrator by this name."
    CALLED = "This person is called by name here."
    SPEAKER = "This person speaks the quotation."
    ADDRESSEE = "The quotation is spoken to this person."
    LEFT_BEHIND = "The mention that it was linked to is someone else."


class Revision:
    """Until `finish`, an entity keeps its number whichever heads leave it. Arguments are arrays over all heads."""

    def __init__(self, entities: Entities, weights: Weights) -> None:
        self.entities, self.weights = entities, weights

    def merge(
        self, rule: Rule, into: Array, witness: Array | None = None, confidence: Probabilities | None = None
    ) -> None:
        """Move each head into the given entity, unless that is NOWHERE.

        If the model's link does not lead there, the head is linked to its `witness`, or else to the mention before.
        """
        entities, rows = self.entities, np.arange(len(into))
        old, antecedent = entities.entity, entities.antecedent
        entity = entities.entity = np.where(into >= 0, into, old)
        is_broken = (antecedent >= 0) & (entity[antecedent] != entity)
        antecedent[is_broken] = NOWHERE
        target = nearest(entity, antecedent < rows)
        if witness is not None:
            target = np.where((witness >= 0) & (witness != rows) & (entity[witness] == entity), witness, target)
        is_open = (antecedent < 0) & (target >= 0)
        decided = is_open & (into >= 0) & (is_broken | (old[target] != old))
        left_behind = is_open & is_broken & ~decided
        for row in np.flatnonzero(is_broken).tolist():
            entities.reason.pop(row, None)
        for relinked, reason in ((decided, rule), (left_behind, Rule.LEFT_BEHIND)):
            antecedent[relinked] = target[relinked]
            entities.confidence[relinked] = self.weights.tables["rules"][reason.name]
            entities.reason |= dict.fromkeys(np.flatnonzero(relinked).tolist(), reason.value)
        if confidence is not None:
            entities.confidence[decided] = confidence[decided]
        # Links that point forward may close a circle.
        for row in np.flatnonzero(~depths(antecedent)[1] & (antecedent > rows)).tolist():
            antecedent[row] = NOWHERE
            entities.reason.pop(row, None)

    def new_entities(self, wanted: Mask, *keys: Array) -> Array:
        """An unused entity for the wanted heads of each document that are equal in all keys, and else NOWHERE."""
        rows, entity = np.flatnonzero(wanted), np.full(len(wanted), NOWHERE)
        groups = group_numbers(*(key[rows] for key in (self.entities.heads.document, *keys)))
        entity[rows] = self.entities.entity.max() + 1 + groups
        return entity

    def gather(self, rule: Rule, wanted: Mask, by: Array, witness: Array | None = None) -> None:
        """Make the wanted heads that have one value of `by` an entity of their own."""
        self.merge(rule, self.new_entities(wanted, by), witness)

    def detach(self, rule: Rule, wanted: Mask, apart_by: Array) -> None:
        """Take the wanted heads out of their entities. Those of one entity with one value stay together."""
        self.merge(rule, self.new_entities(wanted, self.entities.entity, apart_by))

    def finish(self) -> None:
        """Number each entity by its first head again."""
        _, first, index = np.unique(self.entities.entity, return_index=True, return_inverse=True)
        self.entities.entity = first[index]


def inherited(antecedent: Rows, label: Array) -> Array:
    """Each head's label, or else that of the nearest head up its links that has one, or else NOWHERE."""
    source = np.where((label >= 0) | (antecedent < 0), np.arange(len(label)), antecedent)
    for _ in range(len(label).bit_length()):
        source, before = source[source], source
        if (source == before).all():
            break
    return label[source]


def nearest(group: Array, wanted: Mask, backward: bool = True) -> Array:
    """For each row, the closest wanted row before it (or after it) in its group, or NOWHERE."""
    order = np.argsort(group, kind="stable")[:: 1 if backward else -1]
    latest = np.maximum.accumulate(np.where(wanted[order], np.arange(len(order)), NOWHERE))
    latest = np.append(NOWHERE, latest)[:-1]
    found = np.full(len(group), NOWHERE)
    found[order] = np.where((latest >= 0) & (group[order[latest]] == group[order]), order[latest], NOWHERE)
    return found


def looked_up(values: Array, index: Array) -> Array:
    """`values[index]`, where NOWHERE stays NOWHERE."""
    return np.append(values, NOWHERE)[index]


def count_between(wanted: Mask, start: Array, end: Array) -> Array:
    """How many are wanted in each range, whose end is exclusive."""
    total = np.append(0, np.cumsum(wanted))
    return np.maximum(total[np.clip(end, 0, len(wanted))] - total[np.clip(start, 0, len(wanted))], 0)
