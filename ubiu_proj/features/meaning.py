"""Features from an encoder's vectors, which only the neural scorer has."""

from collections.abc import Iterator

import numpy as np

from ubiu_proj.base.columns import Array
from ubiu_proj.base.errors import UsageError
from ubiu_proj.features.registry import PAIR
from ubiu_proj.mentions.tables import Mentions, Pairs
from ubiu_proj.text.batch import Batch

_REACH = 4
_AT_ONCE, _ANAPHORS = 256, 192


def word_vectors(batch: Batch) -> Array:
    if batch.vectors is None:
        raise UsageError("the configuration compares meanings, which needs scorer.kind = 'neural'")
    return batch.vectors


def phrase_vectors(mentions: Mentions) -> Array:
    """The mean over the words of each phrase that are near its head."""
    if "phrase_vector" not in mentions.features:
        vectors = word_vectors(mentions.batch)
        means = np.empty((len(mentions), vectors.shape[1]), np.float16)
        first, last = np.clip(mentions.span, mentions.head - _REACH, mentions.head + _REACH)
        for start in range(0, len(mentions), _AT_ONCE):
            low, high = first[start : start + _AT_ONCE, None], last[start : start + _AT_ONCE, None]
            nodes = np.unique(np.minimum(low + np.arange(2 * _REACH + 1), high))
            inside = (((nodes >= low) & (nodes <= high)) / (high - low + 1)).astype(np.float32)
            means[start : start + _AT_ONCE] = inside @ vectors[nodes].astype(np.float32)
        mentions.features["phrase_vector"] = means
    return np.asarray(mentions.features["phrase_vector"])


def unit(vectors: Array) -> Array:
    vectors = vectors.astype(np.float32)
    return vectors / np.maximum(np.sqrt(np.einsum("ij,ij->i", vectors, vectors)), 1e-6)[:, None]


def pair_blocks(pairs: Pairs) -> Iterator[tuple[slice, tuple[Array, Array], tuple[Array, Array]]]:
    """Runs of pairs, each with its distinct antecedents and anaphors, and every pair's place among them."""
    cuts = np.unique(np.searchsorted(pairs.anaphor, np.arange(0, len(pairs.mentions) + _ANAPHORS, _ANAPHORS))).tolist()
    for rows in map(slice, cuts, cuts[1:]):
        earlier, later = (np.unique(side[rows], return_inverse=True) for side in (pairs.antecedent, pairs.anaphor))
        yield rows, earlier, later


def _likeness(pairs: Pairs, vectors: Array, row_of: Array) -> Array:
    """The cosine, in steps of 0.05."""
    likeness = np.empty(len(pairs), np.int8)
    for rows, (earlier, a), (later, b) in pair_blocks(pairs):
        likeness[rows] = np.round(20 * (unit(vectors[row_of[earlier]]) @ unit(vectors[row_of[later]]).T)[a, b])
    return np.maximum(likeness, 0)


@PAIR.add
def context_head_likeness(pairs: Pairs) -> Array:
    """how alike their heads are in meaning"""
    return _likeness(pairs, word_vectors(pairs.mentions.batch), pairs.mentions.head)


@PAIR.add
def context_phrase_likeness(pairs: Pairs) -> Array:
    """how alike their phrases are in meaning"""
    return _likeness(pairs, phrase_vectors(pairs.mentions), np.arange(len(pairs.mentions)))
