"""Questions to the invented newspaper, whose facts are planted."""

import csv
import io
import json
import subprocess
import sys

import numpy as np
import pyarrow as pa
import pytest
from deltalake import DeltaTable

import dpe_spark
from dpe_spark.ask.spreadsheet import as_csv
from dpe_spark.errors import NotFoundError
from dpe_spark.sample.cast import POSTS
from dpe_spark.sample.newspaper import invented_articles
from tests.lakes import unmark


@pytest.fixture(scope="module")
def lake(sample_lake):
    return dpe_spark.open_lake(sample_lake)


def holders(job):
    return {post.person for post in POSTS if post.job == job}


def test_an_office_is_followed_as_it_changes_hands(lake):
    found = lake.role("Edwin Harrowgate", "2002", top=1)["person"].to_pylist()
    assert found == ["Edwin Harrowgate"] * 3 + ["Marta Kessling"] * 3


@pytest.mark.parametrize(("period", "job"), [("2002", "footballer"), ("2005", "coach")])
def test_a_player_who_turns_coach_moves_among_the_coaches(lake, period, job):
    nearest = lake.neighbours("Bram Tolliver", period, top=3, people_only=True)
    assert set(nearest["term"].to_pylist()) <= holders(job)


def test_the_people_are_the_cast(lake):
    people = lake.people()
    assert set(people["person"].to_pylist()) == {post.person for post in POSTS}
    assert np.all(np.diff(people["mentions"]) <= 0)


def test_people_who_share_a_surname_stay_apart(lake):
    for person, section in [("Ivo Quill", "sport"), ("Nerys Quill", "culture")]:
        mentions = lake.mentions(person)
        assert set(mentions["section"].to_pylist()) == {section}
        assert set(mentions["text"].to_pylist()) == {person, "Quill"}


def test_a_surname_that_is_a_word_is_not_that_word(lake):
    assert {"winter", "Clara Winter"} <= set(lake.terms)
    assert set(lake.mentions("Clara Winter")["section"].to_pylist()) == {"science"}
    with pytest.raises(NotFoundError, match="Did you mean Clara Winter"):
        lake.vector("Winter", "2002")


def test_mentions_point_into_the_text_and_add_up(lake):
    texts = {article["id"]: unmark(article["text"])[0] for article in invented_articles()}
    mentions = lake.mentions("Zoë Marchbanks", 2003).to_pylist()
    assert all(texts[m["article_id"]][m["start"] : m["end"]] == m["text"] for m in mentions)
    counts = {row["person"]: row["mentions"] for row in lake.people("2003").to_pylist()}
    assert counts["Zoë Marchbanks"] == len(mentions) > 0


def test_a_person_is_absent_from_periods_that_do_not_mention_them(lake, sample_lake, dpe):
    with pytest.raises(NotFoundError, match="absent from 2004, and appears in 2005, 2006"):
        lake.vector("Oriel Vantry", "2004")
    everyone = lake.neighbours("Nerys Quill", "2004", top=len(lake.terms))["term"].to_pylist()
    assert "Oriel Vantry" not in everyone
    people = lake.neighbours("Nerys Quill", "2005", top=3, people_only=True)
    assert "Oriel Vantry" in people["term"].to_pylist()
    errors = dpe("neighbours", "Oriel Vantry", "--lake", sample_lake)[2]
    assert "Absent from 2001, 2002, 2003, 2004." in errors


@pytest.mark.parametrize("people_only", [False, True])
def test_neighbours_are_those_of_a_plain_search(lake, people_only):
    def cosine(term):
        a, b = lake.vector("penalty", "2006"), lake.vector(term, "2006")
        return a @ b / np.linalg.norm(a) / np.linalg.norm(b)

    everyone = lake.neighbours("penalty", "2006", len(lake.terms), people_only).to_pylist()
    assert lake.neighbours("penalty", "2006", 5, people_only).to_pylist() == everyone[:5]
    similarities = [row["similarity"] for row in everyone]
    assert similarities == sorted(similarities, reverse=True)
    assert similarities[:20] == pytest.approx([cosine(r["term"]) for r in everyone[:20]], abs=1e-5)


@pytest.mark.parametrize("typed", ["zoe marchbanks", " ZOE\u0308  MARCHBANKS"])
def test_a_name_is_found_whatever_its_case_or_accents(lake, typed):
    assert np.array_equal(lake.vector(typed, 2003), lake.vector("Zoë Marchbanks", "2003"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["neighbours", "Bram Toliver"], "Did you mean Bram Tolliver"),
        (["people", "Quill"], "Ivo Quill or Nerys Quill"),
        (["role", "Ivo Quill", "--period", "1999"], "The model has 2001, 2002"),
        (["people", "--model", "other"], "It has: default"),
    ],
)
def test_what_the_lake_lacks_gets_a_helpful_message(sample_lake, dpe, arguments, message):
    code, output, errors = dpe(*arguments, "--lake", sample_lake)
    assert (code, output) == (2, "")
    assert message in errors


def test_every_format_gives_the_same_rows(lake, sample_lake, dpe):
    printed = {
        f: dpe("people", "--top", 3, "--lake", sample_lake, "--format", f)[1]
        for f in ("json", "csv", "table")
    }
    rows = lake.people().slice(0, 3).to_pylist()
    assert json.loads(printed["json"]) == rows
    assert [r["person"] for r in csv.DictReader(io.StringIO(printed["csv"]))] == [
        r["person"] for r in rows
    ]
    assert all(row["person"] in printed["table"] for row in rows)


def test_an_audit_accounts_for_every_mention(lake):
    totals = lake.audit("Ivo Quill").group_by("by").aggregate([("mentions", "sum")])
    assert totals["mentions_sum"].to_pylist() == [len(lake.mentions("Ivo Quill"))] * 4


def test_status_gives_counts_timings_settings_and_versions(sample_lake, dpe):
    status = json.loads(dpe("status", "--lake", sample_lake, "--format", "json")[1])
    (run,) = status["runs"]
    assert status["articles"] == len(list(invented_articles()))
    assert run["builds"]["count"]["seconds"] > 0
    assert run["settings"]["periods"]["length"] == "year"
    assert "pyspark" in run["versions"]
    assert "2001, 2002" in dpe("status", "--lake", sample_lake)[1]


def test_asking_imports_no_spark(sample_lake):
    program = (
        "import sys; sys.modules['pyspark'] = None; import dpe_spark;"
        "print(len(dpe_spark.open_lake(sys.argv[1]).role('Ivo Quill', 2002)))"
    )
    assert subprocess.check_output([sys.executable, "-c", program, sample_lake]) == b"18\n"


def test_every_table_is_plain_delta(sample_lake):
    tables = [DeltaTable(log.parent) for log in sample_lake.glob("*/_delta_log")]
    assert {table.protocol().min_reader_version for table in tables} == {1}


def test_text_stays_text_in_a_spreadsheet():
    rows = pa.table({"term": ["=1+1", "-", "a,b"], "similarity": [-0.5, 0, 1]})
    assert as_csv(rows).splitlines()[1:] == ["'=1+1,-0.5", "'-,0.0", '"a,b",1.0']
