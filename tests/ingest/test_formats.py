import bz2
import gzip
import io
import json
import lzma
import zipfile
from datetime import UTC, datetime

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xxhash
from deltalake import DeltaTable, write_deltalake
from hypothesis import given
from hypothesis import strategies as st

from dpe_spark.ingest import json_files
from dpe_spark.ingest.columns import Columns
from dpe_spark.settings.ingest import Ingest
from tests.ingest.files import ARTICLES, Read, json_lines, table

GUARDIAN = [
    {
        "id": article["id"],
        "type": "article",
        "sectionId": article["section"],
        "sectionName": "Not this",
        "webPublicationDate": f"{article['date']}T10:00:00Z",
        "fields": {"body": "<p>Nor this</p>", "bodyText": article["text"]},
    }
    for article in ARTICLES
]


def envelope(results):
    return {"response": {"status": "ok", "total": 3, "results": results, "pages": 1}}


def zipped(members):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, contents in members.items():
            archive.writestr(name, contents)
    return packed.getvalue()


def parquet(records):
    packed = io.BytesIO()
    pq.write_table(pa.Table.from_pylist(records), packed)
    return packed.getvalue()


def with_dates(*dates):
    return [article | {"date": date} for article, date in zip(ARTICLES, dates, strict=True)]


HEADER = "id,date,section,text\n"
FORMS = {
    "plain.jsonl": json_lines(),
    "no-last-line-end.jsonl": json_lines().rstrip(),
    "mark-and-crlf.jsonl": json_lines().replace("\n", "\r\n").encode("utf-8-sig"),
    "powershell.jsonl": json_lines().encode("utf-16"),
    "empty-lines.jsonl": "\n" + json_lines().replace("\n", "\n \n"),
    "capitals.jsonl": json_lines([{k.upper(): v for k, v in a.items()} for a in ARTICLES]),
    "nan.jsonl": json_lines([a | {"modified": float("nan")} for a in ARTICLES]),
    "own-lists.jsonl": json_lines([a | {"items": [{"x": 1}], "data": {}} for a in ARTICLES]),
    "envelopes.jsonl": json_lines([envelope(GUARDIAN[:2]), envelope([]), envelope(GUARDIAN[2:])]),
    "array.jsonl": json.dumps(ARTICLES),
    "lines.json": json_lines(),
    "array.json": json.dumps(ARTICLES, indent=2),
    "guardian.json": json.dumps(GUARDIAN),
    "envelope.json": json.dumps(envelope(GUARDIAN)),
    "pages.json": json.dumps([envelope(GUARDIAN[:1]), envelope(GUARDIAN[1:])]),
    "one-after-another.json": "".join(json.dumps(a, indent=1) for a in ARTICLES),
    "described.json": json.dumps({"description": "All", "date": "2020", "articles": ARTICLES}),
    "pandas.json": pd.DataFrame(ARTICLES).to_json(),
    "plain.csv": table(),
    "excel-utf8.csv": table(lineterminator="\r\n").encode("utf-8-sig"),
    "excel-unicode.txt": table(delimiter="\t").encode("utf-16"),
    "semicolons.csv": "sep=;\n" + table(delimiter=";"),
    "all-quoted.csv": table(delimiter=";", quoting=1),
    "title.csv": "Articles, with text,,\n\n" + table(),
    "empty-rows.csv": table().replace(HEADER, f"{HEADER},,,\n\n") + "\n,,,\n",
    "two-joined.csv": table(ARTICLES[:1]) + table(ARTICLES[1:]),
    "other-names.csv": table().replace(HEADER, "GUID,Pub Date,Category,Body_Text\n"),
    "flattened.csv": pd.json_normalize(GUARDIAN).to_csv(),
    "day-first.csv": table(with_dates("03/06/2019", "25/06/2019", "11/12/2019")),
    "month-first.csv": table(with_dates("6/3/19 9:00 PM", "6/25/19", "12/11/19")),
    "tabs.tsv": table(delimiter="\t"),
    "packed.jsonl.gz": gzip.compress(json_lines().encode()),
    "unpacked-by-a-browser.jsonl.gz": json_lines(),
    "packed.csv.bz2": bz2.compress(table().encode()),
    "packed.json.xz": lzma.compress(json.dumps(ARTICLES).encode()),
    "packed.jsonl.zst": pa.compress(json_lines().encode(), "zstd", asbytes=True),
    "packed.zip": zipped({"news.csv": table(), "__MACOSX/._news.csv": "x"}),
    "part-00000": json_lines(),
    "plain.parquet": parquet(ARTICLES),
    "nested.parquet": parquet(GUARDIAN),
    "parquet-with-no-name": parquet(ARTICLES),
}


@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_same_articles(tmp_path, name):
    read = Read(tmp_path / name, FORMS[name])
    assert (read.articles, read.rejects) == (ARTICLES, [])
    assert len(set(read.column("position"))) == len(ARTICLES)


@pytest.mark.parametrize(
    ("name", "contents"),
    [
        ("a.json", "[]"),
        ("a.jsonl", ""),
        ("a.csv", ""),
        ("a.csv", HEADER),
        ("a.json", json.dumps(envelope([]))),
    ],
)
def test_an_empty_file_gives_nothing(tmp_path, name, contents):
    read = Read(tmp_path / name, contents)
    assert (read.rows, read.failure) == ([], None)


def test_the_hash_and_length_are_of_the_stored_text(tmp_path):
    row = Read(tmp_path / "a.jsonl", json_lines()).stored[2]
    text = ARTICLES[2]["text"]
    assert row["text_hash"] == xxhash.xxh3_128_hexdigest(text.encode())
    assert row["characters"] == len(text)


def test_an_unquoted_tsv_keeps_its_quotation_marks(tmp_path):
    texts = ['"No," she said', "plain", '"Never closed', "last"]
    contents = "date\ttext\n" + "".join(f"2019-06-03\t{text}\n" for text in texts)
    assert Read(tmp_path / "a.tsv", contents).column("text") == texts


@pytest.mark.parametrize(("name", "text"), [("a.csv", table()), ("a.jsonl", json_lines())])
def test_another_encoding_is_refused_until_it_is_named(tmp_path, name, text):
    assert "--set ingest.encoding=" in Read(tmp_path / name, text.encode("cp1252")).failure
    assert Read(tmp_path / name, encoding="cp1252").articles == ARTICLES


def test_a_byte_order_mark_is_skipped_when_utf8_is_named(tmp_path):
    read = Read(tmp_path / "a.jsonl", FORMS["mark-and-crlf.jsonl"], encoding="UTF8")
    assert read.articles == ARTICLES


def test_settings_name_other_columns(tmp_path):
    records = [{"ref": a["id"], "on": a["date"], "x": {"words": a["text"]}} for a in ARTICLES]
    names = {"id_column": "REF", "date_column": "on", "text_column": "x.words"}
    read = Read(tmp_path / "a.jsonl", json_lines(records), **names)
    assert read.articles == [article | {"section": None} for article in ARTICLES]


def test_a_record_with_no_id_gets_the_same_one_in_any_form(tmp_path):
    nameless = [article | {"id": None} for article in ARTICLES]
    ids = Read(tmp_path / "a.jsonl", json_lines(nameless)).column("id")
    assert len(set(ids)) == len(ARTICLES)
    from_r = table([article | {"id": "NA"} for article in reversed(ARTICLES)])
    assert Read(tmp_path / "b.csv", from_r).column("id") == ids[::-1]
    assert Read(tmp_path / "c.csv", table(), id_column="").column("id") == ids


def test_whole_numbers_are_one_id_however_they_were_saved(tmp_path):
    records = [ARTICLES[0] | {"id": number} for number in (7, 7.0, "7")]
    assert Read(tmp_path / "a.jsonl", json_lines(records)).column("id") == ["7"] * 3


def test_a_delta_table_gives_its_latest_version_with_partition_columns(tmp_path):
    extra = ARTICLES[0] | {"id": "gone"}
    records = [a | {"section": f"{a['section']} & more"} for a in ARTICLES]
    write_deltalake(tmp_path, pa.Table.from_pylist([*records, extra]), partition_by=["section"])
    DeltaTable(tmp_path).delete("id = 'gone'")
    assert sorted(Read(tmp_path).articles, key=lambda article: article["id"]) == records


def test_a_folders_name_fills_only_a_role_that_the_file_leaves_empty(tmp_path):
    path = tmp_path / "date=2024-05-01" / "section=sport" / "a.parquet"
    (row,) = Read(path, parquet([{"published": "2019-06-03", "text": "Words."}])).articles
    assert (row["date"], row["section"]) == ("2019-06-03", "sport")
    assert Read(path, date_column="date").articles[0]["date"] == "2024-05-01"


def test_sparks_parquet_timestamps_are_instants(tmp_path):
    moment = datetime(2009, 12, 31, 23, 30, tzinfo=UTC)
    rows = pa.table({"date": [moment], "text": ["Words."]})
    path = tmp_path / "a.parquet"
    pq.write_table(rows, path, use_deprecated_int96_timestamps=True, store_schema=False)
    assert Read(path, timezone="Asia/Tokyo").column("published") == [moment]


values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.text("xyz"), inner),
    max_leaves=5,
)


@given(st.lists(st.fixed_dictionaries({"text": st.text(), "x": values})), st.integers(1, 40))
def test_a_document_read_in_small_chunks_equals_one_parsed_whole(records, chunk):
    document = json.dumps({"total": 12345.678, "response": {"results": records, "n": 1}}, indent=1)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(json_files, "_CHUNK", chunk)
        patch.setattr(json_files, "_LOOKAHEAD", 8)
        found = json_files.read_json_document(io.StringIO(document), Columns(Ingest()))
        assert [record.value for record in found] == records
