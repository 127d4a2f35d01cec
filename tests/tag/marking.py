"""Texts with their names in square brackets, and a teacher small enough to build in a test."""

import json
import re

import numpy as np
import pyarrow as pa
from safetensors.numpy import save_file

from tests.lakes import unmark


def tagged_table(marked):
    texts, starts, ends = zip(*map(unmark, marked), strict=True)
    offsets = pa.list_(pa.int32())
    return pa.table(
        {"text": texts, "starts": pa.array(starts, offsets), "ends": pa.array(ends, offsets)}
    )


def mark(texts, names):
    """The inverse of `tagged_table`."""
    marked = []
    for text, row in zip(texts, pa.table(names).to_pylist(), strict=True):
        for start, end in zip(row["starts"][::-1], row["ends"][::-1], strict=True):
            text = f"{text[:start]}[{text[start:end]}]{text[end:]}"
        marked.append(text)
    return marked


def write_word_list_teacher(folder, marked):
    """A BERT with no layers, which labels each word as the marked texts last did."""
    labels = {}
    for text in marked:
        labels |= dict.fromkeys(re.findall(r"\w+|[^\w\s]", re.sub(r"\[.*?\]", " ", text)), 0)
        for name in re.findall(r"\[(.*?)\]", text):
            labels |= {word: 2 if place else 1 for place, word in enumerate(name.split())}
    labels = dict.fromkeys(["[PAD]", "[UNK]", "[CLS]", "[SEP]"], 0) | labels
    vectors = np.random.default_rng(0).normal(0, 0.05, (len(labels), 16))
    vectors[np.arange(len(labels)), list(labels.values())] = 1
    weights = {
        "bert.embeddings.word_embeddings.weight": vectors,
        "bert.embeddings.position_embeddings.weight": np.zeros((512, 16)),
        "bert.embeddings.LayerNorm.weight": np.ones(16),
        "bert.embeddings.LayerNorm.bias": np.zeros(16),
        "classifier.weight": np.eye(3, 16),
        "classifier.bias": np.zeros(3),
    }
    config = {
        "model_type": "bert",
        "hidden_act": "gelu",
        "num_hidden_layers": 0,
        "id2label": {"0": "O", "1": "B-PER", "2": "I-PER"},
    }
    folder.mkdir()
    save_file({k: v.astype(np.float32) for k, v in weights.items()}, folder / "model.safetensors")
    (folder / "config.json").write_text(json.dumps(config))
    (folder / "vocab.txt").write_text("\n".join(labels))
    return str(folder)
