import csv
import re
import shutil
import socket
import sys

import httpx
import pytest
from selectolax.lexbor import LexborHTMLParser

import dpe_spark
from dpe_spark.explore.layout import address
from dpe_spark.explore.server import create_app
from dpe_spark.pipeline import run_steps
from dpe_spark.vacuum import vacuum
from tests.explore import marked
from tests.lakes import write_dump
from tests.programs import running, wait_until

EVERY_PAGE = [
    "/",
    "/?period=2003",
    "/search?q=quill",
    "/person?name=oriel+vantry",
    "/role?name=Edwin+Harrowgate",
    "/changes?page=2",
    "/evidence?name=Bram+Tolliver&period=2004",
    "/evidence?name=Bram+Tolliver&word=coach",
    "/compare?a=Oriel+Vantry&b=Nerys+Quill",
    "/health",
]


@pytest.fixture(scope="module")
def client(sample_lake):
    return create_app(sample_lake).test_client()


@pytest.fixture(scope="module")
def marked_client(marked_lake):
    return create_app(marked_lake).test_client()


def texts(reply, selector):
    return [node.text() for node in LexborHTMLParser(reply.text).css(selector)]


def downloaded(client, path):
    lines = client.get(path).data.decode("utf-8-sig").splitlines(keepends=True)
    return list(csv.DictReader(lines))


@pytest.mark.parametrize("path", EVERY_PAGE)
def test_each_view_with_rows_has_a_csv(client, path):
    reply = client.get(path)
    assert reply.status_code == 200
    panels = LexborHTMLParser(reply.text).css("section:not(:has(.empty))")
    assert panels
    for panel in panels:
        assert downloaded(client, panel.css_first("a.csv").attributes["href"])


def test_every_link_on_a_persons_page_leads_somewhere(client):
    links = LexborHTMLParser(client.get("/person?name=Oriel+Vantry").text).css('a[href^="/"]')
    statuses = {client.get(href).status_code for href in {a.attributes["href"] for a in links}}
    assert statuses == {200}


def test_absent_periods_are_shown_as_absent(client):
    reply = client.get("/person?name=Oriel+Vantry")
    assert texts(reply, '#neighbours [data-heading="Mentions"]')[:4] == ["absent"] * 4
    assert texts(reply, '#neighbours [data-heading="Period"]')[4:] == ["2005 (debut)", "2006"]
    rows = downloaded(client, "/compare?a=Oriel+Vantry&b=Nerys+Quill&csv=similarity")
    assert [bool(row["similarity"]) for row in rows] == [False] * 4 + [True] * 2


def test_the_pages_of_a_list_hold_each_row_once(client, sample_lake):
    path, shown = "/changes", []
    while path:
        reply = client.get(path)
        shown += texts(reply, '[data-heading="Person"]')
        links = LexborHTMLParser(reply.text).css("section .links a")
        path = next((a.attributes["href"] for a in links if "Next" in a.text()), None)
    assert shown == dpe_spark.open_lake(sample_lake).changes()["person"].to_pylist()


@pytest.mark.parametrize(
    ("path", "status", "advice"),
    [
        ("/person?name=Quill", 404, "Nerys Quill"),
        ("/person?name=Xyzzy&csv=mentions", 404, "Try searching for the surname"),
        ("/role?name=Ivo+Quill&period=1999", 404, "The model has 2001, 2002"),
        ("/role?name=Oriel+Vantry&period=2001", 404, "appears in 2005, 2006"),
        ("/evidence?name=Ivo+Quill&period=2001", 404, "has no change in 2001"),
        ("/evidence?name=Ivo+Quill&word=zymurgy", 404, "not one word of the vocabulary"),
        ("/evidence", 400, "Passages belong to a person"),
        ("/changes?section=tiddlywinks", 404, "Try again without the section"),
        ("/changes?page=0", 404, "The pages run from 1"),
        ("/changes?page=two", 404, "The pages run from 1"),
        ("/contrast?a=Ivo+Quill&b=Nerys+Quill", 400, "Each group needs"),
        ("/contrast?a=Ivo+Quil", 404, "Did you mean Ivo Quill"),
        ("/health?csv=nothing", 404, "no table 'nothing'"),
        ("/search?q=" + "long" * 99, 400, "at most 200 characters"),
        ("/nowhere", 404, "Not Found"),
    ],
)
def test_what_cannot_be_answered_gets_a_helpful_page(client, path, status, advice):
    reply = client.get(path)
    assert reply.status_code == status
    assert advice in texts(reply, "main")[0]


def test_only_reading_is_allowed_and_only_under_a_known_host_name(client, sample_lake):
    for path in ("/", "/suggest?q=ivo", "/?csv=people", "/static/style.css"):
        reply = client.get(path, headers={"Host": "localhost.other.example"})
        assert (reply.status_code, reply.mimetype) == (400, "text/plain")
    for host in ("localhost:8750", "127.0.0.1:8750", "[::1]:8750"):
        assert client.get("/", headers={"Host": host}).status_code == 200
    assert client.post("/").status_code == 405
    assert "default-src 'self'" in client.get("/").headers["Content-Security-Policy"]
    allowing = create_app(sample_lake, hosts=["desk.example"]).test_client()
    assert allowing.get("/", headers={"Host": "desk.example"}).status_code == 200


def test_csv_cells_are_not_formulas(marked_client):
    people = downloaded(marked_client, "/?csv=people")
    assert f"'{marked.NAME}" in [row["person"] for row in people]
    sections = downloaded(marked_client, "/health?csv=sections")
    assert f"'{marked.SECTION}" in [row["section"] for row in sections]


def test_someone_too_rare_for_a_vector_still_has_a_page(marked_client):
    reply = marked_client.get("/person?name=Una+Seldom")
    assert texts(reply, "h2") == ["Mentions over time", "Name forms merged"]
    assert "too rarely" in marked_client.get("/role?name=Una+Seldom").text
    assert "only mentions compare" in marked_client.get("/compare?a=Una+Seldom&b=Ivo+Quill").text


def test_a_month_with_no_articles_is_a_gap(marked_client):
    gap = {"first": "2003-05", "last": "2003-05", "months": "1"}
    assert downloaded(marked_client, "/health?csv=gaps") == [gap]


def test_a_token_model_has_pages_with_nobody_on_them(marked_lake):
    client = create_app(marked_lake, "tokens").test_client()
    for path in ("/", "/role", "/compare", "/health", "/search?q=ivo"):
        assert client.get(path).status_code == 200


def test_a_withdrawn_article_leaves_a_running_explorer(spark, marked_lake, tmp_path):
    lake = shutil.copytree(marked_lake, tmp_path / "lake")
    client = create_app(lake).test_client()
    path = address("evidence", name=marked.NAME, period="2004")
    first, second, *_ = texts(client.get(path), "figcaption code")
    (tmp_path / "remove.txt").write_text(first)
    run_steps(lake, steps=["ingest"], remove=tmp_path / "remove.txt")
    after = texts(client.get(path), "figcaption code")
    assert first not in after
    assert second in after
    assert "withdrawals has 1 id." in client.get("/health").text
    vacuum(lake)
    assert texts(client.get(path), "figcaption code") == after


def test_a_lake_that_is_only_ingested_shows_its_health(spark, tmp_path):
    articles = [{"id": "a", "date": "2001-01-01", "text": "Rain."}, {"id": "b", "text": "Hail."}]
    run_steps(tmp_path / "lake", [write_dump(tmp_path / "a.jsonl", articles)], steps=["ingest"])
    client = create_app(tmp_path / "lake").test_client()
    assert [row["records"] for row in downloaded(client, "/health?csv=rejects")] == ["1"]
    for path in ("/", "/changes", "/role", "/person?name=Ivo"):
        assert "Run `dpe run`" in client.get(path).text


def test_the_command_serves_on_loopback_and_writes_nothing(sample_lake, tmp_path):
    def stamps():
        return {path: path.stat().st_mtime_ns for path in sample_lake.rglob("*")}

    before, log = stamps(), tmp_path / "log"
    command = [sys.executable, "-m", "dpe_spark", "explore", "--lake", sample_lake, "--port", 0]
    with running(command, log) as server:
        wait_until(lambda: "Ctrl+C" in log.read_text() or server.poll() is not None)
        home = re.search(r"http://127\.0\.0\.1:\d+/", log.read_text())[0]
        assert "Marta Kessling" in httpx.get(home, timeout=60, trust_env=False).text
    assert stamps() == before


def test_a_port_in_use_is_explained(sample_lake, dpe):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        code, _, errors = dpe("explore", "--lake", sample_lake, "--port", taken.getsockname()[1])
    assert code == 2
    assert "Choose another --port" in errors
