"""A vector for each node: the mean of its subwords' states."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ubiu_proj.base.columns import Array, Nodes, rank_in_run, run_starts
from ubiu_proj.base.progress import progress
from ubiu_proj.base.threads import thread_count
from ubiu_proj.encoding.encoder import Encoder
from ubiu_proj.text.words import Words

_WINDOW, _CONTEXT = 400, 64
_MOST_SUBWORDS_A_WORD = 12
_CLOSING = frozenset(".,;:!?)]")


class Window(NamedTuple):
    ids: Array
    #: For each subword, the node whose vector it goes into, or -1 for context.
    node: Nodes


def node_vectors(words: Words, encoder: Encoder) -> Array:
    """(nodes, width). A zero gets its parent's vector."""
    vectors = np.zeros((len(words), encoder.width), np.float16)

    def fill(window: Window) -> None:
        states, node = encoder.states(window.ids)[window.node >= 0], window.node[window.node >= 0]
        starts = run_starts(node)
        sizes, sums = np.diff(starts, append=len(node)), states[starts]
        for step in range(1, int(sizes.max())):
            sums[sizes > step] += states[starts[sizes > step] + step]
        vectors[node[starts]] = sums / sizes[:, None].astype(np.float32)

    windows = list(_windows(words, encoder))
    with ThreadPoolExecutor(thread_count()) as pool:
        list(progress(pool.map(fill, windows), "reading", len(windows), "window"))
    zeros = np.flatnonzero(words.is_zero & (words.parent >= 0))
    vectors[zeros] = vectors[words.parent[zeros]]
    return vectors


def _windows(words: Words, encoder: Encoder) -> Iterator[Window]:
    """Windows end at sentences where they can, and never cross documents."""
    ids, node = _subwords_of(words, encoder)
    size = min(_WINDOW, encoder.longest) - 2
    context = _CONTEXT * size // _WINDOW
    word_starts, sentence_starts = run_starts(node), run_starts(words.sentence[node])
    for first, last in pairwise([*run_starts(words.document[node]).tolist(), len(node)]):
        done = first
        while done < last:
            start = max(first, int(word_starts[np.searchsorted(word_starts, done - context)]))
            end = min(last, start + size)
            if end < last:
                at_sentence, at_word = (
                    int(s[np.searchsorted(s, end, "right") - 1]) for s in (sentence_starts, word_starts)
                )
                end = at_sentence if at_sentence > done + size // 3 else at_word
            owner = np.concatenate([np.full(done - start, -1), node[done:end]])
            yield Window(ids[start:end], owner)
            done = end


def _subwords_of(words: Words, encoder: Encoder) -> tuple[Array, Array]:
    """All subwords, and the node of each. Sentences are read as they are written, with their own spacing."""
    form = words.column("form")
    tight = np.append(False, words.column("misc").test(lambda misc: "SpaceAfter=No" in misc)[:-1])
    # Corpora that do not record spacing have a space before every mark, as no real text does.
    spaces = np.where(tight | form.test(_CLOSING.__contains__), "", " ")
    overt = np.flatnonzero(~words.is_zero)
    forms, spaces = form[overt].strings(), spaces[overt].tolist()
    ids: list[int] = []
    nodes = [overt[:0]]
    for start, end in pairwise([*run_starts(words.sentence[overt]).tolist(), len(overt)]):
        pieces = [forms[start], *map(str.__add__, spaces[start + 1 : end], forms[start + 1 : end])]
        ((subwords, offsets, _),) = encoder.vocabulary.tokeniser.cut(["".join(pieces)])
        last_letters = np.array(offsets, int).reshape(-1, 2)[:, 1]
        place = np.searchsorted(np.cumsum(list(map(len, pieces))), last_letters)
        ids += subwords
        nodes.append(overt[start + np.minimum(place, end - start - 1)])
    node = np.concatenate(nodes)
    kept = rank_in_run(node) < _MOST_SUBWORDS_A_WORD
    return np.array(ids, np.int64)[kept], node[kept]
