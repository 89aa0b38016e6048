"""Statistical word alignment: two HMMs, one for each direction, trained to agree (Liang, Taskar and Klein 2006).

No library fits: those that are fast need a compiler or give another result on each run.
"""

import numpy as np

from ubiu_proj.base.columns import Array, distinct, ranges
from ubiu_proj.base.compiling import compiled

#: The source's and the target's.
Sides = tuple[Array, Array]
_LEXICAL_ROUNDS, _HMM_ROUNDS = 4, 3
_UNALIGNED = 0.15
_REACH = 6
#: A jump of -_REACH to _REACH words, most often one step on; and the share of jumps that may land anywhere.
_JUMPS = np.exp(-0.8 * np.abs(np.arange(-_REACH, _REACH + 1) - 1))
_JUMPS /= _JUMPS.sum()
_ANYWHERE = 0.1
#: How strongly the lexical rounds prefer words at the same place in their sentences.
_DIAGONAL = 6
#: Counts: of any pair in each round and at the start, and one that keeps a rare word from claiming all its neighbours.
_SMOOTHING, _FIRST_COUNT, _ADDED_COUNT = 1e-4, 0.01, 0.5


@compiled(fastmath=True)
def _spread(values: Array, jumps: Array, result: Array) -> None:
    result[:] = _ANYWHERE * values.sum() / len(values)
    for jump in range(-_REACH, _REACH + 1):
        weight = (1 - _ANYWHERE) * jumps[jump + _REACH]
        for place in range(max(0, -jump), min(len(values), len(values) - jump)):
            result[place + jump] += weight * values[place]


@compiled(fastmath=True)
def _posterior(emission: Array, unaligned: Array, sequential: bool) -> Array:
    """For each word (row), the chance that it translates each word of the other side (column)."""
    words, states = emission.shape
    belief, step, ahead = np.empty((words, states)), np.zeros(states), np.ones(states)
    step[0] = 1.0
    for word in range(words):
        if not sequential:
            for state in range(states):
                step[state] = 1 / (1 + _DIAGONAL * abs((state + 0.5) / states - (word + 0.5) / words))
        elif word:
            _spread(belief[word - 1], _JUMPS, step)
        else:
            step += 1 / states
        for state in range(states):
            belief[word, state] = step[state] * (emission[word, state] + unaligned[word])
        belief[word] /= belief[word].sum()
    backward = _JUMPS[::-1].copy()
    for word in range(words - 1, -1, -1):
        total = (belief[word] * ahead).sum()
        for state in range(states):
            both = emission[word, state] + unaligned[word]
            belief[word, state] *= ahead[state] / total * emission[word, state] / both
            step[state] = ahead[state] * both
        if sequential:
            _spread(step, backward, ahead)
            ahead /= ahead.sum()
    return belief


@compiled()
def _round(cells: Array, starts: Sides, tables: Array, unaligned: Sides, sequential: bool) -> tuple[Array, Array]:
    """How far the two directions agree on each cell, and their mean belief in it."""
    agreed, mean = np.zeros(len(cells), np.float32), np.zeros(len(cells), np.float32)
    done = 0
    for sentence in range(len(starts[0]) - 1):
        ours = unaligned[0][starts[0][sentence] : starts[0][sentence + 1]]
        theirs = unaligned[1][starts[1][sentence] : starts[1][sentence + 1]]
        size, shape = len(ours) * len(theirs), (len(ours), len(theirs))
        if size:
            of_pair = cells[done : done + size]
            forward = _posterior(tables[0][of_pair].reshape(shape), ours, sequential)
            backward = _posterior(tables[1][of_pair].reshape(shape).T.copy(), theirs, sequential).T
            agreed[done : done + size] = (forward * backward).ravel()
            mean[done : done + size] = ((forward + backward) / 2).ravel()
            done += size
    return agreed, mean


def _cells(words: Sides, starts: Sides) -> Sides:
    """The source word and the target word of each cell, sentence pair by sentence pair and row by row."""
    sentence = np.repeat(np.arange(len(starts[0]) - 1), np.diff(starts[0]))
    source, target = ranges(starts[1][sentence], starts[1][sentence + 1])
    return words[0][source], words[1][target]


def link_chances(words: Sides, starts: Sides, known: Sides) -> list[Array]:
    """For each sentence pair, a (source, target) table of link chances.

    Both sides share one vocabulary. `known` are pairs that translate each other, as equal words are taken to do.
    """
    heights, widths = np.diff(starts[0]), np.diff(starts[1])
    if not (heights * widths).any():
        return [np.zeros(shape) for shape in zip(heights, widths, strict=True)]
    shape = (1 + max(side.max(initial=0) for side in (*words, *known)),) * 2
    pairs, cells = distinct(np.ravel_multi_index(_cells(words, starts), shape))
    source, target = np.unravel_index(pairs, shape)
    prior = _SMOOTHING + ((source == target) | np.isin(pairs, np.ravel_multi_index(known, shape)))
    ours, theirs = (_UNALIGNED * np.bincount(side)[side] / len(side) for side in words)
    counts = np.full(len(pairs), _FIRST_COUNT)
    for number in range(_LEXICAL_ROUNDS + _HMM_ROUNDS + 1):
        counts += prior
        tables = np.array([counts / (np.bincount(given, counts) + _ADDED_COUNT)[given] for given in (target, source)])
        agreed, mean = _round(cells, starts, tables, (ours, theirs), number >= _LEXICAL_ROUNDS)
        counts = np.bincount(cells, agreed if number else mean, len(pairs))
    by_sentence = np.split(mean, np.cumsum(heights * widths)[:-1])
    return [table.reshape(height, width) for table, height, width in zip(by_sentence, heights, widths, strict=True)]
