"""Word aligners. Each gives, for every sentence pair, links as (source word, English word, chance)."""

import logging
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Protocol

import numpy as np

from ubiu_proj.base.columns import Symbols
from ubiu_proj.base.errors import UbiuError, UsageError, error_at, missing_extra
from ubiu_proj.base.files import read_lines
from ubiu_proj.base.progress import progress
from ubiu_proj.features.word import stem_of
from ubiu_proj.parsing.tokenising import tokens
from ubiu_proj.projection.hmm import link_chances

log = logging.getLogger(__name__)
SentencePair = tuple[list[str], list[str]]
Links = list[tuple[int, int, float]]
MAX_WORDS = 1000
_LEAST_CHANCE = 0.3
_EMBEDDINGS = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


class Aligner(Protocol):
    def align(self, pairs: Sequence[SentencePair]) -> list[Links]: ...


@dataclass
class Statistical:
    """With the paper's aids: stems, a bilingual dictionary, identical words and extra parallel text."""

    dictionary: list[SentencePair] = field(default_factory=list)
    parallel: list[SentencePair] = field(default_factory=list)

    def align(self, pairs: Sequence[SentencePair]) -> list[Links]:
        if long := sum(max(map(len, pair)) > MAX_WORDS for pair in pairs):
            log.warning("%d sentences have over %d words and are not aligned; split them", long, MAX_WORDS)
        corpus = [pair if max(map(len, pair)) <= MAX_WORDS else ([], []) for pair in (*pairs, *self.parallel)]
        entries = [(word, english) for words, phrase in self.dictionary for word in words for english in phrase]
        parts = [[word for pair in corpus for word in pair[side]] for side in (0, 1)]
        stems = Symbols.of(chain(*parts, *entries)).map(lambda word: stem_of(word.lower())).codes.astype(np.int64)
        source, english, known = np.split(stems, np.cumsum([len(part) for part in parts]))
        ours, theirs = (np.cumsum([0, *(len(pair[side]) for pair in corpus)]) for side in (0, 1))
        tables = link_chances((source, english), (ours, theirs), (known[::2] << 32) + known[1::2])
        links = []
        for table in tables[: len(pairs)]:
            rows, columns = np.nonzero(table >= _LEAST_CHANCE)
            links.append(list(zip(rows.tolist(), columns.tolist(), table[rows, columns].tolist(), strict=True)))
        return links


@dataclass
class Embedding:
    model: str

    def align(self, pairs: Sequence[SentencePair]) -> list[Links]:
        try:
            from simalign import SentenceAligner
        except ImportError:
            raise missing_extra("neural", "The embedding aligner") from None
        try:
            aligner = SentenceAligner(model=self.model, token_type="bpe", matching_methods="i")
        except (OSError, ValueError) as error:
            raise UbiuError(f"cannot load the model {self.model}: {error}") from None
        return [
            [(word, other, 1.0) for word, other in aligner.get_word_aligns(*pair)["itermax"]] if all(pair) else []
            for pair in progress(pairs, "aligning", len(pairs), "sentence")
        ]


@dataclass
class Pharaoh:
    """A line a sentence, such as `0-0 2-1`: the source word and the English word, counted from 0."""

    path: str

    def align(self, pairs: Sequence[SentencePair]) -> list[Links]:
        links = []
        for number, (line, pair) in enumerate(zip(one_line_each(self.path, len(pairs)), pairs, strict=True), 1):
            own = []
            for item in line.split():
                link = re.fullmatch(r"([0-9]{1,6})-([0-9]{1,6})", item)
                if not link or int(link[1]) >= len(pair[0]) or int(link[2]) >= len(pair[1]):
                    sizes = f"{len(pair[0])} source words and {len(pair[1])} English ones"
                    raise error_at(
                        self.path, number, f"'{item}' is no link between {sizes}; write SOURCE-ENGLISH from 0"
                    )
                own.append((int(link[1]), int(link[2]), 1.0))
            links.append(own)
        return links


def one_line_each(path: str, sentences: int, ids: Sequence[str] = ()) -> list[str]:
    """A file with a line for each sentence. Blank lines count only if they are needed to make up the number."""
    lines = [line.strip() for line in read_lines(path)]
    filled = list(filter(None, lines))
    if len(filled) == sentences:
        return filled
    if len(lines) >= sentences and not any(lines[sentences:]) and (lines[sentences - 1] or not ids):
        return lines[:sentences]
    if len(filled) > sentences:
        extra = [number for number, line in enumerate(lines, 1) if line][sentences]
        raise error_at(
            path,
            extra,
            f"the input's {sentences} sentences end before this line, of {len(filled)}; give one line a sentence",
        )
    first = f"sentence {len(filled) + 1}" + (f" ({ids[len(filled)]})" if ids else "")
    raise error_at(
        path,
        max(1, len(lines)),
        f"the file ends after {len(filled)} of {sentences} lines, before {first}; give one line a sentence",
    )


def read_pairs(path: str) -> Iterator[SentencePair]:
    """A dictionary or parallel text: on each line the source, then a tab or `|||`, then the English."""
    for number, line in enumerate(read_lines(path), 1):
        sides = re.split(r"\t|\|\|\|", line.strip())
        if len(sides) == 2:
            yield tokens(sides[0]), tokens(sides[1])
        elif line.strip():
            raise error_at(path, number, "expected the source, then a tab or |||, then the English")


def choose_aligner(name: str, dictionary: str | None, parallel: str | None) -> Aligner:
    kind, _, detail = name.partition(":")
    if name == "statistical":
        return Statistical(*(list(read_pairs(path)) if path else [] for path in (dictionary, parallel)))
    if dictionary or parallel:
        raise UsageError("--dictionary and --parallel aid the statistical aligner alone")
    if kind == "embedding":
        return Embedding(detail or _EMBEDDINGS)
    if kind == "pharaoh" and detail:
        return Pharaoh(detail)
    raise UsageError(f"unknown aligner '{name}'; give statistical, embedding[:MODEL] or pharaoh:FILE")
