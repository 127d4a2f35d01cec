from collections import Counter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pytest

from dpe_spark.lake import row_groups
from dpe_spark.lake.row_groups import counts, find, holding, scan, summed
from dpe_spark.lake.store import Store, Table

WORDS = Table("words", pa.schema({"word": pa.string(), "number": pa.int32()}))


@pytest.fixture(params=["as written", "rewritten by a delete"])
def dataset(request, tmp_path, monkeypatch):
    """Three sorted files of small row groups. Long words have their statistics cut short."""
    monkeypatch.setattr(row_groups, "_LEAST_BYTES", 700)
    store, chance = Store(tmp_path), np.random.default_rng(0)
    for _ in range(3):
        words = [*sorted(chance.choice(["a", "ab", "é" * 99, "zé", "z", "gone"], 200)), None]
        rows = pa.table({"word": words, "number": chance.integers(9, size=len(words))})
        store.append(WORDS, "b", rows, row_group=16)
    if request.param != "as written":
        store.delta_table(WORDS.name).delete("word = 'gone'")
    return store.dataset(WORDS, "b")


@pytest.mark.parametrize("words", [[], ["aa"], ["a"], ["é" * 99], ["z", "ab", "zé"]])
def test_find_gives_what_a_filter_of_every_row_gives(dataset, words):
    expected = dataset.to_table().filter(pc.field("word").isin(pa.array(words, pa.string())))
    assert find(dataset, holding("word", words), ["word", "number"]) == expected


def test_counts_of_encoded_row_groups_sum_to_those_of_the_rows(dataset):
    parts = scan(dataset, lambda group: counts(group.read("word", "number", encoded=True)))
    totals = summed(pa.concat_tables(parts), "word").to_pydict().values()
    assert dict(zip(*totals, strict=True)) == Counter(dataset.to_table()["word"].to_pylist())
