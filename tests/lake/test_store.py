import numpy as np
import pyarrow as pa
import pytest

from dpe_spark.errors import DpeError, InputError
from dpe_spark.lake import journal
from dpe_spark.lake.packing import pack, unpack
from dpe_spark.lake.progress import watched
from dpe_spark.lake.store import Store, Table

NUMBERS = Table("numbers", pa.schema({"n": pa.int64()}))


def test_a_read_sees_only_the_committed_rows_of_its_builds(tmp_path):
    store = Store(tmp_path / "a lake #1 é")
    assert len(store.read(NUMBERS, "a")) == 0
    for build, number in [("a", 1), ("b", 2), ("a", 3)]:
        store.append(NUMBERS, build, pa.table({"n": [number]}))
    (tmp_path / "a lake #1 é/numbers/build=a/left-by-a-crash.parquet").write_text("")
    assert sorted(store.read(NUMBERS, "a")["n"].to_pylist()) == [1, 3]


def test_a_path_that_spark_would_take_for_a_pattern_is_refused(tmp_path):
    with pytest.raises(InputError, match="cannot hold"):
        Store(tmp_path / "lake[1]")


def test_credentials_in_an_address_are_refused_and_not_repeated():
    with pytest.raises(InputError, match="environment") as refusal:
        Store("unknown://key:se/cret@bucket/lake")
    assert "cret" not in str(refusal.value)


def test_a_lake_from_a_later_format_is_refused(tmp_path, monkeypatch):
    with monkeypatch.context() as later:
        later.setattr(journal, "FORMAT_VERSION", journal.FORMAT_VERSION + 1)
        build = journal.Build(step="ingest", id="a", key="k", facts={}, seconds=0)
        journal.Journal(Store(tmp_path)).add_build(build)
    with pytest.raises(DpeError, match="Upgrade"):
        journal.Journal(Store(tmp_path))


def test_packed_arrays_survive_slicing_and_chunking():
    packed = pack(np.arange(6, dtype=np.int32), np.array([0, 2, 2, 5, 6]))
    values, offsets = unpack(pa.chunked_array([packed[1:3], packed[3:]]), np.int32)
    assert (values.tolist(), offsets.tolist()) == ([2, 3, 4, 5], [0, 0, 3, 4])


def test_a_fault_of_the_machine_is_one_line_and_a_bug_keeps_its_traceback():
    with pytest.raises(DpeError, match=r"train step failed.*No space left"), watched("train"):
        raise OSError(28, "No space left on device")
    with pytest.raises(KeyError), watched("train"):
        raise KeyError
