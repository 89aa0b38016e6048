"""Statistical word alignment: two HMMs, one for each direction, trained to agree (Liang, Taskar and Klein 2006).

No library fits: those that are fast need a compiler or give another result on each run.
"""

import numpy as np

from ubiu_proj.base.columns import Array
from ubiu_proj.base.compiling import compiled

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


@compiled()
def _cells(source: Array, source_start: Array, target: Array, target_start: Array) -> tuple[Array, Array]:
    """A number for each word pair that meets in a sentence pair, cell by cell, and the pair behind each number."""
    cells = np.empty((np.diff(source_start) * np.diff(target_start)).sum(), np.int32)
    numbers = {np.int64(-1): np.int32(0)}
    numbers.clear()
    filled = 0
    for sentence in range(len(source_start) - 1):
        for word in source[source_start[sentence] : source_start[sentence + 1]]:
            for other in target[target_start[sentence] : target_start[sentence + 1]]:
                cells[filled] = numbers.setdefault((np.int64(word) << 32) + other, np.int32(len(numbers)))
                filled += 1
    return cells, np.array(list(numbers.keys()))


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
def _round(
    cells: Array, starts: tuple[Array, Array], tables: Array, unaligned: tuple[Array, Array], sequential: bool
) -> tuple[Array, Array]:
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


def link_chances(words: tuple[Array, Array], starts: tuple[Array, Array], known_pairs: Array) -> list[Array]:
    """For each sentence pair, a (source, target) table of link chances.

    Both sides share one vocabulary, and equal words count as known pairs, which are keyed as source << 32 | target.
    """
    if not (np.diff(starts[0]) * np.diff(starts[1])).any():
        return [np.zeros(shape) for shape in zip(np.diff(starts[0]), np.diff(starts[1]), strict=True)]
    cells, pairs = _cells(words[0], starts[0], words[1], starts[1])
    sides = pairs >> 32, pairs & 0xFFFFFFFF
    prior = _SMOOTHING + ((sides[0] == sides[1]) | np.isin(pairs, known_pairs))
    ours, theirs = (_UNALIGNED * np.bincount(side)[side] / len(side) for side in words)
    counts = np.full(len(pairs), _FIRST_COUNT)
    for number in range(_LEXICAL_ROUNDS + _HMM_ROUNDS + 1):
        counts += prior
        tables = np.array([counts / (np.bincount(given, counts) + _ADDED_COUNT)[given] for given in sides[::-1]])
        agreed, mean = _round(cells, starts, tables, (ours, theirs), number >= _LEXICAL_ROUNDS)
        counts = np.bincount(cells, agreed if number else mean, len(pairs))
    heights, widths = np.diff(starts[0]), np.diff(starts[1])
    tables_by_sentence = np.split(mean, np.cumsum(heights * widths)[:-1])
    return [
        table.reshape(height, width) for table, height, width in zip(tables_by_sentence, heights, widths, strict=True)
    ]
