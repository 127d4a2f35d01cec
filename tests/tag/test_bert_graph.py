import numpy as np
import pytest
from onnx.reference import ReferenceEvaluator
from scipy.special import erf, softmax

from dpe_spark.tag.bert_graph import ARCHITECTURES, token_classifier

WIDTH, HEADS = 8, 2


def random_checkpoint(family):
    names, chance = ARCHITECTURES[family], np.random.default_rng(0)
    layer = f"{names.layer}.0"
    square = [*names.query_key_value, names.attention_output, names.expand, names.contract]
    shapes = {f"{layer}.{name}": (WIDTH, WIDTH) for name in square} | {"classifier": (3, WIDTH)}
    shapes |= {f"{layer}.{name}": (WIDTH,) for name in (names.attention_norm, names.output_norm)}
    shapes[f"{family}.embeddings.LayerNorm"] = (WIDTH,)
    for table in ["word", "position"] + ["token_type"] * (family == "bert"):
        shapes[f"{family}.embeddings.{table}_embeddings"] = (10, WIDTH)
    weights = {f"{name}.weight": chance.normal(0, 0.5, shape) for name, shape in shapes.items()}
    weights |= {f"{name}.bias": chance.normal(0, 0.5, shape[0]) for name, shape in shapes.items()}
    config = {"model_type": family, names.layers_key: 1, names.heads_key: HEADS}
    return config | {"id2label": dict(enumerate("abc"))}, weights


def plain_forward_pass(family, weights, ids):
    names, embeddings = ARCHITECTURES[family], f"{family}.embeddings"
    layer = f"{names.layer}.0"

    def dense(name, x):
        return x @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    def norm(name, x):
        standard = (x - x.mean(1, keepdims=True)) / x.std(1, keepdims=True)
        return standard * weights[f"{name}.weight"] + weights[f"{name}.bias"]

    x = weights[f"{embeddings}.word_embeddings.weight"][ids]
    x = x + weights[f"{embeddings}.position_embeddings.weight"][: len(ids)]
    if family == "bert":
        x = x + weights[f"{embeddings}.token_type_embeddings.weight"][0]
    x = norm(f"{embeddings}.LayerNorm", x)
    heads = zip(
        *(np.hsplit(dense(f"{layer}.{n}", x), HEADS) for n in names.query_key_value), strict=True
    )
    mixed = np.hstack([softmax(q @ k.T / (WIDTH / HEADS) ** 0.5, axis=1) @ v for q, k, v in heads])
    x = norm(
        f"{layer}.{names.attention_norm}", x + dense(f"{layer}.{names.attention_output}", mixed)
    )
    wide = dense(f"{layer}.{names.expand}", x)
    narrow = dense(f"{layer}.{names.contract}", wide * (1 + erf(wide / 2**0.5)) / 2)
    return dense("classifier", norm(f"{layer}.{names.output_norm}", x + narrow))


@pytest.mark.parametrize("family", ARCHITECTURES)
@pytest.mark.parametrize(("quantise", "tolerance"), [(False, 1e-4), (True, 0.1)])
def test_the_graph_computes_the_model_and_ignores_padding(family, quantise, tolerance):
    config, weights = random_checkpoint(family)
    padded = np.array([[4, 1, 7, 0, 0]])
    inputs = {"input_ids": padded, "attention_mask": np.sign(padded), "token_type_ids": 0 * padded}
    (logits,) = ReferenceEvaluator(token_classifier(config, weights, quantise=quantise)).run(
        None, inputs
    )
    assert logits[0, :3] == pytest.approx(
        plain_forward_pass(family, weights, [4, 1, 7]), abs=tolerance
    )
