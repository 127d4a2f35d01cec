from datetime import UTC, date, datetime, timedelta

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dpe_spark.analyse.calendar import is_unfinished, stories, story_unit
from dpe_spark.analyse.contexts import by_person, context_rows
from dpe_spark.analyse.profiles import profiles
from dpe_spark.analyse.pronouns import term_kinds
from dpe_spark.analyse.tables import ALL_PERIODS, REACH
from dpe_spark.count.tables import STREAMS, UNKNOWN

PEOPLE = 3
KINDS = term_kinds(["Ada", "Bo", "Cy", "said", "she", "his", *"abcdefg"], PEOPLE)


def streams(articles, first=datetime(2001, 1, 1, tzinfo=UTC)):
    rows = [
        {
            "article_id": str(n),
            "published": first + timedelta(n),
            "period": 0,
            "terms": np.array(terms, np.int32).tobytes(),
        }
        for n, terms in enumerate(articles)
    ]
    return pa.RecordBatch.from_pylist(rows, STREAMS.schema)


def day(text):
    return (date.fromisoformat(text) - date(1970, 1, 1)).days


@given(st.lists(st.lists(st.integers(UNKNOWN, 12), max_size=30), max_size=5), st.integers(1, 4))
def test_windows_stay_in_their_article_and_leave_the_name_out(articles, batch_size):
    expected = {}
    for number, terms in enumerate(articles):
        for at, person in enumerate(terms):
            if 0 <= person < PEOPLE:
                padded = [UNKNOWN] * REACH + [UNKNOWN if t == person else t for t in terms]
                padded += [UNKNOWN] * REACH
                window = padded[at : at + REACH] + padded[at + REACH + 1 : at + 2 * REACH + 1]
                expected.setdefault(person, {}).setdefault(str(number), []).append(window)

    rows = pa.table(context_rows(streams(articles), KINDS, "week"))
    found = {
        person.term_id: {
            article: person.windows[person.offsets[n] : person.offsets[n + 1]].tolist()
            for n, article in enumerate(person.rows["article_id"].to_pylist())
        }
        for person in by_person(rows.to_batches(batch_size))
    }
    assert found == expected


def test_a_pronoun_counts_once_an_article_and_not_past_another_name():
    articles = [
        [0, 3, 4, 0, 4],
        [0, 5],
        [0, 1, 5],
        [0, UNKNOWN, 5],
        [4, 0],
        [4],
        [0, 4, 5],
        [0, *[3] * 40, 5],
        [0],
    ]
    ada = next(by_person([context_rows(streams(articles), KINDS, "week")]))
    overall = profiles(ada, PEOPLE).to_pylist()[0]
    assert (overall["period"], overall["she"], overall["he"]) == (ALL_PERIODS, 2, 1)


@pytest.mark.parametrize("monday", [datetime(2001, 1, 1), datetime(1969, 12, 22)])
def test_a_week_runs_from_monday_to_sunday(monday):
    numbers = stories(streams([[]] * 15, monday.replace(hour=23, tzinfo=UTC)), "week")
    assert (numbers - numbers[0]).tolist() == [0] * 7 + [1] * 7 + [2]


@pytest.mark.parametrize(
    ("days", "unit"),
    [(range(365), "week"), (range(0, 360, 30), "week"), (range(30), "day"), ([0], "article")],
)
def test_stories_are_as_long_as_the_dates_allow(days, unit):
    assert story_unit({0: list(days), 1: list(days)}) == unit


@pytest.mark.parametrize(
    ("last", "step", "unfinished"),
    [
        ("2020-12-31", 1, False),
        ("2020-12-24", 1, True),
        ("2020-12-15", 30, False),
        ("2020-07-15", 30, True),
    ],
)
def test_a_period_is_unfinished_if_the_articles_stop_sooner_than_usual(last, step, unfinished):
    days = list(range(day(last), day("2019-01-01"), -step))
    assert is_unfinished(days, 2021 * 12) is unfinished
