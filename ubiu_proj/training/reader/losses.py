"""How wrong the network is on a stretch. Each loss is a sum over words or mentions."""

from collections.abc import Sequence

import numpy as np
import torch
from torch.nn import functional

from ubiu_proj.base.columns import Array, Mask, Nodes, Rows
from ubiu_proj.mentions.labelling import Labelled
from ubiu_proj.reader.network import ARC_REACH, NEVER, START_REACH, Arithmetic, Network, Slot, Tensor, pair_features
from ubiu_proj.reader.stored import Labels
from ubiu_proj.scorers.reading.antecedents import best_cells
from ubiu_proj.training.reader.texts import UNKNOWN, Stretch

#: The weight of each loss. Those over mentions are the larger for there being fewer mentions than words.
_BOUNDS, _UPOS, _FEATURE, _ARCS, _RELATIONS = 1.5, 0.5, 0.15, 0.5, 0.5
_MENTIONS, _EDGES, _TYPES, _COARSE, _FINE = 2.0, 0.9, 0.3, 1.3, 4.0
#: From these log-odds on, a false mention competes with the true ones, as it will when resolving.
RIVAL = -2.0
#: The order of one word's mentions in a text: zeros stand before it, and a coordination before its first conjunct.
SLOT_ORDER = np.array([Slot.ZERO_SUBJECT, Slot.ZERO_OBJECT, Slot.ZERO_POSSESSOR, Slot.COORDINATION, Slot.PHRASE])
_DROPOUT_STEPS = 256


class Training(Arithmetic):
    def __init__(self, device: str, rng: np.random.Generator | None) -> None:
        """Without `rng` there is no dropout."""
        self.device, self._rng = device, rng

    def tensor(self, values: Array) -> Tensor:
        return torch.as_tensor(values, device=self.device).float()

    def indices(self, values: Array) -> Tensor:
        return torch.as_tensor(values, device=self.device).long()

    def numbers(self, values: Tensor) -> Array:
        return values.detach().float().cpu().numpy()

    def rows(self, table: Tensor, rows: Rows) -> Tensor:
        return table.index_select(0, self.indices(rows))

    def joined(self, parts: Sequence[Tensor], axis: int) -> Tensor:
        return torch.cat(list(parts), axis)

    def gelu(self, values: Tensor) -> Tensor:
        return functional.gelu(values)

    def from_ends(self, states: Tensor, ends: Array, matrix: Tensor, dropout: float) -> Tensor:
        return self.drop(self.rows(states, ends.ravel()).reshape(len(ends), -1), dropout) @ matrix.T

    def drop(self, values: Tensor, share: float) -> Tensor:
        if self._rng is None:
            return values
        if self.device != "cpu":
            return functional.dropout(values, share)
        # Random bytes are several times as fast as PyTorch's own dropout on a processor.
        noise = np.frombuffer(self._rng.bytes(values.numel()), np.uint8).reshape(values.shape)
        return values * self.tensor((noise >= _DROPOUT_STEPS * share).view(np.uint8)).mul_(1 / (1 - share))


class Losses:
    def __init__(self, network: Network, do: Training, labels: Labels, with_syntax: bool) -> None:
        self._network, self._do, self._labels, self._with_syntax = network, do, labels, with_syntax

    def of(self, stretch: Stretch, states: Tensor) -> Tensor:
        """`states` are those of the stretch's subwords."""
        inputs = states, stretch.column("ends") - stretch.subwords.start, stretch.column("is_shared")
        total = states.new_zeros((), dtype=torch.float32)
        if self._with_syntax:
            total += _BOUNDS * self._binary(self._network.bounds(states), stretch.text.bounds[stretch.subwords])
            total += self._syntax(stretch, self._network.syntax(*inputs))
        if stretch.text.labelled is not None:
            words = self._network.in_scheme(self._network.reference(*inputs), np.array([stretch.scheme]))
            total += self._reference(stretch, words)
        return total * stretch.text.weight

    def _syntax(self, stretch: Stretch, vectors: Tensor) -> Tensor:
        network, tags, parent = self._network, stretch.column("tags"), stretch.column("parent")
        words = np.arange(len(parent))
        is_known, parent = parent != UNKNOWN, (parent - stretch.words.start).clip(0)
        upos, *features = network.tags(vectors).split(self._labels.tag_sizes, 1)
        total = _UPOS * self._choice(upos, tags[:, 0])
        total += _FEATURE * sum(map(self._choice, features, tags[:, 1:].T))
        arcs = network.arcs(vectors, stretch.places(words).sentence)
        total += _ARCS * self._nearby(arcs, parent - words + ARC_REACH, is_known)
        return total + _RELATIONS * self._choice(network.relations(vectors, parent), stretch.column("relation"))

    def _reference(self, stretch: Stretch, words: Tensor) -> Tensor:
        network, labelled = self._network, stretch.text.labelled
        scores, is_true = network.mention_scores(words), stretch.column("entity") != UNKNOWN
        is_known = (labelled == Labelled.ALL) | (is_true & (labelled != Labelled.PRONOUNS))
        total = _MENTIONS * self._binary(scores, np.where(is_known, is_true, UNKNOWN))
        is_rival = (self._do.numbers(scores) > RIVAL) & (labelled != Labelled.PRONOUNS)
        anchor, place = np.nonzero((is_true | is_rival)[:, SLOT_ORDER])
        slot = SLOT_ORDER[place]
        if len(anchor) < 2:
            return total
        mentions, sentence = network.mentions(words, anchor, slot), stretch.places(np.arange(len(words))).sentence
        first, last = (stretch.column(name)[anchor, slot] - stretch.words.start for name in ("first_word", "last_word"))
        has_span = is_true[anchor, slot] & (slot <= Slot.COORDINATION) & (labelled != Labelled.PRONOUNS)
        starts, ends = network.edges(mentions, words, sentence, anchor)
        total += _EDGES * self._nearby(starts, first - anchor + START_REACH, has_span)
        total += _EDGES * self._nearby(ends, last - anchor, has_span)
        total += _TYPES * self._choice(network.types(mentions), stretch.column("type")[anchor, slot])
        return total + self._antecedents(stretch, mentions, anchor, stretch.column("entity")[anchor, slot])

    def _antecedents(self, stretch: Stretch, mentions: Tensor, anchor: Nodes, entity: Array) -> Tensor:
        network, do, places = self._network, self._do, stretch.places(anchor)
        later, earlier = np.arange(len(anchor))[:, None], np.arange(len(anchor))
        asking, asked, slopes = network.coarse_sides(mentions)
        coarse = network.coarse(asking @ asked.T, slopes[:, None], places, later, earlier).float()
        coarse = coarse + NEVER * do.tensor(earlier >= later)
        is_right = (earlier < later) & (entity[later] == entity) & (entity != UNKNOWN)
        # Where only some entities are labelled, nothing is known of the others' mentions.
        is_asked = (entity != UNKNOWN) | (stretch.text.labelled in (Labelled.ALL, Labelled.CHAINS))
        is_new = ~is_right.any(1)
        total = _COARSE * self._any_right(coarse, is_right, is_new, is_asked)
        anaphor, antecedent = best_cells(do.numbers(coarse))
        if not len(anaphor):
            return total
        fine = network.fine(mentions, anaphor, antecedent, pair_features(places, anaphor, antecedent)).float()
        fine = fine + do.rows(coarse.reshape(-1), anaphor * len(anchor) + antecedent)
        column = np.arange(len(anaphor)) - np.searchsorted(anaphor, anaphor)
        table = fine.new_full((len(anchor), column.max() + 1), NEVER).index_put(
            (do.indices(anaphor), do.indices(column)), fine
        )
        is_kept_right = np.zeros(table.shape, bool)
        is_kept_right[anaphor, column] = is_right[anaphor, antecedent]
        return total + _FINE * self._any_right(table, is_kept_right, is_new, is_asked)

    def _any_right(self, scores: Tensor, is_right: Mask, is_new: Mask, is_asked: Mask) -> Tensor:
        """Any true antecedent will do. A mention that `is_new` has none, which scores 0."""
        scores, is_right = functional.pad(scores, (1, 0)), np.column_stack([is_new, is_right])
        losses = scores.logsumexp(1) - (scores + NEVER * self._do.tensor(~is_right)).logsumexp(1)
        return (losses * self._do.tensor(is_asked & is_right.any(1))).sum()

    def _nearby(self, scores: Tensor, target: Array, is_known: Mask) -> Tensor:
        """A target out of the network's reach is not learned."""
        within = target.clip(0, scores.shape[1] - 1)
        is_possible = self._do.numbers(scores)[np.arange(len(target)), within] > NEVER / 2
        return self._choice(scores, np.where(is_known & (within == target) & is_possible, target, UNKNOWN))

    def _choice(self, scores: Tensor, target: Array) -> Tensor:
        return functional.cross_entropy(scores.float(), self._do.indices(target), reduction="sum")

    def _binary(self, scores: Tensor, target: Array) -> Tensor:
        truth, weight = self._do.tensor(target.clip(0)), self._do.tensor(target != UNKNOWN)
        return functional.binary_cross_entropy_with_logits(scores.float(), truth, weight, reduction="sum")
