"""From heads to spans."""

import numpy as np

from ..columns import Array, ranges
from ..compiling import compiled
from ..document import Mention
from ..mentions import Edges, Mentions

_NEAR = 2
_FURTHEST = 120


def candidate_edges(mentions: Mentions) -> Edges:
    """Words next to the head, and words that end a phrase at most two levels below it."""
    text, head = mentions.text, mentions.head
    subtree = text.phrases.subtree
    overt = ~text.is_zero[head]
    low = np.maximum(np.minimum(subtree[0, head], head - _NEAR), head - _FURTHEST)
    high = np.minimum(np.maximum(subtree[1, head] + 1, head + _NEAR), head + _FURTHEST)
    low = np.where(overt, np.maximum(low, text.sentence_start[mentions.sentence]), head)
    high = np.where(overt, np.minimum(high, text.sentence_start[mentions.sentence + 1] - 1), head)
    starts, ends = np.stack([low, head], 1).ravel(), np.stack([head, high], 1).ravel()
    group, node = ranges(starts, ends + 1)
    mention, is_right = group // 2, group % 2 == 1
    own = head[mention]

    # How high a phrase ends at each word, or begins right beyond it.
    level = np.full((2, len(text)), len(text))
    content = np.flatnonzero(~text.flag("punctuation") & ~text.is_zero)
    for side in (0, 1):
        np.minimum.at(level[side], subtree[side, content], text.depth[content])
    left = np.minimum(level[0], np.append(len(text), level[1, :-1]))
    right = np.minimum(level[1], np.append(level[0, 1:], len(text)))
    right[1:] = np.where(text.flag("punctuation")[1:], np.minimum(right[1:], level[1, :-1]), right[1:])
    high_enough = np.where(is_right, right[node], left[node]) <= text.depth[own] + 2
    keep = (node == own) | (((np.abs(node - own) <= _NEAR) | high_enough) & ~text.is_zero[node])
    return Edges(mentions, mention[keep], is_right[keep], node[keep])


def spanned_mentions(mentions: Mentions, span: Array) -> dict[int, Mention]:
    """By row, the mentions of the documents, with spans that are well nested and all different."""
    span = np.array(span, order="C")
    rows = np.flatnonzero(_untangle(mentions.head, span, len(mentions.text)))
    local = (np.array([*span, mentions.head]) - mentions.text.document_start[mentions.document])[:, rows]
    return {
        row: Mention(tuple(range(first, last + 1)), head)
        for row, first, last, head in zip(rows.tolist(), *local.tolist(), strict=True)
    }


@compiled()
def _untangle(head: Array, span: Array, nodes: int) -> Array:
    """Widen spans in place until none cross, and make equal ones differ. Returns which could be kept."""
    widest = np.full(nodes, -1)
    has_own_word = np.zeros(nodes, np.bool_)
    kept = np.ones(len(head), np.bool_)
    for row in np.argsort(span[1] - span[0], kind="mergesort"):
        first, last = span[0, row], span[1, row]
        if widest[first] >= 0:
            first = span[0, widest[first]]
        if widest[last] >= 0:
            last = span[1, widest[last]]
        twin = widest[first]
        span[0, row], span[1, row] = first, last
        if twin >= 0 and span[1, twin] == last:
            shrunk = twin if first < last and not has_own_word[head[twin]] else row
            kept[shrunk] = first < last and not has_own_word[head[shrunk]]
            span[0, shrunk] = span[1, shrunk] = head[shrunk]
            has_own_word[head[shrunk]] = True
            if shrunk == row:
                continue
        has_own_word[first] |= first == last
        widest[first : last + 1] = row
    return kept
