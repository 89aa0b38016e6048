"""A book's chapters, by their headings."""

import re
from itertools import pairwise

import numpy as np

from ubiu_proj.base.columns import run_starts
from ubiu_proj.book.records import Chapter
from ubiu_proj.text.surface import Surface

_NUMBER = re.compile(r"(\d{1,3}|[IVXLC]+)\b\.?")
#: In words: the longest heading, and the shortest chapter, so that a table of contents makes none.
_LONGEST_HEADING, _SHORTEST_CHAPTER = 25, 60
#: A text without headings is cut into at most so many parts, of at least so many words.
_PARTS, _SHORTEST_PART = 20, 500


def find_chapters(surface: Surface) -> list[Chapter]:
    words, text = surface.words, surface.text
    starts = run_starts(words.speech.paragraph).tolist()
    headings = []
    for first, end in pairwise([*starts, len(words)]):
        if end - first <= _LONGEST_HEADING and _is_heading(surface, first, end):
            start, stop = surface.range(first, end - 1)
            headings.append((first, " ".join(text[start:stop].lstrip("#").split())))
    ends = [*(first for first, _ in headings[1:]), len(words)]
    headings = [own for own, end in zip(headings, ends, strict=False) if end - own[0] >= _SHORTEST_CHAPTER]
    if len(headings) < 2:
        count = int(np.clip(len(words) // _SHORTEST_PART, 1, _PARTS))
        cuts = words.sentence_start[np.searchsorted(words.sentence_start, np.arange(count) * len(words) // count)]
        headings = [(first, f"Part {n}") for n, first in enumerate(np.unique(cuts[cuts < len(words)]).tolist(), 1)]
    offsets = [0, *(surface.range(first, first)[0] for first, _ in headings[1:]), len(text)]
    return [Chapter(title, *span) for (_, title), span in zip(headings, pairwise(offsets), strict=True)]


def _is_heading(surface: Surface, first: int, end: int) -> bool:
    start, stop = surface.range(first, end - 1)
    line, forms = surface.text[start:stop], surface.document.form[first:end]
    if "#" in surface.text[surface.text.rfind("\n", max(start - 9, 0), start) + 1 or max(start - 9, 0) : start + 1]:
        return True
    if _NUMBER.fullmatch(line):
        return True
    named = surface.words.flag("chapter_word")[first:end]
    # As in "Chapter 3. The Storm", "Chapter the Third" and "Drittes Kapitel".
    return bool(named[0] and len(forms) > 1 and _NUMBER.match(forms[1])) or bool(
        named[:2].any() and len(forms) <= 4 and line[0].isupper()
    )
