"""From the trees' raw scores to probabilities and features. Scoring and training share these steps."""

from dataclasses import dataclass

import numpy as np

from ubiu_proj.base.columns import Array, run_starts
from ubiu_proj.configuration.settings import Boosting
from ubiu_proj.features.likeness import repeats_name
from ubiu_proj.mentions.tables import Edges, Mentions, Pairs
from ubiu_proj.scorers.boosting.binning import log_odds
from ubiu_proj.scorers.boosting.draft import describe_drafts, entity_totals
from ubiu_proj.scorers.interface import MentionScores, PairScores
from ubiu_proj.scorers.targets import shares

_CONTEXT_SHARE = 0.65


def rate_mentions(heads: Mentions, scores: Array) -> MentionScores:
    """From the log-odds of being a mention, anaphoric and in a chain, which become features."""
    markable, anaphoric, chained = (1 / (1 + np.exp(-own)) for own in scores)
    for name, chance in (("markable_chance", markable), ("anaphoric_chance", anaphoric), ("chain_chance", chained)):
        heads.learned[name] = log_odds(chance, 8)
    by_word = np.zeros(len(heads.batch), np.uint8)
    by_word[heads.head] = log_odds(markable, 8)
    heads.batch.features["head_chance"] = by_word
    return MentionScores(markable, chained)


def probabilities(pairs: Pairs, scores: Array) -> Array:
    """Each candidate's probability of being its anaphor's antecedent."""
    return shares(scores, pairs.anaphor, np.ones(len(pairs), bool), 1.0)


def with_context(candidates: Pairs, trees: Array, context: Array | None) -> Array:
    """The first pass's log-weights. A context's opinion is mixed in, and the second pass then starts from the mix."""
    if context is None:
        return trees
    for name, scores in (("context_score", context[0]), ("first_pass_score", trees)):
        candidates.learned[name] = log_odds(probabilities(candidates, scores), 8)
    candidates.score = _CONTEXT_SHARE * context[0] + (1 - _CONTEXT_SHARE) * trees
    return candidates.score


def head_start(pairs: Pairs) -> Array:
    return np.zeros(len(pairs), np.float32) if pairs.score is None else pairs.score


@dataclass
class Shortlist:
    """The candidates that reach the second pass, described by the entities that the first has drafted."""

    pairs: Pairs
    first_pass_probability: Array
    #: By mention.
    entity: Array
    #: By pair: whether it passed on its own merit, and whether it gets a vote whatever its score.
    survived: Array
    spared: Array


def shortlist(candidates: Pairs, probability: Array, spared: Array, settings: Boosting) -> Shortlist:
    """Sparing a pair changes no other's features."""
    # A repeated name always gets a vote, however good a nearer candidate is. That keeps a book's characters whole.
    repeated = repeats_name(candidates)
    survives, spared = (probability >= settings.prune_below) | repeated, spared | repeated
    kept = np.flatnonzero(survives | spared)
    pairs, entity = describe_drafts(candidates, probability * survives, kept)
    return Shortlist(pairs, probability, entity, survives[kept], spared[kept])


def rate_pairs(short: Shortlist, scores: Array, settings: Boosting) -> PairScores:
    pairs, counted = short.pairs, short.survived
    refined = shares(scores, pairs.anaphor, counted, 1.0)
    whole = np.minimum(entity_totals(pairs, short.entity, refined * counted) + refined * ~counted, 1)
    # Coarse steps put many examples at one distance, which steadies the vote and speeds the search.
    pairs.learned["helper_score"] = 3 * np.round(whole * 33).astype(int)
    pairs.learned["pair_score"] = 10 * np.round(refined * 10).astype(int)
    pairs.probability, pairs.score = 0.8 * whole + 0.2 * refined, scores
    return PairScores(
        pairs[np.flatnonzero((refined >= settings.vote_above) | short.spared)], short.first_pass_probability
    )


def best_edges(edges: Edges, scores: Array) -> Array:
    order = np.lexsort((-scores, edges.group))
    return np.ascontiguousarray(edges.node[order[run_starts(edges.group[order])]].reshape(-1, 2).T)
