import tracemalloc
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dpe_spark.count import pairs
from dpe_spark.count.tables import UNKNOWN
from dpe_spark.count.weighting import Weighting, weighting_for
from dpe_spark.settings.count import Counting
from tests.count.reference import count_with_people


def counted(articles, terms, weighting, rows):
    counts = pairs.PairCounts(terms, weighting, np.array(rows, np.int32))
    for article in articles:
        ids = np.array([UNKNOWN if term is None else term for term in article], np.int32)
        counts.add(ids, np.array([0, len(ids)]))
    cells = []
    for block_rows, block in counts.finish():
        cell_rows = np.repeat(block_rows, np.diff(block.indptr)).tolist()
        cells += zip(zip(cell_rows, block.indices.tolist(), strict=True), block.data, strict=True)
    assert cells == sorted(dict(cells).items())
    return dict(cells)


@given(
    data=st.data(),
    terms=st.sampled_from([1, 3, 64, 130, 200]),
    counting=st.builds(
        Counting,
        window=st.integers(1, 6),
        people_window=st.integers(1, 25),
        title_weight=st.integers(1, 4),
    ),
    shards=st.integers(1, 4),
    chunk=st.sampled_from([1, 60, 10**6]),
)
def test_counts_equal_a_double_loop_in_any_shards_and_chunks(data, terms, counting, shards, chunk):
    people = data.draw(st.sampled_from([0, 1, terms // 2]))
    weighting = weighting_for(counting, terms, people)
    term = st.none() | st.just(0) | st.integers(0, terms - 1)
    articles = data.draw(st.lists(st.lists(term, max_size=60), max_size=8))
    found = {}
    with patch.object(pairs, "CHUNK_TOKENS", chunk):
        for shard in range(shards):
            found |= counted(articles, terms, weighting, range(shard, terms, shards))
    assert found == count_with_people(articles, counting, people)


@pytest.mark.parametrize("terms", [2**16 - 1, 2**16])
def test_a_pair_of_the_last_ids_in_a_large_vocabulary_survives_in_little_memory(terms):
    counted([[0, 1]], terms, Weighting(5), range(2))  # compiling is not the kernel's memory
    tracemalloc.start()
    with patch.object(pairs, "CHUNK_TOKENS", 100):
        found = counted([[terms - 2, terms - 1]], terms, Weighting(5), range(terms))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert found == {(terms - 2, terms - 1): 1, (terms - 1, terms - 2): 1}
    assert peak < 100e6


def test_counts_stay_exact_as_they_outgrow_each_narrow_type():
    counting = Counting(title_weight=1000)
    articles = [[1, 0] * length for length in (1, 1, 20, 300)]
    with patch.object(pairs, "CHUNK_TOKENS", 1):
        found = counted(articles, 2, weighting_for(counting, 2, 1), range(2))
    assert found == count_with_people(articles, counting, 1)
