import random

import numpy as np
import pyarrow as pa
import pytest

from dpe_spark.link import prominence
from tests.link.linking import counts, daily, link, read, who

IVO, MARTA = "Ivo Quill", "Marta Quill"


def stories(name, days, first="2001-06-01", section="politics"):
    return daily(f"[{name}] made point {{}}.", days, first, section=section)


@pytest.mark.parametrize(
    ("common", "rare"),
    [
        ("John Verry", "John F. Verry"),
        ("Bill Verry", "William Verry"),
        ("Joe Verry", "Joseph R. Verry Jr."),
        ("John Verry", "J. Verry"),
        ("José Verry", "JOSE VERRY"),
    ],
)
def test_variants_used_at_one_time_and_place_merge_under_the_commonest(common, rare):
    linked = link(stories(common, 6) + stories(rare, 3))
    assert counts(linked) == {common: 9}
    assert linked.people["person_id"] == link(stories(common, 6)).people["person_id"]


def test_every_merged_form_is_a_key():
    linked = link(stories("John Verry", 6) + stories("John F. Verry", 3))
    assert linked.people["keys"].to_pylist() == [["john f verry", "john verry"]]


@pytest.mark.parametrize("elsewhere", [{"section": "film"}, {"first": "2005-06-01"}])
def test_variants_do_not_merge_without_evidence(elsewhere):
    linked = link(stories("John Verry", 6) + stories("John B. Verry", 3, **elsewhere))
    assert counts(linked) == {"John Verry": 6, "John B. Verry": 3}


@pytest.mark.parametrize(
    "names",
    [
        ["George Rush", "George W. Rush", "George H. W. Rush"],
        ["Ivo Quill", "Ivo Quill Jr"],
        ["J. Verry", "John Verry", "Jane Verry"],
    ],
)
def test_names_that_could_be_several_peoples_stay_apart(names):
    assert counts(link([a for name in names for a in stories(name, 5)])) == dict.fromkeys(names, 5)


def test_a_long_form_given_in_passing_makes_no_second_person():
    aside = {"text": "[Ivo Quill], born [Ivo Tam Quill], spoke. [Ivo Quill] left.", "section": "x"}
    assert counts(link([aside, *stories(IVO, 3, "2005-06-01")])) == {IVO: 6}


def test_a_lone_surname_goes_by_time_and_section_or_to_nobody():
    known = (
        stories(IVO, 20) + stories(MARTA, 20, section="sport") + stories(MARTA, 20, "2003-06-01")
    )

    def meant(date, section):
        return who({"text": "[Quill] spoke.", "date": date, "section": section}, *known)

    assert meant("2001-06-10", "politics") == [IVO]
    assert meant("2001-06-10", "sport") == [MARTA]
    assert meant("2003-06-10", "politics") == [MARTA]
    assert meant("2001-06-10", "arts") == [None]


def test_mrs_never_goes_to_a_man():
    assert who("Mrs [Quill] spoke.", *stories(IVO, 20)) == [None]
    assert who("Mrs [Quill] spoke.", *stories(IVO, 20), *stories(MARTA, 2)) == [MARTA]


def test_titles_elsewhere_tell_the_sex_of_an_unfamiliar_name():
    others = daily("[Zan Quill] came. Mr [Quill] made point {}.", 5)
    assert who("[Zan Quill] came with Mrs [Quill].", *others) == ["Zan Quill", None]


def test_one_word_is_a_person_unless_it_is_a_first_name():
    assert who("[Tostinho] scored. [Sarah] cheered.") == ["Tostinho", None]


def test_a_word_that_is_seldom_tagged_is_no_person_unless_its_article_says_so():
    places = daily("They played at Drumhallow in week {}.", 94)
    slips = daily("They lost at [Drumhallow] in week {}.", 5)
    linked = link([*slips, "[Elspeth Drumhallow] spoke, and [Drumhallow] left.", *places])
    assert counts(linked) == {"Elspeth Drumhallow": 2}
    assert read(linked, 0, "person", "rule") == [(None, "ordinary word")]


def test_two_words_that_are_seldom_tagged_are_no_person():
    linked = link(["[Orton Villa] lost.", *daily("They beat Orton Villa {} times.", 9)])
    assert read(linked, 0, "person", "rule") == [(None, "ordinary word")]


def test_weights_equal_a_plain_loop():
    chance, sexes = random.Random(0), {f"p{n}": n % 3 - 1 for n in range(7)}

    def row(**more):
        word, section = chance.choice("abc"), chance.choice(["x", "y", None])
        return {"word": word, "section": section, "day": chance.randrange(400), **more}

    people = chance.choices(list(sexes), k=60)
    bearers = [row(person=p, sex=sexes[p], articles=chance.randint(1, 5)) for p in people]
    questions = [row(sex=chance.randint(-1, 1)) for _ in range(80)] + [row(sex=0) | {"word": "z"}]
    found = prominence.likeliest(*map(pa.Table.from_pylist, (questions, bearers)))

    for question, leader, weight, total in zip(questions, *map(np.asarray, found), strict=True):
        weights = dict.fromkeys([None, *sexes], 0)
        for bearer in bearers:
            if bearer["word"] == question["word"] and bearer["sex"] * question["sex"] >= 0:
                apart = abs(bearer["day"] - question["day"])
                near = prominence.BY_DAYS_APART[apart : apart + 1].sum() * bearer["articles"]
                if bearer["section"] != question["section"]:
                    near //= prominence.OTHER_SECTION
                weights[bearer["person"]] += near + prominence.ANY_TIME * bearer["articles"]
        assert total == sum(weights.values())
        if 2 * max(weights.values()) > total:
            assert (weights[leader], weight) == (max(weights.values()),) * 2
        assert weight <= max(weights.values())
