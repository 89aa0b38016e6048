"""The draft entities that the first pass suggests, and what they tell the second pass about each pair."""

import numpy as np
from numba import njit

from ..columns import Array, Column, rank_in_run, run_starts
from ..features.mention import numbers, symbols
from ..features.pair import set_relation
from ..features.registry import banded
from ..features.word import word_hashes
from ..mentions import Mentions, Pairs
from .encoding import log_odds

_DRAFT_THRESHOLD = 0.35
_COUNTED = ("size", "masculine", "feminine", "neuter", "singular", "plural", "first", "second", "third", "names")
_COUNTED += ("subjects", "humans", "pronouns")

DESCRIPTIONS = {
    "first_score": "the first pass's score",
    "first_rank": "candidates that the first pass prefers",
    "first_lead": "the first pass's score, beside its best",
    "first_total": "the first pass's chance that the anaphor has an antecedent",
    "entity_score": "the first pass's score for the whole entity",
    "entity_age": "mentions since the entity last occurred",
    "entity_size": "mentions of the entity so far",
    "entity_gender": "the entity agrees in gender",
    "entity_number": "the entity agrees in number",
    "entity_name": "the anaphor's name, beside the entity's",
}


@njit(cache=True)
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
    return np.where(totals > 0, 1 + np.round(10 * (earlier * later.astype(float)).sum(1) / np.maximum(totals, 1)), 0).astype(int)


def describe_drafts(pairs: Pairs, chance: Array, kept: Array) -> tuple[Pairs, Array]:
    """The kept pairs with their features of whole entities, and each mention's draft entity."""
    mentions = pairs.mentions
    best = best_rows(pairs, chance)
    total = np.bincount(pairs.anaphor, chance, len(mentions))
    top, link = np.zeros(len(mentions)), np.full(len(mentions), -1)
    top[pairs.anaphor[best]] = chance[best]
    linked = best[total[pairs.anaphor[best]] > _DRAFT_THRESHOLD]
    link[pairs.anaphor[linked]] = pairs.antecedent[linked]

    own_counts, own_bits = _traits(mentions)
    chosen, score = pairs[kept], chance[kept]
    antecedent, anaphor = chosen.antecedent, chosen.anaphor
    entity, counts, bits, latest, all_later, later_bits = _grow_entities(link, own_counts, own_bits, antecedent, anaphor)
    later, own = all_later[anaphor], own_counts[anaphor]
    rank = np.empty(len(chosen), int)
    rank[np.lexsort((-score, anaphor))] = rank_in_run(anaphor)
    described: dict[str, Column] = {
        "first_score": log_odds(score, 8),
        "first_rank": banded(rank),
        "first_lead": np.round(50 * np.sqrt(score / np.maximum(top[anaphor], 1e-300))).astype(int),
        "first_total": log_odds(total[anaphor], 8),
        "antecedent_total": log_odds(total[antecedent], 4),
        "entity_score": log_odds(entity_totals(chosen, entity, score), 8),
        "entity_is_drafted": entity[antecedent] == entity[anaphor],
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
    for column, name in enumerate(_COUNTED):
        described[f"entity_{name}"] = banded(counts[:, column])
    chosen.learned |= described
    return chosen, entity
