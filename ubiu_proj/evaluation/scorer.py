"""Scoring a response against a key."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np

from ubiu_proj.base.columns import Array
from ubiu_proj.evaluation import matching
from ubiu_proj.evaluation.matching import Placed
from ubiu_proj.evaluation.metrics import Side, count, summarise
from ubiu_proj.text.document import Document, Entity

log = logging.getLogger(__name__)


@dataclass
class Comparison:
    """One document's mentions on both sides, and the index pairs that match.

    A mention is the list of its copies. It has several where a file puts one span in several entities.
    """

    key: list[list[Placed]]
    response: list[list[Placed]]
    matched: list[tuple[int, int]]


def usable_match(key: Sequence[Document], match: str) -> str:
    """Head and partial match need the key's heads. Without them the official scorer matches exactly too."""
    if match != "exact" and not all(document.has_heads for document in key if document.entities):
        log.warning("the key has neither heads nor dependencies, so mentions are matched exactly")
        return "exact"
    return match


def compare(
    key: Sequence[Document], response: Sequence[Document], match: str = "head", singletons: bool = False
) -> Iterator[Comparison]:
    response = matching.in_key_order(key, response)
    matching.check_same_words(key, response)
    match = usable_match(key, match)
    for ours, theirs in zip(key, response, strict=True):
        if not theirs.has_heads and ours.has_heads:
            theirs = _with_heads_from(ours, theirs)
        sentence_at = None
        if len(ours.sentences) != len(theirs.sentences):
            sentence_at = [n for n, sentence in enumerate(ours.sentences) for _ in ours.overt_nodes(sentence)]
        left = _scored_mentions(ours, match, singletons)
        right = _scored_mentions(theirs, match, singletons, sentence_at)
        matched = matching.match_mentions([copies[0] for copies in left], [copies[0] for copies in right], match)
        yield _with_copies_paired(left, right, matched)


def _scored_mentions(
    document: Document, match: str, singletons: bool, sentence_at: list[int] | None = None
) -> list[list[Placed]]:
    entities = [entity for entity in document.entities if singletons or len(entity.mentions) > 1]
    copies: dict[object, list[Placed]] = defaultdict(list)
    for mention in matching.place(document, entities, sentence_at):
        copies[matching.identity(mention, match)].append(mention)
    return list(copies.values())


def _with_copies_paired(
    key: list[list[Placed]], response: list[list[Placed]], matched: list[tuple[int, int]]
) -> Comparison:
    """Where both sides put a span in as many entities, each copy is a mention. Those of like entities pair up."""
    shared = [(k, r) for k, r in matched if len(key[k]) == len(response[r]) > 1]
    if shared:
        common = Counter((a.entity, b.entity) for k, r in matched for a in key[k] for b in response[r])
        sizes = [Counter(copy.entity for copies in side for copy in copies) for side in (key, response)]

        def likeness(a: int, b: int) -> float:
            return 1 + common[a, b] / (sizes[0][a] + sizes[1][b])

        for k, r in shared:
            ours, theirs = key[k], response[r]
            scores = [[likeness(a.entity, b.entity) for b in theirs] for a in ours]
            (key[k], response[r]), *others = (([ours[i]], [theirs[j]]) for i, j in matching.assignment(scores))
            for in_key, other in others:
                matched.append((len(key), len(response)))
                key.append(in_key)
                response.append(other)
    return Comparison(key, response, matched)


def _with_heads_from(key: Document, response: Document) -> Document:
    """A response in a format without heads takes them from the key's mention of that span, or the key's tree."""
    to_key = dict(zip(response.overt_nodes(), key.overt_nodes(), strict=True))
    from_key = {ours: theirs for theirs, ours in to_key.items()}
    known = {tuple(word for word in mention.words if word in from_key): mention.head for mention in key.mentions()}
    entities = []
    for entity in response.entities:
        mentions = []
        for mention in entity.mentions:
            if words := tuple(to_key[word] for word in mention.words if word in to_key):
                head = known[words] if words in known else key.head_of(words)
                mention = replace(mention, head=from_key.get(head, mention.head))
            mentions.append(mention)
        entities.append(Entity(mentions))
    return response.with_entities(entities)


class _Tally:
    """One `Side`, as it grows document by document."""

    def __init__(self) -> None:
        self._size, self._document, self._matched, self._final = list[int](), list[int](), list[int](), list[bool]()

    def add_match(self, copy: Placed, copies: list[Placed]) -> None:
        self._matched.append(len(self._size) + copy.entity)
        self._final.append(copy is copies[-1])

    def end_document(self, number: int, mentions: list[list[Placed]]) -> None:
        sizes = np.bincount(np.array([copy.entity for copies in mentions for copy in copies], int)).tolist()
        self._size += sizes
        self._document += [number] * len(sizes)

    def side(self) -> Side:
        size, document, matched = (np.array(column, int) for column in (self._size, self._document, self._matched))
        return Side(size, document, matched, np.array(self._final, bool))


def document_counts(
    key: Sequence[Document], response: Sequence[Document], match: str = "head", singletons: bool = False
) -> Array:
    """The counts of `metrics`, by document."""
    sides = _Tally(), _Tally()
    for number, comparison in enumerate(compare(key, response, match, singletons)):
        for in_key, in_response in comparison.matched:
            ours, theirs = comparison.key[in_key], comparison.response[in_response]
            for our_copy, their_copy in product(ours, theirs):
                sides[0].add_match(our_copy, ours)
                sides[1].add_match(their_copy, theirs)
        sides[0].end_document(number, comparison.key)
        sides[1].end_document(number, comparison.response)
    return count(sides[0].side(), sides[1].side(), len(key))


def score(
    key: Sequence[Document], response: Sequence[Document], match: str = "head", singletons: bool = False
) -> dict[str, Any]:
    """All metrics in percent. The defaults are the official CorefUD scorer's."""
    if not singletons and {len(entity.mentions) for document in key for entity in document.entities} == {1}:
        log.warning("each entity of the key has one mention, and such entities are not scored; add --singletons")
    return summarise(document_counts(key, response, match, singletons))
