"""The draft entities that the first pass suggests, and what they tell the second pass about each pair."""

import numpy as np

from ubiu_proj.base.columns import Array, Column
from ubiu_proj.base.compiling import compiled
from ubiu_proj.features.grammar import bound_to, opposite
from ubiu_proj.features.likeness import set_relation
from ubiu_proj.features.mention import numbers, symbols, word_bits
from ubiu_proj.features.pair import verdict
from ubiu_proj.features.registry import banded
from ubiu_proj.features.word import neighbour, word_hashes
from ubiu_proj.mentions.tables import Mentions, Pairs, best_rows
from ubiu_proj.scorers.boosting.binning import log_odds

_DRAFT_THRESHOLD = 0.35
#: What is counted over an entity's mentions: a feature, and the value that counts if it is not a yes-or-no one.
_COUNTED: dict[str, tuple[str, str | None]] = {
    "masculine": ("gender", "M"),
    "feminine": ("gender", "F"),
    "neuter": ("gender", "N"),
    "singular": ("number", "Sg"),
    "plural": ("number", "Pl"),
    "first": ("pronoun_person", "1"),
    "second": ("pronoun_person", "2"),
    "third": ("pronoun_person", "3"),
    "names": ("is_name", None),
    "subjects": ("is_subject", None),
    "humans": ("is_human", None),
    "pronouns": ("is_personal", None),
}
_COUNT = {name: column for column, name in enumerate(("size", *_COUNTED))}
_DISTRIBUTIONS = {
    "gender": ("masculine", "feminine", "neuter"),
    "number": ("singular", "plural"),
    "person": ("first", "second", "third"),
}
#: The sets of words that are merged over an entity's mentions.
_SET = {"name": 0, "lemma": 1, "modifiers": 2, "traits": 3}


@compiled()
def _grow_entities(link: Array, counts: Array, bits: Array, antecedent: Array, anaphor: Array) -> tuple[Array, ...]:
    """Follow each mention's `link`, adding up the mentions' `counts` and merging their sets of `bits`.

    Gives each mention's entity; for each pair, the counts, sets and latest mention of the antecedent's entity just
    before the anaphor; and for each mention, the counts and sets of itself with the later ones that lead back to it.
    """
    entity, latest = np.arange(len(link)), np.arange(len(link))
    total, merged = counts.copy(), bits.copy()
    seen_counts = np.empty((len(anaphor), counts.shape[1]), counts.dtype)
    seen_bits = np.empty((len(anaphor), bits.shape[1]), bits.dtype)
    seen_latest = np.empty(len(anaphor), np.int64)
    row = 0
    for mention in range(len(link)):
        while row < len(anaphor) and anaphor[row] == mention:
            root = entity[antecedent[row]]
            for column in range(counts.shape[1]):
                seen_counts[row, column] = total[root, column]
            for column in range(bits.shape[1]):
                seen_bits[row, column] = merged[root, column]
            seen_latest[row] = latest[root]
            row += 1
        if link[mention] >= 0:
            root = entity[mention] = entity[link[mention]]
            _absorb(total, merged, root, counts, bits, mention)
            latest[root] = mention
    total, merged = counts.copy(), bits.copy()
    for mention in range(len(link) - 1, -1, -1):
        if link[mention] >= 0:
            _absorb(total, merged, link[mention], total, merged, mention)
    return entity, seen_counts, seen_bits, seen_latest, total, merged


@compiled(inline="always")
def _absorb(total: Array, merged: Array, into: int, counts: Array, bits: Array, row: int) -> None:
    for column in range(counts.shape[1]):
        total[into, column] += counts[row, column]
    for column in range(bits.shape[1]):
        merged[into, column] |= bits[row, column]


def entity_totals(pairs: Pairs, entity: Array, chance: Array) -> Array:
    """For each pair, the summed chance of all its anaphor's candidates in the same entity."""
    cell = np.unique(pairs.anaphor * len(entity) + entity[pairs.antecedent], return_inverse=True)[1]
    return np.bincount(cell, chance)[cell]


def _traits(mentions: Mentions) -> tuple[Array, Array]:
    """By mention, the columns of `_COUNT` and of `_SET`."""
    counted = [np.ones(len(mentions), bool)]
    counted += [
        symbols(mentions, name).equals(value) if value else numbers(mentions, name) for name, value in _COUNTED.values()
    ]
    lemma = word_hashes(mentions.batch, "lemma")[mentions.head]
    lemma_bits = (word_bits(lemma) | (np.uint64(1) << (lemma % 64))) * ~numbers(mentions, "is_pronoun")
    sets = {"name": numbers(mentions, "name"), "lemma": lemma_bits, "modifiers": numbers(mentions, "modifiers")}
    sets["traits"] = numbers(mentions, "traits")
    return np.stack(counted, 1).astype(np.int32), np.stack([sets[name] for name in _SET], 1)


def _agreement(earlier: Array, later: Array) -> Array:
    """How alike two distributions are, from 1 to 11, or 0 where one is empty."""
    totals = earlier.sum(1) * later.sum(1).astype(float)
    overlap = 10 * (earlier * later.astype(float)).sum(1) / np.maximum(totals, 1)
    return np.where(totals > 0, 1 + np.round(overlap), 0).astype(np.int8)


def _entities_nearby(pairs: Pairs, entity: Array) -> dict[str, Column]:
    """Whether the words around the two mentions corefer in the draft: 2 for yes, 1 for no, 0 where one is missing."""
    mentions, described = pairs.mentions, {}
    batch, padded = mentions.batch, np.append(entity, -1)

    def compare(earlier: Array, later: Array) -> Array:
        return ((earlier >= 0) & (later >= 0)) * (np.int8(1) + (earlier == later))

    for name in ("complement", "parent", "clause_subject", "speaker"):
        nodes = (batch.parent if name == "parent" else neighbour(batch, name))[mentions.head]
        theirs = np.where(nodes != mentions.head, padded[mentions.at(nodes)], -1)
        described[f"{name}s_corefer"] = compare(theirs[pairs.antecedent], theirs[pairs.anaphor])
        described[f"entity_is_{name}"] = compare(entity[pairs.antecedent], theirs[pairs.anaphor])
    return dict(described)


def describe_drafts(pairs: Pairs, chance: Array, kept: Array) -> tuple[Pairs, Array]:
    """The kept pairs with their features of whole entities, and each mention's draft entity."""
    mentions = pairs.mentions
    best = best_rows(pairs.anaphor, chance)
    total = np.bincount(pairs.anaphor, chance, len(mentions))
    link = np.full(len(mentions), -1)
    linked = best[total[pairs.anaphor[best]] > _DRAFT_THRESHOLD]
    link[pairs.anaphor[linked]] = pairs.antecedent[linked]

    mention_counts, mention_bits = _traits(mentions)
    chosen = pairs[kept]
    antecedent, anaphor = chosen.antecedent, chosen.anaphor
    entity, counts, bits, latest, all_later, later_bits = _grow_entities(
        link, mention_counts, mention_bits, antecedent, anaphor
    )
    later, alone = all_later[anaphor], mention_counts[anaphor]
    described: dict[str, Column] = {
        "antecedent_total": log_odds(total[antecedent], 4),
        "entity_age": banded(anaphor - latest),
        "entity_sentence_age": banded(mentions.sentence[anaphor] - mentions.sentence[latest]),
        "entity_whole_size": banded(all_later[entity[antecedent], _COUNT["size"]]),
        "followers": banded(later[:, _COUNT["size"]] - 1),
        "followers_pronouns": banded((later - alone)[:, _COUNT["pronouns"]]),
        "is_latest": latest == antecedent,
        **_entities_nearby(chosen, entity),
    }
    traits = _SET["traits"]
    for name, theirs in (("entity", mention_bits), ("followers", later_bits)):
        ours, theirs = bits[:, traits], theirs[anaphor, traits]
        clashes = (ours & opposite(theirs)) != 0
        described[f"{name}_traits"] = verdict(((ours & theirs) != 0) & ~clashes, clashes)
    subject = bound_to(mentions)[anaphor]
    described["entity_is_bound"] = (subject >= 0) & (entity[subject] == entity[antecedent])
    for name in ("name", "lemma", "modifiers"):
        column = _SET[name]
        described[f"entity_{name}"] = set_relation(bits[:, column], mention_bits[anaphor, column])
        if name != "modifiers":
            described[f"followers_{name}"] = set_relation(bits[:, column], later_bits[anaphor, column])
    for name, values in _DISTRIBUTIONS.items():
        columns = [_COUNT[value] for value in values]
        described[f"entity_{name}"] = _agreement(counts[:, columns], alone[:, columns])
        described[f"followers_{name}"] = _agreement(counts[:, columns], later[:, columns])
    for name, column in _COUNT.items():
        described[f"entity_{name}"] = banded(counts[:, column])
    chosen.learned |= described
    return chosen, entity
