"""Rewriting an exported network to int8, such that a text's vector never depends on its batch.

onnxruntime's own dynamic quantisation takes one activation scale for the whole batch, so a score would change with
the texts beside it. Here each token is scaled by its own largest activation.
"""

from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

SMALLEST = 4096
"""Weights with fewer numbers than this stay as they are."""
GELU_DIP = 0.171
"""How far a GELU falls below zero, so its outputs need no absolute value."""
NIBBLE_STEP = 0.335
"""In standard deviations: the spacing of 16 even levels that rounds a normal distribution with the least error."""


def _column_reach(weights: NDArray[Any]) -> NDArray[Any]:
    """x86 processors without VNNI add neighbouring products in 16 bits, so neighbours together must fit in 8."""
    return np.maximum(np.abs(weights).max(axis=0), np.abs(weights[:-1] + weights[1:]).max(axis=0, initial=0))


def _rounded(weights: NDArray[Any], reach: NDArray[Any]) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    scales = np.maximum(reach, 1e-12) / 127
    return np.rint(weights / scales).astype(np.int8), scales.astype(np.float32)


def _nibbles(table: NDArray[Any]) -> tuple[NDArray[np.uint8], NDArray[np.float16]]:
    """Sixteen levels a number, evenly spaced about zero. A byte holds a column of each half of the row."""
    steps = np.maximum(table.std(axis=1, keepdims=True) * NIBBLE_STEP, 1e-4).astype(np.float16)
    first, second = np.split(np.rint(table / steps + 7.5).clip(0, 15).astype(np.uint8), 2, axis=1)
    return first * 16 + second, steps


def dequantize(graph: onnx.GraphProto) -> dict[str, NDArray[Any]]:
    """The weights of a quantised graph, under the names that they had before."""
    stored = {tensor.name: numpy_helper.to_array(tensor) for tensor in graph.initializer}
    weights = dict(stored)
    for key, values in stored.items():
        name, _, kind = key.rpartition("/")
        if kind == "int4":
            values = np.concatenate([values // 16, values % 16], axis=1) - np.float32(7.5)
        if kind in ("int4", "int8"):
            weights[name] = values * stored[f"{name}/scales"].astype(np.float32)
    return weights


class _Rewriter:
    def __init__(self, graph: onnx.GraphProto) -> None:
        self.weights = {tensor.name: tensor for tensor in graph.initializer}
        self.nodes: list[onnx.NodeProto] = []
        self.gelus = {node.output[0] for node in graph.node if node.op_type == "Gelu"}
        self.activations: dict[str, tuple[str, str]] = {}

    def constant(self, name: str, value: Any) -> str:
        self.weights[name] = numpy_helper.from_array(np.asarray(value), name)
        return name

    def add(self, operator: str, inputs: list[str], output: str, **attributes: Any) -> str:
        self.nodes.append(helper.make_node(operator, inputs, [output], **attributes))
        return output

    def matrix(self, name: str) -> NDArray[Any] | None:
        tensor = self.weights.get(name)
        if tensor is None or tensor.data_type != TensorProto.FLOAT or len(tensor.dims) != 2:
            return None
        return numpy_helper.to_array(tensor) if np.prod(tensor.dims) >= SMALLEST else None

    def quantized(self, source: str) -> tuple[str, str]:
        """The activations as bytes, and each token's scale. Attention's three projections share them."""
        if source not in self.activations:
            last_axis = self.constant("int8/last_axis", np.array([-1], np.int64))
            if source in self.gelus:
                sizes, least = source, self.constant("int8/gelu_dip", np.float32(GELU_DIP))
            else:
                sizes, least = (
                    self.add("Abs", [source], f"{source}/sizes"),
                    self.constant("int8/tiny", np.float32(1e-12)),
                )
            largest = self.add("ReduceMax", [sizes, last_axis], f"{source}/largest")
            scale = self.add("Max", [largest, least], f"{source}/scale")
            scaled = self.add("Mul", [source, self.add("Reciprocal", [scale], f"{source}/inverse")], f"{source}/scaled")
            step, zero = self.constant("int8/step", np.float32(1 / 127)), self.constant("int8/zero", np.uint8(128))
            self.activations[source] = self.add("QuantizeLinear", [scaled, step, zero], f"{source}/bytes"), scale
        return self.activations[source]

    def product(self, node: onnx.NodeProto, weights: NDArray[Any]) -> None:
        (source, name), output = node.input, node.output[0]
        rounded, scales = _rounded(weights, _column_reach(weights))
        activations, scale = self.quantized(source)
        stored = self.constant(f"{name}/int8", rounded), self.constant(f"{name}/scales", scales)
        inputs = [activations, stored[0], "int8/step", stored[1], "int8/zero"]
        self.add(
            "Mul", [self.add("MatMulIntegerToFloat", inputs, f"{output}/raw", domain="com.microsoft"), scale], output
        )

    def lookup(self, node: onnx.NodeProto, table: NDArray[Any]) -> None:
        (name, ids), output = node.input, node.output[0]
        rounded, scales = _rounded(table, np.abs(table).max(axis=1, keepdims=True))
        rows = self.add("Gather", [self.constant(f"{name}/int8", rounded), ids], f"{output}/int8")
        scale = self.add("Gather", [self.constant(f"{name}/scales", scales), ids], f"{output}/scale")
        self.add("Mul", [self.add("Cast", [rows], f"{output}/raw", to=TensorProto.FLOAT), scale], output)

    def nibble_lookup(self, node: onnx.NodeProto, table: NDArray[Any]) -> None:
        (name, ids), output = node.input, node.output[0]
        packed, steps = _nibbles(table)

        def gathered(kind: str, values: NDArray[Any]) -> str:
            rows = self.add("Gather", [self.constant(f"{name}/{kind}", values), ids], f"{output}/{kind}")
            return self.add("Cast", [rows], f"{rows}/float", to=TensorProto.FLOAT)

        both, sixteen = gathered("int4", packed), self.constant("int4/sixteen", np.float32(16))
        first = self.add("Floor", [self.add("Div", [both, sixteen], f"{output}/shifted")], f"{output}/first")
        second = self.add("Sub", [both, self.add("Mul", [first, sixteen], f"{output}/high")], f"{output}/second")
        levels = self.add("Concat", [first, second], f"{output}/levels", axis=-1)
        centred = self.add("Sub", [levels, self.constant("int4/middle", np.float32(7.5))], f"{output}/centred")
        self.add("Mul", [centred, gathered("scales", steps)], output)


def quantize(model: onnx.ModelProto, word_bits: int = 8) -> onnx.ModelProto:
    """The same network with its linear layers and embedding tables in int8, and none of the exporter's notes.

    With 4 `word_bits`, the table that the token ids index takes half of that.
    """
    rewriter = _Rewriter(model.graph)
    for node in model.graph.node:
        by_rows = not any(attribute.name == "axis" and attribute.i for attribute in node.attribute)
        if node.op_type == "MatMul" and (weights := rewriter.matrix(node.input[1])) is not None:
            rewriter.product(node, weights)
        elif node.op_type == "Gather" and by_rows and (table := rewriter.matrix(node.input[0])) is not None:
            in_nibbles = word_bits == 4 and node.input[1] == model.graph.input[0].name and table.shape[1] % 2 == 0
            (rewriter.nibble_lookup if in_nibbles else rewriter.lookup)(node, table)
        else:
            del node.metadata_props[:]  # stack traces, with the paths of the machine that exported
            rewriter.nodes.append(node)
    used = {name for node in rewriter.nodes for name in node.input}
    kept = [tensor for name, tensor in rewriter.weights.items() if name in used]
    for part in (*kept, *model.graph.input, *model.graph.output):
        part.ClearField("metadata_props")
    graph = helper.make_graph(rewriter.nodes, "encoder", model.graph.input, model.graph.output, kept)
    opsets = [*model.opset_import, helper.make_opsetid("com.microsoft", 1)]
    return helper.make_model(graph, opset_imports=opsets, ir_version=model.ir_version)
