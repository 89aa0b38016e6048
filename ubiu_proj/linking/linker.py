"""From verdicts on pairs to chains."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from ubiu_proj.base.columns import Array, Mask, Probabilities, Rows, run_starts
from ubiu_proj.base.compiling import in_place
from ubiu_proj.configuration.settings import Linking
from ubiu_proj.features.grammar import TRAIT_CONFLICTS, opposite
from ubiu_proj.features.likeness import repeats_name
from ubiu_proj.features.mention import numbers, symbols
from ubiu_proj.linking.constraints import constraints_of
from ubiu_proj.memory.instances import Verdicts
from ubiu_proj.memory.interface import COREFERENT
from ubiu_proj.mentions.tables import Pairs

FAMILIES = ("pronoun", "name", "noun")
#: Each `Conflict` of traits, with the two bits that show it.
_TRAIT_CONFLICTS = tuple((int(conflict), 0b11 << 2 * place) for place, conflict in enumerate(TRAIT_CONFLICTS))
#: A share of the vote that no pair reaches.
_NEVER = 2.0


class Outcome(IntEnum):
    """Why a pair was linked or was not."""

    REJECTED = 0
    LINKED = 1
    MERGED = 2
    OUTSCORED = 3
    BLOCKED = 4
    CLOSEST_SUBJECT = 5
    WEAKEST_REJECTION = 6


@dataclass
class Tuning:
    """What training finds on held-out documents."""

    #: The least share of the vote for a link, by the anaphor's family.
    thresholds: list[float]
    #: With this share a pair is linked even if its anaphor has a better antecedent. That joins broken chains.
    merge: float
    #: From the share of the vote to the share of such links that were right.
    votes: list[float]
    confidences: list[float]

    def __post_init__(self) -> None:
        if len(self.thresholds) != len(FAMILIES) or len(self.votes) != len(self.confidences) or not self.votes:
            raise ValueError("the thresholds are malformed")

    def confidence(self, share: Probabilities) -> Probabilities:
        return np.interp(share, self.votes, self.confidences)


def untuned() -> Tuning:
    return Tuning([0.4] * len(FAMILIES), merge=_NEVER, votes=[0.0, 1.0], confidences=[0.0, 1.0])


@dataclass
class Links:
    #: By pair: its share of the vote, and what became of it.
    share: Probabilities
    outcome: Array
    #: By pair that was blocked: the `Conflict`.
    conflict: Array
    #: By mention: the pair that links it or -1, and its entity.
    chosen: Array
    entity: Array


class Linker:
    """Ranks the pairs once, so that tuning can try many thresholds."""

    def __init__(self, pairs: Pairs, verdicts: Verdicts, settings: Linking, candidates: Pairs | None = None) -> None:
        """`candidates` has the pruned pairs too, whose mentions may be rivals."""
        self._pairs, self._verdicts, self._settings = pairs, verdicts, settings
        # The engines may differ in the last bits, which must not decide a tie.
        self.share, self._distance = np.round(verdicts.share(COREFERENT), 9), np.round(verdicts.distance, 9)
        self._family = symbols(pairs.mentions, "family").codes[pairs.anaphor]
        rows = np.flatnonzero(self.share > 0)
        if settings.choose == "best":
            tie_break = self._distance[rows] if pairs.probability is None else -pairs.probability[rows]
            rows = rows[np.lexsort((tie_break, -self.share[rows]))]
        self._ranked = rows
        self._same_name = repeats_name(pairs) & (self.share > 0.5) if settings.constraints else False
        self._constraints = constraints_of(pairs, pairs if candidates is None else candidates, settings, self.share)

    def link(self, tuning: Tuning) -> Links:
        pairs = self._pairs
        if self._settings.accept == "label":
            accepted = self._verdicts.labels.equals(COREFERENT)
        else:
            accepted = self.share >= np.array(tuning.thresholds)[self._family]
        outcome = np.full(len(pairs), Outcome.REJECTED, np.int8)
        rows = self._ranked[accepted[self._ranked]]
        outcome[rows] = Outcome.LINKED
        if self._settings.pronoun_fallback:
            rows = np.concatenate([rows, self._fall_back(accepted, outcome)])
        sure = (self.share >= tuning.merge) | self._same_name
        rivals, traits, forbidden = self._constraints
        conflict, opposites, traits = forbidden.copy(), opposite(traits).astype(np.int64), traits.astype(np.int64)
        chosen, entity, size = np.full(len(traits), -1), np.arange(len(traits)), np.ones(len(traits), np.int64)
        entities = entity, np.arange(len(traits) + 2 * len(rivals)), size, traits, opposites
        _join(rows, pairs.antecedent, pairs.anaphor, sure, rivals, entities, chosen, outcome, conflict)
        return Links(self.share, outcome, conflict, chosen, entity)

    def _fall_back(self, accepted: Mask, outcome: Array) -> Array:
        pairs, mentions = self._pairs, self._pairs.mentions
        unresolved = numbers(mentions, "is_pronoun").copy()
        unresolved[pairs.anaphor[accepted]] = False
        rows = np.flatnonzero(unresolved[pairs.anaphor])
        subject = numbers(mentions, "is_subject")[pairs.antecedent[rows]]
        # The paper takes the highest distance as the lowest confidence.
        rows = rows[np.lexsort((np.where(subject, 0, -self._distance[rows]), ~subject, pairs.anaphor[rows]))]
        rows = rows[run_starts(pairs.anaphor[rows])]
        subject = numbers(mentions, "is_subject")[pairs.antecedent[rows]]
        outcome[rows] = np.where(subject, Outcome.CLOSEST_SUBJECT, Outcome.WEAKEST_REJECTION)
        return rows


@in_place(from_length=20_000, inline="always")
def _find(parent: Array, mention: int) -> int:
    while parent[mention] != mention:
        parent[mention] = parent[parent[mention]]
        mention = parent[mention]
    return mention


@in_place(from_length=8000)
def _join(
    rows: Rows,
    antecedent: Rows,
    anaphor: Rows,
    sure: Mask,
    rivals: Array,
    entities: tuple[Array, ...],
    chosen: Array,
    outcome: Array,
    conflict: Array,
) -> None:
    """Link the pairs in the order of `rows`. Each mention gets its `chosen` pair, and its entity as its `parent`.

    Fills in `outcome` and `conflict`. Each entity keeps its rivals in a circular list, so that two lists join in one
    step and only the shorter is checked. The first slots of `ring` are the mentions; each rivalry adds one a side.
    """
    parent, ring, size, traits, opposites = entities
    mentions, slots = len(traits), len(ring)
    for slot in range(mentions, slots):
        rivalry, side = divmod(slot - mentions, 2)
        mention = rivals[rivalry, side]
        ring[slot], ring[mention] = ring[mention], slot
        size[mention] += 1
    for row in rows:
        first = chosen[anaphor[row]] < 0
        small, large = _find(parent, antecedent[row]), _find(parent, anaphor[row])
        if not first and (not sure[row] or small == large):
            outcome[row] = Outcome.OUTSCORED
            continue
        if size[small] > size[large]:
            small, large = large, small
        if small != large and not conflict[row]:
            for reason, bits in _TRAIT_CONFLICTS:
                if traits[small] & opposites[large] & bits:
                    conflict[row] = reason
            slot = ring[small]
            while slot != small and not conflict[row]:
                rivalry, side = divmod(slot - mentions, 2)
                if slot >= mentions and _find(parent, rivals[rivalry, 1 - side]) == large:
                    conflict[row] = rivals[rivalry, 2]
                slot = ring[slot]
        if conflict[row]:
            outcome[row] = Outcome.BLOCKED
            continue
        if first:
            chosen[anaphor[row]] = row
        else:
            outcome[row] = Outcome.MERGED
        if small != large:
            parent[small], size[large] = large, size[large] + size[small]
            ring[small], ring[large] = ring[large], ring[small]
            traits[large] |= traits[small]
            opposites[large] |= opposites[small]
    for mention in range(mentions):
        parent[mention] = _find(parent, mention)
