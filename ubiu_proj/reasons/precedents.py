"""The stored examples that look most like a pair, among those that can be shown in their sentences."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from ubiu_proj.base.columns import Array, Mask, Rows, Symbols
from ubiu_proj.features.mention import numbers
from ubiu_proj.language.identifying import identify
from ubiu_proj.language.module import GENERIC
from ubiu_proj.memory.examples import Examples
from ubiu_proj.memory.interface import COREFERENT, instance_columns
from ubiu_proj.mentions.tables import Pairs
from ubiu_proj.reasons.sentences import ROLES, Sentences, bracketed
from ubiu_proj.resolve.resolver import Resolver
from ubiu_proj.store.model import Model
from ubiu_proj.text.batch import Batch

#: A feature with more values than this holds words or places, which are compared apart or not at all.
_FEW_VALUES = 40
#: What a difference costs: in a feature, in each point of a score, and in either head word.
_FEATURE, _POINT, _WORD = 1.5, 0.12, (0.6, 2.0)
#: Added for another word in a pronoun's place. A case of *it* tells a reader little about *he*.
_OTHER_PRONOUN = 4.0
#: The length of a difference between two keys that costs as much as 1.
_KEY_STEP = 25
#: So many words of a document tell its language.
_SAMPLE = 60
_MOST_COMPARED, _MOST_READ, _WORDS_AROUND = 1500, 200, 7


@dataclass
class SimilarCase:
    antecedent: str
    anaphor: str
    coreferent: bool
    document: str
    sentence: str
    is_correction: bool
    #: The words around the two, in parts. Every second part is one of the two head words.
    passage: list[str]
    #: Whom to credit for the sentences of a bundled model, and their licence.
    credit: str = ""

    def context(self) -> str:
        return bracketed(self.passage)

    def source(self) -> str:
        if self.credit:
            return self.credit
        place = self.sentence.removeprefix(self.document).lstrip("-_")
        return f"{self.document}, sentence {place}" + ", which a user corrected" * self.is_correction


def origin_of(memory: Examples, row: int) -> dict[str, str]:
    return {name: column.at(row) for name, column in memory.origin.items()}


@lru_cache(4096)
def _language_of(words: tuple[str, ...]) -> str:
    return identify(" ".join(words))


def foreign_documents(model: Model, batch: Batch) -> set[str]:
    """Of those whose sentences a bundled model holds. A case in another language tells a reader nothing."""
    code = batch.languages[0].code
    if model.credits and code == GENERIC:
        code = identify(" ".join(batch.documents[0].form))
    samples = {name: tuple(islice(chain(*model.sentences.get(name, {}).values()), _SAMPLE)) for name in model.credits}
    return {name for name, words in samples.items() if _language_of(words) != code}


class _Query(NamedTuple):
    codes: tuple[int, ...]
    points: tuple[float, ...]
    is_pronoun: bool


class _Buckets:
    """Of some rows, those that have each value, or an even sample of them."""

    def __init__(self, values: Array, rows: Rows) -> None:
        self._rows = rows[np.argsort(values[rows], kind="stable")]
        self._values = values[self._rows]

    def __getitem__(self, value: int) -> Array:
        rows = self._rows[self._values.searchsorted(value) : self._values.searchsorted(value, "right")]
        return rows[:: len(rows) // _MOST_COMPARED + 1]


class Precedents:
    """A memory of features goes mostly by the trees' score, so its nearest examples need not read alike.

    Examples are therefore ranked by their words too, among those that share the mention's word or all its features.
    That is also far quicker than a search. In a memory of vectors, the nearest keys are ranked so.
    """

    def __init__(self, resolver: Resolver, memory: Examples, sentences: Sentences, shown: Mask, batch: Batch) -> None:
        """`shown` says of each example whether its sentences are at hand."""
        self._resolver, self._memory, self._sentences = resolver, memory, sentences
        self._learner, columns = resolver.model.config.learner, memory.instances.columns
        self._scores = [n for n, name in enumerate(self._learner.features) if name.endswith("_score")]
        self._coarse = [
            n for n, column in enumerate(columns) if n not in self._scores and len(column.names) <= _FEW_VALUES
        ]
        words = [memory.origin[f"{role}_word"].map(str.lower) for role in ROLES]
        self._code_of = [
            {name: n for n, name in enumerate(c.names)} for c in (*(columns[n] for n in self._coarse), *words)
        ]
        self._costs = np.array([*[_FEATURE] * len(self._coarse), *_WORD], np.float32)
        self._codes, self._points, signatures = self._described(columns, words)
        is_foreign = memory.origin["document"].test(foreign_documents(resolver.model, batch).__contains__)
        self._rows = np.flatnonzero(shown & ~(is_foreign & memory.origin["learned"].equals("")))
        self._by_word, *self._by_signature = (_Buckets(v, self._rows) for v in (self._codes[:, -1], *signatures.T))
        self._case = cache(self._new_case)

    def _described(self, columns: Sequence[Symbols], words: Sequence[Symbols]) -> tuple[Array, Array, Array]:
        """By row: the coarse features and both words in the memory's codes; the scores; and two signatures.

        One is a hash of the coarse features, and the other of the first score too.
        """
        vocabularies = zip([*(columns[n] for n in self._coarse), *words], self._code_of, strict=True)
        codes = np.stack(
            [np.array([known.get(name, -1) for name in c.names], np.int32)[c.codes] for c, known in vocabularies], 1
        )
        scores = [np.array(columns[n].names, np.float32)[columns[n].codes] for n in self._scores]
        points = np.array(scores, np.float32).reshape(len(scores), len(codes)).T
        coarse = codes[:, : len(self._coarse)] @ np.random.default_rng(0).integers(1 << 48, size=len(self._coarse))
        return codes, points, np.stack([coarse + points[:, :1].sum(1).astype(np.int64), coarse], 1)

    def similar(self, pairs: Pairs, count: int) -> list[list[SimilarCase]]:
        """For each pair, cases of which no two have the same words."""
        if not (len(pairs) and count):
            return [[] for _ in range(len(pairs))]
        shown = pairs.mentions.batch.column("form" if self._learner.words else "upos").map(str.lower)
        columns = instance_columns(pairs, self._learner)
        codes, points, signatures = self._described(columns, [shown[heads] for heads in pairs.heads])
        is_pronoun = numbers(pairs.mentions, "is_pronoun")[pairs.anaphor].tolist()
        queries = list(map(_Query, map(tuple, codes.tolist()), map(tuple, points.tolist()), is_pronoun))
        if self._memory.keys is not None and pairs.key is not None:
            nearest = zip(self._nearest(self._memory.keys, pairs.key), queries, strict=True)
            return [self._best(rows, query, count, distances) for (rows, distances), query in nearest]
        known: dict[_Query, list[SimilarCase]] = {}
        for query, (with_score, without) in zip(queries, signatures, strict=True):
            if query not in known:
                rows = np.concatenate([self._by_word[query.codes[-1]], self._by_signature[0][with_score]])
                rows = rows if len(rows) >= _MOST_READ else np.concatenate([rows, self._by_signature[1][without]])
                known[query] = self._best(rows, query, count)
        return [known[query] for query in queries]

    def _nearest(self, stored: Array, asked: Array) -> Iterator[tuple[Array, Array]]:
        """For each key, the rows and distances of the nearest examples that can be shown."""
        points = stored[self._rows].astype(np.float32)
        lengths = (points**2).sum(1)
        for key in asked.astype(np.float32):
            squares = lengths - 2 * (points @ key) + key @ key
            near = np.argpartition(squares, _MOST_READ)[:_MOST_READ] if len(squares) > _MOST_READ else slice(None)
            yield self._rows[near], np.sqrt(squares[near]) / _KEY_STEP

    def _best(self, rows: Rows, query: _Query, count: int, distances: Array | int = 0) -> list[SimilarCase]:
        differs = self._codes[rows] != query.codes
        cost = distances + differs @ self._costs + _POINT * np.abs(self._points[rows] - query.points).sum(1)
        cost += _OTHER_PRONOUN * query.is_pronoun * differs[:, -1]
        cases: dict[tuple[str, str], SimilarCase] = {}
        for row in rows[np.argsort(cost, kind="stable")[:_MOST_READ]].tolist():
            if case := self._case(row):
                cases.setdefault((case.antecedent.lower(), case.anaphor.lower()), case)
            if len(cases) == count:
                break
        return list(cases.values())

    def _new_case(self, row: int) -> SimilarCase | None:
        origin, coreferent = origin_of(self._memory, row), self._memory.instances.labels.at(row) == COREFERENT
        if not (passage := self._sentences.passage(origin, coreferent, _WORDS_AROUND)):
            return None
        source = origin["document"], origin["anaphor_sentence"], bool(origin["learned"])
        credit = "" if origin["learned"] else self._resolver.model.credits.get(origin["document"], "")
        return SimilarCase(passage[1], passage[3], coreferent, *source, passage, credit)
