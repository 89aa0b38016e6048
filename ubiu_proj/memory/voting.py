"""TiMBL's voting and tie rules. One search for k + 1 distances serves every smaller k and every rule."""

from dataclasses import dataclass

import numpy as np

from ubiu_proj.base.columns import Array
from ubiu_proj.memory.weights import EPSILON


@dataclass
class Neighbourhoods:
    #: (queries, distances), ascending, and infinite where the memory has no more.
    distances: Array
    #: (queries, distances, classes)
    counts: Array
    #: (queries, classes): the counts of the stored vector that is identical to the query. Needed for k = 1 alone.
    identical: Array | None = None


def vote_weights(distances: Array, voting: str) -> Array:
    """The vote of one example at each of these distances."""
    present = np.isfinite(distances)
    nearest = distances.min(1, keepdims=True)
    distances = np.where(present, distances, nearest)
    if voting == "Z":
        return present.astype(float)
    if voting == "ID":
        return present / (distances + EPSILON)
    if voting == "IL":
        furthest = distances.max(1, keepdims=True)
        spread = furthest - nearest
        return present * np.divide(furthest - distances, spread, out=np.ones_like(distances), where=spread > 0)
    decay, power = [*map(float, voting.split(":")[1:]), 1.0][:2]
    weights = np.exp(-decay * distances**power)
    return present * np.where(weights > 0, weights, EPSILON)


def _tally(distances: Array, counts: Array, k: int, voting: str) -> Array:
    weights = vote_weights(distances[:, :k], voting)
    votes = np.zeros((len(counts), counts.shape[2]))
    for place in range(weights.shape[1]):
        votes += counts[:, place] * weights[:, place, None]
    return votes


def _leaders(votes: Array, frequency: Array) -> tuple[Array, Array]:
    """Each query's leading class, and whether it is tied."""
    leader, top = np.zeros(len(votes), np.int32), votes[:, 0].copy()
    tied = np.zeros(len(votes), bool)
    for label in range(1, votes.shape[1]):
        vote = votes[:, label]
        wins = vote > top
        ties = ~wins & (top - vote < EPSILON) & (vote > 0)
        leader[wins | (ties & (frequency[label] > frequency[leader]))] = label
        tied = (tied | ties) & ~wins
        np.maximum(top, vote, out=top)
    return leader, tied


def vote(near: Neighbourhoods, k: int, voting: str, frequency: Array) -> tuple[Array, Array, Array]:
    """Each query's class, its votes, and the number of distances that voted."""
    counts, stored = near.counts[:, : k + 1], np.zeros(len(near.counts), bool)
    if k == 1 and near.identical is not None:
        # An identical vector hides all others at distance 0, in a second vote too.
        counts, stored = counts.copy(), near.identical.sum(1) > 0
        counts[stored, 0] = near.identical[stored]
    votes = _tally(near.distances, counts, k, voting)
    votes[stored] = counts[stored, 0]
    leader, tied = _leaders(votes, frequency)
    again = np.flatnonzero(tied)
    wider = _tally(near.distances[again], counts[again], k + 1, voting)
    wider_leader, still_tied = _leaders(wider, frequency)
    settled = again[~still_tied]
    leader[settled], votes[settled] = wider_leader[~still_tied], wider[~still_tied]
    used = np.full(len(votes), k)
    used[settled] += 1
    return leader, votes, used
