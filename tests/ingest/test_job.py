import gzip
import os
import shutil
import subprocess
import sys
import time

import pyarrow.parquet as pq
import pytest

from dpe_spark.errors import InputError
from dpe_spark.ingest import stored
from dpe_spark.ingest.plan import plan
from dpe_spark.ingest.tables import ARTICLES, RECORDS
from dpe_spark.lake.journal import Journal
from dpe_spark.lake.store import Store
from dpe_spark.pipeline import run_steps
from dpe_spark.settings.choices import settings_from
from tests.ingest.files import json_lines, save, table

FILLERS = 200


def article(id, title, **columns):
    return {"id": id, "date": "2019-06-03", "title": title, "text": f"{id}: {title}"} | columns


def dump(path, seconds, *articles):
    save(path, json_lines(articles))
    os.utime(path, (seconds, seconds))


def last_build(lake):
    return Store(lake), Journal(Store(lake)).last_build("ingest")


def current(lake, column="title"):
    store, build = last_build(lake)
    rows = store.read(ARTICLES, build.id).to_pylist()
    return {row["id"]: row[column] for row in rows if not row["id"].startswith("filler")}


def planned(folder, **choices):
    work = plan(*last_build(folder / "lake"), settings_from(choices), [str(folder)])
    return {source.address.rpartition("/")[2]: how for source, how in work.to_read.items()}


@pytest.fixture(scope="module")
def first(spark, tmp_path_factory):
    """Dumps of several kinds and their lake in one folder, after one run. Copy the lake."""
    folder = tmp_path_factory.mktemp("first")
    dump(
        folder / "a-newer.jsonl",
        2000,
        article("dated", "earlier", modified="2019-06-04"),
        article("undated", "from the newer file"),
        article("repeat", "same"),
        article("twice", "first line"),
        article("twice", "second line"),
        article("clip", "", type="video"),
    )
    dump(
        folder / "b-older.jsonl",
        1000,
        article("dated", "later", modified="2019-06-05"),
        article("undated", "from the older file"),
        article("repeat", "same"),
        article("instant", "", date="2009-12-31T23:30:00Z"),
        article("no offset", "", date="2009-12-31 23:30"),
        article("victorian", "", date="1851-05-01"),
    )
    save(folder / "own-names.csv", table([{"id": "own", "date": "2019-06-03", "words": "Text"}]))
    fillers = json_lines([article(f"filler {n}", "") for n in range(FILLERS)])
    save(folder / "fillers.jsonl.gz", gzip.compress(fillers.encode()))
    run_steps(folder / "lake", [str(folder)], {"ingest": {"text_column": "words"}}, ["ingest"])
    return folder


@pytest.fixture
def lake(first, tmp_path):
    return shutil.copytree(first / "lake", tmp_path / "lake")


def test_the_latest_revision_wins_and_every_record_is_counted(first):
    titles, facts = current(first / "lake"), last_build(first / "lake")[1].facts
    assert [titles[id] for id in ("dated", "undated", "twice")] == [
        "later",
        "from the newer file",
        "second line",
    ]
    assert (facts["articles"], facts["superseded"]) == (FILLERS + 8, 4)
    assert (facts["stored"], sum(facts["rejected"].values())) == (FILLERS + 12, 1)
    assert facts["undated_conflicts"] == 2


def test_articles_and_rejects_are_read_back(first):
    oldest = stored.articles(*last_build(first / "lake")).to_pylist()[0]
    assert (oldest["id"], str(oldest["published"].date())) == ("victorian", "1851-05-01")
    (reject,) = stored.rejects(*last_build(first / "lake")).to_pylist()
    assert (reject["source"], reject["position"]) == (str(first / "a-newer.jsonl"), 6)
    assert reject["reason"].startswith("type is video")
    assert '"id": "clip"' in reject["record"]


def test_one_file_is_spread_evenly_for_the_later_steps(first, spark):
    store, build = last_build(first / "lake")
    parts = [pq.read_table(f"{store.root}/{path}") for path in store.files(RECORDS, build.id)]
    hashes = [part["text_hash"].drop_null().to_pylist() for part in parts]
    assert len(parts) >= min(8, spark.sparkContext.defaultParallelism)
    assert max(map(len, hashes)) < 10 + 1.5 * FILLERS / len(parts)
    assert all(part == sorted(part) for part in hashes)


def test_only_other_explicit_settings_have_files_read_again(first):
    assert planned(first) == {}
    assert planned(first, ingest={"text_column": "words"}) == {}
    again = planned(first, ingest={"date_order": "dmy"})
    assert len(again) == 4
    assert '"text_column":"words"' in again["own-names.csv"]


def test_a_run_with_nothing_to_read_needs_no_spark(first):
    script = (
        "import sys; from dpe_spark.pipeline import run_steps;"
        "run_steps(sys.argv[1] + '/lake', sys.argv[1:], steps=['ingest']);"
        "print('pyspark' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script, first], text=True) == "False\n"


def test_a_failed_file_counts_for_nothing_until_it_is_mended(lake, tmp_path, dpe):
    dumps, whole = tmp_path / "dumps", json_lines([article("one", ""), article("two", "")])
    save(dumps / "cut.jsonl", whole[:-5])
    save(dumps / "sound.jsonl", json_lines([article("sound", "")]))
    code, _, errors = dpe("ingest", dumps, "--lake", lake)
    assert code == 2
    assert f"{dumps}/cut.jsonl: it is cut off" in errors
    assert "cut off" not in last_build(lake)[1].model_dump_json()
    assert "date=date, text=text" in errors
    assert {"one", "sound"} & current(lake).keys() == {"sound"}
    assert f"{dumps}/cut.jsonl" in stored.rejects(*last_build(lake))["source"].to_pylist()
    assert list(planned(tmp_path)) == ["cut.jsonl"]
    assert f"failed in an earlier run, such as {dumps}/cut" in dpe("ingest", "--lake", lake)[2]

    (dumps / "cut.jsonl").unlink()
    code, _, errors = dpe("ingest", dumps, "--lake", lake)
    assert (code, "failed" in errors) == (0, False)

    save(dumps / "cut.jsonl", whole)
    save(dumps / "sound.jsonl", json_lines([article("overwritten", "")]))
    assert dpe("ingest", dumps, "--lake", lake)[0] == 0
    assert {"one", "two", "sound", "overwritten"} <= current(lake).keys()
    assert len(stored.rejects(*last_build(lake))) == 1


def test_a_withdrawal_lasts_through_later_revisions(lake, tmp_path, dpe):
    ids = save(tmp_path / "ids.txt", "dated\r\n\r\n clip\r\nnot yet here\r\n".encode("utf-8-sig"))
    code, _, errors = dpe("ingest", "--remove", ids, "--lake", lake)
    assert (code, "Withdrew 1 articles" in errors) == (0, True)
    assert "dated" not in current(lake)
    assert len(stored.rejects(*last_build(lake))) == 0
    assert not plan(*last_build(lake), settings_from(), [], ids)

    late = [article(id, "", modified="2021-01-01") for id in ("dated", "not yet here", "new")]
    run_steps(lake, [str(save(tmp_path / "late.jsonl", json_lines(late)))], steps=["ingest"])
    assert {"dated", "not yet here", "new"} & current(lake).keys() == {"new"}
    assert stored.withdrawn_ids(*last_build(lake)).to_pylist() == ["clip", "dated", "not yet here"]


def test_new_settings_warn_that_withdrawn_ids_may_change(lake, tmp_path, caplog):
    run_steps(lake, steps=["ingest"], remove=save(tmp_path / "ids.txt", "dated"))
    assert "Withdraw again" not in caplog.text
    plan(*last_build(lake), settings_from({"timezone": "Asia/Tokyo"}), [])
    assert "Withdraw again" in caplog.text


@pytest.fixture
def machine_zone(spark, monkeypatch):
    """Set the clock of this process and of the JVM, as on a machine in another place."""
    zones = spark._jvm.java.util.TimeZone
    before = zones.getDefault()

    def set_zone(name):
        monkeypatch.setenv("TZ", name)
        time.tzset()
        monkeypatch.setitem(spark.sparkContext.environment, "TZ", name)
        zones.setDefault(zones.getTimeZone(name))

    yield set_zone
    monkeypatch.undo()
    time.tzset()
    zones.setDefault(before)


def years(lake):
    months = current(lake, "month")
    return months["instant"] // 12, months["no offset"] // 12


@pytest.mark.parametrize("zone", ["Asia/Tokyo", "America/Los_Angeles"])
def test_the_machines_time_zone_moves_no_date(first, tmp_path, machine_zone, zone):
    machine_zone(zone)
    run_steps(tmp_path, [str(first / "b-older.jsonl")], steps=["ingest"])
    assert years(tmp_path) == (2009, 2009)
    assert current(tmp_path, "published").items() <= current(first / "lake", "published").items()


def test_the_time_zone_setting_moves_instants_but_not_local_dates(lake):
    run = run_steps(lake, [], {"timezone": "Asia/Tokyo"}, ["ingest"])
    assert years(lake) == (2010, 2009)
    facts = run.builds["ingest"].facts
    assert (facts["articles"], facts["superseded"]) == (FILLERS + 8, 4)


def test_a_lake_with_no_article_says_so(spark, tmp_path):
    with pytest.raises(InputError, match="Found no JSON"):
        run_steps(tmp_path / "lake", [str(tmp_path)])
    save(tmp_path / "empty.json", "[]")
    for _ in range(2):
        with pytest.raises(InputError, match="holds no articles"):
            run_steps(tmp_path / "lake", [str(tmp_path)])
