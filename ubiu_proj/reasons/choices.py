"""The entities that each mention could have joined, with one probability for each."""

from typing import NamedTuple

import numpy as np

from ubiu_proj.base.columns import Array, Mask, Rows, group_numbers, rank_in_run
from ubiu_proj.features.mention import numbers, symbols
from ubiu_proj.linking.linker import Outcome
from ubiu_proj.resolve.resolver import Resolution
from ubiu_proj.text.words import NOWHERE

_MOST = 8
#: From this share of the vote, even words that were not taken for a mention are worth showing.
_LIKELY = 0.15


class Choice(NamedTuple):
    #: The row, among the heads, of the entity's likeliest mention.
    row: int
    probability: float
    #: Its row among the candidates, and among the pairs that were voted on. Either may be NOWHERE.
    candidate: int
    pair: int


class Choices:
    def __init__(self, resolution: Resolution, least_voted: float) -> None:
        """A candidate that got no vote was found less likely than `least_voted`."""
        analysis, links, self._entities = resolution.analysis, resolution.links, resolution.chains.entities
        candidates, voted = analysis.candidates, ~analysis.pruned
        earlier, later = analysis.paired_rows[candidates.antecedent], analysis.paired_rows[candidates.anaphor]
        pair = np.where(voted, np.cumsum(voted) - 1, NOWHERE)
        first_pass = analysis.first_pass_probability
        belief = np.zeros(len(candidates)) if first_pass is None else np.minimum(first_pass, least_voted)
        belief[voted] = links.share
        linked = self._entities.antecedent[later] == earlier
        rows = np.flatnonzero(linked | _is_rival(resolution, earlier, later, belief))
        # Each entity stands by its best candidate: the linked one, or else the likeliest of those that got a vote.
        rows = rows[np.lexsort((-belief[rows], ~voted[rows], ~linked[rows], later[rows]))]
        _, best = np.unique(group_numbers(later[rows], self._entities.entity[earlier[rows]]), return_index=True)
        rows = rows[np.sort(best)]
        rows = rows[np.lexsort((-belief[rows], ~linked[rows], later[rows]))]
        rows = rows[rank_in_run(later[rows]) < _MOST]
        # A candidate that grammar ruled out keeps its rank, but has no chance.
        belief[np.flatnonzero(voted)[links.outcome == Outcome.BLOCKED]] = 0
        self._anaphor, self._columns = later[rows], (earlier[rows], belief[rows], rows, pair[rows])

    def of(self, row: int) -> list[Choice]:
        """The link that was made, if any, and then the rivals as the model ranked them. The sum is at most 1."""
        of_anaphor = slice(*self._anaphor.searchsorted([row, row + 1]))
        rivals = list(map(Choice, *(column[of_anaphor].tolist() for column in self._columns)))
        antecedent, confidence = int(self._entities.antecedent[row]), float(self._entities.confidence[row])
        linked = []
        if antecedent >= 0:
            made = rivals.pop(0) if rivals and rivals[0].row == antecedent else Choice(antecedent, 0, NOWHERE, NOWHERE)
            linked = [made._replace(probability=confidence)]
        if confidence == 1 and row in self._entities.reason:
            return linked
        total = sum(rival.probability for rival in rivals)
        scale = min(1, (1 - confidence) / total) if total else 1
        return linked + [rival._replace(probability=rival.probability * scale) for rival in rivals]


def _is_rival(resolution: Resolution, earlier: Rows, later: Rows, belief: Array) -> Mask:
    """By candidate, whether a reader would take it for another thing that the mention could mean."""
    analysis, entities = resolution.analysis, resolution.chains.entities
    candidates, head, chosen = analysis.candidates, analysis.heads.head, entities.antecedent[later]
    is_mention = analysis.stands_alone.copy()
    is_mention[list(resolution.chains.written)] = True
    is_verb = symbols(candidates.mentions, "kind").equals("verb")[candidates.antecedent]
    in_name = numbers(candidates.mentions, "is_name_part")[candidates.antecedent]
    is_plausible = ((is_mention[earlier] & ~in_name) | (belief >= _LIKELY)) & ~is_verb
    is_other = (entities.entity[earlier] != entities.entity[later]) & np.not_equal(*candidates.heads)
    # A head that was not written may be the winner's own word again, as the head of a list.
    repeats_winner = ~is_mention[earlier] & (chosen >= 0) & (head[earlier] == head[chosen])
    return is_plausible & is_other & ~repeats_winner
