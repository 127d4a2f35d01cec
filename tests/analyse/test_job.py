import numpy as np
import pytest

import dpe_spark
from dpe_spark.analyse import job
from dpe_spark.analyse.tables import CHANGES, CONTEXTS, NAMESAKES, PROFILES
from dpe_spark.errors import InputError, NotFoundError
from dpe_spark.lake.context import StepContext
from dpe_spark.pipeline import run_steps
from dpe_spark.sample.newspaper import invented_articles
from dpe_spark.settings import Settings
from tests.lakes import build_lake

# A footballer and a chief executive.
RENAMED = {"Ivo Quill": "Dara Fenwick", "Victor Halloway": "Dara Fenwick"}


@pytest.fixture(scope="module")
def lake(spark, tmp_path_factory):
    """Two and a half years of the invented newspaper, in which two people have one name."""
    articles = [a for a in invented_articles() if "2002" < a["date"] < "2004-07"]
    for article in articles:
        for old, new in RENAMED.items():
            if old in article["text"]:
                article["text"] = article["text"].replace(old, new)
                article["text"] = article["text"].replace(old.split()[1], new.split()[1])
    choices = {"linking": {"rules": "paper"}}
    return build_lake(tmp_path_factory.mktemp("namesakes"), articles, choices)


def test_two_people_with_one_name_draw_a_warning(lake, dpe):
    flags = dpe_spark.open_lake(lake).namesakes().to_pylist()
    assert [(row["person"], row["section"]) for row in flags] == [
        ("Dara Fenwick", "sport"),
        ("Dara Fenwick", "business"),
    ]
    code, _, errors = dpe("people", "Dara Fenwick", "--lake", lake)
    assert code == 0
    assert "may be two people" in errors
    assert "business" in errors
    assert dpe("people", "Bram Tolliver", "--lake", lake)[2] == ""


def test_an_unfinished_last_period_is_marked(lake, dpe):
    rows = dpe_spark.open_lake(lake).changes().to_pylist()
    assert {(row["period"], row["unfinished"]) for row in rows} == {("2003", False), ("2004", True)}
    assert "2004 is unfinished" in dpe("changes", "--lake", lake)[2]


def test_the_result_does_not_depend_on_the_partitioning(lake, monkeypatch):
    model = dpe_spark.open_lake(lake).model
    first, settings = model.build("analyse"), Settings.model_validate(model.run.settings)
    monkeypatch.setattr(job, "task_count", lambda *_: 7)
    facts = job.run(StepContext(model.store, model.journal, settings, model.run.builds, "b", "b"))
    assert facts == first.facts
    for table in (CHANGES, CONTEXTS, NAMESAKES, PROFILES):
        keys = [c for c in ("term_id", "period", "article_id", "group") if c in table.schema.names]
        one, other = (
            model.store.read(table, build).sort_by([(key, "ascending") for key in keys])
            for build in (first.id, "b")
        )
        assert len(one)
        assert one.equals(other)


def test_a_tiny_archive_of_one_period_with_people_and_without(spark, tmp_path, dpe):
    texts = ["[Ivo Quill] won the cup.", "[Ivo Quill] lost the cup.", "Nobody won."]
    path = build_lake(tmp_path, [{"text": text} for text in texts])
    lake = dpe_spark.open_lake(path)
    assert len(lake.changes()) == len(lake.changes("Ivo Quill")) == len(lake.namesakes()) == 0
    assert lake.evidence("Ivo Quill", word="won")["passage"].to_pylist() == [
        "Ivo Quill won the cup."
    ]
    with pytest.raises(NotFoundError, match="no change in 2001"):
        lake.evidence("Ivo Quill", "2001")

    run_steps(path, [], {"name": "tokens", "linking": {"rules": "none"}})
    tokens = dpe_spark.open_lake(path, "tokens")
    assert len(tokens.changes()) == len(tokens.pronouns()) == len(tokens.namesakes()) == 0
    assert np.array_equal(tokens.census().periods()["mentions"], [0])
    with pytest.raises(InputError, match="have 0 and 0"):
        tokens.contrast()
    for part in ("distribution", "surnames", "words"):
        assert dpe("people", "--census", part, "--lake", path, "--model", "tokens")[0] == 0
    assert "Nothing to compare" in dpe("changes", "--lake", path)[2]
