import pytest

from tests.link.linking import counts, daily, link, tagged

TEASER = "Read what [Hollis Brandt] thinks of the budget."


def omit(articles):
    linked = link(articles, omit_repeats=True)
    texts = {row["id"]: row["text"] for row in tagged(articles).to_pylist()}
    rows = linked.omissions.to_pylist()
    return linked, [(r["reason"], texts[r["article_id"]][r["start"] : r["end"]]) for r in rows]


def test_a_teaser_on_many_articles_and_days_is_left_out():
    gardening = daily("[Edda Fern] planted {} tulips in the border. " + TEASER, 200)
    linked, omitted = omit([*gardening, "[Hollis Brandt] opposed the budget."])
    assert omitted == [("repeated passage", "Read what Hollis Brandt thinks of the budget.")] * 200
    assert counts(linked) == {"Edda Fern": 200, "Hollis Brandt": 1}


def test_a_quotation_in_many_articles_of_one_day_is_news():
    assert omit([f"Paper number {n} reports it. {TEASER}" for n in range(50)])[1] == []


def test_an_article_stored_many_times_counts_once_at_its_first_date():
    copies = daily("[Ivo Quill] won the race by a length.", 12, "2001-06-30")
    copies.insert(0, {"text": "[IVO  QUILL] won the race by a length. ", "date": "2001-08-01"})
    linked, omitted = omit(copies)
    assert [reason for reason, _ in omitted] == ["duplicate article"] * 12
    assert linked.mentions["article_id"].to_pylist() == ["a1"]


def test_a_revised_copy_counts_only_for_what_it_adds():
    story = " ".join(f"[Ivo Quill] ran lap {n} at a steady pace." for n in range(9))
    linked, _ = omit([story, {"text": story + " [Edda Fern] protested.", "date": "2001-06-02"}])
    assert counts(linked) == {"Ivo Quill": 9, "Edda Fern": 1}


@pytest.mark.parametrize(
    "credit",
    [
        "(Reporting by [Ann Rook] in Oslo and [Tim de Vere]; Editing by [Sam Quill])",
        "Additional reporting by [Ann Rook] and [Sam Quill].",
        "\nREPORTING BY [ANN ROOK]",
        "[Ann Rook] and [Sam Quill] contributed to this report.",
        "Photograph: [Ann Rook]/Lens Agency",
    ],
)
def test_staff_in_credits_are_not_mentions(credit):
    linked, omitted = omit([f"[Ivo Quill] won. [Quill] waved. {credit}"])
    assert counts(linked) == {"Ivo Quill": 2}
    assert [reason for reason, _ in omitted] == ["credit"]


@pytest.mark.parametrize(
    "news", ["Reporting by [Ann Rook] exposed the fraud.", "[Ann Rook] contributed to the victory."]
)
def test_news_that_sounds_like_a_credit_is_kept(news):
    assert counts(omit([news])[0]) == {"Ann Rook": 1}
