import gzip
import json
import tracemalloc

import pytest

from dpe_spark.ingest import limits
from tests.ingest.files import ARTICLES, Read, json_lines, table
from tests.ingest.test_formats import GUARDIAN, envelope, parquet, zipped


def changed(**columns):
    return json.dumps(ARTICLES[0] | {"id": "bad"} | columns).encode()


BAD_LINES = {
    "not valid JSON": b'{"id": "bad", "text": ',
    "not a JSON object": b"[1, 2]",
    "no text": changed(text=" \n"),
    "no text column": b'{"id": "bad", "date": "2019-06-03"}',
    "the text is not a string": changed(text=5),
    "no date": changed(date=None),
    "unreadable date": changed(date="soon"),
    "unreadable modified date": changed(modified="2019-02-30"),
    "invalid characters (if": changed(text="x").replace(b'"x"', b'"caf\xe9"'),
    "invalid characters": changed(title="half an emoji \ud83d"),
    "type is video": changed(type="Video"),
    "over the limit of 2,000,000 characters": changed(text="x" * 2_000_001),
    "over the limit of 50,000 HTML tags": changed(text="<div>" * 50_001 + "</div>"),
    "over the limit of 500 unclosed": changed(text="<p>" + "<font size=2>" * 501),
    "the title is over the limit": changed(title="x" * 10_001),
    "nested deeper": b"[" * 100_000,
    "nested deeper than the limit of 100": b'{"a":' * 101 + b"1" + b"}" * 101,
}


@pytest.mark.parametrize("reason", BAD_LINES)
def test_a_bad_line_is_kept_and_spoils_no_other(tmp_path, reason):
    first, *rest = json_lines().encode().splitlines()
    read = Read(tmp_path / "a.jsonl", b"\n".join([first, BAD_LINES[reason], *rest]))
    (reject,) = read.rejects
    assert read.articles == ARTICLES
    assert (reject["position"], reject["reason"][: len(reason)]) == (2, reason)
    assert reject["text"].startswith(BAD_LINES[reason][:5].decode())


@pytest.mark.parametrize(
    ("row", "reason"),
    [
        ('bad,2019-06-03,world,"never closed', "a stray quotation mark"),
        ("bad,2019-06-03,world,one, two", "more cells than the header has"),
        ("Total: 3", "no text"),
    ],
)
def test_a_bad_row_is_kept_and_spoils_no_other(tmp_path, row, reason):
    read = Read(tmp_path / "a.csv", table().replace("\nb,", f"\n{row}\nb,"))
    (reject,) = read.rejects
    assert (read.articles, read.column("position")) == (ARTICLES, [2, 4, 7])
    assert reject["position"] == 3
    assert reject["reason"].startswith(reason)
    assert row in reject["text"]


def test_a_bad_item_of_an_array_spoils_no_other(tmp_path):
    items = [ARTICLES[0], None, ARTICLES[1], ARTICLES[0] | {"text": "\ud83d"}, ARTICLES[2]]
    read = Read(tmp_path / "a.json", json.dumps(items))
    assert (read.articles, [row["position"] for row in read.rejects]) == (ARTICLES, [2, 4])


def test_types_are_set_aside_without_failing_the_file(tmp_path):
    kinds = ["video", "crossword", "gallery", "liveblog", "opinion"]
    contents = json_lines([ARTICLES[0] | {"id": kind, "type": kind} for kind in kinds])
    assert Read(tmp_path / "a.jsonl", contents).column("id") == ["liveblog", "opinion"]
    assert Read(tmp_path / "a.jsonl", skip_types=[]).column("id") == kinds


def test_a_file_of_one_empty_article_has_not_failed(tmp_path):
    read = Read(tmp_path / "a.json", changed(text=""))
    assert (read.failure, [row["id"] for row in read.rejects]) == (None, ["bad"])


NO_BODY = [{key: value for key, value in item.items() if key != "fields"} for item in GUARDIAN]
BAD_FILES = {
    "cut.jsonl": (json_lines()[:-9], "cut off in line 3"),
    "cut.json": (json.dumps(ARTICLES)[:-9], "cut off or not valid JSON after 2 records"),
    "unclosed.json": (json.dumps(ARTICLES)[:-1], "cut off or not valid JSON after 3 records"),
    "cut-in-quotes.csv": (table(ARTICLES[:2])[:-4], "line 3 is never closed"),
    "cut.csv": (table() + "d,2019-06", "cut off in line 7"),
    "cut.jsonl.gz": (gzip.compress(json_lines().encode())[:-12], "cut off or unreadable"),
    "cut.parquet": (parquet(ARTICLES)[:-20], "cut off or unreadable"),
    "cut.zip": (zipped({"a.csv": table()})[:-30], "cut off or unreadable"),
    "two.zip": (zipped({"a.csv": table(), "b.csv": table()}), "holds 2 files"),
    "book.xlsx": (zipped({"sheet.xml": "<a/>"}), "not JSON, CSV or Parquet"),
    "noise.csv": (bytes(range(256)) * 20, "is not utf-"),
    "login-page.json": ("<html>Sign in</html>", "not valid JSON"),
    "mostly-bad.jsonl": (json_lines() + "oops\n" * 4, "4 of 7 records read are rejects"),
    "hopeless.jsonl": ("oops\n" * 20_000, "10,000 of 10,000 records read"),
    "one-accent.csv": (
        b"date,text\n" + b"2019-06-03,x\n" * 9999 + b"2019-06-03,\xe9",
        "line 10,001 is not utf-8",
    ),
    "no-body.json": (json.dumps(envelope(NO_BODY)), "show-fields=bodyText"),
    "no-text.csv": ("id;date;words\n1;2019-06-03;x\n", "holds text. It has: id, date, words"),
    "no-date.csv": ("id,when,text\n1,2019-06-03,x\n", "ingest.date_column"),
    "two-texts.csv": ("date,text,text\n2019-06-03,x,y\n", "two columns named text"),
    "serial-dates.csv": ("date,text\n43619,x\n", "position 2: '43619'"),
    "deep.json": ("[" * 1_000_000, "nested deeper than the limit"),
}


@pytest.mark.parametrize("name", BAD_FILES)
def test_a_bad_file_fails_with_its_name_and_the_cause(tmp_path, name):
    contents, cause = BAD_FILES[name]
    failure = Read(tmp_path / name, contents).failure
    assert str(tmp_path / name) in failure
    assert cause in failure
    assert failure.isprintable()


def test_a_failure_quotes_no_article(tmp_path):
    failure = Read(tmp_path / "a.jsonl", json_lines([{"text": "Private", "date": None}])).failure
    assert "no date" in failure and "Private" not in failure
    failure = Read(tmp_path / "no-header.csv", "2019-06-03," + "Private " * 9).failure
    assert "no column" in failure and "Private" not in failure


@pytest.mark.parametrize(
    ("name", "opening", "piece"),
    [
        ("a.jsonl", '{"text": "', "x"),
        ("a.json", '[{"text": "', "x"),
        ("a.json", "{", '"a": "b",'),
        ("a.csv", 'date,text\n2019-06-03,"', "xxxxxxxxx\n"),
    ],
)
def test_an_endless_record_is_refused_in_bounded_memory(
    tmp_path, monkeypatch, name, opening, piece
):
    monkeypatch.setattr(limits, "RECORD_CHARACTERS", 10_000)
    (tmp_path / name).write_text(opening + piece * (40_000_000 // len(piece)))
    tracemalloc.start()
    failure = Read(tmp_path / name).failure
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert "over the limit of 10,000 characters" in failure
    assert peak < 10_000_000


def test_files_past_the_size_limits_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "UNPACKING_ALLOWANCE", 1000)
    assert "unpacks to over" in Read(tmp_path / "a.jsonl.gz", gzip.compress(b" " * 10**7)).failure
    monkeypatch.setattr(limits, "FILE_BYTES", 100)
    assert "over the limit of 100 bytes" in Read(tmp_path / "a.jsonl", json_lines()).failure
