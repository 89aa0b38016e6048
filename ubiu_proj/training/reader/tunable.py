"""The encoder in PyTorch, with low-rank changes that training can tune (Hu et al. 2021, LoRA)."""

from collections.abc import Iterator, Sequence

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


class TunableEncoder:
    def __init__(self, checkpoint: Checkpoint, changes: Changes, do: Training, rng: np.random.Generator) -> None:
        self._pretrained, self._vocabulary, self._do = Pretrained(checkpoint), load_vocabulary(checkpoint), do
        layers = [f"layers.{number}" for number in range(self._pretrained.layers)]
        products = [f"{layer}.{product}" for layer in layers for product in PRODUCTS]
        norms = ["norm", *(f"{layer}.{norm}" for layer in layers for norm in ("norm1", "norm2"))]
        self._matrices = {name: do.tensor(self._pretrained.weight(f"{name}.weight", {})) for name in products}
        vectors = [*(f"{name}.bias" for name in products + norms), *(f"{name}.weight" for name in norms)]
        start = {name: self._pretrained.weight(name, {}) for name in vectors}
        for name, matrix in self._matrices.items():
            outputs, inputs = matrix.shape
            start[f"{name}.down"] = rng.normal(0, (3 * inputs) ** -0.5, (_RANK, inputs))
            start[f"{name}.up"] = np.zeros((outputs, _RANK))
        self.changes = {
            name: do.tensor(np.array(v, np.float32)).requires_grad_() for name, v in (start | dict(changes)).items()
        }

    def read(self, texts: Sequence[Array]) -> Iterator[Tensor]:
        """Each text's (subwords, width) states, from the same windows as `Encoder.read`."""
        vocabulary, longest = self._vocabulary, min(LONGEST_WINDOW, len(self._vocabulary.places))
        cuts = [windows(len(ids), longest) for ids in texts]
        embedded = [
            vocabulary.embedded(np.concatenate([[vocabulary.opening], ids[cut.start : cut.end], [vocabulary.closing]]))
            for ids, own_windows in zip(texts, cuts, strict=True)
            for cut in own_windows
        ]
        sizes = list(map(len, embedded))
        states = self._normalise(self._do.tensor(np.concatenate(embedded)), "norm")
        for layer in range(self._pretrained.layers):
            states = self._layer(states, sizes, f"layers.{layer}")
        by_window = iter(states.split(sizes))
        for own_windows in cuts:
            yield torch.cat(
                [next(by_window)[1 + cut.first - cut.start : 1 + cut.last - cut.start] for cut in own_windows]
            )

    def _layer(self, states: Tensor, sizes: list[int], name: str) -> Tensor:
        """All windows lie end to end, and only attention takes them one by one."""
        packed = self._product(states, f"{name}.qkv").unflatten(1, (3, self._pretrained.attention_heads, -1))
        sides = (window.permute(1, 2, 0, 3)[:, None] for window in packed.split(sizes))
        mixed = torch.cat([functional.scaled_dot_product_attention(*side)[0].transpose(0, 1) for side in sides])
        attended = self._do.drop(self._product(mixed.flatten(1), f"{name}.out"), _DROPOUT)
        states = self._normalise(states + attended, f"{name}.norm1")
        inner = functional.gelu(self._product(states, f"{name}.wide"))
        return self._normalise(
            states + self._do.drop(self._product(inner, f"{name}.narrow"), _DROPOUT), f"{name}.norm2"
        )

    def _product(self, states: Tensor, name: str) -> Tensor:
        down, up, bias = (self.changes[f"{name}.{part}"] for part in ("down", "up", "bias"))
        change = functional.linear(functional.linear(states, down), CHANGE_SCALE * up)
        return functional.linear(states, self._matrices[name], bias) + change

    def _normalise(self, states: Tensor, name: str) -> Tensor:
        scale, shift = (self.changes[f"{name}.{part}"] for part in ("weight", "bias"))
        return functional.layer_norm(states, scale.shape, scale, shift, self._pretrained.epsilon)
