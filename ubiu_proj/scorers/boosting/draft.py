"""The draft entities that the first pass suggests, and what they tell the second pass about each pair."""

from typing import NamedTuple

import numpy as np

from ubiu_proj.base.columns import Array, Column, Probabilities, Rows, distinct
from ubiu_proj.base.compiling import in_place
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


class _Entities(NamedTuple):
    """By row: what the columns of `_COUNT` and of `_SET` hold of some mentions, and the latest of those."""

    counts: Array
    bits: Array
    latest: Array

    def at(self, rows: Rows) -> "_Entities":
        return _Entities(*(part.take(rows, 0) for part in self))


@in_place()
def _grow(link: Array, entity: Array, grown: _Entities, antecedent: Rows, anaphor: Rows, seen: _Entities) -> None:
    """Each mention joins the entity that its `link` leads to. A pair has `seen` its antecedent's just before that."""
    row = 0
    for mention in range(len(link)):
        while row < len(anaphor) and anaphor[row] == mention:
            _absorb(seen, row, grown, entity[antecedent[row]])
            row += 1
        if link[mention] >= 0:
            entity[mention] = entity[link[mention]]
            _absorb(grown, entity[mention], grown, mention)


@in_place()
def _gather_followers(link: Array, followers: _Entities) -> None:
    """Each mention takes in the later ones that lead back to it."""
    for mention in range(len(link) - 1, -1, -1):
        if link[mention] >= 0:
            _absorb(followers, link[mention], followers, mention)


@in_place(inline="always")
def _absorb(whole: _Entities, into: int, part: _Entities, row: int) -> None:
    for column in range(part.counts.shape[1]):
        whole.counts[into, column] += part.counts[row, column]
    for column in range(part.bits.shape[1]):
        whole.bits[into, column] |= part.bits[row, column]
    whole.latest[into] = part.latest[row]


def entity_totals(pairs: Pairs, entity: Array, chance: Probabilities) -> Array:
    """For each pair, the summed chance of all its anaphor's candidates in the same entity."""
    cell = distinct(pairs.anaphor * len(entity) + entity[pairs.antecedent])[1]
    return np.bincount(cell, chance)[cell]


def _each_alone(mentions: Mentions) -> _Entities:
    counted = [np.ones(len(mentions), bool)]
    counted += [
        symbols(mentions, name).equals(value) if value else numbers(mentions, name) for name, value in _COUNTED.values()
    ]
    lemma = word_hashes(mentions.batch, "lemma")[mentions.head]
    lemma_bits = (word_bits(lemma) | (np.uint64(1) << (lemma % 64))) * ~numbers(mentions, "is_pronoun")
    sets = {"name": numbers(mentions, "name"), "lemma": lemma_bits, "modifiers": numbers(mentions, "modifiers")}
    sets["traits"] = numbers(mentions, "traits")
    bits = np.stack([sets[name] for name in _SET], 1)
    return _Entities(np.stack(counted, 1).astype(np.int32), bits, np.arange(len(mentions)))


def _agreement(earlier: Array, later: Array) -> Array:
    """How alike two distributions are, from 1 to 11, or 0 where one is empty."""
    earlier, later = earlier.T.astype(float, "C"), later.T.astype(float, "C")  # sums of whole rows are quick
    totals = earlier.sum(0) * later.sum(0)
    overlap = 10 * (earlier * later).sum(0) / np.maximum(totals, 1)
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


def describe_drafts(pairs: Pairs, chance: Probabilities, kept: Rows) -> tuple[Pairs, Array]:
    """The kept pairs with their features of whole entities, and each mention's draft entity."""
    mentions = pairs.mentions
    best = best_rows(pairs.anaphor, chance)
    total: Array = np.bincount(pairs.anaphor, chance, len(mentions))
    link = np.full(len(mentions), -1)
    linked = best[total[pairs.anaphor[best]] > _DRAFT_THRESHOLD]
    link[pairs.anaphor[linked]] = pairs.antecedent[linked]

    chosen, alone, entity = pairs[kept], _each_alone(mentions), np.arange(len(mentions))
    antecedent, anaphor = chosen.antecedent, chosen.anaphor
    grown, followers, itself = alone.at(entity), alone.at(entity), alone.at(anaphor)
    counts, bits, latest = seen = _Entities(*map(np.zeros_like, itself))
    _grow(link, entity, grown, antecedent, anaphor, seen)
    _gather_followers(link, followers)
    later = followers.at(anaphor)
    described: dict[str, Column] = {
        "antecedent_total": log_odds(total[antecedent], 4),
        "entity_age": banded(anaphor - latest),
        "entity_sentence_age": banded(mentions.sentence[anaphor] - mentions.sentence[latest]),
        "entity_whole_size": banded(grown.counts[entity[antecedent], _COUNT["size"]]),
        "followers": banded(later.counts[:, _COUNT["size"]] - 1),
        "followers_pronouns": banded((later.counts - itself.counts)[:, _COUNT["pronouns"]]),
        "is_latest": latest == antecedent,
        **_entities_nearby(chosen, entity),
    }
    traits = _SET["traits"]
    for name, side in (("entity", itself), ("followers", later)):
        ours, theirs = bits[:, traits], side.bits[:, traits]
        clashes = (ours & opposite(theirs)) != 0
        described[f"{name}_traits"] = verdict(((ours & theirs) != 0) & ~clashes, clashes)
    subject = bound_to(mentions)[anaphor]
    described["entity_is_bound"] = (subject >= 0) & (entity[subject] == entity[antecedent])
    for name in ("name", "lemma", "modifiers"):
        column = _SET[name]
        described[f"entity_{name}"] = set_relation(bits[:, column], itself.bits[:, column])
        if name != "modifiers":
            described[f"followers_{name}"] = set_relation(bits[:, column], later.bits[:, column])
    for name, values in _DISTRIBUTIONS.items():
        columns = [_COUNT[value] for value in values]
        described[f"entity_{name}"] = _agreement(counts[:, columns], itself.counts[:, columns])
        described[f"followers_{name}"] = _agreement(counts[:, columns], later.counts[:, columns])
    for name, column in _COUNT.items():
        described[f"entity_{name}"] = banded(counts[:, column])
    chosen.learned |= described
    return chosen, entity
