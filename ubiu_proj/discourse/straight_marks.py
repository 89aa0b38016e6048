"""Which straight quotation marks open, in a text whose spaces do not tell, such as one that is tokenised."""

import numpy as np

from ubiu_proj.base.columns import Array
from ubiu_proj.text.words import Words

#: What it costs, in log-odds, for two marks in a row to open, as in a long speech, or to close.
_REOPENING, _RECLOSING = 3.5, 5.0


def mark_directions(words: Words) -> tuple[Array, Array]:
    """By node: whether it opens a quotation, and whether it closes one."""
    opens, closes = words.flag("quote_open").copy(), words.flag("quote_close").copy()
    form = words.column("form")
    double, single = form.equals('"'), form.equals("'") & ~np.roll(form.test(lambda form: form[-1:].isalnum()), 1)
    prefers_single = np.bincount(words.document, 1 * single - (words.flag("quote_mark") & ~form.equals("'"))) > 2
    marks = np.flatnonzero(np.where(prefers_single[words.document], single, double))
    if not len(marks):
        return opens, closes
    is_attached = words.column("misc").test(lambda misc: "SpaceAfter=No" in misc)
    spaced = np.bincount(words.document[marks], (is_attached[marks] == is_attached[marks - 1]) - 0.5) > 0
    if len(marks := marks[spaced[words.document[marks]]]):
        opens[marks] = _likeliest(_odds_of_opening(words, marks), np.diff(words.document[marks], prepend=-1) > 0)
        closes[marks] = ~opens[marks]
    return opens, closes


def _odds_of_opening(words: Words, marks: Array) -> Array:
    form = words.column("form")
    before, after = form[marks - 1], form[np.minimum(marks + 1, len(words) - 1)]
    following = np.append(marks[1:], len(words))

    def count(wanted: Array, start: Array, end: Array) -> Array:
        total = np.append(0, np.cumsum(wanted))
        return total[end.clip(0, len(words))] - total[start.clip(0, len(words))]

    verb = words.flag("speech_verb")
    tag_follows, tag_leads = count(verb, marks, np.minimum(marks + 5, following)) > 0, count(verb, marks - 5, marks) > 0
    is_lower, is_lively = after.test(str.islower), before.test(("?", "!").__contains__)
    signs = (words.flag("pronoun") & words.column("person").equals("2")) | form.test(("?", "!").__contains__)
    return (
        3.0 * before.test((":", "(", '"', "'").__contains__)
        - 3.0 * after.test(('"', "'", ".", ",", ";", ")").__contains__)
        - 2.5 * (tag_follows & (before.equals(",") | is_lively))
        - 2.0 * (is_lively & is_lower)
        - 1.0 * is_lively
        + 1.5 * (tag_leads & ~is_lively)
        + 1.0 * (before.test(str.isalpha) | (before.equals(",") & ~is_lower))
        + 1.5 * (count(signs, marks, following) > 0) * (following - marks < 100)
        - 0.8 * np.log1p((following - marks) / 40)
    )


def _likeliest(odds: Array, is_first: Array) -> list[bool]:
    """Viterbi's path through the states open and closed. A document begins closed."""
    opened, closed, trail = -np.inf, 0.0, []
    for own, first in zip(odds.tolist(), is_first.tolist(), strict=True):
        was_open = opened - _REOPENING > closed
        trail.append((was_open, was_open) if first else (opened > closed - _RECLOSING, was_open))
        if first:
            opened, closed = -np.inf, 0.0
        opened, closed = own + max(closed, opened - _REOPENING), max(opened, closed - _RECLOSING)
    path = [opened - _REOPENING > closed]
    for step in trail[:0:-1]:
        path.append(step[path[-1]])
    return path[::-1]
