"""From heads to spans."""

import numpy as np

from ubiu_proj.base.columns import Array, Mask, Nodes, Rows, ranges
from ubiu_proj.base.compiling import in_place
from ubiu_proj.mentions.tables import Edges, Mentions
from ubiu_proj.text.batch import Batch
from ubiu_proj.text.document import Mention

_NEAR = 2
_FURTHEST = 120
_LEVELS_BELOW = 2


def candidate_edges(mentions: Mentions) -> Edges:
    """Words next to the head, and words that end a phrase at most two levels below it."""
    batch, head = mentions.batch, mentions.head
    subtree = batch.phrases.subtree
    overt = ~batch.is_zero[head]
    low = np.maximum(np.minimum(subtree[0, head], head - _NEAR), head - _FURTHEST)
    high = np.minimum(np.maximum(subtree[1, head] + 1, head + _NEAR), head + _FURTHEST)
    low = np.where(overt, np.maximum(low, batch.sentence_start[mentions.sentence]), head)
    high = np.where(overt, np.minimum(high, batch.sentence_start[mentions.sentence + 1] - 1), head)
    starts, ends = np.stack([low, head], 1).ravel(), np.stack([head, high], 1).ravel()
    group, node = ranges(starts, ends + 1)
    mention, is_right = group // 2, group % 2 == 1
    its_head = head[mention]

    # How high a phrase ends at each word, or begins right beyond it.
    level = np.full((2, len(batch)), len(batch))
    content = np.flatnonzero(~batch.flag("punctuation") & ~batch.is_zero)
    for side in (0, 1):
        np.minimum.at(level[side], subtree[side, content], batch.depth[content])
    left = np.minimum(level[0], np.append(len(batch), level[1, :-1]))
    right = np.minimum(level[1], np.append(level[0, 1:], len(batch)))
    right[1:] = np.where(batch.flag("punctuation")[1:], np.minimum(right[1:], level[1, :-1]), right[1:])
    high_enough = np.where(is_right, right[node], left[node]) <= batch.depth[its_head] + _LEVELS_BELOW
    keep = (node == its_head) | (((np.abs(node - its_head) <= _NEAR) | high_enough) & ~batch.is_zero[node])
    return Edges(mentions, mention[keep], is_right[keep], node[keep])


def with_clean_edges(batch: Batch, span: Array, kept: Array) -> Array:
    """(2, mentions) spans without loose words at their edges, and with the mate of a quotation mark or a bracket.

    `kept` has the first and the last word that each span must keep.
    """
    first = span[0] + (batch.flag("leading")[span[0]] & (span[0] < kept[0]))
    last = span[1] - (batch.flag("trailing")[span[1]] & (span[1] > kept[1]))
    is_mark = np.append(batch.flag("paired_mark"), False)
    marks_before = np.append(0, np.cumsum(is_mark))
    lacks_mate = (marks_before[last + 1] - marks_before[first]) % 2 == 1
    before, after = batch.step("prev", first), batch.step("next", last)
    grows_right = lacks_mate & is_mark[after]
    grows_left = lacks_mate & is_mark[before] & ~grows_right
    return np.array([np.where(grows_left, before, first), np.where(grows_right, after, last)])


def spanned_mentions(mentions: Mentions, span: Array) -> dict[int, Mention]:
    """By row, the mentions of the documents, with spans that are well nested and all different."""
    span = np.array(span, order="C")
    shortest_first = np.argsort(span[1] - span[0], kind="stable")
    nodes, kept = len(mentions.batch), np.ones(len(mentions), bool)
    _untangle(mentions.head, span, shortest_first, kept, np.full(nodes, -1), np.zeros(nodes, bool))
    rows = np.flatnonzero(kept)
    local = (np.array([*span, mentions.head]) - mentions.batch.document_start[mentions.document])[:, rows]
    return {
        row: Mention(tuple(range(first, last + 1)), head)
        for row, first, last, head in zip(rows.tolist(), *local.tolist(), strict=True)
    }


@in_place(from_length=5000)
def _untangle(head: Nodes, span: Array, shortest_first: Rows, kept: Mask, outermost: Array, is_a_span: Mask) -> None:
    """Widen spans until none cross, and make equal ones differ.

    Short spans are placed first, and each later one grows to hold the placed spans that its edges fall in. Of two
    equal spans, the earlier shrinks to its head if that word is free, else the later does, else the later is dropped.
    By word, `outermost` gets the widest placed span over it, and `is_a_span` whether it is a placed span by itself.
    """
    for row in shortest_first:
        first, last = span[0, row], span[1, row]
        if outermost[first] >= 0:
            first = span[0, outermost[first]]
        if outermost[last] >= 0:
            last = span[1, outermost[last]]
        span[0, row], span[1, row] = first, last
        twin = outermost[first]
        if twin >= 0 and span[1, twin] == last:
            if first < last and not is_a_span[head[twin]]:
                _shrink(head, twin, span, is_a_span)
            else:
                kept[row] = first < last and not is_a_span[head[row]]
                _shrink(head, row, span, is_a_span)
                continue
        is_a_span[first] |= first == last
        outermost[first : last + 1] = row


@in_place(from_length=20_000, inline="always")
def _shrink(head: Nodes, row: int, span: Array, is_a_span: Mask) -> None:
    span[0, row] = span[1, row] = head[row]
    is_a_span[head[row]] = True
