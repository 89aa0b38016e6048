"""The helper's stages. Training and resolving run the same ones; they differ only in where scores come from."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Protocol

import numpy as np

from ..columns import Array, run_starts
from ..config import Helper as HelperSettings
from ..features import Table
from ..features.likeness import repeats_name
from ..markables.spans import candidate_edges
from ..mentions import Mentions, Pairs, Text
from .booster import Booster
from .draft import describe_drafts, entity_totals
from .encoding import log_odds
from .forest import shares
from .lexicon import Lexicon

_PAIRS_AT_ONCE = 300_000


class Judge(Protocol):
    def scores(self, stage: str, table: Table) -> Sequence[Array]: ...

    def describe(self, text: Text) -> None: ...


@dataclass
class Helper:
    """The trained judge."""

    boosters: dict[str, Booster] = field(default_factory=dict)
    lexicon: Lexicon | None = None

    def scores(self, stage: str, table: Table) -> Sequence[Array]:
        if not isinstance(table, Pairs) or len(table) <= _PAIRS_AT_ONCE:
            return self.boosters[stage].scores(table)
        # A book's pairs go in slices, each with whole anaphors, which bounds the memory for their features.
        cuts = [*np.searchsorted(table.anaphor, table.anaphor[::_PAIRS_AT_ONCE]).tolist(), len(table)]
        return [np.concatenate([self.boosters[stage].scores(table[a:b])[0] for a, b in pairwise(cuts)])]

    def describe(self, text: Text) -> None:
        if self.lexicon:
            self.lexicon.describe(text)


def rate_markables(judge: Judge, heads: Mentions) -> tuple[Array, Array]:
    """Each head's chance of being a mention, and of being one in a chain."""
    markable, anaphoric, chained = (1 / (1 + np.exp(-scores)) for scores in judge.scores("markables", heads))
    for name, chance in (("markable_chance", markable), ("anaphoric_chance", anaphoric), ("chain_chance", chained)):
        heads.learned[name] = log_odds(chance, 8)
    by_word = np.zeros(len(heads.text), np.uint8)
    by_word[heads.head] = log_odds(markable, 8)
    heads.text.features["head_chance"] = by_word
    return markable, chained


def first_pass(judge: Judge, pairs: Pairs) -> Array:
    """Each candidate's chance of being its anaphor's antecedent."""
    return shares(judge.scores("first_pass", pairs)[0], pairs.anaphor, np.ones(len(pairs), bool), 1.0)


def second_pass(judge: Judge, pairs: Pairs, chance: Array, spared: Array, settings: HelperSettings) -> Pairs:
    """The pairs that survive both passes or are spared, with their scores. Sparing one changes no other's features."""
    # A repeated name always gets a vote, however good a nearer candidate is. That keeps a book's characters whole.
    repeated = repeats_name(pairs)
    survives, spared = (chance >= settings.prune_below) | repeated, spared | repeated
    kept = np.flatnonzero(survives | spared)
    chosen, entity = describe_drafts(pairs, chance * survives, kept)
    counted = survives[kept]
    refined = shares(judge.scores("second_pass", chosen)[0], chosen.anaphor, counted, 1.0)
    whole = np.minimum(entity_totals(chosen, entity, refined * counted) + refined * ~counted, 1)
    # Coarse steps put many examples at one distance, which steadies the vote and speeds the search.
    chosen.learned["helper_score"] = 3 * np.round(whole * 33).astype(int)
    chosen.learned["pair_score"] = 10 * np.round(refined * 10).astype(int)
    chosen.learned["helper_chance"] = 0.8 * whole + 0.2 * refined
    return chosen[np.flatnonzero((refined >= settings.vote_above) | spared[kept])]


def learned_spans(judge: Judge, mentions: Mentions) -> Array:
    edges = candidate_edges(mentions)
    order = np.lexsort((-judge.scores("spans", edges)[0], edges.group))
    return np.ascontiguousarray(edges.node[order[run_starts(edges.group[order])]].reshape(-1, 2).T)
