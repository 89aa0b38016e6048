"""The draft entities that the first pass suggests, and what they tell the second pass about each pair."""

import numpy as np

from ..columns import Array, Column, run_starts
from ..compiling import compiled
from ..features.likeness import set_relation
from ..features.mention import numbers, symbols
from ..features.registry import banded
from ..features.word import neighbour, word_hashes
from ..mentions import Mentions, Pairs
from .encoding import log_odds

_DRAFT_THRESHOLD = 0.35
_COUNTED = (
    "size",
    "masculine",
    "feminine",
    "neuter",
    "singular",
    "plural",
    "first",
    "second",
    "third",
    "names",
    "subjects",
    "humans",
    "pronouns",
)


@compiled()
def _grow_entities(link: Array, counts: Array, bits: Array, antecedent: Array, anaphor: Array) -> tuple[Array, ...]:
    """For each pair, the antecedent's entity as it stood just before the anaphor, and each mention's followers."""
    entity, latest = np.arange(len(link)), np.arange(len(link))
    total, merged = counts.copy(), bits.copy()
    seen_counts = np.empty((len(anaphor), counts.shape[1]), counts.dtype)
    seen_bits = np.empty((len(anaphor), bits.shape[1]), bits.dtype)
    seen_latest = np.empty(len(anaphor), np.int64)
    row = 0
    for mention in range(len(link)):
        while row < len(anaphor) and anaphor[row] == mention:
            own = entity[antecedent[row]]
            seen_counts[row], seen_bits[row], seen_latest[row] = total[own], merged[own], latest[own]
            row += 1
        if link[mention] >= 0:
            own = entity[mention] = entity[link[mention]]
            total[own] += counts[mention]
            merged[own] |= bits[mention]
            latest[own] = mention
    total, merged = counts.copy(), bits.copy()
    for mention in range(len(link) - 1, -1, -1):
        if link[mention] >= 0:
            total[link[mention]] += total[mention]
            merged[link[mention]] |= merged[mention]
    return entity, seen_counts, seen_bits, seen_latest, total, merged


def best_rows(pairs: Pairs, score: Array) -> Array:
    """Each anaphor's highest-scoring row; of equals, the closest."""
    starts = run_starts(pairs.anaphor)
    top = np.repeat(np.maximum.reduceat(score, starts), np.diff(starts, append=len(pairs))) if len(pairs) else score
    rows = np.flatnonzero(score == top)
    return rows[run_starts(pairs.anaphor[rows])]


def entity_totals(pairs: Pairs, entity: Array, chance: Array) -> Array:
    """For each pair, the summed chance of all its anaphor's candidates in the same entity."""
    cell = np.unique(pairs.anaphor * len(entity) + entity[pairs.antecedent], return_inverse=True)[1]
    return np.bincount(cell, chance)[cell]


def _traits(mentions: Mentions) -> tuple[Array, Array]:
    gender, number, person = (symbols(mentions, name) for name in ("gender", "number", "pronoun_person"))
    counted = [
        np.ones(len(mentions), bool),
        *(gender.equals(value) for value in "MFN"),
        *(number.equals(value) for value in ("Sg", "Pl")),
        *(person.equals(value) for value in "123"),
        *(numbers(mentions, name) for name in ("is_name", "is_subject", "is_human", "is_personal")),
    ]
    lemma = word_hashes(mentions.text, "lemma")[mentions.head]
    one, nominal = np.uint64(1), ~numbers(mentions, "is_pronoun")
    lemma_bits = ((one << (lemma >> np.uint64(58))) | (one << (lemma & np.uint64(63)))) * nominal
    bits = [numbers(mentions, "name"), lemma_bits, numbers(mentions, "modifiers")]
    return np.stack(counted, 1).astype(np.int32), np.stack(bits, 1)


def _agreement(earlier: Array, later: Array) -> Array:
    """How alike two distributions are, from 1 to 11, or 0 where one is empty."""
    totals = earlier.sum(1) * later.sum(1).astype(float)
    return np.where(
        totals > 0, 1 + np.round(10 * (earlier * later.astype(float)).sum(1) / np.maximum(totals, 1)), 0
    ).astype(np.int8)


def _entities_nearby(pairs: Pairs, entity: Array) -> dict[str, Column]:
    """Whether the words around the two mentions corefer in the draft: 2 for yes, 1 for no, 0 where one is missing."""
    mentions, described = pairs.mentions, {}
    text, padded = mentions.text, np.append(entity, -1)

    def compare(earlier: Array, later: Array) -> Array:
        return ((earlier >= 0) & (later >= 0)) * (np.int8(1) + (earlier == later))

    for name in ("complement", "parent", "clause_subject", "speaker"):
        nodes = (text.parent if name == "parent" else neighbour(text, name))[mentions.head]
        theirs = np.where(nodes != mentions.head, padded[mentions.at(nodes)], -1)
        described[f"{name}s_corefer"] = compare(theirs[pairs.antecedent], theirs[pairs.anaphor])
        described[f"entity_is_{name}"] = compare(entity[pairs.antecedent], theirs[pairs.anaphor])
    return dict(described)


def describe_drafts(pairs: Pairs, chance: Array, kept: Array) -> tuple[Pairs, Array]:
    """The kept pairs with their features of whole entities, and each mention's draft entity."""
    mentions = pairs.mentions
    best = best_rows(pairs, chance)
    total = np.bincount(pairs.anaphor, chance, len(mentions))
    link = np.full(len(mentions), -1)
    linked = best[total[pairs.anaphor[best]] > _DRAFT_THRESHOLD]
    link[pairs.anaphor[linked]] = pairs.antecedent[linked]

    own_counts, own_bits = _traits(mentions)
    chosen = pairs[kept]
    antecedent, anaphor = chosen.antecedent, chosen.anaphor
    entity, counts, bits, latest, all_later, later_bits = _grow_entities(
        link, own_counts, own_bits, antecedent, anaphor
    )
    later, own = all_later[anaphor], own_counts[anaphor]
    described: dict[str, Column] = {
        "antecedent_total": log_odds(total[antecedent], 4),
        "entity_age": banded(anaphor - latest),
        "entity_sentence_age": banded(mentions.sentence[anaphor] - mentions.sentence[latest]),
        "entity_whole_size": banded(all_later[entity[antecedent], 0]),
        "entity_name": set_relation(bits[:, 0], own_bits[anaphor, 0]),
        "entity_lemma": set_relation(bits[:, 1], own_bits[anaphor, 1]),
        "entity_modifiers": set_relation(bits[:, 2], own_bits[anaphor, 2]),
        "followers_name": set_relation(bits[:, 0], later_bits[anaphor, 0]),
        "followers_lemma": set_relation(bits[:, 1], later_bits[anaphor, 1]),
        "followers": banded(later[:, 0] - 1),
        "followers_pronouns": banded(later[:, 12] - own[:, 12]),
        "is_latest": latest == antecedent,
    }
    for name, columns in (("gender", slice(1, 4)), ("number", slice(4, 6)), ("person", slice(6, 9))):
        described[f"entity_{name}"] = _agreement(counts[:, columns], own[:, columns])
        described[f"followers_{name}"] = _agreement(counts[:, columns], later[:, columns])
    described |= _entities_nearby(chosen, entity)
    for column, name in enumerate(_COUNTED):
        described[f"entity_{name}"] = banded(counts[:, column])
    chosen.learned |= described
    return chosen, entity
