import math
import random
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest

import dpe_spark
from dpe_spark.count.drafts import DRAFTS
from dpe_spark.count.job import store_ppmi
from dpe_spark.count.spans import read_spans
from dpe_spark.count.tables import PPMI, STREAMS, UNKNOWN
from dpe_spark.count.terms import article_terms
from dpe_spark.count.thresholds import default_min_count, thin_periods
from dpe_spark.count.weighting import weighting_for
from dpe_spark.errors import InputError, NotFoundError
from dpe_spark.lake.context import StepContext
from dpe_spark.lake.journal import Journal
from dpe_spark.lake.store import Store
from dpe_spark.link.people import person_id
from dpe_spark.link.tables import MENTIONS, OMISSIONS
from dpe_spark.pipeline import run_steps
from dpe_spark.settings import Settings
from dpe_spark.settings.choices import read_choices
from dpe_spark.settings.count import Counting
from tests.count import reference
from tests.lakes import CONF, build_lake

PAPER = read_choices(CONF / "paper.toml", ["name=default", "periods.min_share=0"])


def cells(lake, period):
    matrix, terms = lake.ppmi(period).tocoo(), lake.terms
    return {(terms[i], terms[j]): v for i, j, v in zip(*matrix.coords, matrix.data, strict=True)}


def test_windows_stop_at_articles_and_reach_their_last_token(spark, tmp_path):
    articles = [{"text": "amber birch"}, {"text": "cedar delta"}]
    choices = PAPER | {"vocabulary": {"min_count": 1}}
    lake = dpe_spark.open_lake(build_lake(tmp_path, articles, choices, through="count"))
    pairs = [("amber", "birch"), ("birch", "amber"), ("cedar", "delta"), ("delta", "cedar")]
    assert cells(lake, "2001") == pytest.approx(dict.fromkeys(pairs, math.log(4)))


def test_no_draft_outlasts_the_step(spark, tmp_path):
    lake = build_lake(tmp_path, [{"text": "amber birch amber birch"}], PAPER, through="link")
    with pytest.raises(InputError, match="No term is used 500 times in these 4 tokens"):
        run_steps(lake, choices=PAPER, steps=["count"])
    run_steps(lake, choices=PAPER | {"vocabulary": {"min_count": 2}}, steps=["count"])
    assert not list(Path(lake, DRAFTS.name).iterdir())


def test_the_whole_step_equals_a_double_loop(spark, tmp_path):
    chance = random.Random(1)
    common = ["[Ivo Quill]", "[Nerys Pell]", "Quill", "The", "the", ",", "😀", "won", "lost"]
    quarters = {"2001-03-31": "2001-Q1", "2001-04-01": "2001-Q2", "2002-12-31": "2002-Q4"}
    written = [
        (day, chance.choices([*common, f"rare{day}{n}".replace("-", "")], k=chance.randint(1, 12)))
        for day in quarters
        for n in range(30)
    ]
    articles = [{"date": day, "text": " ".join(words)} for day, words in written]
    stray = {"date": "1990-01-01", "text": "won"}
    choices = PAPER | {"vocabulary": {"min_count": 13}, "periods": {"length": "quarter"}}
    lake = dpe_spark.open_lake(build_lake(tmp_path, [*articles, stray], choices, through="count"))

    def term(word):
        return word[1:-1] if word[0] == "[" else None if word.startswith("rare") else word.lower()

    assert lake.periods == list(quarters.values())
    for day, period in quarters.items():
        streams = [list(map(term, words)) for when, words in written if when == day]
        assert cells(lake, period) == pytest.approx(reference.ppmi(streams, 5), abs=1e-6)
    with pytest.raises(NotFoundError, match="too little text"):
        lake.ppmi("1990-Q1")


@pytest.mark.parametrize(("files", "claimed_tokens"), [(1, [1, 1]), (7, [1e8, 1])])
def test_any_files_and_sharding_give_the_same_matrix(spark, tmp_path, files, claimed_tokens):
    counting, people, store = Counting(shift=7), 9, Store(tmp_path)
    chance = np.random.default_rng(0)
    articles = [(n % 2, chance.integers(UNKNOWN, 40, n, dtype=np.int32)) for n in range(40)]
    rows = [{"period": period, "terms": ids.tobytes()} for period, ids in articles]
    for file in range(files):
        store.append(STREAMS, "b", pa.Table.from_pylist(rows[file::files], STREAMS.schema))
    context = StepContext(store, Journal(store), Settings(), {}, "b", "b")
    weighting = weighting_for(counting, 40, people)
    store_ppmi(context, store.dataset(STREAMS, "b"), claimed_tokens, 40, weighting)
    # Read by Delta on Spark, which must understand what the tasks wrote.
    found = spark.read.format("delta").load(store.address(PPMI.name)).collect()

    for period in (0, 1):
        own = [[None if i == UNKNOWN else i for i in ids] for p, ids in articles if p == period]
        matrix = {
            (row.term_id, column): value
            for row in found
            if row.period == period
            for column, value in zip(
                np.frombuffer(row["columns"], np.int32),
                np.frombuffer(row["values"], np.float32),
                strict=True,
            )
        }
        assert matrix == pytest.approx(reference.smoothed_ppmi(own, counting, people), abs=1e-6)


def test_a_mention_is_one_term_and_an_omitted_token_keeps_its_place(tmp_path):
    store, quill = Store(tmp_path), person_id("ivo quill")
    for table, span in [
        (MENTIONS, {"start": 2, "end": 11, "person_id": quill}),
        (MENTIONS, {"start": 12, "end": 15, "person_id": None}),
        (OMISSIONS, {"start": 16, "end": 23}),
    ]:
        store.append(table, "b", pa.Table.from_pylist([span | {"article_id": "a"}], table.schema))
    files = [
        f for table in (MENTIONS, OMISSIONS) for f in store.dataset(table, "b").get_fragments()
    ]
    spans = [value for file in files for value in read_spans(file)["spans"].to_pylist()]
    terms = article_terms(
        pa.record_batch({"text": ["😀 Ivo Quill Won Sign up ."], "spans": [spans]})
    )
    keys = [None if i == UNKNOWN else terms.keys[i].as_py() for i in terms.ids]
    assert keys == ["😀", f" {quill}", "won", None, None, "."]


def test_the_default_minimum_count_follows_the_corpus():
    assert [default_min_count(n) for n in (100, 37_000_000, 1_650_000_000)] == [2, 30, 500]


def test_stray_periods_are_thin_even_when_they_outnumber_the_rest():
    assert thin_periods({1: 5, 2: 5, 3: 5, 4: 9_000, 5: 900}, 0.01) == {1, 2, 3}
    assert thin_periods({1: 5, 2: 9_000}, 0) == set()
