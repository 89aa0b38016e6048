"""Where quotations begin and end, by their marks."""

from typing import NamedTuple

import numpy as np

from ubiu_proj.base.columns import Array, Mask, ranges
from ubiu_proj.text.words import Words


class Spans(NamedTuple):
    """The first and the last node of each, marks included, in text order."""

    first: Array
    last: Array

    def numbers(self, size: int) -> Array:
        """By node: the number of its span from 1, or 0."""
        numbers = np.zeros(size, np.int64)
        owner, nodes = ranges(self.first, self.last + 1)
        numbers[nodes] = owner + 1
        return numbers


class Marks(NamedTuple):
    """By node: what a mark does, whether a dash begins a quotation, and a number that is equal for marks that pair."""

    opens: Array
    closes: Array
    turn: Array
    kind: Array


def find_quotations(words: Words, marks: Marks, paragraph: Array, longest: int) -> tuple[Spans, Spans]:
    """The quotations, and those inside them.

    A quotation that nothing closes ends with its paragraph, or after `longest` nodes.
    """
    single = words.column("quote_kind").equals("single")
    is_mark = words.flag("quote_mark") & ~_apostrophes(words, marks, single, paragraph, longest)
    nodes = np.flatnonzero(marks.turn | is_mark)
    limits = np.minimum(np.searchsorted(paragraph, paragraph[nodes], "right") - 1, nodes + longest)
    first: list[int] = []
    last: list[int] = []
    nested: list[tuple[int, int]] = []
    outer, inner, inner_start, is_dashed = 0, None, 0, False
    for node, limit, opens, closes, is_turn, kind, is_single in zip(
        nodes.tolist(), limits.tolist(), *(column[nodes].tolist() for column in (*marks, single)), strict=True
    ):
        is_open = bool(last) and node <= last[-1]
        if is_open and not is_turn and kind != outer:
            if is_dashed and inner is None and closes and not opens and not is_single:
                last[-1] = node  # an exchange of dashes may stand inside one pair of marks
            if inner is not None and not opens:
                nested.append((inner_start, node))
            inner, inner_start = kind if opens or (inner is None and not closes) else None, node
        elif is_turn or opens or not (is_open or closes):
            if is_open:
                last[-1] = node - 1
            first.append(node)
            last.append(limit)
            outer, inner, is_dashed = kind, None, is_turn
        elif is_open:
            last[-1] = node
    quotations = Spans(np.array(first, np.int64), np.array(last, np.int64))
    return quotations, Spans(*np.array(nested, np.int64).reshape(-1, 2).T)


def _apostrophes(words: Words, marks: Marks, single: Mask, paragraph: Array, longest: int) -> Mask:
    """The single marks that find no mate, as in 'tis and the dogs' dinner."""
    opens, alone = marks.opens, single.copy()
    nodes = np.flatnonzero(single & words.flag("quote_mark") & (opens | marks.closes))
    if not opens[nodes].any():
        return alone
    letter = words.column("form").test(lambda form: form[-1:].isalnum())
    begins_paragraph = (np.diff(paragraph, prepend=-1) > 0) & (np.diff(words.document, prepend=-1) == 0)
    opener = closer = -1
    for node in nodes.tolist():
        if opener >= 0 and (paragraph[node] != paragraph[opener] or node - opener > longest):
            # A speech of several paragraphs opens each and closes only the last.
            alone[opener] &= not (opens[node] and begins_paragraph[node] and paragraph[node] == paragraph[opener] + 1)
            opener = -1
        if opens[node]:
            if opener < 0 or closer >= 0 or not letter[node - 1]:
                opener, closer = node, -1
        elif opener >= 0 and (closer < 0 or not letter[node - 1]):
            # A mark after a letter closes only until one after punctuation turns up.
            if closer >= 0:
                alone[closer] = True
            alone[[opener, node]] = False
            opener, closer = (opener, node) if letter[node - 1] else (-1, -1)
    return alone
