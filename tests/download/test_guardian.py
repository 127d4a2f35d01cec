import gzip
import json
import logging
import threading
from datetime import UTC, datetime, timedelta
from itertools import pairwise

import pytest
from filelock import FileLock

from tests.download.server import KEY, Api, error, item
from tests.ingest.files import Read

JUNE = [item(number, f"2019-06-{number + 1:02}") for number in range(11)]
JUNE.append(item(11, "2019-06-30"))


@pytest.fixture
def api(monkeypatch):
    monkeypatch.setenv("GUARDIAN_API_KEY", KEY)
    monkeypatch.setenv("no_proxy", "*")
    with Api(list(JUNE)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def download(api, dpe, tmp_path):
    def run(first="2019-06-01", last="2019-06-30", rate=1000):
        options = ["--api", api.address, "--page-size", 4, "--calls-per-second", rate]
        code, output, errors = dpe(
            "download", "guardian", "--from", first, "--to", last, tmp_path, *options
        )
        return code, output + errors

    return run


def saved(folder):
    """Each visible file's ids."""
    paths = sorted(path for path in folder.iterdir() if not path.name.startswith("."))
    return {
        path.name: [
            json.loads(line)["id"] for line in gzip.decompress(path.read_bytes()).split(b"\n")[:-1]
        ]
        for path in paths
    }


def ids(items):
    return [each["id"] for each in items]


WHOLE = {"2019-06.jsonl.gz": ids(JUNE)}


def pages(api):
    return [(query["from-date"][8:10], int(query["page"])) for query in api.queries]


def test_a_crawl_survives_the_quota_a_repeated_id_and_the_paging_cap(api, download, tmp_path):
    def repeat_an_item(reply):
        reply[1]["response"]["results"].insert(0, JUNE[3])
        return reply

    api.cap = 8
    api.faults = {2: (429, {"message": "Daily quota exceeded"}), 3: repeat_an_item}
    code, said = download()
    assert (code, "tomorrow" in said, saved(tmp_path)) == (75, True, {})
    assert Read(tmp_path).rows == []

    code, said = download()
    assert (code, saved(tmp_path)) == (0, WHOLE)
    assert "saved 12 items. The API's total is 12" in said
    assert pages(api) == [("01", 1), ("01", 2), ("01", 2), ("01", 3), ("08", 1), ("08", 2)]
    assert Read(tmp_path).column("text") == [each["fields"]["bodyText"] for each in JUNE]


def test_a_quota_that_is_not_called_one_also_stops_cleanly(api, download, tmp_path):
    api.quota = 2
    assert download()[0] == 75
    # As if the process had been killed in the middle of a write.
    with (tmp_path / ".2019-06.jsonl.gz.part").open("a") as part:
        part.write('{"cursor": {"page')
    api.quota, api.queries = 1, []
    assert (download()[0], pages(api), saved(tmp_path)) == (0, [("01", 3)], WHOLE)


@pytest.mark.parametrize(
    "fault", [(429, {}), (503, "<html>"), (509, {}), (200, '{"response": {"tot'), (None, "")]
)
def test_passing_faults_are_retried(api, download, tmp_path, fault):
    api.faults = {2: fault, 3: fault}
    assert (download()[0], saved(tmp_path), len(api.queries)) == (0, WHOLE, 5)


def test_a_lasting_fault_ends_the_run_with_no_file(api, download, tmp_path):
    api.faults = dict.fromkeys(range(2, 20), error(500, "down"))
    code, said = download()
    assert (code, "500: 'down'" in said, saved(tmp_path)) == (1, True, {})


def test_calls_keep_to_the_rate_and_to_retry_after(api, download):
    api.faults = {2: (429, {}, ("Retry-After", "1"))}
    assert download(rate=10)[0] == 0
    gaps = [later - earlier for earlier, later in pairwise(api.times)]
    assert min(gaps) >= 0.1
    assert gaps[1] >= 1


def test_an_item_that_slips_between_pages_is_fetched_by_a_second_pass(api, download, tmp_path):
    def withdraw_an_early_item(reply):
        del api.items[0]
        return reply

    api.faults = {1: withdraw_an_early_item}
    assert download()[0] == 0
    assert sorted(saved(tmp_path)["2019-06.jsonl.gz"]) == sorted(ids(JUNE))


def test_a_month_that_stays_short_gets_no_file_and_the_next_still_does(api, download, tmp_path):
    july = item(0, "2019-07-01")
    api.items, api.cap = [*(item(number, "2019-06-01") for number in range(12)), july], 8
    code, said = download(last="2019-07-31")
    assert (code, saved(tmp_path)) == (1, {"2019-07.jsonl.gz": ids([july])})
    assert "2019-06: the API counts 12 items but gave 8" in said


def test_part_of_a_month_is_never_taken_for_all_of_it(api, download, tmp_path):
    assert download("2019-05-01", "2019-06-02")[0] == 0
    earlier = {"2019-05.jsonl.gz": [], "2019-06-01_2019-06-02.jsonl.gz": ids(JUNE[:2])}
    assert saved(tmp_path) == earlier
    api.queries = []
    assert download("2019-05-01")[0] == 0
    assert (saved(tmp_path), len(api.queries)) == (earlier | WHOLE, 3)


def test_days_that_have_not_ended_are_left_for_later(api, download):
    today = datetime.now(UTC).date()
    assert download(today - timedelta(days=3), today + timedelta(days=60))[0] == 0
    assert max(query["to-date"] for query in api.queries) < str(datetime.now(UTC).date())


def test_the_key_shows_nowhere(api, download, tmp_path, caplog, monkeypatch):
    caplog.set_level(logging.DEBUG)
    api.faults = {2: error(500, f"at /search?api-key={KEY}"), 3: error(404, f"No {KEY}")}
    traces = [download()[1], (tmp_path / ".2019-06.jsonl.gz.part").read_text(), download()[1]]
    traces.append(gzip.decompress((tmp_path / "2019-06.jsonl.gz").read_bytes()).decode())
    monkeypatch.setenv("GUARDIAN_API_KEY", "wrong-0123456789")
    code, said = download("2019-01-01")
    assert (code, "refused the key" in said) == (2, True)
    assert "0123456789" not in "".join([*traces, said, caplog.text])


def test_bad_arguments_are_refused_before_any_call(api, download, tmp_path, monkeypatch):
    assert "is after --to" in download("2019-07-01")[1]
    with FileLock(tmp_path / ".download.lock"):
        assert "Another download" in download()[1]
    monkeypatch.delenv("GUARDIAN_API_KEY")
    assert download() == (
        2,
        "Error: Set GUARDIAN_API_KEY to your key for the Guardian's Open Platform.\n",
    )
    assert api.queries == []
