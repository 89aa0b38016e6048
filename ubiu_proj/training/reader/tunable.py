"""The encoder in PyTorch, with low-rank changes that training can tune (Hu et al. 2021, LoRA)."""

import math
from collections.abc import Sequence
from itertools import accumulate

import numpy as np
import torch
from torch.nn import functional

from ubiu_proj.base.columns import Array
from ubiu_proj.encoding.checkpoint import CHANGE_SCALE, PRODUCTS, Changes, Checkpoint, Pretrained
from ubiu_proj.encoding.vocabulary import load_vocabulary
from ubiu_proj.encoding.windows import LONGEST_WINDOW, windows
from ubiu_proj.reader.network import Tensor
from ubiu_proj.training.reader.losses import Training

_RANK, _DROPOUT = 32, 0.1
#: By device: windows are padded to a multiple of this, so that those of one size can attend in one call.
_PADDING = {"cpu": 1, "cuda": 64}


class _Layout:
    """The windows of some texts, end to end and in order of their padded size."""

    def __init__(self, lengths: Sequence[int], longest: int, padding: int) -> None:
        total, starts = sum(lengths), accumulate(lengths, initial=0)
        cuts = [(at, cut) for at, length in zip(starts, lengths, strict=False) for cut in windows(length, longest)]
        sizes = np.array([cut.end - cut.start + 2 for _, cut in cuts])
        padded = np.array([min(longest, padding * math.ceil(size / padding)) for size in sizes])
        order = np.argsort(padded, kind="stable")
        #: By place in the layout: its subword, where the two end marks follow the texts', and its place in its window.
        self.subword = np.full(padded.sum(), total + 1)
        self.place = np.concatenate([np.arange(size) for size in padded[order]])
        #: By subword: the place that gives its state.
        self.source = np.zeros(total, np.int64)
        for window, opening in zip(order, np.flatnonzero(self.place == 0), strict=True):
            at, (start, first, last, end) = cuts[window]
            self.subword[opening : opening + 1 + end - start] = np.append(total, np.arange(at + start, at + end))
            self.source[at + first : at + last] = opening + 1 + np.arange(first - start, last - start)
        #: For each padded size, (windows, size): what is no padding.
        self.groups = [np.arange(size) < sizes[padded == size, None] for size in np.unique(padded)]


class FixedEncoder:
    """With its changes merged in."""

    def __init__(self, checkpoint: Checkpoint, changes: Changes, do: Training) -> None:
        self.pretrained, self._do = Pretrained(checkpoint), do
        vocabulary = load_vocabulary(checkpoint)
        self._end_marks = do.indices(np.array([vocabulary.opening, vocabulary.closing]))
        self._places = do.tensor(vocabulary.places)
        self.embeddings = torch.as_tensor(self.pretrained.subwords(), device=do.device).half()
        layers = [f"layers.{number}" for number in range(self.pretrained.layers)]
        self._products = [f"{layer}.{product}" for layer in layers for product in PRODUCTS]
        norms = ["norm", *(f"{layer}.{norm}" for layer in layers for norm in ("norm1", "norm2"))]
        names = (f"{module}.{part}" for module in self._products + norms for part in ("weight", "bias"))
        self._weights = {name: do.tensor(self.pretrained.weight(name, changes)) for name in names}

    def read(self, ids: Tensor, lengths: Sequence[int]) -> Tensor:
        """(subwords, width) for texts that lie end to end, from the same windows as `Encoder.read`."""
        do, longest = self._do, min(LONGEST_WINDOW, len(self._places))
        layout = _Layout(lengths, longest, _PADDING[do.device])
        masks = [torch.as_tensor(group, device=do.device) for group in layout.groups]
        source, subwords = do.indices(layout.source), do.rows(torch.cat([ids, self._end_marks]), layout.subword)
        states = self._normalise(self.embeddings[subwords] + do.rows(self._places, layout.place), "norm")
        for layer in range(self.pretrained.layers):
            states = self._layer(states, masks, f"layers.{layer}")
        return states.index_select(0, source)

    def _layer(self, states: Tensor, masks: list[Tensor], name: str) -> Tensor:
        groups = self._product(states, f"{name}.qkv").split([mask.numel() for mask in masks])
        mixed = torch.cat(list(map(self._attend, groups, masks)))
        attended = self._do.drop(self._product(mixed, f"{name}.out"), _DROPOUT)
        states = self._normalise(states + attended, f"{name}.norm1")
        inner = functional.gelu(self._product(states, f"{name}.wide"))
        return self._normalise(
            states + self._do.drop(self._product(inner, f"{name}.narrow"), _DROPOUT), f"{name}.norm2"
        )

    def _attend(self, packed: Tensor, mask: Tensor) -> Tensor:
        sides = packed.view(*mask.shape, 3, self.pretrained.attention_heads, -1).unbind(2)
        query, key, value = (side.transpose(1, 2) for side in sides)
        mixed = functional.scaled_dot_product_attention(query, key, value, mask[:, None, None])
        return mixed.transpose(1, 2).reshape(len(packed), -1)

    def _product(self, states: Tensor, name: str) -> Tensor:
        return functional.linear(states, self._weights[f"{name}.weight"], self._weights[f"{name}.bias"])

    def _normalise(self, states: Tensor, name: str) -> Tensor:
        scale, shift = (self._weights[f"{name}.{part}"] for part in ("weight", "bias"))
        return functional.layer_norm(states, scale.shape, scale, shift, self.pretrained.epsilon)


class TunableEncoder(FixedEncoder):
    def __init__(self, checkpoint: Checkpoint, changes: Changes, do: Training, rng: np.random.Generator) -> None:
        super().__init__(checkpoint, {}, do)
        start: dict[str, Array] = {name: do.numbers(v) for name, v in self._weights.items() if v.ndim == 1}
        for name in self._products:
            outputs, inputs = self._weights[f"{name}.weight"].shape
            start[f"{name}.down"] = rng.normal(0, (3 * inputs) ** -0.5, (_RANK, inputs))
            start[f"{name}.up"] = np.zeros((outputs, _RANK))
        self.changes = {
            name: do.tensor(np.array(v, np.float32)).requires_grad_() for name, v in (start | dict(changes)).items()
        }
        self._weights |= self.changes

    def _product(self, states: Tensor, name: str) -> Tensor:
        down, up = (self.changes[f"{name}.{part}"] for part in ("down", "up"))
        return torch.addmm(super()._product(states, name), functional.linear(states, down), CHANGE_SCALE * up.T)
