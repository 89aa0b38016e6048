"""Moving heads between entities, so that the links stay a forest within each entity."""

from collections.abc import Callable

import numpy as np

from ubiu_proj.base.columns import Array
from ubiu_proj.linking.entities import Entities
from ubiu_proj.text.trees import depths
from ubiu_proj.text.words import NOWHERE


def is_mention(entities: Entities) -> Array:
    """By head: whether the model took it for a mention."""
    return entities.stands_alone | (np.bincount(entities.entity)[entities.entity] > 1)


def inherited(antecedent: Array, label: Array) -> Array:
    """Each head's own label, or else that of the nearest head up its links that has one, or else NOWHERE."""
    source = np.where((label >= 0) | (antecedent < 0), np.arange(len(label)), antecedent)
    for _ in range(len(label).bit_length()):
        source, before = source[source], source
        if (source == before).all():
            break
    return label[source]


def nearest(group: Array, wanted: Array, backward: bool = True) -> Array:
    """For each row, the closest wanted row before it (or after it) in its group, or NOWHERE."""
    order = np.argsort(group, kind="stable")[:: 1 if backward else -1]
    latest = np.maximum.accumulate(np.where(wanted[order], np.arange(len(order)), NOWHERE))
    latest = np.append(NOWHERE, latest)[:-1]
    found = np.full(len(group), NOWHERE)
    found[order] = np.where((latest >= 0) & (group[order[latest]] == group[order]), order[latest], NOWHERE)
    return found


def regroup(entities: Entities, label: Array, evidence: Array, confidence: Array, reason: Callable[[int], str]) -> None:
    """Make heads with one label one entity.

    A head with a `confidence` above 0 was decided by a rule. Unless the model's link agrees, it is linked to its
    `evidence`, or to the mention before it. Any other head whose antecedent has left it is linked to the one before.
    """
    old, antecedent = entities.entity, entities.antecedent
    _, first, index = np.unique(label, return_index=True, return_inverse=True)
    entity = first[index]
    is_broken = (antecedent >= 0) & (entity[antecedent] != entity)
    antecedent[is_broken] = NOWHERE
    previous = nearest(entity, antecedent < np.arange(len(entity)))
    target = np.where((evidence >= 0) & (evidence != np.arange(len(entity))), evidence, previous)
    target = np.where((target >= 0) & (entity[target] == entity), target, previous)
    is_open = (antecedent < 0) & (target >= 0)
    decided = is_open & (confidence > 0) & (is_broken | (old[target] != old))
    mended = is_open & is_broken & ~decided
    antecedent[decided | mended] = target[decided | mended]
    entities.confidence[decided] = confidence[decided]
    entities.confidence[mended] = np.minimum(entities.confidence[mended], 0.5)
    # Links that point forward may close a circle.
    antecedent[~depths(antecedent)[1] & (antecedent > np.arange(len(entity)))] = NOWHERE
    for row in np.flatnonzero(is_broken).tolist():
        entities.reason.pop(row, None)
    for row in np.flatnonzero((decided | mended) & (antecedent >= 0)).tolist():
        entities.reason[row] = reason(row) if decided[row] else "The mention that it was linked to is someone else."
    entities.entity = entity


def commonest(group: Array, value: Array, groups: int) -> Array:
    """For each group, the value that most of its rows have, or NOWHERE. Negative values do not count."""
    span = int(value.max(initial=0)) + 1
    keys, counts = np.unique((group * span + value)[value >= 0], return_counts=True)
    keys = keys[np.argsort(counts, kind="stable")]
    found = np.full(groups, NOWHERE)
    found[keys // span] = keys % span
    return found
