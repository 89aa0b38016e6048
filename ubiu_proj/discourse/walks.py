"""Where a head leads over all the antecedents that the model weighed. One wrong link then misleads no long chain."""

from typing import NamedTuple

import numpy as np

from ubiu_proj.base.columns import Array
from ubiu_proj.base.compiling import compiled
from ubiu_proj.text.words import NOWHERE

#: How much the link that was made counts beside the chances of all candidates, and a chance that is not followed.
_CHOSEN, _NEGLIGIBLE = 0.1, 0.02


class Options(NamedTuple):
    """The pairs that the model weighed, as rows of the heads, with the chance of each candidate."""

    anaphor: Array = np.zeros(0, int)
    antecedent: Array = np.zeros(0, int)
    chance: Array = np.zeros(0)


class Walks:
    """The chance that a walk up the links from a row first meets a label. They are sorted by row and label."""

    def __init__(self, row: Array, label: Array, chance: Array) -> None:
        self.row, self.label, self.chance = row, label, chance
        self._size = label.max(initial=0) + 1
        self._keys, self._chances = np.append(row * self._size + label, NOWHERE), np.append(chance, 0)

    def to(self, rows: Array, labels: Array | int) -> Array:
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
        rows, labels, chances = _walk(*self._steps, label, self._sex, sex_of_label.astype(float))
        order = np.lexsort((labels, rows))
        order = order[order >= len(label)]
        return Walks(rows[order], labels[order], chances[order])


@compiled(from_length=10_000)
def _walk(
    antecedent: Array, chance: Array, first_step: Array, label: Array, sex: Array, sex_of_label: Array
) -> tuple[Array, Array, Array]:
    """Rows, the labels that they lead to, and the chances. Each head's own label comes first, with the chance 1."""
    rows, labels, chances = list(range(len(label))), list(label), [1.0] * len(label)
    # By head: the range of those entries that a walk meets there.
    start = np.arange(len(label))
    end = start + (label >= 0)
    totals = np.zeros(len(sex_of_label))
    for row in range(len(label)):
        met = []
        for step in range(first_step[row], first_step[row + 1]):
            for entry in range(start[antecedent[step]], end[antecedent[step]]):
                met.append(labels[entry])
                totals[labels[entry]] += chance[step] * chances[entry]
        excluded = 0.0
        for each in met:
            if sex[row] * sex_of_label[each] < 0:
                excluded += totals[each]
                totals[each] = 0
        first_entry = len(rows)
        for each in met:
            if totals[each] > _NEGLIGIBLE:
                rows.append(row)
                labels.append(each)
                chances.append(totals[each] / (1 - excluded))
            totals[each] = 0
        if label[row] < 0:
            start[row], end[row] = first_entry, len(rows)
    return np.array(rows), np.array(labels), np.array(chances)
