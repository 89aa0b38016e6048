"""A conversation as a chain of states, each a speaker and the one who spoke before."""

from typing import NamedTuple

import numpy as np

from ubiu_proj.base.columns import Array, rank_in_run

#: From one turn to the next: the speaker goes on, the one who spoke before answers, or someone else joins in.
MOVES = ("stay", "answer", "join")


class Marginals(NamedTuple):
    #: (turns, speakers, speakers): the chance of each state. (turns, 3): that of each move.
    states: Array
    moves: Array
    #: The log of the sum over all paths.
    log_sum: float


def marginals(fit: Array, moves: Array, conversation: Array) -> Marginals:
    """`fit` is (turns, speakers) and `moves` (turns, 3), both weights. All conversations are worked through at once."""
    rank, is_there = rank_in_run(conversation), fit > 0
    steps = np.split(np.argsort(rank, kind="stable"), np.cumsum(np.bincount(rank))[:-1])
    pairs = is_there[:, :, None] & is_there[:, None] & ~np.eye(fit.shape[1], dtype=bool)
    stay, answer, join = moves.T[:, :, None, None]
    forward, backward, scale = np.empty(pairs.shape), np.ones(pairs.shape), np.empty((len(fit), 1, 1))
    for step, turns in enumerate(steps):
        state = pairs[turns] * fit[turns, :, None]
        if step:
            last = forward[turns - 1]
            answered, joined = (answer - join)[turns] * last.swapaxes(1, 2), join[turns] * last.sum(2)[:, None]
            state *= stay[turns] * last + answered + joined
        scale[turns] = state.sum((1, 2), keepdims=True)
        forward[turns] = state / scale[turns]
    made = np.zeros(moves.shape)
    for turns in steps[:0:-1]:
        # The weight of a turn's evidence and of all that follows, for each of its states.
        ahead = backward[turns] * pairs[turns] * fit[turns, :, None] / scale[turns]
        stayed, answered = stay[turns] * ahead, answer[turns] * ahead.swapaxes(1, 2)
        joined = join[turns] * (ahead.sum(1)[:, :, None] - ahead.swapaxes(1, 2))
        backward[turns - 1] = stayed + answered + joined
        made[turns] = np.einsum("tsp,mtsp->tm", forward[turns - 1], np.array([stayed, answered, joined]))
    return Marginals((forward * backward).clip(0, 1), made, float(np.log(scale).sum()))
