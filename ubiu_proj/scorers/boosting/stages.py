"""From the trees' raw scores to probabilities and features. Scoring and training share these steps."""

from dataclasses import dataclass

import numpy as np

from ubiu_proj.base.columns import Array, Mask, Probabilities, Scores
from ubiu_proj.configuration.settings import Boosting
from ubiu_proj.features.likeness import repeats_name
from ubiu_proj.mentions.tables import Edges, Mentions, Pairs, best_rows
from ubiu_proj.scorers.boosting.binning import log_odds
from ubiu_proj.scorers.boosting.draft import describe_drafts, entity_totals
from ubiu_proj.scorers.interface import MentionScores, PairScores
from ubiu_proj.scorers.targets import shares

_CONTEXT_SHARE = 0.65
#: How finely a probability is told to later trees, in steps to the unit of log-odds.
_STEPS = 8
#: The steps, in percent, of what the memory is told. Coarse ones steady the vote and speed the search.
_ENTITY_STEP, _PAIR_STEP = 3, 10
#: How much the whole entity's chance and the pair's own count in breaking a tie of the vote.
_ENTITY_SHARE, _PAIR_SHARE = 0.8, 0.2


def rate_mentions(heads: Mentions, scores: Scores) -> MentionScores:
    """From the log-odds of being a mention, anaphoric and in a chain, which become features."""
    markable, anaphoric, chained = (1 / (1 + np.exp(-odds)) for odds in scores)
    for name, chance in (("markable_chance", markable), ("anaphoric_chance", anaphoric), ("chain_chance", chained)):
        heads.learned[name] = log_odds(chance, _STEPS)
    by_word = np.zeros(len(heads.batch), np.uint8)
    by_word[heads.head] = log_odds(markable, _STEPS)
    heads.batch.features["head_chance"] = by_word
    return MentionScores(markable, chained)


def probabilities(pairs: Pairs, scores: Scores) -> Probabilities:
    """Each candidate's probability of being its anaphor's antecedent."""
    return shares(scores, pairs.anaphor, np.ones(len(pairs), bool), 1.0)


def with_context(candidates: Pairs, trees: Array, context: Array | None) -> Array:
    """The first pass's log-weights. A context's opinion is mixed in, and the second pass then starts from the mix."""
    if context is None:
        return trees
    for name, scores in (("context_score", context[0]), ("first_pass_score", trees)):
        candidates.learned[name] = log_odds(probabilities(candidates, scores), _STEPS)
    candidates.score = _CONTEXT_SHARE * context[0] + (1 - _CONTEXT_SHARE) * trees
    return candidates.score


def head_start(pairs: Pairs) -> Array:
    return np.zeros(len(pairs), np.float32) if pairs.score is None else pairs.score


@dataclass
class Shortlist:
    """The candidates that reach the second pass, described by the entities that the first has drafted."""

    pairs: Pairs
    first_pass_probability: Probabilities
    #: By mention.
    entity: Array
    #: By pair: whether it passed on its own merit, and whether it gets a vote whatever its score.
    survived: Mask
    spared: Mask


def shortlist(candidates: Pairs, probability: Probabilities, spared: Mask, settings: Boosting) -> Shortlist:
    """Sparing a pair changes no other's features."""
    # A repeated name always gets a vote, however good a nearer candidate is. That keeps a book's characters whole.
    repeated = repeats_name(candidates)
    survives, spared = (probability >= settings.prune_below) | repeated, spared | repeated
    kept = np.flatnonzero(survives | spared)
    pairs, entity = describe_drafts(candidates, probability * survives, kept)
    return Shortlist(pairs, probability, entity, survives[kept], spared[kept])


def rate_pairs(short: Shortlist, scores: Scores, settings: Boosting) -> PairScores:
    pairs, counted = short.pairs, short.survived
    refined = shares(scores, pairs.anaphor, counted, 1.0)
    whole = np.minimum(entity_totals(pairs, short.entity, refined * counted) + refined * ~counted, 1)
    pairs.learned["helper_score"] = _percent(whole, _ENTITY_STEP)
    pairs.learned["pair_score"] = _percent(refined, _PAIR_STEP)
    pairs.probability, pairs.score = _ENTITY_SHARE * whole + _PAIR_SHARE * refined, scores
    voted = np.flatnonzero((refined >= settings.vote_above) | short.spared)
    return PairScores(pairs[voted], short.first_pass_probability)


def _percent(probability: Probabilities, step: int) -> Array:
    return step * np.round(probability * (100 // step)).astype(int)


def best_edges(edges: Edges, scores: Scores) -> Array:
    """(2, mentions): the first and last word of each. Of equal scores, the earlier word wins."""
    return np.ascontiguousarray(edges.node[best_rows(edges.group, scores)].reshape(-1, 2).T)
