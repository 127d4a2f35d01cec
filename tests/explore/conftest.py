import threading
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright
from werkzeug.serving import make_server

from dpe_spark.explore.server import create_app
from dpe_spark.pipeline import STEPS, run_steps
from dpe_spark.sample.newspaper import invented_articles
from tests.explore import marked
from tests.lakes import build_lake
from tests.programs import program

OFFLINE = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture(scope="session")
def marked_lake(spark, tmp_path_factory):
    """Two years of the invented newspaper, with markup, a gap, a rare name and a token model."""
    articles = [
        article | {"text": article["text"].replace("[Bram Tolliver]", f"[{marked.NAME}]")}
        for article in invented_articles()
        if "2003" <= article["date"] < "2005" and not article["date"].startswith("2003-05")
    ]
    for article in articles:
        if marked.NAME in article["text"]:
            article["text"] = article["text"].replace("Tolliver]", f"Tolliver] {marked.SCRIPT}")
            article |= {"section": marked.SECTION, "title": marked.TITLE}
    articles.append({"date": "2004-02-02", "text": "A reader, [Una Seldom], wrote in."})
    choices = {"linking": {"rules": "paper"}, "vocabulary": {"min_count": 10}}
    lake = build_lake(tmp_path_factory.mktemp("marked"), articles, choices)
    tokens = choices | {"name": "tokens", "linking": {"rules": "none"}}
    run_steps(lake, [], tokens, STEPS[: STEPS.index("train") + 1])
    return lake


@contextmanager
def serving(lake):
    server = make_server("127.0.0.1", 0, create_app(lake), threaded=True)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    yield f"http://127.0.0.1:{server.port}"
    server.shutdown()


@pytest.fixture(scope="module")
def site(sample_lake):
    with serving(sample_lake) as address:
        yield address


@pytest.fixture(scope="module")
def marked_site(marked_lake):
    with serving(marked_lake) as address:
        yield address


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program("chromium"), args=OFFLINE)


@pytest.fixture
def page(browser):
    """A tab that fails the test if a script errs, a dialog opens, or a request leaves loopback."""
    tab, faults = browser.new_page(), []

    def check(request):
        if not request.url.startswith(("http://127.0.0.1:", "file:")):
            faults.append(request.url)

    tab.set_default_timeout(120_000)
    tab.on("request", check)
    tab.on("pageerror", faults.append)
    tab.on("dialog", lambda dialog: (faults.append(dialog), dialog.dismiss()))
    tab.on("console", lambda line: "Content Security" in line.text and faults.append(line.text))
    yield tab
    tab.close()
    assert not faults
