"""The first layers of a BERT or RoBERTa checkpoint as an ONNX graph, built from its weights alone.

Eight-bit products are over twice as fast, but a few huge values would take all of their precision. In the hidden
states those stand in fixed dimensions, which are centred and evened out by figures from a sample window, and the
weights take up the difference (Xiao et al. 2023, SmoothQuant). They also stand in a few subwords, so each subword gets
a scale of its own.
"""

from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper
from onnxruntime import InferenceSession

from ubiu_proj.base.columns import Array
from ubiu_proj.encoding.checkpoint import Changes, Pretrained

_INPUT = "embedded"
_MICROSOFT = "com.microsoft"
#: Seven bits, since processors without VNNI would overflow with eight.
_LARGEST_WEIGHT = 63
#: How much of a dimension's excess moves from the states into the weights.
_SMOOTHING = 0.45
_SMALLEST_SCALE = 1e-3
#: In so few layers, evened states need no scale for each subword. That saves 7% of the time.
_SHALLOW = 12


def encoder_graph(pretrained: Pretrained, changes: Changes, sample: Array | None) -> bytes:
    """From (subwords, width) embeddings to the last layer's states. With a `sample` of those, in eight bits."""
    graph = _Graph(pretrained, changes, {} if sample is None else _product_inputs(pretrained, changes, sample))
    states = _INPUT
    for layer in range(pretrained.layers):
        states = graph.layer(states, layer)
    return graph.serialised([states])


def runs_on(provider: str) -> bool:
    """Whether a product of two numbers really runs there. A provider may fall back on the processor, or fail."""
    number, result = (helper.make_tensor_value_info(name, TensorProto.FLOAT, [1, 1]) for name in (_INPUT, "result"))
    graph = helper.make_graph([helper.make_node("MatMul", [_INPUT, _INPUT], ["result"])], "trial", [number], [result])
    try:
        session = InferenceSession(_serialised(graph), providers=[provider])
        session.run(None, {_INPUT: np.ones((1, 1), np.float32)})
    except Exception:  # ONNX Runtime's errors have no common class
        return False
    return provider in session.get_providers()


def _serialised(graph: Any) -> bytes:
    versions = [helper.make_opsetid("", 17), helper.make_opsetid(_MICROSOFT, 1)]
    return helper.make_model(graph, opset_imports=versions, ir_version=8).SerializeToString()


def _product_inputs(pretrained: Pretrained, changes: Changes, states: Array) -> dict[str, Array]:
    """What each product reads for the sample. One layer runs at a time, as all would fill several gigabytes."""
    found: dict[str, Array] = {}
    for layer in range(pretrained.layers):
        graph = _Graph(pretrained, changes, {})
        output = graph.layer(_INPUT, layer)
        computed = {product: name for product, name in graph.product_inputs.items() if name != _INPUT}
        session = InferenceSession(graph.serialised([output, *computed.values()]), providers=["CPUExecutionProvider"])
        following, *inputs = session.run(None, {_INPUT: states})
        found |= dict.fromkeys(graph.product_inputs, states) | dict(zip(computed, inputs, strict=True))
        states = following
    return found


class _Graph:
    """A product with an entry in `samples` is in eight bits. The others are exact."""

    def __init__(self, pretrained: Pretrained, changes: Changes, samples: dict[str, Array]) -> None:
        self._pretrained, self._changes, self._samples = pretrained, changes, samples
        self._nodes: list[Any] = []
        self._constants: list[Any] = []
        self.product_inputs: dict[str, str] = {}

    def layer(self, states: str, number: int) -> str:
        name = f"layers.{number}"
        if number == 0:
            states = self._normalise(states, "norm")
        attended = self._product(self._attention(states, name), f"{name}.out")
        states = self._normalise(self._node("Add", attended, states), f"{name}.norm1")
        inner = self._node("FastGelu", self._product(states, f"{name}.wide"), domain=_MICROSOFT)
        return self._normalise(self._node("Add", self._product(inner, f"{name}.narrow"), states), f"{name}.norm2")

    def serialised(self, outputs: list[str]) -> bytes:
        embedded = helper.make_tensor_value_info(_INPUT, TensorProto.FLOAT, ["subwords", self._pretrained.width])
        results = [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs]
        return _serialised(helper.make_graph(self._nodes, "encoder", [embedded], results, self._constants))

    def _attention(self, states: str, layer: str) -> str:
        packed = self._product(states, f"{layer}.qkv")
        parts = [f"{packed}.{side}" for side in ("query", "key", "value")]
        self._nodes.append(helper.make_node("Split", [self._node("Unsqueeze", packed, np.array([0]))], parts, axis=2))
        mixed = self._node("MultiHeadAttention", *parts, domain=_MICROSOFT, num_heads=self._pretrained.attention_heads)
        return self._node("Squeeze", mixed, np.array([0]))

    def _product(self, states: str, name: str) -> str:
        matrix, bias = self._weights(name)
        matrix, self.product_inputs[name] = matrix.T, states
        if name not in self._samples:
            return self._node("Gemm", states, matrix, bias)
        if name.endswith("narrow"):  # its input has no large negative values, and no fixed large dimensions
            return self._scaled_by_subword(states, states, matrix, bias)
        centre = np.median(self._samples[name], 0)
        spread = np.abs(self._samples[name] - centre).max(0)
        scale = np.maximum(spread / np.median(spread), 1) ** _SMOOTHING
        evened = self._node("Mul", self._node("Sub", states, centre), 1 / scale)
        matrix, bias = matrix * scale[:, None], bias + centre @ matrix
        # Models of format 2 have no changes, and were trained on exactly these products.
        if not self._changes or self._pretrained.layers <= _SHALLOW:
            return self._in_bytes(evened, matrix, bias)
        return self._scaled_by_subword(evened, self._node("Abs", evened), matrix, bias)

    def _scaled_by_subword(self, states: str, sizes: str, matrix: Array, bias: Array) -> str:
        reach = self._node("Max", self._node("ReduceMax", sizes, axes=[1]), np.array(_SMALLEST_SCALE))
        product = self._in_bytes(self._node("Mul", states, self._node("Reciprocal", reach)), matrix)
        return self._node("Add", self._node("Mul", product, reach), bias)

    def _in_bytes(self, states: str, matrix: Array, *bias: Array) -> str:
        step = np.maximum(np.abs(matrix).max(0), 1e-12) / _LARGEST_WEIGHT
        steps, zero = np.round(matrix / step).astype(np.int8), np.zeros(len(step), np.int8)
        return self._node("DynamicQuantizeMatMul", states, steps, step, zero, *bias, domain=_MICROSOFT)

    def _normalise(self, states: str, name: str) -> str:
        return self._node("LayerNormalization", states, *self._weights(name), epsilon=self._pretrained.epsilon)

    def _weights(self, name: str) -> list[Array]:
        return [self._pretrained.weight(f"{name}.{part}", self._changes) for part in ("weight", "bias")]

    def _node(self, operation: str, *inputs: str | Array, **attributes: Any) -> str:
        names = [given if isinstance(given, str) else self._constant(given) for given in inputs]
        self._nodes.append(helper.make_node(operation, names, [f"n{len(self._nodes)}"], **attributes))
        return f"n{len(self._nodes) - 1}"

    def _constant(self, value: Array) -> str:
        value = value.astype(np.float32) if value.dtype.kind == "f" else value
        self._constants.append(numpy_helper.from_array(np.ascontiguousarray(value), f"c{len(self._constants)}"))
        return f"c{len(self._constants) - 1}"
