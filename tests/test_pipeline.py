"""Reruns: what is redone, what is kept, and what a fault leaves behind."""

import json
import os
import random
import shutil
from dataclasses import replace

import pyarrow.parquet as pq
import pytest

import dpe_spark
from dpe_spark.errors import DpeError
from dpe_spark.ingest.tables import ARTICLES
from dpe_spark.lake.context import StepContext
from dpe_spark.lake.store import Store
from dpe_spark.link.tables import READINGS
from dpe_spark.pipeline import STEPS, run_steps
from dpe_spark.tag import engines
from dpe_spark.tag.tables import TAGS
from tests.lakes import CONF, contents, few_invented_articles, write_dump

THROUGH_COUNT = STEPS[: STEPS.index("count") + 1]


@pytest.fixture
def lake(sample_lake, tmp_path):
    """A moved copy, which must work as well as the original."""
    return shutil.copytree(sample_lake, tmp_path / "lake")


def rebuilt(before, after):
    return [step for step in after.builds if before.builds[step].id != after.builds[step].id]


def last_run(lake):
    return dpe_spark.open_lake(lake).model.run


@pytest.mark.parametrize("seed", [0, 1])
def test_any_sequence_of_dumps_equals_one_fresh_run(spark, tmp_path, seed):
    chance, articles = random.Random(seed), few_invented_articles(every=8)
    choices = {"vocabulary": {"min_count": 12}}
    lake, removals, withdrawn = tmp_path / "lake", tmp_path / "remove.txt", set()
    arrived, vocabularies = [], []
    for dump in range(3):
        records = chance.sample(articles, 90)
        for record in chance.sample(articles, 20):
            modified = (
                {"modified": f"2010-01-0{chance.randint(1, 9)}"} if chance.random() < 0.5 else {}
            )
            records.append(
                record | modified | {"text": chance.choice(articles)["text"] + " Amended."}
            )
        arrived.append(write_dump(tmp_path / "archive" / f"{dump}.jsonl", records))
        os.utime(arrived[-1], (0, chance.randrange(10**9)))
        removed = {article["id"] for article in chance.sample(articles, 10)}
        removals.write_text("\n".join(removed))
        withdrawn |= removed
        # Only the newest dump is named, as if the others had left the folder.
        run_steps(lake, arrived[-1:], choices, THROUGH_COUNT, remove=removals)
        vocabularies.append(set(dpe_spark.open_lake(lake).terms))

    removals.write_text("\n".join(withdrawn))
    run_steps(tmp_path / "fresh", arrived, choices, THROUGH_COUNT, remove=removals)
    assert vocabularies[-1] - vocabularies[0]
    assert contents(lake) == contents(tmp_path / "fresh")
    assert withdrawn.isdisjoint(article["id"] for article in contents(lake)["articles"])


def test_linking_reads_only_new_articles_and_a_vacuum_keeps_it_so(spark, lake, tmp_path, dpe):
    assert dpe("vacuum", "--lake", lake)[0] == 0
    late = {"id": "late", "date": "2004-05-05", "text": "Kessling said so."}
    run = run_steps(lake, [write_dump(tmp_path / "late.jsonl", [late])], steps=STEPS[:3])
    facts, before = run.builds["link"].facts, last_run(lake).builds["link"].facts
    assert (facts["articles_read"], facts["mentions"]) == (1, before["mentions"] + 1)


def test_a_run_with_nothing_to_do_says_so(sample_lake, lake, dpe):
    before = last_run(lake)
    code, _, errors = dpe("run", sample_lake.parent / "dumps", "--lake", lake)
    assert (code, errors.splitlines()[-1]) == (0, "Nothing to do.")
    assert last_run(lake) == before


def test_a_changed_setting_redoes_only_the_steps_from_its_own(lake):
    before = last_run(lake)
    after = run_steps(lake, choices={"training": {"seed": 1}})
    assert rebuilt(before, after) == list(STEPS[STEPS.index("train") :])


def test_models_share_the_tags_and_sit_side_by_side(lake, dpe):
    before = contents(lake)
    settings = ["--config", CONF / "tokens.toml", "--set", "vocabulary.min_count=20"]
    assert dpe("run", "--lake", lake, *settings)[0] == 0
    tokens = dpe_spark.open_lake(lake, "tokens")
    assert rebuilt(last_run(lake), tokens.model.run) == list(STEPS[STEPS.index("link") :])
    assert (len(tokens.people()), "tolliver" in tokens.terms) == (0, True)
    assert contents(lake) == before


def test_a_step_that_is_up_to_date_leaves_the_later_ones_standing(lake, dpe):
    before = last_run(lake)
    assert dpe("train", "--lake", lake)[0] == 0
    assert last_run(lake).builds == before.builds


def test_articles_can_be_seen_when_there_is_too_little_to_count(spark, tmp_path, dpe):
    dump = write_dump(tmp_path / "one.jsonl", [{"id": "a", "date": "2001-01-01", "text": "Rain"}])
    code, _, errors = dpe("run", dump, "--lake", tmp_path / "lake")
    assert (code, "vocabulary.min_count" in errors) == (2, True)
    assert dpe_spark.open_lake(tmp_path / "lake").articles()["id"].to_pylist() == ["a"]


def test_one_step_builds_on_the_models_last_settings(lake, dpe):
    code, _, errors = dpe("count", "--lake", lake, "--set", "vocabulary.min_count=200")
    assert (code, "vocabulary.min_count was None, and is now 200" in errors) == (0, True)
    assert last_run(lake).builds["count"].facts["min_count"] != 200
    assert dpe("train", "--lake", lake)[0] == 0
    assert last_run(lake).builds["count"].facts["min_count"] == 200
    code, _, errors = dpe("train", "--lake", lake, "--set", "counting.window=2")
    assert (code, "Run `dpe count`" in errors) == (2, True)


def test_a_full_disk_loses_neither_the_last_model_nor_finished_tagging(
    spark, lake, tmp_path, monkeypatch
):
    before = contents(lake)
    late = [
        a | {"id": f"late/{a['id']}", "text": a["text"] + " Late."}
        for a in few_invented_articles(40)
    ]
    dump = write_dump(tmp_path / "late.jsonl", late)
    write, commits = StepContext.write, []

    def write_until_full(context, table, *arguments):
        commits.append(table)
        if commits.count(TAGS) == 2:
            raise OSError(28, "No space left on device")
        write(context, table, *arguments)

    with monkeypatch.context() as full:
        a_third = sum(len(a["text"]) for a in late) // 3 // spark.sparkContext.defaultParallelism
        fast = replace(engines.ENGINES["fast"], characters_per_commit=a_third)
        full.setitem(engines.ENGINES, "fast", fast)
        full.setattr(StepContext, "write", write_until_full)
        with pytest.raises(DpeError, match=r"tag step failed.*No space left"):
            run_steps(lake, [dump])
    assert contents(lake) == before

    run = run_steps(lake, [dump], steps=["ingest", "tag"])
    facts = run.builds["tag"].facts
    assert run.builds["ingest"].facts["files_read"] == 1
    assert 0 < facts["texts_tagged"] < len(late)
    hashes = Store(lake).read(TAGS, facts["tagger"])["text_hash"].to_pylist()
    assert len(hashes) == len(set(hashes)) == len(before["articles"]) + len(late)


def test_a_withdrawal_is_hidden_at_once_and_erased_by_vacuum(lake, tmp_path, dpe):
    gone = {"id": "it's/0,1", "date": "2004-05-05", "text": "Marta Kessling hid a zymurgy fund."}
    line, other = json.dumps(gone), '{"id": "kept", "text": "They say it\'s/0,1 is gone.'
    broken = line[:-1].replace("/", "\\/")
    (tmp_path / "more.jsonl").write_text("\n".join([line, broken, line, other, ""]))
    run_steps(lake, [str(tmp_path / "more.jsonl")])
    assert gone["id"] in dpe_spark.open_lake(lake).mentions()["article_id"].to_pylist()
    (tmp_path / "remove.txt").write_text(gone["id"])
    assert dpe("ingest", "--lake", lake, "--remove", tmp_path / "remove.txt")[0] == 0
    hidden = contents(lake)
    assert gone["id"] not in json.dumps([hidden["mentions"], hidden["articles"]], default=str)

    def rejects():
        rows = dpe_spark.open_lake(lake).rejects().to_pylist()
        return [row["record"].strip() for row in rows if row["source"].endswith("more.jsonl")]

    def stored_text():
        rows = (pq.ParquetFile(path).read().to_pydict() for path in lake.rglob("*.parquet"))
        return repr(list(rows)) + "".join(path.read_text() for path in lake.rglob("*.json"))

    assert "zymurgy" in stored_text() and rejects() == [other]
    assert dpe("vacuum", "--lake", lake)[0] == 0
    assert "zymurgy" not in stored_text() and rejects() == [other]
    assert not Store(lake).bytes_by_build(READINGS)
    assert len(Store(lake).bytes_by_build(ARTICLES)) == 2  # the model's, and the newest
    assert contents(lake) == hidden
    assert len(list((lake / "vectors").glob("*/*.parquet"))) == len(hidden["ppmi"])
    assert run_steps(lake).builds["tag"].facts["texts_tagged"] == 0


def test_a_build_that_vacuum_deleted_is_made_again(lake, dpe):
    first = last_run(lake)
    run_steps(lake, choices={"training": {"seed": 1}}, steps=["train"])
    assert dpe("vacuum", "--lake", lake)[0] == 0
    assert rebuilt(first, run_steps(lake, steps=["train"])) == ["train"]
    assert len(dpe_spark.open_lake(lake).neighbours("Bram Tolliver", "2004")) == 10


def test_vacuum_deletes_the_files_of_a_table_that_was_never_committed(lake, dpe):
    shutil.rmtree(lake / "readings_used")
    shutil.rmtree(lake / "readings" / "_delta_log")
    assert dpe("vacuum", "--lake", lake)[0] == 0
    assert not list((lake / "readings").iterdir())


def test_vacuum_leaves_a_folder_that_is_no_lake_alone(tmp_path, dpe):
    assert dpe("vacuum", "--lake", tmp_path)[0] == 2
    assert not list(tmp_path.iterdir())
