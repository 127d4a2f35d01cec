from datetime import date

import pytest

from dpe_spark.errors import InputError
from dpe_spark.link.overrides import read_overrides
from tests.link.linking import counts, daily, link, read

FENWICKS = daily("[Dara Fenwick] saved penalty {}.", 4, section="Sport") + daily(
    "[Dara Fenwick] forecast {} rises. [Fenwick] frowned.", 3, "2002-01-01", section="business"
)


@pytest.mark.parametrize("rules", ["evidence", "paper"])
@pytest.mark.parametrize(
    "condition",
    [{"sections": "sport"}, {"keywords": ["PENALTY", "rise", "(a"]}, {"until": date(2001, 6, 4)}],
)
def test_a_split_takes_the_articles_that_fit(rules, condition):
    split = {"name": "dara fenwick", "label": "goalkeeper", **condition}
    linked = link(FENWICKS, {"split": [split]}, rules=rules)
    assert counts(linked) == {"Dara Fenwick (goalkeeper)": 4, "Dara Fenwick": 6}
    assert all("dara fenwick" in keys for keys in linked.people["keys"].to_pylist())


@pytest.mark.parametrize("rules", ["evidence", "paper"])
def test_a_merge_joins_any_names_with_their_short_forms(rules):
    articles = [
        "[Edda Fern] won. [Fern] waved.",
        "[Edda Stone] lost.",
        "[Fernie] sang.",
        "[Stone]!",
    ]
    linked = link(articles, {"merge": [["Edda Fern", "Edda Stone", "Fernie"]]}, rules=rules)
    assert list(counts(linked).values()) == [5]
    assert linked.people["keys"].to_pylist() == [["edda fern", "edda stone", "fernie"]]


def test_a_name_ruled_out_is_unlinked_and_its_namesakes_are_not():
    articles = ["[Orton] lost to [Hale Rovers].", "[Edda Orton] won. [Orton] waved."]
    linked = link(articles, {"not_people": ["Orton", "hale rovers"]})
    assert read(linked, 0, "person", "rule") == [(None, "no person by override")] * 2
    assert counts(linked) == {"Edda Orton": 2}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("merge = [[", "Cannot read the overrides"),
        ('merge = [["Ivo Quill"]]', "merge, number 1"),
        ('non_people = ["Orton"]', "non_people: no such key; there are merge, split, not_people"),
        ('split = [{name = "A B", label = "x"}]', "give sections, keywords, since or until"),
        ('split = [{name = "A B", label = "x", sections = []}]', "give sections"),
        ('merge = [["A B", "C D"]]\nnot_people = ["a b"]', "A B is listed twice"),
    ],
)
def test_a_faulty_file_is_explained(tmp_path, content, message):
    (tmp_path / "overrides.toml").write_text(content)
    with pytest.raises(InputError, match=message):
        read_overrides(str(tmp_path / "overrides.toml"))
