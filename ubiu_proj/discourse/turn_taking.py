"""A conversation as a chain of states, each a speaker and the one who spoke before. All weights are linear."""

import numpy as np

from ubiu_proj.base.columns import Array

#: From one turn to the next: the speaker goes on, the one who spoke before answers, or someone else joins in.
MOVES = ("stay", "answer", "join")


def marginals(fit: Array, moves: Array) -> tuple[Array, Array, float]:
    """The chance of each speaker and of each move at each turn, and the log of the sum over all paths.

    `fit` is (turns, speakers) and `moves` is (turns, 3), both positive weights. The first turn's moves are not used.
    """
    turns, size = fit.shape
    others = 1.0 - np.eye(size)
    forward, scale = np.empty((turns, size, size)), np.empty(turns)
    stay, answer, join = moves.T.tolist()
    state = others / (size - 1)
    for turn in range(turns):
        if turn:
            state = stay[turn] * state + (answer[turn] - join[turn]) * state.T + join[turn] * state.sum(1) * others
        state = state * fit[turn][:, None]
        scale[turn] = state.sum()
        forward[turn] = state = state / scale[turn]
    # `ahead` is the weight of a turn's own evidence and of all that follows, for each of its states.
    backward = np.ones((turns, size, size))
    for turn in range(turns - 1, 0, -1):
        ahead = backward[turn] * (fit[turn] / scale[turn])[:, None] * others
        backward[turn - 1] = (
            stay[turn] * ahead + (answer[turn] - join[turn]) * ahead.T + join[turn] * ahead.sum(0)[:, None]
        )
    ahead = (backward * (fit / scale[:, None])[:, :, None])[1:]
    made = np.zeros((turns, 3))
    made[1:, 0] = moves[1:, 0] * np.einsum("tsp,tsp->t", forward[:-1], ahead)
    made[1:, 1] = moves[1:, 1] * np.einsum("tps,tsp->t", forward[:-1], ahead)
    made[1:, 2] = 1 - made[1:, 0] - made[1:, 1]
    return np.einsum("tsp,tsp->ts", forward, backward).clip(0, 1), made, float(np.log(scale).sum())
