"""Word aligners. Each gives, for every sentence pair, links as (source word, English word, chance)."""

import logging
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Protocol

import numpy as np

from ubiu_proj.base.columns import Array, Probabilities, Symbols
from ubiu_proj.base.errors import UsageError, error_at
from ubiu_proj.base.files import read_lines
from ubiu_proj.base.progress import progress
from ubiu_proj.configuration.settings import Scoring
from ubiu_proj.encoding.checkpoint import Changes, Checkpoint, pin
from ubiu_proj.encoding.encoder import load_encoder
from ubiu_proj.features.meaning import unit
from ubiu_proj.features.word import stem_of
from ubiu_proj.language.module import GENERIC, load_language
from ubiu_proj.parsing.tokenising import tokens
from ubiu_proj.projection.hmm import link_chances
from ubiu_proj.reader.scripts import script_of
from ubiu_proj.reader.stored import StoredReader
from ubiu_proj.text.batch import batches
from ubiu_proj.text.document import Document

log = logging.getLogger(__name__)
SentencePair = tuple[list[str], list[str]]
Links = list[tuple[int, int, float]]
MAX_WORDS = 1000
_LEAST_CHANCE = 0.3
#: How sharply a word prefers the most alike partner, and what it costs to lie a whole sentence away.
_TEMPERATURE, _DISTORTION = 0.05, 0.15


class Aligner(Protocol):
    def align(self, sources: Sequence[Document], english: Sequence[Document]) -> list[Links]: ...


def _sentence_pairs(sources: Sequence[Document], english: Sequence[Document]) -> list[SentencePair]:
    ours, theirs = ([d.overt_forms(sentence) for d in side for sentence in d.sentences] for side in (sources, english))
    return list(zip(ours, theirs, strict=True))


def _links(chances: Probabilities) -> Links:
    rows, columns = np.nonzero(chances >= _LEAST_CHANCE)
    return list(zip(rows.tolist(), columns.tolist(), chances[rows, columns].tolist(), strict=True))


@dataclass
class Statistical:
    """With the paper's aids: stems, a bilingual dictionary, identical words and extra parallel text."""

    dictionary: list[SentencePair] = field(default_factory=list)
    parallel: list[SentencePair] = field(default_factory=list)

    def align(self, sources: Sequence[Document], english: Sequence[Document]) -> list[Links]:
        return self.align_words(_sentence_pairs(sources, english))

    def align_words(self, pairs: Sequence[SentencePair]) -> list[Links]:
        if long := sum(max(map(len, pair)) > MAX_WORDS for pair in pairs):
            log.warning("%d sentences have over %d words and are not aligned; split them", long, MAX_WORDS)
        corpus = [pair if max(map(len, pair)) <= MAX_WORDS else ([], []) for pair in (*pairs, *self.parallel)]
        entries = [(word, english) for words, phrase in self.dictionary for word in words for english in phrase]
        parts = [[word for pair in corpus for word in pair[side]] for side in (0, 1)]
        stems = Symbols.of(chain(*parts, *entries)).map(lambda word: stem_of(word.lower())).codes.astype(np.int64)
        source, english, known = np.split(stems, np.cumsum([len(part) for part in parts]))
        ours, theirs = (np.cumsum([0, *(len(pair[side]) for pair in corpus)]) for side in (0, 1))
        tables = link_chances((source, english), (ours, theirs), (known[::2], known[1::2]))
        return list(map(_links, tables[: len(pairs)]))


@dataclass
class Embedding:
    """Two words are linked as far as each is the other's most alike, by the encoder's vectors."""

    encoder: Checkpoint
    changes: Changes = field(default_factory=dict)

    def align(self, sources: Sequence[Document], english: Sequence[Document]) -> list[Links]:
        links: list[Links] = []
        translations = iter(english)
        for batch in progress(batches(sources), "aligning", unit="batch"):
            links += map(_mutual_links, self._sentences(batch), self._sentences([next(translations) for _ in batch]))
        return links

    def _sentences(self, documents: Sequence[Document]) -> list[Array]:
        encoder, generic = load_encoder(self.encoder, self.changes), load_language(GENERIC)
        scripts = [script_of(document, generic) for document in documents]
        subwords = encoder.vocabulary.subwords([script.text for script in scripts])
        words = zip(scripts, subwords, encoder.read([text.ids for text in subwords]), strict=True)
        vectors = np.concatenate(
            [states[text.covering(script.words)].mean(1, np.float32) for script, text, states in words]
        )
        # The mean is mostly the language, and a few dimensions are far larger than the rest.
        vectors = unit((vectors - vectors.mean(0)) / (vectors.std(0) + 1e-3))
        lengths = [len(document.overt_nodes(sentence)) for document in documents for sentence in document.sentences]
        return np.split(vectors, np.cumsum(lengths)[:-1])


def _mutual_links(ours: Array, theirs: Array) -> Links:
    here, there = ((np.arange(len(side)) + 0.5) / max(1, len(side)) for side in (ours, theirs))
    weights = np.exp((ours @ theirs.T - _DISTORTION * np.abs(here[:, None] - there)) / _TEMPERATURE)
    return _links(weights / np.sqrt(weights.sum(0) * weights.sum(1)[:, None]))


@dataclass
class Pharaoh:
    """A line a sentence, such as `0-0 2-1`: the source word and the English word, counted from 0."""

    path: str

    def align(self, sources: Sequence[Document], english: Sequence[Document]) -> list[Links]:
        pairs, links = _sentence_pairs(sources, english), []
        for number, (line, pair) in enumerate(zip(one_line_each(self.path, len(pairs)), pairs, strict=True), 1):
            of_sentence = []
            for item in line.split():
                link = re.fullmatch(r"([0-9]{1,6})-([0-9]{1,6})", item)
                if not link or int(link[1]) >= len(pair[0]) or int(link[2]) >= len(pair[1]):
                    sizes = f"{len(pair[0])} source words and {len(pair[1])} English ones"
                    raise error_at(
                        self.path, number, f"'{item}' is no link between {sizes}; write SOURCE-ENGLISH from 0"
                    )
                of_sentence.append((int(link[1]), int(link[2]), 1.0))
            links.append(of_sentence)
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


def choose_aligner(
    name: str | None, dictionary: str | None, parallel: str | None, reader: StoredReader | None
) -> Aligner:
    """`reader` reads both sides in any case, if there is one."""
    name = name or ("embedding" if reader and not (dictionary or parallel) else "statistical")
    kind, _, detail = name.partition(":")
    if name == "statistical":
        return Statistical(*(list(read_pairs(path)) if path else [] for path in (dictionary, parallel)))
    if dictionary or parallel:
        raise UsageError("--dictionary and --parallel aid the statistical aligner alone")
    if kind == "embedding":
        if reader and not detail:
            return Embedding(reader.encoder, reader.changes)
        return Embedding(pin(detail or Scoring().encoder, Scoring().layers))
    if kind == "pharaoh" and detail:
        return Pharaoh(detail)
    raise UsageError(f"unknown aligner '{name}'; give statistical, embedding[:MODEL] or pharaoh:FILE")
