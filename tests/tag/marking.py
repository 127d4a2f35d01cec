"""Texts with their names in square brackets."""

import pyarrow as pa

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
