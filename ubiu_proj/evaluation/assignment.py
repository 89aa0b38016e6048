"""One-to-one matchings with the highest total score. Importing SciPy's solvers takes longer than most scoring does."""

from collections import defaultdict
from collections.abc import Iterable
from heapq import heappop, heappush

Cell = tuple[int, int]
#: In place of the column through which a path has come, where it has only begun.
_START = 1 << 62


def best_matching(cells: Iterable[tuple[int, int, int]]) -> set[Cell]:
    """A best choice among (row, column, score), in which rows and columns may stay unmatched.

    This is the Hungarian method by shortest paths: each new row displaces others along the cheapest chain.
    """
    # Leaving a row unmatched is matching it to a column of its own, with a negative number.
    scores: dict[int, dict[int, int]] = defaultdict(dict)
    for row, column, score in cells:
        scores[row] |= {column: score, ~row: 0}
    price: dict[int, int] = defaultdict(int)
    row_of: dict[int, int] = {}
    for new_row in scores:
        heap: list[tuple[int, bool, int, int]] = []
        settled: dict[int, tuple[int, int]] = {}
        row, loss, via = new_row, 0, _START
        while True:
            for column, score in scores[row].items():
                if column not in settled:
                    heappush(heap, (loss + price[column] - score, column in row_of, column, via))
            while (nearest := heappop(heap))[2] in settled:
                pass
            loss, is_taken, column, via = nearest
            settled[column] = loss, via
            if not is_taken:
                break
            row, via = row_of[column], column
            loss += scores[row][column] - price[column]
        for passed, (own_loss, _) in settled.items():
            price[passed] += loss - own_loss
        while (via := settled[column][1]) != _START:
            row_of[column], column = row_of[via], via
        row_of[column] = new_row
    return {(row, column) for column, row in row_of.items() if column >= 0}


def official_assignment(scores: list[list[float]]) -> list[Cell]:
    """The cells with a positive score that `linear_sum_assignment` chooses. Ties fall as in the official scorer."""
    flipped = len(scores) > len(scores[0])
    taken: dict[int, int] = {}
    for row, own in enumerate(zip(*scores, strict=True) if flipped else scores):
        best = max(own)
        column = next((n for n, score in enumerate(own) if score == best and n not in taken), None)
        if column is None:  # two want the same partner
            from scipy.optimize import linear_sum_assignment

            chosen = list(zip(*(side.tolist() for side in linear_sum_assignment(scores, maximize=True)), strict=True))
            break
        taken[column] = row
    else:
        chosen = [(column, row) if flipped else (row, column) for column, row in taken.items()]
    return [(row, column) for row, column in chosen if scores[row][column] > 0]
