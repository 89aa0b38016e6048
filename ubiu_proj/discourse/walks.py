"""Where a head leads over all the antecedents that the model weighed. One wrong link then misleads no long chain."""

from typing import NamedTuple

import numpy as np

from ubiu_proj.base.columns import Array, Probabilities, Rows
from ubiu_proj.base.compiling import in_place
from ubiu_proj.text.words import NOWHERE

#: How much the link that was made counts beside the chances of all candidates, and a chance that is not followed.
_CHOSEN, _NEGLIGIBLE = 0.1, 0.02
_MOST_LABELS = round(1 / _NEGLIGIBLE)


class Options(NamedTuple):
    """The pairs that the model weighed, as rows of the heads, with the chance of each candidate."""

    anaphor: Rows = np.zeros(0, int)
    antecedent: Rows = np.zeros(0, int)
    chance: Probabilities = np.zeros(0)


class Walks:
    """The chance that a walk up the links from a row first meets a label. They are sorted by row and label."""

    def __init__(self, row: Array, label: Array, chance: Probabilities) -> None:
        self.row, self.label, self.chance = row, label, chance
        self._size = label.max(initial=0) + 1
        self._keys, self._chances = np.append(row * self._size + label, NOWHERE), np.append(chance, 0)

    def to(self, rows: Rows, labels: Array | int) -> Array:
        """The chances for these pairs, in their shape."""
        wanted = rows * self._size + labels
        place = np.searchsorted(self._keys[:-1], wanted)
        return self._chances[place] * ((self._keys[place] == wanted) & (labels >= 0) & (labels < self._size))

    def likeliest(self, size: int) -> Array:
        """By head: the best label, or NOWHERE if it is likelier to meet none."""
        order, found = np.argsort(self.chance, kind="stable"), np.full(size, NOWHERE)
        order = order[self.chance[order] > 1 - np.bincount(self.row, self.chance)[self.row[order]]]
        found[self.row[order]] = self.label[order]
        return found


class Walker:
    def __init__(self, chosen: Array, options: Options, sex: Array) -> None:
        """`chosen` has each head's antecedent. From a head that has one, a walk surely goes on."""
        linked = np.flatnonzero(chosen >= 0)
        made = linked, chosen[linked], np.full(len(linked), _CHOSEN)
        rows, antecedents, chances = (np.append(*pair) for pair in zip(options, made, strict=True))
        chances /= np.where(chosen[rows] >= 0, np.bincount(rows, chances)[rows], 1 + _CHOSEN)
        order = np.lexsort((chances, antecedents, rows))
        self._sex = sex
        self._steps = antecedents[order], chances[order], np.searchsorted(rows[order], np.arange(len(chosen) + 1))

    def walk(self, label: Array, sex_of_label: Array | None = None) -> Walks:
        """`label` is NOWHERE for the heads that a walk passes through. No head leads to a label of the other sex."""
        if sex_of_label is None:
            sex_of_label = np.zeros(label.max(initial=0) + 1)
        # Each head's own label comes first, with the chance 1. Room that stays unused takes no memory.
        heads, room = len(label), len(label) * (1 + _MOST_LABELS)
        rows, labels, chances = entries = np.empty(room, np.int64), np.empty(room, np.int64), np.empty(room)
        labels[:heads], chances[:heads] = label, 1
        met = np.arange(heads), np.arange(heads) + (label >= 0)
        end = _walk(*self._steps, self._sex, sex_of_label.astype(float), entries, met, np.zeros(len(sex_of_label)))
        order = heads + np.lexsort((labels[heads:end], rows[heads:end]))
        return Walks(rows[order], labels[order], chances[order])


@in_place(from_length=10_000)
def _walk(
    antecedent: Rows,
    chance: Probabilities,
    first_step: Array,
    sex: Array,
    sex_of_label: Array,
    entries: tuple[Array, Array, Array],
    met: tuple[Array, Array],
    totals: Array,
) -> int:
    """Add entries of a row, a label that it leads to, and the chance. Gives where they end.

    `met` has, by head, the range of the entries that a walk meets there.
    """
    (rows, labels, chances), (start, end) = entries, met
    count = len(start)
    for row in range(len(start)):
        steps, first_entry, excluded = range(first_step[row], first_step[row + 1]), count, 0.0
        for step in steps:
            for entry in range(start[antecedent[step]], end[antecedent[step]]):
                if sex[row] * sex_of_label[labels[entry]] < 0:
                    excluded += chance[step] * chances[entry]
                else:
                    totals[labels[entry]] += chance[step] * chances[entry]
        for step in steps:
            for label in labels[start[antecedent[step]] : end[antecedent[step]]]:
                if totals[label] > _NEGLIGIBLE and count - first_entry < _MOST_LABELS:
                    rows[count], labels[count], chances[count] = row, label, totals[label] / (1 - excluded)
                    count += 1
                totals[label] = 0
        if labels[row] < 0:
            start[row], end[row] = first_entry, count
    return count
