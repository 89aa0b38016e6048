"""Which response mention stands for which key mention, by the rules of the official CorefUD scorer."""

import logging
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from itertools import zip_longest
from typing import NamedTuple

from ubiu_proj.base.errors import UbiuError
from ubiu_proj.formats.conll2012 import document_key, plain_word
from ubiu_proj.text.document import Document, Entity, Mention

log = logging.getLogger(__name__)
_ZERO_STEP = 1e-5
#: The official scorer weighs a zero's parents with their relations so many times as much as its parents alone.
_LABELLED_WEIGHT = 10


class Placed(NamedTuple):
    """A mention by its place among the overt words, which both files share even where their zeros differ."""

    words: tuple[float, ...]
    head: float
    sentence: int
    #: The (parent, relation) pairs of a zero; None for other mentions.
    arcs: frozenset[tuple[str, str]] | None
    entity: int
    mention: Mention


def in_key_order(key: Sequence[Document], response: Sequence[Document]) -> Sequence[Document]:
    """Documents pair up by name if both sides have the same names, and else by position."""
    names, by_name = list(map(document_key, key)), {document_key(document): document for document in response}
    if len(by_name) == len(response) and sorted(by_name) == sorted(names):
        return [by_name[name] for name in names]
    return response


def check_same_words(key: Sequence[Document], response: Sequence[Document]) -> None:
    for ours, theirs in zip_longest(key, response):
        if ours is None or theirs is None:
            extra = ours or theirs
            raise UbiuError(
                f"the key has {len(key)} documents and the response {len(response)}; "
                f"the first without a partner is '{extra.name}' in {extra.source}"
            )
        if ours.form == theirs.form and ours.id == theirs.id:
            continue
        for left, right in zip_longest(ours.overt_nodes(), theirs.overt_nodes()):
            if left is None or right is None or plain_word(ours.form[left]) != plain_word(theirs.form[right]):
                difference = (
                    f"the key and the response have different words in '{ours.name}': "
                    f"{_describe(ours, left)}, but {_describe(theirs, right)}"
                )
                if not (ours.has_dummy_words and theirs.has_dummy_words and len(ours) == len(theirs)):
                    raise UbiuError(difference)
                log.warning("%s; these files hold brackets alone, so positions are compared", difference)
                break


def _describe(document: Document, node: int | None) -> str:
    if node is None:
        return f"the document ends in {document.source}"
    sentence = document.sentences[document.sentence_at(node)]
    return f"'{document.form[node]}' is word {document.id[node]} of the sentence at {document.source}:{sentence.line}"


def _positions(ids: list[str]) -> list[float]:
    """Overt words count from 0. A zero stands just after its word, or half a word before its sentence."""
    positions, overt = list[float](), -1
    for id_ in ids:
        word, _, rank = id_.partition(".")
        overt += not rank
        positions.append(overt + (0.5 if word == "0" else 0) + int(rank) * _ZERO_STEP if rank else overt)
    return positions


def place(document: Document, entities: Sequence[Entity], sentence_at: list[int] | None = None) -> list[Placed]:
    """`sentence_at` gives each overt word's sentence in the key, for a document that is divided otherwise."""
    position = _positions(document.id) if document.has_zeros else None
    placed = []
    for number, entity in enumerate(entities):
        for mention in entity.mentions:
            words: tuple[float, ...] = mention.words
            head: float = mention.head
            arcs = None
            if position:
                words, head = tuple(map(position.__getitem__, mention.words)), position[mention.head]
                if document.is_zero(mention.head):
                    parts = (arc.partition(":") for arc in document.deps[mention.head].split("|") if ":" in arc)
                    arcs = frozenset((parent, relation) for parent, _, relation in parts)
            if sentence_at:
                sentence = sentence_at[min(max(0, round(head)), len(sentence_at) - 1)]
            else:
                sentence = document.sentence_at(mention.head)
            placed.append(Placed(words, head, sentence, arcs, number, mention))
    return placed


def identity(mention: Placed, mode: str) -> Hashable:
    """What two mentions must share to be the same one."""
    return mention[:2] if mode == "head" else mention.words


def match_mentions(key: list[Placed], response: list[Placed], mode: str) -> list[tuple[int, int]]:
    """Index pairs between lists without repeats: zeros first, then identical mentions, then the best overlaps."""
    free_key, free_response = dict(enumerate(key)), dict(enumerate(response))
    matched: list[tuple[int, int]] = []

    def assign(group_of: Callable[[Placed], Hashable], score: Callable[[Placed, Placed], float]) -> None:
        groups: dict[Hashable, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
        for side, free in enumerate((free_key, free_response)):
            for index, mention in free.items():
                if (group := group_of(mention)) is not None:
                    groups[group][side].append(index)
        for keys, responses in groups.values():
            if not (keys and responses):
                continue
            for ours, theirs in _best_assignment(key, response, keys, responses, score):
                del free_key[ours], free_response[theirs]
                matched.append((ours, theirs))

    assign(lambda mention: None if mention.arcs is None else mention.sentence, _zero_score)
    identical = {identity(mention, mode): index for index, mention in free_response.items()}
    for index, mention in list(free_key.items()):
        if (partner := identical.get(identity(mention, mode))) is not None:
            del free_key[index], free_response[partner]
            matched.append((index, partner))
    if mode == "head":
        assign(lambda mention: mention.head, _overlap)
    elif mode == "partial":
        assign(lambda mention: mention.sentence, _partial_score)
    return matched


def _best_assignment(
    key: list[Placed],
    response: list[Placed],
    keys: list[int],
    responses: list[int],
    score: Callable[[Placed, Placed], float],
) -> list[tuple[int, int]]:
    if len(keys) == len(responses) == 1:
        return [(keys[0], responses[0])] if score(key[keys[0]], response[responses[0]]) > 0 else []

    def order(mention: Placed) -> tuple[float, float, int]:
        return mention.words[0], mention.words[-1], len(mention.words)

    keys.sort(key=lambda index: order(key[index]))
    responses.sort(key=lambda index: order(response[index]))
    scores = [[score(key[ours], response[theirs]) for theirs in responses] for ours in keys]
    return [(keys[row], responses[column]) for row, column in assignment(scores)]


def assignment(scores: list[list[float]]) -> list[tuple[int, int]]:
    """The cells with a positive score in the best one-to-one choice. Ties fall as in the official scorer."""
    is_tall = len(scores) > len(scores[0])
    favourites = [line.index(max(line)) for line in (zip(*scores, strict=True) if is_tall else scores)]
    # Importing SciPy takes longer than most scoring does, so it is left for when two want the same partner.
    if len(set(favourites)) == len(favourites):
        chosen = [(other, one) if is_tall else (one, other) for one, other in enumerate(favourites)]
    else:
        from scipy.optimize import linear_sum_assignment

        rows, columns = linear_sum_assignment(scores, maximize=True)
        chosen = list(zip(rows.tolist(), columns.tolist(), strict=True))
    return sorted((row, column) for row, column in chosen if scores[row][column] > 0)


def _overlap(key: Placed, response: Placed) -> float:
    return len(set(key.words).intersection(response.words)) / len(key.words)


def _partial_score(key: Placed, response: Placed) -> float:
    inside = key.head in response.words and set(response.words) <= set(key.words)
    return len(response.words) / len(key.words) if inside else 0.0


def _zero_score(key: Placed, response: Placed) -> float:
    def f_score(ours: frozenset[Hashable], theirs: frozenset[Hashable]) -> float:
        return 2 * len(ours & theirs) / max(1, len(ours) + len(theirs))

    ours, theirs = key.arcs or frozenset(), response.arcs or frozenset()
    parents = (frozenset(parent for parent, _ in arcs) for arcs in (ours, theirs))
    return _LABELLED_WEIGHT * f_score(ours, theirs) + f_score(*parents)
