import os
import subprocess
import sys
import time

import pytest
from pyarrow.fs import LocalFileSystem

from dpe_spark.errors import LakeBusyError
from dpe_spark.lake import lease
from dpe_spark.lake.lock import writing

HOLD = "import sys; from dpe_spark.lake.lock import writing\nwith writing(sys.argv[1]): input('+')"


def test_a_second_run_is_told_who_holds_the_lake_until_that_one_dies(tmp_path, dpe):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", HOLD, tmp_path], **pipes) as holder:
        holder.stdout.read(1)
        code, _, errors = dpe("run", "--lake", tmp_path)
        holder.kill()
    assert code == 3
    assert f"held by process {holder.pid}" in errors
    with writing(tmp_path) as store:
        assert store.root == str(tmp_path)


def lease_for(folder, holder):
    return lease.Lease(LocalFileSystem(), str(folder), holder)


def age_leases(folder):
    then = time.time() - lease.EXPIRY_SECONDS - 1
    for path in (folder / "_leases").iterdir():
        os.utime(path, (then, then))


def test_a_lease_keeps_others_out_only_while_it_is_held(tmp_path):
    with lease_for(tmp_path, "Ann").held():
        for _ in range(2):
            with pytest.raises(LakeBusyError, match="Ann"), lease_for(tmp_path, "Bo").held():
                pass
    with lease_for(tmp_path, "Bo").held():
        assert [path.read_text() for path in (tmp_path / "_leases").iterdir()] == ["Bo"]


def test_a_silent_holder_loses_the_lease_and_can_never_commit_again(tmp_path):
    silent = lease_for(tmp_path, "Ann")
    with silent.held():
        age_leases(tmp_path)
        with lease_for(tmp_path, "Bo").held():
            pass
        with pytest.raises(LakeBusyError, match="expired"):
            silent.renew()


def test_a_holder_gives_way_to_a_claim_only_if_its_renewal_is_late(tmp_path, monkeypatch):
    anns = lease_for(tmp_path, "Ann")
    with anns.held():
        (tmp_path / "_leases" / "claim").write_text("Bo")
        anns.renew()
        late = time.time() + lease.EXPIRY_SECONDS
        monkeypatch.setattr(time, "time", lambda: late)
        with pytest.raises(LakeBusyError, match="Bo"):
            anns.renew()


def test_the_heartbeat_keeps_a_lease_fresh(tmp_path, monkeypatch):
    monkeypatch.setattr(lease, "HEARTBEAT_SECONDS", 0.01)
    with lease_for(tmp_path, "Ann").held():
        age_leases(tmp_path)
        (path,) = (tmp_path / "_leases").iterdir()
        for _ in range(1000):
            if time.time() - path.stat().st_mtime < lease.EXPIRY_SECONDS:
                break
            time.sleep(0.01)
        with pytest.raises(LakeBusyError), lease_for(tmp_path, "Bo").held():
            pass
