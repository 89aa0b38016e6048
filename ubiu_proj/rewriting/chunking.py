"""Where a text may be cut into chunks."""

import re
from bisect import bisect_right
from itertools import pairwise

from ubiu_proj.rewriting.settings import Range
from ubiu_proj.text.passage import Sentence
from ubiu_proj.text.surface import Surface

_UP_TO_LAST_SPACE = re.compile(r"(?s).*\s")


def is_label(surface: Surface, sentence: Sentence) -> bool:
    """Whether it is the speaker's name at the head of a turn."""
    return sentence.comment("speaker") == surface.text[slice(*surface.range(sentence.start, sentence.end - 1))]


class Cuts:
    def __init__(self, surface: Surface) -> None:
        self._surface, self._text = surface, surface.text
        pairs = pairwise(surface.document.sentences)
        openers = [sentence for before, sentence in pairs if not is_label(surface, before)]
        self._sentences = [*map(self._opening, openers), len(self._text)]
        self._paragraphs = [self._opening(sentence) for sentence in openers if sentence.comment("newpar") is not None]

    def sentences(self) -> list[Range]:
        return _between(self._sentences)

    def paragraphs(self) -> list[Range]:
        return _between([*self._paragraphs, len(self._text)])

    def last(self, start: int, limit: int) -> int | None:
        """The last end of a sentence after `start` and up to `limit`, or else the last space."""
        ended = bisect_right(self._sentences, limit)
        if ended and self._sentences[ended - 1] > start:
            return self._sentences[ended - 1]
        words = _UP_TO_LAST_SPACE.match(self._text, start, limit)
        return words.end() if words else None

    def _opening(self, sentence: Sentence) -> int:
        """Where a sentence begins, with any markup or time that stands before its first word."""
        after = self._surface.range(sentence.start - 1, sentence.start - 1)[1]
        start = self._surface.range(sentence.start, sentence.start)[0]
        between = self._text[after:start]
        if not between.strip():
            return start
        return after + 1 + between.rfind("\n" if "\n" in between else " ")


def _between(cuts: list[int]) -> list[Range]:
    return [(start, end) for start, end in pairwise([0, *cuts]) if start < end]
