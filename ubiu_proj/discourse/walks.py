"""Where a head leads over all the antecedents that the model weighed. One wrong link then misleads no long chain."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from ubiu_proj.base.columns import Array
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
        self._sex, self._steps = sex.tolist(), defaultdict[int, list[tuple[int, float]]](list)
        linked = np.flatnonzero(chosen >= 0)
        made = linked, chosen[linked], np.full(len(linked), _CHOSEN)
        rows, antecedents, chances = (np.append(*pair) for pair in zip(options, made, strict=True))
        chances /= np.where(chosen[rows] >= 0, np.bincount(rows, chances)[rows], 1 + _CHOSEN)
        for row, antecedent, chance in sorted(zip(rows.tolist(), antecedents.tolist(), chances.tolist(), strict=True)):
            self._steps[row].append((antecedent, chance))

    def walk(self, label: Array, sex_of_label: Array | None = None) -> Walks:
        """`label` is NOWHERE for the heads that a walk passes through. No head leads to a label of the other sex."""
        reached, found = [{each: 1.0} if each >= 0 else {} for each in label.tolist()], []
        for row, steps in self._steps.items():
            totals, rest = defaultdict[int, float](float), 1.0
            for antecedent, chance in steps:
                for each, onward in reached[antecedent].items():
                    totals[each] += chance * onward
            if sex_of_label is not None and self._sex[row]:
                rest -= sum(totals.pop(each) for each in list(totals) if sex_of_label[each] == -self._sex[row])
            kept = {each: totals[each] / rest for each in sorted(totals) if totals[each] > _NEGLIGIBLE}
            reached[row] = reached[row] or kept
            found += [(row, *pair) for pair in kept.items()]
        rows, labels, chances = np.array(found).reshape(-1, 3).T
        return Walks(rows.astype(int), labels.astype(int), chances)
