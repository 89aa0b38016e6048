"""An encoder's subwords: cutting text into them, and looking up their embeddings."""

import logging
import threading
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import islice
from pathlib import Path

import numpy as np
import regex

from ubiu_proj.base.columns import Array
from ubiu_proj.encoding.cache import TABLE, kept_folder, row_checksums
from ubiu_proj.encoding.checkpoint import Checkpoint, Pretrained
from ubiu_proj.encoding.tokenising import Cut, Tokeniser, write_tokeniser

log = logging.getLogger(__name__)
#: SentencePiece's mark for a space, which alone is a subword with no letter of the text.
SPACE_MARK = "▁"
_MASKS = ("<mask>", "[MASK]")


@dataclass
class Subwords:
    """Of a text whose paragraphs are its lines. Between two paragraphs stands a subword of its own."""

    ids: Array
    #: (subwords, 2): the characters of each. The range is empty for a paragraph break and for a bare space.
    ranges: Array

    @cached_property
    def solid(self) -> Array:
        """The subwords that have characters."""
        return np.flatnonzero(self.ranges[:, 1] > self.ranges[:, 0])

    def covering(self, words: Array) -> Array:
        """(words, 2): the first and the last subword of each of these character ranges."""
        if not len(self.solid):
            return np.zeros_like(words)
        starts, ends = self.ranges[self.solid].T
        first = np.searchsorted(ends, words[:, 0], "right").clip(max=len(ends) - 1)
        last = np.maximum(first, np.searchsorted(starts, words[:, 1]) - 1)
        return self.solid[np.stack([first, last], 1)]


class Vocabulary:
    """All tunings of one checkpoint share it."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        self._checkpoint, self._lock = checkpoint, threading.Lock()
        folder = self._open()
        self.tokeniser = Tokeniser(folder)
        self.opening, self.closing = self.tokeniser.opening, self.tokeniser.closing
        self.mask = next(filter(None, map(self.tokeniser.special.get, _MASKS)), None)
        self.places: Array = np.load(folder / "places.npy")

    def embedded(self, ids: Array) -> Array:
        """(subwords, width)"""
        with self._lock:
            rows = self._table[ids]
            if (row_checksums(rows) != self._checksums[ids]).any():
                del self._table  # Windows cannot replace a mapped file
                self._open(is_damaged=True)
                rows = self._table[ids]
        return rows + self.places[: len(ids)]

    def subwords(self, texts: Sequence[str], needless_spaces: Sequence[regex.Pattern[str]] = ()) -> list[Subwords]:
        """What the groups of `needless_spaces` match is left out. Ranges count each text as it is given."""
        by_text = [[_without(paragraph, needless_spaces) for paragraph in text.split("\n")] for text in texts]
        cut = self.tokeniser.cut([tight for paragraphs in by_text for tight, _ in paragraphs])
        return [self._joined(paragraphs, islice(cut, len(paragraphs))) for paragraphs in by_text]

    def _joined(self, paragraphs: list[tuple[str, Sequence[int]]], cut: Iterable[Cut]) -> Subwords:
        ids, ranges, at = [], [np.zeros((0, 2), np.int64)], 0
        for (tight, places), (pieces, offsets, spellings) in zip(paragraphs, cut, strict=True):
            if at:
                ids.append(self.closing)
                ranges.append(np.array([[at, at]]))
            spans = []
            for spelling, (start, end) in zip(spellings, offsets, strict=True):
                start += tight.startswith(" ", start)
                is_empty = spelling == SPACE_MARK or start >= end
                spans.append((places[start], places[start] if is_empty else places[end - 1] + 1))
            ids += pieces
            ranges.append(at + np.array(spans, np.int64).reshape(-1, 2))
            at += places[-1] + 1
        return Subwords(np.array(ids, np.int64), np.concatenate(ranges))

    def _open(self, is_damaged: bool = False) -> Path:
        folder = kept_folder(f"{self._checkpoint.digest[:24]}-vocabulary", self._write, is_damaged)
        self._table, self._checksums = np.load(folder / f"subwords{TABLE}", "r"), np.load(folder / "rows.npy")
        return folder

    def _write(self, folder: Path) -> None:
        pretrained = Pretrained(self._checkpoint)
        log.info("Preparing the encoder's subwords. This happens once.")
        table = pretrained.subwords().astype(np.float16)
        np.save(folder / f"subwords{TABLE}", table)
        np.save(folder / "rows.npy", row_checksums(table))
        np.save(folder / "places.npy", pretrained.places())
        write_tokeniser(pretrained.folder / "tokenizer.json", folder)


def _without(text: str, patterns: Sequence[regex.Pattern[str]]) -> tuple[str, Sequence[int]]:
    """The text less what the patterns' groups match, and where each of its characters, and its end, stood."""
    dropped = {
        place
        for pattern in patterns
        for found in pattern.finditer(text)
        for group in range(1, pattern.groups + 1)
        for place in range(*found.span(group))
    }
    if not dropped:
        return text, range(len(text) + 1)
    places = [place for place in range(len(text)) if place not in dropped]
    return "".join(map(text.__getitem__, places)), [*places, len(text)]


@cache
def load_vocabulary(checkpoint: Checkpoint) -> Vocabulary:
    return Vocabulary(checkpoint)
