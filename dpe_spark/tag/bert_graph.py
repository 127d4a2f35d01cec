"""Write a BERT or DistilBERT token classifier as an ONNX graph, straight from its weights.

Exporting through PyTorch would cost users a download of several gigabytes.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

# The newest versions that Spark NLP's ONNX Runtime is sure to read.
_OPSET = 17
_IR_VERSION = 8
# Seven bits, because processors without VNNI saturate on eight and give other answers.
_LARGEST_INT8_WEIGHT = 63


@dataclass(frozen=True)
class Architecture:
    """What one family of checkpoints calls its settings and weights."""

    layers_key: str
    heads_key: str
    activation_key: str
    layer: str
    query_key_value: tuple[str, str, str]
    attention_output: str
    attention_norm: str
    expand: str
    contract: str
    output_norm: str


ARCHITECTURES = {
    "bert": Architecture(
        layers_key="num_hidden_layers",
        heads_key="num_attention_heads",
        activation_key="hidden_act",
        layer="bert.encoder.layer",
        query_key_value=("attention.self.query", "attention.self.key", "attention.self.value"),
        attention_output="attention.output.dense",
        attention_norm="attention.output.LayerNorm",
        expand="intermediate.dense",
        contract="output.dense",
        output_norm="output.LayerNorm",
    ),
    "distilbert": Architecture(
        layers_key="n_layers",
        heads_key="n_heads",
        activation_key="activation",
        layer="distilbert.transformer.layer",
        query_key_value=("attention.q_lin", "attention.k_lin", "attention.v_lin"),
        attention_output="attention.out_lin",
        attention_norm="sa_layer_norm",
        expand="ffn.lin1",
        contract="ffn.lin2",
        output_norm="output_layer_norm",
    ),
}


def token_classifier(
    config: Mapping[str, Any], weights: Mapping[str, NDArray[Any]], *, quantise: bool
) -> onnx.ModelProto:
    """Build the graph, with the inputs and output that Spark NLP's BERT annotator expects."""
    graph = _Graph(config, weights, quantise)
    hidden = graph.embeddings()
    padding = graph.padding_penalty()
    for layer in range(config[graph.names.layers_key]):
        hidden = graph.encoder_layer(f"{graph.names.layer}.{layer}", hidden, padding)
    logits = graph.float_dense("classifier", hidden)
    graph.nodes.append(helper.make_node("Identity", [logits], ["logits"]))

    inputs = [
        helper.make_tensor_value_info(name, TensorProto.INT64, ["batch", "pieces"])
        for name in ("input_ids", "attention_mask", "token_type_ids")
    ]
    shape: list[str | int] = ["batch", "pieces", len(config["id2label"])]
    output = helper.make_tensor_value_info("logits", TensorProto.FLOAT, shape)
    return helper.make_model(
        helper.make_graph(graph.nodes, "token_classifier", inputs, [output], graph.constants),
        opset_imports=[helper.make_opsetid("", _OPSET)],
        ir_version=_IR_VERSION,
    )


class _Graph:
    def __init__(
        self, config: Mapping[str, Any], weights: Mapping[str, NDArray[Any]], quantise: bool
    ) -> None:
        self.config = config
        self.names = ARCHITECTURES[config["model_type"]]
        self.weights = {name: value.astype(np.float32) for name, value in weights.items()}
        self.dense = self.int8_dense if quantise else self.float_dense
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []

    def constant(self, value: Any, dtype: type = np.float32) -> str:
        name = f"constant_{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.asarray(value, dtype), name))
        return name

    def apply(self, operator: str, *inputs: str, **attributes: Any) -> str:
        name = f"{operator}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, inputs, [name], **attributes))
        return name

    def weight(self, name: str) -> str:
        return self.constant(self.weights[name])

    def float_dense(self, name: str, hidden: str) -> str:
        product = self.apply("MatMul", hidden, self.constant(self.weights[f"{name}.weight"].T))
        return self.apply("Add", product, self.weight(f"{name}.bias"))

    def int8_dense(self, name: str, hidden: str) -> str:
        matrix = self.weights[f"{name}.weight"].T
        scales = np.maximum(np.abs(matrix).max(axis=0), 1e-12) / _LARGEST_INT8_WEIGHT
        values, scale, zero = (f"{name}.{part}" for part in ("values", "scale", "zero"))
        self.nodes.append(
            helper.make_node("DynamicQuantizeLinear", [hidden], [values, scale, zero])
        )
        product = self.apply(
            "MatMulInteger",
            values,
            self.constant(np.round(matrix / scales), np.int8),
            zero,
            self.constant(np.zeros_like(scales), np.int8),
        )
        rescaled = self.apply(
            "Mul",
            self.apply("Cast", product, to=TensorProto.FLOAT),
            self.apply("Mul", scale, self.constant(scales)),
        )
        return self.apply("Add", rescaled, self.weight(f"{name}.bias"))

    def normalise(self, name: str, hidden: str) -> str:
        scale, shift = self.weight(f"{name}.weight"), self.weight(f"{name}.bias")
        epsilon = self.config.get("layer_norm_eps", 1e-12)
        return self.apply("LayerNormalization", hidden, scale, shift, axis=-1, epsilon=epsilon)

    def embeddings(self) -> str:
        prefix = f"{self.config['model_type']}.embeddings"
        words = self.apply("Gather", self.weight(f"{prefix}.word_embeddings.weight"), "input_ids")
        # Every passage is one segment, so its type's vector folds into the positions.
        segments = self.weights.get(f"{prefix}.token_type_embeddings.weight", np.zeros(1))
        table = self.constant(self.weights[f"{prefix}.position_embeddings.weight"] + segments[0])
        length = self.apply("Shape", "input_ids", start=1)
        positions = self.apply("Slice", table, self.constant([0], np.int64), length)
        return self.normalise(f"{prefix}.LayerNorm", self.apply("Add", words, positions))

    def padding_penalty(self) -> str:
        mask = self.apply("Cast", "attention_mask", to=TensorProto.FLOAT)
        penalty = self.apply("Mul", self.apply("Sub", mask, self.constant(1)), self.constant(1e4))
        return self.apply("Unsqueeze", penalty, self.constant([1, 2], np.int64))

    def attention(self, layer: str, hidden: str, padding: str) -> str:
        heads = self.config[self.names.heads_key]
        width = self.weights["classifier.weight"].shape[1]
        by_head = self.constant([0, 0, heads, width // heads], np.int64)
        query, key, value = (
            self.apply("Reshape", self.dense(f"{layer}.{name}", hidden), by_head)
            for name in self.names.query_key_value
        )
        scores = self.apply(
            "MatMul",
            self.apply("Transpose", query, perm=[0, 2, 1, 3]),
            self.apply("Transpose", key, perm=[0, 2, 3, 1]),
        )
        scaled = self.apply("Mul", scores, self.constant((width // heads) ** -0.5))
        shares = self.apply("Softmax", self.apply("Add", scaled, padding), axis=-1)
        mixed = self.apply("MatMul", shares, self.apply("Transpose", value, perm=[0, 2, 1, 3]))
        merged = self.apply("Transpose", mixed, perm=[0, 2, 1, 3])
        return self.apply("Reshape", merged, self.constant([0, 0, width], np.int64))

    def gelu(self, hidden: str) -> str:
        # ONNX Runtime fuses exactly this sequence into one operator.
        error = self.apply("Erf", self.apply("Div", hidden, self.constant(np.sqrt(2))))
        gated = self.apply("Mul", hidden, self.apply("Add", error, self.constant(1)))
        return self.apply("Mul", gated, self.constant(0.5))

    def encoder_layer(self, layer: str, hidden: str, padding: str) -> str:
        names = self.names
        attended = self.dense(
            f"{layer}.{names.attention_output}", self.attention(layer, hidden, padding)
        )
        hidden = self.normalise(
            f"{layer}.{names.attention_norm}", self.apply("Add", attended, hidden)
        )
        expanded = self.gelu(self.dense(f"{layer}.{names.expand}", hidden))
        contracted = self.dense(f"{layer}.{names.contract}", expanded)
        return self.normalise(f"{layer}.{names.output_norm}", self.apply("Add", contracted, hidden))
