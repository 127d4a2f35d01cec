"""The facts that are planted in the invented newspaper, found again."""

import csv
import io
import json
import shutil
from collections import Counter

import numpy as np
import pytest
from deltalake import DeltaTable

import dpe_spark
from dpe_spark.ask.census import surname
from dpe_spark.ask.contrast import cluster_heads
from dpe_spark.ask.evidence import excerpt
from dpe_spark.errors import InputError, NotFoundError
from dpe_spark.sample.cast import POSTS
from dpe_spark.sample.newspaper import invented_articles
from tests.lakes import unmark

TEXTS = {article["id"]: unmark(article["text"])[0] for article in invented_articles()}
FOOTBALLERS = ["Ivo Quill", "Mateus Carvalhal", "Kofi Adjekum", "Signe Halvorsund"]
SINGERS = ["Nerys Quill", "Zoë Marchbanks", "Daniel O'Farrelly", "Oriel Vantry"]


@pytest.fixture(scope="module")
def lake(sample_lake):
    return dpe_spark.open_lake(sample_lake)


def test_the_two_who_changed_jobs_come_first_and_nobody_else_is_significant(lake):
    rows = lake.changes().to_pylist()
    assert {(row["person"], row["period"], row["outcome"]) for row in rows[:2]} == {
        ("Marta Kessling", "2004", "lasted"),
        ("Bram Tolliver", "2004", "lasted"),
    }
    assert rows[1]["q_value"] < 1e-6
    assert rows[2]["q_value"] > 0.05
    assert not any(row["unfinished"] for row in rows)
    assert lake.changes(period=2004).to_pylist() == [r for r in rows if r["period"] == "2004"]


def test_a_change_has_its_words_its_mentions_and_the_papers_score(lake):
    row = lake.changes("bram tolliver").to_pylist()[0]
    assert (row["gained"][0], row["lost"][0]) == ("coach", "footballer")
    assert row["low"] < row["score"] < row["high"]
    mentions = [len(lake.mentions("Bram Tolliver", year)) for year in (2003, 2004)]
    assert [row["mentions_before"], row["mentions_after"]] == mentions
    before, after = (lake.vector("Bram Tolliver", year) for year in (2003, 2004))
    cosine = before @ after / np.linalg.norm(before) / np.linalg.norm(after)
    assert row["cosine_distance"] == pytest.approx(1 - cosine, abs=1e-5)


def test_a_first_appearance_is_a_debut_and_no_change(lake, sample_lake, dpe):
    assert lake.timeline("Oriel Vantry")["status"].to_pylist() == ["absent"] * 4 + [
        "debut",
        "present",
    ]
    code, output, errors = dpe("changes", "Oriel Vantry", "--lake", sample_lake, "--format", "json")
    assert (code, [row["period"] for row in json.loads(output)]) == (0, ["2006"])
    assert "Debut in 2005" in errors
    table = dpe("changes", "--lake", sample_lake)[1]
    assert (table.count("lasted"), table.count("one-off")) == (2, 0)


def test_evidence_quotes_the_articles_of_the_change_from_different_weeks(lake):
    rows = lake.evidence("Bram Tolliver", 2004, top=8).to_pylist()
    assert len({row["published"].isocalendar().week for row in rows}) == 8
    for row in rows:
        text = TEXTS[row["article_id"]]
        assert row["published"].year == 2004
        assert text[row["start"] : row["end"]].endswith("Tolliver")
        assert row["passage"] in text
        assert row["words"]
        assert all(word in row["passage"] for word in row["words"])


def test_evidence_for_a_word_finds_the_mention_that_it_stands_by(lake):
    rows = lake.evidence("Bram Tolliver", word="Penalty").to_pylist()
    assert rows
    for row in rows:
        assert "penalty" in TEXTS[row["article_id"]][max(0, row["start"] - 80) : row["end"] + 80]
    assert len(lake.evidence("Bram Tolliver", 2005, "penalty")) == 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["evidence", "Oriel Vantry", "--period", "2005"], "no change in 2005"),
        (["evidence", "Oriel Vantry", "--period", "2002"], "absent from 2002"),
        (["evidence", "Oriel Vantry"], "Give the period"),
        (["evidence", "Oriel Vantry", "--word", "brass band"], "not one word"),
        (["evidence", "Oriel Vantry", "--word", "tour", "--top", "201"], "1 to 200"),
        (["changes", "winter"], "Did you mean Clara Winter"),
        (["people", "Ivo Quill", "--census", "words"], "of everyone"),
    ],
)
def test_a_question_with_no_answer_says_why(sample_lake, dpe, arguments, message):
    code, _, errors = dpe(*arguments, "--lake", sample_lake)
    assert code == 2
    assert message in errors


def test_evidence_never_shows_a_withdrawn_or_erased_article(lake, sample_lake, tmp_path, dpe):
    def shown(path):
        return dpe_spark.open_lake(path).evidence("Bram Tolliver", 2004)["article_id"].to_pylist()

    withdrawn, erased, *_ = shown(sample_lake)
    copy = shutil.copytree(sample_lake, tmp_path / "lake")
    (tmp_path / "ids.txt").write_text(withdrawn)
    assert dpe("ingest", "--remove", tmp_path / "ids.txt", "--lake", copy)[0] == 0
    assert withdrawn not in shown(copy)
    assert len(shown(copy)) == 10

    DeltaTable(copy / "records").delete(f"id = '{erased}'")
    assert erased not in shown(copy)
    assert len(shown(copy)) == 9


def test_an_excerpt_is_whole_words_around_the_name():
    text = "far " * 30 + "(Ivo Quill’s)\nnear" + " away" * 30
    assert excerpt(text, 121, 130) == "far " * 19 + "(Ivo Quill’s)\nnear" + " away" * 18
    assert excerpt("Ivo", 0, 3) == "Ivo"


def test_pronouns_come_from_the_articles(lake):
    found = {row["person"]: row["pronoun"] for row in lake.pronouns().to_pylist()}
    assert found == {post.person: post.pronoun for post in POSTS}
    groups = {row["term"]: row["group"] for row in lake.contrast().to_pylist()}
    assert groups == {"grateful": "a", "confident": "b"}


@pytest.mark.parametrize("period", [None, 2005])
def test_contrast_finds_each_groups_words_and_no_shared_one(lake, period):
    rows = lake.contrast(FOOTBALLERS, SINGERS, period).to_pylist()
    groups = {row["term"]: row["group"] for row in rows}
    assert (groups["footballer"], groups["singer"]) == ("a", "b")
    assert not {"monday", "meanwhile", "said"} & set(groups)
    assert all(row["corrected_p_value"] < 0.05 for row in rows)
    assert all(groups[row["cluster"]] == row["group"] for row in rows)


def test_a_cluster_is_named_by_its_most_central_word():
    angles = np.radians([0, 100, 20, 40, 110, 230])
    vectors = np.stack([np.cos(angles), np.sin(angles)], axis=1)
    assert cluster_heads(vectors).tolist() == [2, 1, 2, 2, 1, 5]


def test_groups_that_cannot_be_contrasted_are_refused(lake):
    with pytest.raises(InputError, match="Ivo Quill is in both"):
        lake.contrast(FOOTBALLERS, [*SINGERS, "IVO QUILL"])
    with pytest.raises(InputError, match="have 4 and 2"):
        lake.contrast(FOOTBALLERS, SINGERS[1:], 2001)
    with pytest.raises(NotFoundError, match="Did you mean Nerys Quill"):
        lake.contrast(FOOTBALLERS, ["Nerys Quil"])
    with pytest.raises(InputError, match="two lists"):
        lake.contrast(FOOTBALLERS)


def test_contrast_takes_groups_from_a_file(sample_lake, tmp_path, dpe):
    lines = [f"{name};sport" for name in FOOTBALLERS] + [
        f"{name.upper()};music" for name in SINGERS
    ]
    (tmp_path / "groups.csv").write_text("\n".join(["Name;Group", *lines, "Hollis Brandt;music"]))
    code, output, errors = dpe(
        "contrast", "--groups", tmp_path / "groups.csv", "--lake", sample_lake, "--format", "csv"
    )
    groups = {row["term"]: row["group"] for row in csv.DictReader(io.StringIO(output))}
    assert (code, groups["footballer"], groups["singer"]) == (0, "a", "b")
    assert "Group b is music: 4 people" in errors
    assert "Hollis Brandt" in errors


def test_the_census_agrees_with_a_plain_count_of_the_mentions(lake):
    census, linked = lake.census(), lake.mentions().to_pylist()
    for row in census.periods().to_pylist():
        counts = Counter(
            m["person"] for m in linked if m["period"] == row["period"] and m["person"]
        )
        prominent = sum(count >= 50 for count in counts.values())
        fewer, more = sorted([counts["Ivo Quill"], counts["Nerys Quill"]])
        assert (row["mentions"], row["people"]) == (counts.total(), len(counts))
        assert row["sharing_a_surname"] == pytest.approx(2 / prominent)
        assert row["median_ratio"] == pytest.approx(more / fewer)
    totals = lake.people()["mentions"].to_pylist()
    for row in census.distribution().to_pylist():
        assert row["people"] == sum(row["from_mentions"] <= n <= row["to_mentions"] for n in totals)
    assert set(census.surnames()["surname"].to_pylist()) == {"Quill"}
    assert census.words()["surname"].to_pylist() == ["Winter"]


def test_a_surname_has_its_particles_and_no_suffix():
    names = ["Ivo Quill, Jr.", "Piet van der Solle", "Zoë Ames-Ødegaard", "Pele"]
    assert list(map(surname, names)) == ["Quill", "van der Solle", "Ames-Ødegaard", "Pele"]
