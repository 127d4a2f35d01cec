"""The main paths, as a reader takes them in Chromium."""

import csv

import pytest
from playwright.sync_api import expect

from dpe_spark.explore.layout import address
from tests.explore import marked

expect.set_options(timeout=120_000)


def drawn(page):
    expect(page.locator(".chart:not(.drawn)")).to_have_count(0)
    return page.locator(".chart text").all_text_contents()


def column(page, panel, heading):
    return page.locator(f'#{panel} td[data-heading="{heading}"]').all_text_contents()


def test_the_keyboard_alone_leads_from_a_search_to_the_passages_of_a_change(page, site):
    page.goto(site)
    while not page.evaluate("document.activeElement.id == 'search'"):
        page.keyboard.press("Tab")
    page.keyboard.type("toll")
    expect(page.get_by_role("listbox").get_by_role("option")).to_contain_text(["Bram Tolliver"])
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")

    expect(page.locator("h1")).to_have_text("Bram Tolliver")
    assert {"Mentions", "Month", "Ivo Quill", "Gordon Maltrey", "2004"} <= set(drawn(page))
    assert column(page, "forms", "Written as") == ["Tolliver", "Bram Tolliver"]
    page.locator("#changes").get_by_role("link", name="2004").press("Enter")

    expect(page.locator("h1")).to_have_text("Bram Tolliver in 2004")
    assert "coach" in page.locator("blockquote mark").all_text_contents()
    page.locator("#change").get_by_role("link", name="footballer").press("Enter")
    expect(page.locator("h1")).to_have_text("Bram Tolliver and “footballer” in 2003")
    assert set(page.locator("blockquote mark").all_text_contents()) == {"footballer"}


def test_a_role_is_followed_from_a_suggested_name(page, site):
    page.goto(f"{site}/role")
    page.get_by_label("Someone who held the role").fill("harrow")
    page.get_by_role("option", name="Edwin Harrowgate").click()
    page.get_by_label("Period").select_option("2002")
    page.get_by_role("button", name="Show").click()
    expect(page).to_have_url(f"{site}/role?name=Edwin+Harrowgate&period=2002")
    assert "Marta Kessling" in drawn(page)
    assert column(page, "role", "Best match") == ["Edwin Harrowgate"] * 3 + ["Marta Kessling"] * 3


def test_changes_are_filtered_and_downloaded(page, site):
    page.goto(f"{site}/changes")
    page.get_by_label("Period", exact=True).select_option("2004")
    page.get_by_label("Main section").select_option("sport")
    page.get_by_role("button", name="Show").click()
    expect(page).to_have_url(f"{site}/changes?period=2004&section=sport")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download CSV").click()
    rows = list(csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines()))
    assert [row["person"] for row in rows] == column(page, "changes", "Person")
    assert rows[0]["person"] == "Bram Tolliver"
    assert {(row["period"], row["section"]) for row in rows} == {("2004", "sport")}


def test_two_listed_groups_are_contrasted(page, site):
    page.goto(f"{site}/contrast")
    players = "Ivo Quill\nMateus Carvalhal\n\nkofi adjekum\nSigne Halvorsund"
    singers = "Nerys Quill\nZoe Marchbanks\nDaniel O'Farrelly\nOriel Vantry"
    page.get_by_label("Group A").fill(players)
    page.get_by_label("Group B").fill(singers)
    page.get_by_role("button", name="Show").click()
    expect(page.locator("#clusters tr", has_text="footballer")).to_contain_text("Group A")
    expect(page.locator("#clusters tr", has_text="singer")).to_contain_text("Group B")
    assert "Uses in 1,000 nearby words" in drawn(page)


def test_a_misspelt_name_leads_on_to_the_page_that_was_asked_for(page, site):
    assert page.goto(f"{site}/compare?a=Ivo+Quill&b=Bram+Toliver").status == 404
    page.get_by_role("link", name="Bram Tolliver").click()
    expect(page.locator("h1")).to_have_text("Ivo Quill and Bram Tolliver")
    assert "Cosine similarity" in drawn(page)


@pytest.mark.parametrize(
    "path", ["/", "/person?name=Marta+Kessling", "/changes", "/role?name=Ivo+Quill", "/health"]
)
def test_a_page_fits_a_phone(page, site, path):
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.goto(site + path).ok
    drawn(page)
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_markup_stays_text_in_suggestions_charts_and_passages(page, marked_site):
    def assert_inert():
        assert not page.locator('a[href="/x"], svg a, img, main b, body script').count()

    page.goto(f"{marked_site}/health")
    assert marked.SECTION in drawn(page)
    page.get_by_label("Find a person").fill("tolliver")
    expect(page.get_by_role("option")).to_contain_text([marked.NAME])
    assert_inert()
    page.get_by_role("option").click()

    expect(page.locator("h1")).to_have_text(marked.NAME)
    assert marked.NAME in drawn(page)
    assert_inert()
    page.locator("#changes").get_by_role("link", name="2004").click()

    expect(page.locator("blockquote").first).to_contain_text(marked.SCRIPT)
    expect(page.locator("figcaption").first).to_contain_text(f"{marked.TITLE} · {marked.SECTION}")
    assert_inert()

    page.goto(marked_site + address("changes", section=marked.SECTION))
    assert f"{marked.NAME}, 2004" in drawn(page)
    assert_inert()


def test_the_report_draws_its_charts_from_one_file(page, marked_lake, dpe, tmp_path):
    out, requests = tmp_path / "report.html", []
    options = ["--person", marked.NAME, "--passages", "--lake", marked_lake]
    assert dpe("report", "--out", out, *options)[0] == 0
    page.on("request", lambda request: requests.append(request.url))
    page.goto(out.as_uri())
    assert {marked.NAME, marked.SECTION, "Articles", "Size of change"} <= set(drawn(page))
    assert any(marked.SCRIPT in text for text in page.locator("blockquote").all_text_contents())
    assert not page.locator('main a:not([href^="#"]), img').count()
    assert requests == [out.as_uri()]
