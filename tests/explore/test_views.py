"""The tables behind the charts, against what `open_lake` answers the slow way."""

import re
from collections import Counter

import numpy as np
import pytest
from sklearn.decomposition import PCA

import dpe_spark
from dpe_spark.explore import charts
from dpe_spark.explore.charts.space import label_sides
from dpe_spark.explore.views import Views
from tests.lakes import ROOT


@pytest.fixture(scope="module")
def lake(sample_lake):
    return dpe_spark.open_lake(sample_lake)


@pytest.fixture(scope="module")
def views(lake):
    return Views(lake)


def unit_vector(lake, person, period):
    vector = lake.vector(person, period)
    return vector / np.linalg.norm(vector)


@pytest.mark.parametrize(
    ("typed", "found"),
    [
        ("qui", ["Ivo Quill", "Nerys Quill"]),
        ("QUILL, n", ["Nerys Quill"]),
        ("zoe", ["Zoë Marchbanks"]),
        ("o’farr", ["Daniel O'Farrelly"]),
        ("Marta Kesling", ["Marta Kessling"]),
        ("harowgate", ["Edwin Harrowgate"]),
        (" . ", []),
    ],
)
def test_search_finds_beginnings_of_words_and_then_misspellings(views, typed, found):
    assert views.directory.search(typed)["person"].to_pylist() == found


def test_a_periods_first_people_come_from_memory_only_where_that_is_sure(lake, views):
    directory, everyone = views.directory, len(lake.people())
    for place, period in enumerate(lake.periods):
        assert directory.most_mentioned(lake.model.months(place), 1) == lake.people(period, 1)
        assert directory.most_mentioned(lake.model.months(place), everyone) is None


def test_monthly_mentions_match_the_articles_dates(lake, views):
    months = {row["id"]: f"{row['published']:%Y-%m}" for row in lake.articles().to_pylist()}
    expected = Counter(map(months.get, lake.mentions("Oriel Vantry")["article_id"].to_pylist()))
    rows = views.mentions("Oriel Vantry").to_pydict()
    assert len(rows["month"]) == 72
    assert Counter(dict(zip(rows["month"], rows["mentions"], strict=True))) == expected


def test_name_forms_are_those_of_the_mentions(lake, views):
    written = Counter(lake.mentions("Nerys Quill")["text"].to_pylist())
    assert [
        tuple(row.values()) for row in views.forms("Nerys Quill").to_pylist()
    ] == written.most_common()


def test_neighbours_are_the_lakes_own_with_people_and_words_apart(lake, views):
    everyone = lake.neighbours("Bram Tolliver", "2004", top=10_000).to_pylist()
    shown = [
        row for row in views.neighbours("Bram Tolliver").to_pylist() if row["period"] == "2004"
    ]
    for kind in (True, False):
        expected = [row["term"] for row in everyone if row["is_person"] == kind][:6]
        assert [row["term"] for row in shown if row["is_person"] == kind] == expected


def test_a_path_is_the_principal_components_of_its_vectors(lake, views):
    rows = views.path("Bram Tolliver")
    vectors = [unit_vector(lake, row["person"], row["period"]) for row in rows.to_pylist()]
    expected = PCA(2).fit_transform(np.array(vectors, float))
    assert pytest.approx(np.abs(expected), abs=1e-3) == np.abs([rows["x"], rows["y"]]).T
    assert rows.filter(rows["on_path"])["period"].to_pylist() == lake.periods


def test_similarity_is_the_cosine(lake, views):
    pair = "Bram Tolliver", "Ivo Quill"
    expected = [np.dot(*(unit_vector(lake, name, p) for name in pair)) for p in lake.periods]
    assert views.similarity(*pair)["similarity"].to_pylist() == pytest.approx(expected, abs=1e-5)


def test_the_corpus_counts_every_article_and_name(lake, views):
    articles = Counter(
        (str(a["published"].year), a["section"]) for a in lake.articles().to_pylist()
    )
    rows = views.corpus.articles.to_pylist()
    assert {(row["period"], row["section"]): row["articles"] for row in rows} == articles
    mentions = lake.mentions().to_pylist()
    for row in views.corpus.link_rates.to_pylist():
        linked = [m["person"] is not None for m in mentions if m["period"] == row["period"]]
        assert (row["names"], row["linked"]) == (len(linked), sum(linked))


def test_charts_take_the_lakes_tables(lake, views):
    best_match = charts.role(lake.role("Edwin Harrowgate", 2002)).data[0]
    assert best_match.y == (0, 0, 0, 1, 1, 1)
    changes = lake.changes().slice(0, 1)
    [dot] = charts.changes(changes).data
    assert dot.x[0] - dot.error_x.arrayminus[0] == pytest.approx(changes["low"][0].as_py())
    stacks = charts.articles(views.corpus.articles).data
    assert sum(sum(stack.y) for stack in stacks) == len(lake.articles())


def test_labels_of_close_points_take_different_sides():
    points = np.array([[0, 0], [1, 1], [0.5, 0.5], [0.501, 0.5]])
    sides = label_sides(points, [10] * 4, joined=1)
    assert sides[2] != sides[3]


def test_the_charts_in_the_docs_are_drawn(sample_lake):
    page = (ROOT / "docs" / "explorer.md").read_text("utf-8")
    [example] = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    exec(example.replace('"demo/lake"', repr(str(sample_lake))), {})
    assert set(re.findall(r"charts\.(\w+)\(", example)) == set(charts.__all__)
