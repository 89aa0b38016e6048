"""The reader's network, from the encoder's states on. NumPy runs it and PyTorch trains it, both with this code.

Indices are NumPy arrays, unless `Arithmetic.indexing` names another library. Words are counted without zeros.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

import numpy as np

from ubiu_proj.base.columns import Array, Mask, Nodes, Rows

#: A NumPy array when resolving, and a PyTorch tensor when training.
Tensor = Any
#: The score of what cannot be.
NEVER = -1e4
#: How many words away a parent may be, a mention's first word, and its last.
ARC_REACH, START_REACH, END_REACH = 64, 40, 80
#: How many candidate antecedents get a fine score.
KEPT = 32
#: The widths of an arc's, an edge's and a pair's projections.
ARC, EDGE, COARSE, FINE = 128, 96, 256, 128
#: The values of each thing that the fine score knows of a pair: mentions, words and sentences apart, whether one
#: person speaks both, and whether they have the same word or the same first subword.
_PAIR_FACTS = (18, 21, 12, 3, 4)
PAIR_FEATURES = 64
_FURTHEST = 600
_HEAVY_DROPOUT, _LIGHT_DROPOUT = 0.2, 0.1
_BIAS_SCALE = 10
_CENTRES_AT_ONCE = 128


class Slot(IntEnum):
    """A word anchors at most one mention of each of these kinds. A zero's anchor is its parent."""

    PHRASE = 0
    COORDINATION = 1
    ZERO_SUBJECT = 2
    ZERO_OBJECT = 3
    ZERO_POSSESSOR = 4


class Arithmetic:
    """The few operations that differ between resolving and training."""

    #: The library that indices are worked out with.
    indexing: Any = np

    def tensor(self, values: Array) -> Tensor:
        return values.astype(np.float32, copy=False)

    def numbers(self, values: Tensor) -> Array:
        return values

    def rows(self, table: Tensor, rows: Rows) -> Tensor:
        return table.take(rows, 0)

    def joined(self, parts: Sequence[Tensor], axis: int) -> Tensor:
        return np.concatenate(parts, axis)

    def drop(self, values: Tensor, share: float) -> Tensor:
        return values

    def from_ends(self, states: Tensor, ends: Array, matrix: Tensor, dropout: float) -> Tensor:
        """The states of each word's first and last subword, side by side, times the (outputs, 2 * width) matrix."""
        # Most words are one subword, and need only half the work.
        (first, last), (for_first, for_last) = ends.T, np.split(matrix, 2, 1)
        result, is_long = self.tensor(states[first]) @ (for_first + for_last).T, first != last
        result[is_long] += (self.tensor(states[last[is_long]]) - states[first[is_long]]) @ for_last.T
        return result

    def gelu(self, values: Tensor) -> Tensor:
        """By the usual approximation with tanh, in place where that is possible."""
        result = values * values
        result *= np.float32(0.044715 * np.sqrt(2 / np.pi))
        result += np.float32(np.sqrt(2 / np.pi))
        result *= values
        np.tanh(result, out=result)
        result += 1
        result *= values
        result *= 0.5
        return result


@dataclass
class Places:
    """By mention, what the pair scores know besides its vector. Equal numbers stand for equal values."""

    word: Array
    sentence: Array
    spelling: Array
    first_subword: Array
    #: 0 where it is not known.
    speaker: Array


class Network:
    def __init__(self, weights: Mapping[str, Tensor], do: Arithmetic | None = None) -> None:
        self.weights, self.do = weights, do or Arithmetic()
        self.size: int = weights["slot"].shape[1]

    def bounds(self, states: Tensor) -> Tensor:
        """(subwords, 2): the log-odds that a word begins there, and a sentence."""
        return self._linear("bounds", states)

    def syntax(self, states: Tensor, ends: Array, is_shared: Mask) -> Tensor:
        """(words, size). `ends` is (words, 2): the rows of `states` for a word's first and last subword."""
        return self.do.drop(self.do.gelu(self._word(states, ends, is_shared, slice(self.size))), _HEAVY_DROPOUT)

    def reference(self, states: Tensor, ends: Array, is_shared: Mask) -> Tensor:
        """(words, size): what a word may refer to, before a scheme is added."""
        return self._word(states, ends, is_shared, slice(self.size, None))

    def tags(self, syntax: Tensor) -> Tensor:
        """(words, sum of `Labels.tag_sizes`)"""
        return self._linear("tags", syntax)

    def arcs(self, syntax: Tensor, sentence: Array) -> Tensor:
        """(words, 2 * ARC_REACH + 1): the score of each word nearby as the parent. A root is its own."""
        child, parent = (self._linear("arcs", syntax, _part(number, ARC)) for number in (0, 1))
        return self._nearby(child, parent, self.do.indexing.arange(len(sentence)), sentence, "arc_bias", ARC_REACH)

    def relations(self, syntax: Tensor, parent: Array) -> Tensor:
        below, above = (self._linear("arcs", syntax, _part(number, ARC)) for number in (2, 3))
        above = self.do.rows(above, parent)
        return self._linear("relation", self.do.gelu(self.do.joined([below, above, below * above], 1)))

    def in_scheme(self, reference: Tensor, scheme: Array) -> Tensor:
        """`scheme` has one row for all words, or one for each."""
        return reference + self.do.rows(self.weights["scheme"], scheme)

    def mention_scores(self, words: Tensor) -> Tensor:
        """(words, slots) log-odds. Here and below, `words` come from `in_scheme`."""
        return self._linear("is_mention", self.do.drop(self.do.gelu(words), _HEAVY_DROPOUT))

    def mentions(self, words: Tensor, anchor: Nodes, slot: Array) -> Tensor:
        """(mentions, size)"""
        do = self.do
        hidden = do.drop(do.gelu(do.rows(words, anchor) + do.rows(self.weights["slot"], slot)), _HEAVY_DROPOUT)
        return do.drop(do.gelu(self._linear("mention.2", hidden)), _HEAVY_DROPOUT)

    def types(self, mentions: Tensor) -> Tensor:
        return self._linear("kind", mentions)

    def edges(self, mentions: Tensor, words: Tensor, sentence: Array, anchor: Nodes) -> tuple[Tensor, Tensor]:
        """The scores of first words, from START_REACH before the anchor, and of last words, from the anchor on."""
        queries, keys = self._linear("edge_queries", mentions), self._linear("edge_keys", self.do.gelu(words))
        return (
            self._nearby(queries[:, :EDGE], keys[:, :EDGE], anchor, sentence, "start_bias", START_REACH),
            self._nearby(queries[:, EDGE:], keys[:, EDGE:], anchor, sentence, "end_bias", 0),
        )

    def coarse_sides(self, mentions: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Each mention as an anaphor and as an antecedent, whose product is a pair's affinity; and its slopes."""
        sides = self._linear("coarse", mentions)
        return sides[:, :COARSE] / COARSE**0.5, sides[:, COARSE:], self._linear("slopes", mentions)

    def coarse(self, affinity: Tensor, slopes: Tensor, places: Places, later: Rows, earlier: Rows) -> Tensor:
        """The log-weight of each pair, where having no antecedent has 0. `slopes` are those of `later`.

        The two index arrays may be a column and a row, for all their pairs.
        """
        tensor, xp = self.do.tensor, self.do.indexing
        far = tensor(xp.log1p(xp.asarray((later - earlier).clip(0, _FURTHEST), dtype=xp.float32)))
        same, alike = (tensor(fact) for fact in _likeness(places, later, earlier))
        base, by_distance, if_same, if_same_by_distance, if_alike = (slopes[..., n] for n in range(5))
        repeated = same * (if_same + if_same_by_distance * far) + alike * if_alike
        return affinity + base + (by_distance - 1) * far + repeated

    def fine(self, mentions: Tensor, later: Rows, earlier: Rows, features: Array) -> Tensor:
        """What to add to each pair's coarse score. `features` come from `pair_features`."""
        do = self.do
        as_later, as_earlier, left, right = (self._linear("fine", mentions, _part(n, FINE)) for n in range(4))
        hidden = self._linear("product", do.rows(left, later) * do.rows(right, earlier))
        hidden = hidden + do.rows(as_later, later) + do.rows(as_earlier, earlier)
        hidden = do.drop(do.gelu(hidden + self._linear("pair_features", do.tensor(features))), _LIGHT_DROPOUT)
        return self._linear("pair.4", do.gelu(self._linear("pair.2", hidden)))[:, 0]

    def _word(self, states: Tensor, ends: Array, is_shared: Mask, half: slice) -> Tensor:
        """A word `is_shared` if it begins within the subword before it, as the *n't* of *isn't* may."""
        vectors = self.do.from_ends(states, ends, self.weights["word.weight"][half], _HEAVY_DROPOUT)
        bias, if_shared = self.weights["word.bias"][half], self.weights["shared"][half]
        return vectors + bias + self.do.tensor(is_shared[:, None]) * if_shared

    def _linear(self, name: str, inputs: Tensor, outputs: slice = slice(None)) -> Tensor:
        return inputs @ self.weights[f"{name}.weight"][outputs].T + self.weights[f"{name}.bias"][outputs]

    def _nearby(self, queries: Tensor, keys: Tensor, centre: Array, sentence: Array, bias: str, before: int) -> Tensor:
        """For each centre, the scores of the words from `before` ahead of it. Those of other sentences get NEVER."""
        by_offset, xp, parts = self.weights[bias], self.do.indexing, []
        wanted = centre[:, None] + xp.arange(len(by_offset)) - before
        near = wanted.clip(0, len(sentence) - 1)
        for start in range(0, len(centre), _CENTRES_AT_ONCE):
            rows = slice(start, start + _CENTRES_AT_ONCE)
            low, high = int(near[rows].min()), int(near[rows].max()) + 1
            cells = (xp.arange(len(near[rows]))[:, None] * (high - low) + near[rows] - low).ravel()
            parts.append(self.do.rows((queries[rows] @ keys[low:high].T).reshape(-1), cells))
        scores = self.do.joined(parts, 0).reshape(near.shape) / keys.shape[1] ** 0.5 + _BIAS_SCALE * by_offset
        return scores + NEVER * self.do.tensor((near != wanted) | (sentence[near] != sentence[centre, None]))


def pair_features(places: Places, later: Rows, earlier: Rows, xp: Any = np) -> Array:
    """(pairs, PAIR_FEATURES) zeros and ones. `xp` is the library of the indices."""
    speakers = places.speaker[later], places.speaker[earlier]
    same, alike = _likeness(places, later, earlier)
    gaps = (
        later - earlier,
        places.word[later] - places.word[earlier],
        places.sentence[later] - places.sentence[earlier],
    )
    facts = [
        *(xp.asarray(2 * xp.log2(gap.clip(0) + 1), dtype=xp.int64) for gap in gaps),
        xp.where((speakers[0] > 0) & (speakers[1] > 0), 1 + (speakers[0] == speakers[1]), 0),
        2 * same + alike,
    ]
    features, start = xp.zeros((len(later), PAIR_FEATURES), dtype=xp.float32), 0
    for fact, values in zip(facts, _PAIR_FACTS, strict=True):
        features[xp.arange(len(later)), start + fact.clip(max=values - 1)] = 1
        start += values
    return features


def _likeness(places: Places, later: Rows, earlier: Rows) -> tuple[Array, Array]:
    return (
        places.spelling[later] == places.spelling[earlier],
        places.first_subword[later] == places.first_subword[earlier],
    )


def _part(number: int, width: int) -> slice:
    return slice(number * width, (number + 1) * width)
