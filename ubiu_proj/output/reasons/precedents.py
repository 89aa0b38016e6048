"""The stored examples that look most like a pair, and the sentences that they came from."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from ubiu_proj.base.columns import Array, Symbols
from ubiu_proj.memory.examples import Examples
from ubiu_proj.memory.interface import COREFERENT, instance_columns
from ubiu_proj.mentions.tables import Pairs
from ubiu_proj.resolve.resolver import Resolver
from ubiu_proj.text.document import Document
from ubiu_proj.text.passage import EMPTY

_ROLES = ("antecedent", "anaphor")
#: A feature with more values than this holds words or places, which are compared apart or not at all.
_FEW_VALUES = 40
#: What a difference costs: in a feature, in each point of a score, in either head word, and the lack of a sentence.
_FEATURE, _POINT, _WORD, _NO_SENTENCE = 1.5, 0.12, (0.6, 2.0), 0.5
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
    passage: list[str] | None

    def context(self) -> str:
        return bracketed(self.passage or [])

    def source(self) -> str:
        place = self.sentence.removeprefix(self.document).lstrip("-_")
        return f"{self.document}, sentence {place}" + ", which a user corrected" * self.is_correction


def bracketed(passage: list[str]) -> str:
    return "".join(f"[{part}]" if number % 2 else part for number, part in enumerate(passage))


class Sentences:
    """Of the stored examples: from the training corpus if it was given, and else from the model if it kept them."""

    def __init__(self, resolver: Resolver, corpus: Sequence[Document]) -> None:
        self._kept, self._corpus = resolver.model.sentences, {document.name: document for document in corpus}
        self._numbers = cache(lambda name: _sentence_numbers(self._corpus[name]))

    def has(self, document: str) -> bool:
        return document in self._corpus or document in self._kept

    def _words(self, name: str, sentence_id: str) -> tuple[list[str], list[str]]:
        """Forms and ids."""
        if name in self._corpus and (number := self._numbers(name).get(sentence_id)) is not None:
            document = self._corpus[name]
            own = slice(document.sentences[number].start, document.sentences[number].end)
            return document.form[own], document.id[own]
        forms = self._kept.get(name, {}).get(sentence_id, [])
        return forms, [str(number) for number in range(1, len(forms) + 1)]

    def passage(self, origin: dict[str, str], reach: int | None = None) -> list[str] | None:
        """Up to `reach` words around each head, or their whole sentences."""
        heads: dict[str, tuple[list[str], set[int]]] = {}
        for role in _ROLES:
            forms, ids = self._words(origin["document"], origin[f"{role}_sentence"])
            found = heads.setdefault(origin[f"{role}_sentence"], (forms, set()))[1]
            places = [
                n for n, form in enumerate(forms) if form == origin[f"{role}_word"] and n > max(found, default=-1)
            ]
            stated = [n for n, id_ in enumerate(ids) if id_ == origin[f"{role}_id"]]
            if not (places or stated):
                return None
            found.add(([n for n in stated if n in places] or places or stated)[0])
        parts = [""]
        for forms, found in heads.values():
            near = [n for n in range(len(forms)) if reach is None or any(abs(n - head) <= reach for head in found)]
            for before, number in zip([-1, *near], [*near, len(forms)], strict=True):
                if (number > before + 1 or (before < 0 and len(parts) > 1)) and not parts[-1].endswith("… "):
                    parts[-1] += "… "
                if number in found:
                    parts += [_shown(forms[number]), " "]
                elif number < len(forms):
                    parts[-1] += _shown(forms[number]) + " "
        return [*parts[:-1], parts[-1].rstrip()]


def _shown(form: str) -> str:
    return "∅" if form == EMPTY else form


def _sentence_numbers(document: Document) -> dict[str, int]:
    return {document.sentence_id(number): number for number in range(len(document.sentences))}


def origin_of(memory: Examples, row: int) -> dict[str, str]:
    return {name: column.at(row) for name, column in memory.origin.items()}


class _Buckets:
    """The rows that have each value, or an even sample of them."""

    def __init__(self, values: Array) -> None:
        self._rows = np.argsort(values, kind="stable")
        self._values = values[self._rows]

    def __getitem__(self, value: int) -> Array:
        rows = self._rows[self._values.searchsorted(value) : self._values.searchsorted(value, "right")]
        return rows[:: len(rows) // _MOST_COMPARED + 1]


class Precedents:
    """A memory of features goes mostly by the trees' score, so its nearest examples need not read alike.

    Examples are therefore ranked by their words too, among those that share the mention's word or all its features.
    That is also far quicker than a search. A memory of vectors offers its own neighbours.
    """

    def __init__(self, resolver: Resolver, memory: Examples, sentences: Sentences) -> None:
        self._resolver, self._memory, self._sentences = resolver, memory, sentences
        self._learner, columns = resolver.model.config.learner, memory.instances.columns
        self._scores = [n for n, name in enumerate(self._learner.features) if name.endswith("_score")]
        self._coarse = [n for n, own in enumerate(columns) if n not in self._scores and len(own.names) <= _FEW_VALUES]
        words = [memory.origin[f"{role}_word"].map(str.lower) for role in _ROLES]
        self._code_of = [
            {name: n for n, name in enumerate(c.names)} for c in (*(columns[n] for n in self._coarse), *words)
        ]
        self._costs = np.array([*[_FEATURE] * len(self._coarse), *_WORD], np.float32)
        self._codes, self._points, signatures = self._described(columns, words)
        self._by_word, self._by_signature = _Buckets(self._codes[:, -1]), _Buckets(signatures)
        self._has_sentence = memory.origin["document"].test(sentences.has)
        self._case = cache(self._new_case)

    def _described(self, columns: Sequence[Symbols], words: Sequence[Symbols]) -> tuple[Array, Array, Array]:
        """By row: the coarse features and both words in the memory's codes; the scores; a hash of all but the words."""
        own = zip([*(columns[n] for n in self._coarse), *words], self._code_of, strict=True)
        codes = np.stack(
            [np.array([known.get(name, -1) for name in c.names], np.int32)[c.codes] for c, known in own], 1
        )
        scores = [np.array(columns[n].names, np.float32)[columns[n].codes] for n in self._scores]
        points = np.array(scores, np.float32).reshape(len(scores), len(codes)).T
        parts = np.hstack([codes[:, : len(self._coarse)], points[:, :1].astype(np.int64)])
        return codes, points, parts @ np.random.default_rng(0).integers(1 << 48, size=parts.shape[1])

    def similar(self, pairs: Pairs, count: int) -> list[list[SimilarCase]]:
        """For each pair, cases of which no two have the same words."""
        if not (len(pairs) and count and (self._learner.words or self._has_sentence.any())):
            return [[] for _ in range(len(pairs))]
        shown = pairs.mentions.batch.column("form" if self._learner.words else "upos").map(str.lower)
        columns = instance_columns(pairs, self._learner)
        codes, points, signatures = self._described(columns, [shown[heads] for heads in pairs.heads])
        if self._memory.keys is not None:
            voters = self._resolver.memory.neighbours(pairs)
            described = zip(voters, codes, points, strict=True)
            return [self._best(near.rows, near.distances, own, score, count) for near, own, score in described]
        known: dict[bytes, list[SimilarCase]] = {}
        keys = [own.tobytes() + score.tobytes() for own, score in zip(codes, points, strict=True)]
        for key, own, score, signature in zip(keys, codes, points, signatures, strict=True):
            if key not in known:
                rows = np.concatenate([self._by_word[own[-1]], self._by_signature[signature]])
                known[key] = self._best(rows, 0, own, score, count)
        return [known[key] for key in keys]

    def _best(self, rows: Array, distances: Array | int, codes: Array, points: Array, count: int) -> list[SimilarCase]:
        cost = (
            distances + (self._codes[rows] != codes) @ self._costs + _POINT * np.abs(self._points[rows] - points).sum(1)
        )
        cost += _NO_SENTENCE * ~self._has_sentence[rows]
        cases: dict[tuple[str, str], SimilarCase] = {}
        for row in rows[np.argsort(cost, kind="stable")[:_MOST_READ]].tolist():
            if case := self._case(row):
                cases.setdefault((case.antecedent.lower(), case.anaphor.lower()), case)
            if len(cases) == count:
                break
        return list(cases.values())

    def _new_case(self, row: int) -> SimilarCase | None:
        """A model without words has only parts of speech to show, unless the sentence tells the words."""
        origin = origin_of(self._memory, row)
        passage = self._sentences.passage(origin, _WORDS_AROUND)
        words = [origin[f"{role}_word"] for role in _ROLES] if self._learner.words else (passage or [])[1::2]
        if len(words) != len(_ROLES):
            return None
        earlier, later = map(_shown, words)
        coreferent = self._memory.instances.labels.at(row) == COREFERENT
        source = origin["document"], origin["anaphor_sentence"], bool(origin["learned"])
        return SimilarCase(earlier, later, coreferent, *source, passage)
