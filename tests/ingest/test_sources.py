import pyarrow as pa
import pytest
from deltalake import write_deltalake
from pyarrow.fs import LocalFileSystem, SubTreeFileSystem

from dpe_spark.errors import InputError
from dpe_spark.ingest import sources
from dpe_spark.ingest.sources import list_sources
from tests.ingest.files import ARTICLES, Read, json_lines, save

DATA = ["2019/b.JSON.gz", "a.jsonl", "c [1].csv"]
STRAYS = [
    *("README.md", "README", "notes.txt", "_SUCCESS", ".DS_Store", ".git/x.json", "~$c.csv"),
    *("_temporary/0/a.json", ".2019-07.jsonl.gz.part", "d.json.part", "lake/anything.json"),
]


@pytest.fixture
def folder(tmp_path):
    for name in DATA + STRAYS:
        save(tmp_path / name, json_lines())
    other_lake = pa.table({"text": ["x"], "build": ["1"]})
    write_deltalake(tmp_path / "old-lake" / "records", other_lake, partition_by=["build"])
    return tmp_path


def names(folder, *inputs):
    found = list_sources([f"{folder}/{given}" for given in inputs], f"{folder}/lake")
    return [source.address.removeprefix(f"{folder}/") for source in found]


def test_a_folder_gives_its_data_files_only(folder, caplog):
    with caplog.at_level("INFO", "dpe_spark"):
        assert names(folder, "") == DATA
    assert "notes.txt" in caplog.text


def test_files_folders_and_globs_mix_and_give_each_file_once(folder):
    assert names(folder, "*.jsonl", "2019", "**/*.gz", "c [1].csv", "README.md") == DATA
    assert names(folder, "**/*.csv") == ["c [1].csv"]
    assert names(folder, "notes.txt") == ["notes.txt"]


def test_dumps_may_be_kept_in_the_lakes_folder(tmp_path):
    save(tmp_path / "lake/dumps/a.jsonl", "")
    save(tmp_path / "lake/records/build=1/left-by-a-crash.parquet", "")
    assert names(tmp_path, "lake") == ["lake/dumps/a.jsonl"]


@pytest.mark.parametrize("given", ["missing.jsonl", "*.missing"])
def test_a_missing_path_is_named(folder, given):
    with pytest.raises(InputError) as refusal:
        names(folder, "a.jsonl", given)
    assert given in str(refusal.value)


def test_a_password_in_an_address_is_refused_unrepeated():
    with pytest.raises(InputError, match="cannot hold credentials") as refusal:
        list_sources(["madeup://user:hunter2/x@bucket/a.jsonl"], "/lake")
    assert "hunter2" not in str(refusal.value)


def test_an_object_stores_names_are_literal(tmp_path, monkeypatch):
    store = SubTreeFileSystem(str(tmp_path), LocalFileSystem())
    monkeypatch.setattr(sources, "_open_bucket", lambda address: (store, "bucket"))
    save(tmp_path / "bucket/news/100% new.jsonl", json_lines())
    for given in ("madeup://bucket", "madeup://bucket/news/", "madeup://bucket/*/*.jsonl"):
        read = Read(given)
        assert read.articles == ARTICLES
        assert set(read.column("source")) == {"madeup://bucket/news/100% new.jsonl"}


def test_a_delta_table_with_renamed_columns_is_refused(tmp_path):
    write_deltalake(tmp_path, pa.Table.from_pylist(ARTICLES))
    log = tmp_path / "_delta_log" / f"{0:020}.json"
    mapped = '"configuration":{"delta.columnMapping.mode":"name"}'
    log.write_text(log.read_text().replace('"configuration":{}', mapped))
    with pytest.raises(InputError, match="column mapping"):
        list_sources([str(tmp_path)], "/lake")
