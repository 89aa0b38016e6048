"""The first layers of a BERT or RoBERTa checkpoint as an ONNX graph, built from its weights alone.

Eight-bit products are three times as fast, but a few huge values would take all of their precision. In the hidden
states those stand in fixed dimensions, which are centred and evened out by figures from a sample window, and the
weights take up the difference (Xiao et al. 2023, SmoothQuant). In the feed-forward layer they stand in a few subwords,
so each subword gets a scale of its own.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from ubiu_proj.base.columns import Array

_MICROSOFT = "com.microsoft"
#: Seven bits, since processors without VNNI would overflow with eight.
_LARGEST_WEIGHT = 63


class Graph:
    """With `samples`, the input of each product in turn, the products are in eight bits. Without, they are exact."""

    def __init__(
        self, weight: Callable[[str], Array], settings: Mapping[str, Any], samples: Sequence[Array] | None
    ) -> None:
        self._weight, self._settings, self._samples = weight, settings, samples
        self._nodes: list[Any] = []
        self._constants: list[Any] = []
        self.product_inputs: list[str] = []

    def build(self, layers: int) -> str:
        """From `embedded`, (subwords, width), to the last layer's states. Returns their name."""
        states = self._normalise("embedded", "embeddings.LayerNorm")
        for layer in range(layers):
            own = f"encoder.layer.{layer}"
            attended = self._product(self._attention(states, f"{own}.attention.self"), f"{own}.attention.output.dense")
            states = self._normalise(self._node("Add", attended, states), f"{own}.attention.output.LayerNorm")
            inner = self._node("FastGelu", self._product(states, f"{own}.intermediate.dense"), domain=_MICROSOFT)
            states = self._normalise(
                self._node("Add", self._product(inner, f"{own}.output.dense"), states), f"{own}.output.LayerNorm"
            )
        return states

    def serialised(self, outputs: list[str]) -> bytes:
        embedded = helper.make_tensor_value_info(
            "embedded", TensorProto.FLOAT, ["subwords", self._settings["hidden_size"]]
        )
        results = [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs]
        graph = helper.make_graph(self._nodes, "encoder", [embedded], results, self._constants)
        versions = [helper.make_opsetid("", 17), helper.make_opsetid(_MICROSOFT, 1)]
        return helper.make_model(graph, opset_imports=versions, ir_version=8).SerializeToString()

    def _attention(self, states: str, name: str) -> str:
        heads = self._settings["num_attention_heads"]
        packed = self._product(states, *(f"{name}.{part}" for part in ("query", "key", "value")))
        parts = [f"{packed}.{n}" for n in range(3)]
        self._nodes.append(helper.make_node("Split", [self._node("Unsqueeze", packed, np.array([0]))], parts, axis=2))
        mixed = self._node("MultiHeadAttention", *parts, domain=_MICROSOFT, num_heads=heads)
        return self._node("Squeeze", mixed, np.array([0]))

    def _product(self, states: str, *names: str) -> str:
        matrix = np.concatenate([self._weight(f"{name}.weight") for name in names]).T
        bias = np.concatenate([self._weight(f"{name}.bias") for name in names])
        self.product_inputs.append(states)
        if self._samples is None:
            return self._node("Gemm", states, matrix, bias)
        if matrix.shape[0] > matrix.shape[1]:
            reach = self._node("Max", self._node("ReduceMax", states, axes=[1]), np.array(1e-3))
            product = self._in_bytes(self._node("Mul", states, self._node("Reciprocal", reach)), matrix)
            return self._node("Add", self._node("Mul", product, reach), bias)
        sample = self._samples[len(self.product_inputs) - 1]
        centre = np.median(sample, 0)
        spread = np.abs(sample - centre).max(0)
        scale = np.maximum(spread / np.median(spread), 1) ** 0.45
        evened = self._node("Mul", self._node("Sub", states, centre), 1 / scale)
        return self._in_bytes(evened, matrix * scale[:, None], bias + centre @ matrix)

    def _in_bytes(self, states: str, matrix: Array, *bias: Array) -> str:
        step = np.maximum(np.abs(matrix).max(0), 1e-12) / _LARGEST_WEIGHT
        steps, zero = np.round(matrix / step).astype(np.int8), np.zeros(len(step), np.int8)
        return self._node("DynamicQuantizeMatMul", states, steps, step, zero, *bias, domain=_MICROSOFT)

    def _normalise(self, states: str, name: str) -> str:
        scale, shift = self._weight(f"{name}.weight"), self._weight(f"{name}.bias")
        return self._node(
            "LayerNormalization", states, scale, shift, epsilon=self._settings.get("layer_norm_eps", 1e-12)
        )

    def _node(self, operation: str, *inputs: str | Array, **attributes: Any) -> str:
        names = [own if isinstance(own, str) else self._constant(own) for own in inputs]
        self._nodes.append(helper.make_node(operation, names, [f"n{len(self._nodes)}"], **attributes))
        return f"n{len(self._nodes) - 1}"

    def _constant(self, value: Array) -> str:
        value = value.astype(np.float32) if value.dtype.kind == "f" else value
        self._constants.append(numpy_helper.from_array(np.ascontiguousarray(value), f"c{len(self._constants)}"))
        return f"c{len(self._constants) - 1}"
