from dataclasses import astuple
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dpe_spark.link.in_article import tie_names
from dpe_spark.link.names import parse, parse_in_full
from dpe_spark.link.plain_ties import RULES, tie_articles
from tests.link.linking import counts, daily, link, read, who

IVO, MARTA = "Ivo Quill", "Marta Quill"


@pytest.mark.parametrize(
    "text", ["[Nerys Pell] spoke. Pell then left.", "[Pell] quits. [Nerys Pell] said why."]
)
def test_a_surname_is_linked_if_the_tagger_missed_it_or_it_comes_first(text):
    assert counts(link([text])) == {"Nerys Pell": 2}


def test_missed_repeats_are_found_in_headlines_and_in_full():
    linked = link(["PELL QUITS\n[Nerys Pell] spoke. They thanked Nerys Pell, and Ms Pell’s aide."])
    assert read(linked, 0, "text") == ["PELL", "Nerys Pell", "Nerys Pell", "Pell"]
    assert counts(linked) == {"Nerys Pell": 4}


def test_an_untagged_word_is_no_repeat_in_a_longer_name_or_as_a_month():
    text = "[Edda May] met [Ivo Quill] in May at Quill Tower on 3 May 2001. May said little."
    assert read(link([text]), 0, "text") == ["Edda May", IVO, "May"]


def test_the_articles_own_bearer_wins_over_a_commoner_one():
    others = daily("[Marta Quill] sang {} songs.", 30)
    assert who("[Ivo Quill] won. [Quill] waved.", *others) == [IVO, IVO]
    assert who("[Quill] wins\n[Ivo Quill] waved.", *others) == [IVO, IVO]


def test_a_shared_surname_is_left_unlinked_whoever_is_commoner():
    text = "[Ivo Quill] and [Marta Quill] arrived. [Quill] declined to comment."
    linked = link([text, *daily("[Marta Quill] sang {} songs.", 30)])
    assert read(linked, 0, "person", "rule")[2] == (None, "ambiguous")


@pytest.mark.parametrize(
    ("text", "people"),
    [
        ("[Ivo Quill] met [Marta Quill]. Mrs [Quill] beat [Mr. Quill].", [IVO, MARTA, MARTA, IVO]),
        ("[Ivo Quill] won. Mrs. [Quill] cheered. Mr [Quill] waved.", [IVO, None, IVO]),
        ("[Ivo Quill] won, [Quill] told [Marta Quill]. [Quill] left.", [IVO, IVO, MARTA, None]),
        ("[Ivo Quill] met [Marta Quill]. [Marta] beat [Quill].", [IVO, MARTA, MARTA, IVO]),
        ("[Ivo Quill] met [Ivo Quill], Jr. and [Quill] left.", [IVO, "Ivo Quill, Jr", IVO]),
        ("[Quill Adair] met [Ivo Quill]. [Quill] left.", ["Quill Adair", IVO, IVO]),
        ("[Zan Quill] came. Mr [Quill] sat and Mrs [Quill] stood.", ["Zan Quill", None, None]),
    ],
)
def test_what_decides_between_bearers(text, people):
    assert who(text) == people


def test_an_established_surname_outlasts_a_passing_relative():
    text = "[Ivo Quill] ran. [Quill] won, [Quill] told [Marta Quill]. [Quill] sat. [Quill] left."
    assert who(text)[3:] == [MARTA, None, IVO]


def test_someone_who_needs_no_introduction_is_not_their_relative():
    text = "President [Quill] spoke. His daughter [Marta Quill] listened."
    assert who(text, *daily("[Ivo Quill] signed {} laws.", 60, "2001-05-01")) == [IVO, MARTA]
    assert who("President [Quill] spoke, as [Ivo Quill] often does.") == [IVO, IVO]


@pytest.mark.parametrize(
    "text",
    [
        "[Lu Wenhao] spoke. Mr [Lu] left. [Wenhao Lu] returned.",
        "[Seán Ó’Dálaigh] spoke. [O'DALAIGH] left. [Sean O'Dalaigh] returned.",
        "[Piet van der Solle] spoke. [Van der Solle] left. [Solle] returned.",
        "[Ivo T. Quill] spoke. [Ivo Quill] left. [I. Quill] returned.",
        "[William Quill] spoke. [Bill Quill] left. [Bill] returned.",
        "[Ana Ruiz-Tello] spoke. [Ruiz-Tello] left. [Ruiz Tello] returned.",
        "Pope [Anselm] spoke. [Anselm] left. [Pope Anselm] returned.",
    ],
)
def test_forms_of_one_name(text):
    assert list(counts(link([text])).values()) == [3]


def test_titles_particles_and_suffixes():
    names = ["Dr Tamsin King", "Edric Lord", "Lord Harnett"]
    names += ["Piet van der Solle Jr", "Piet van der Solle Sr"]
    surnames = [" ".join(parse(name).surname) for name in names]
    assert surnames == ["king", "lord", "harnett", "van der solle", "van der solle"]
    people = ["Tamsin King", *names[1:]]
    assert who(" met ".join(f"[{name}]" for name in names)) == people
    assert counts(link([f"[{name}] spoke." for name in names])) == dict.fromkeys(people, 1)


def test_relatives_who_share_words_stay_apart():
    text = "[Lu Tam Ho] met [Lu Yi Tam], and [Lu Tam Ho] left."
    assert counts(link([text])) == {"Lu Tam Ho": 2, "Lu Yi Tam": 1}


def test_a_name_that_ran_into_the_next_word_is_no_new_person():
    text = (
        "[Ivo Quill Ivo Tam QuillSenate] votes. [Tam QuillThe] day. [Quill] met [Al DesLauriers]."
    )
    assert read(link([text]), 0, "person", "rule") == [
        (IVO, "full name"),
        (None, "run together"),
        (IVO, "surname"),
        ("Al DesLauriers", "full name"),
    ]


def test_plain_ties_equal_the_full_rules():
    spellings = """Ivo Quill, Quill, QUILL, Mr Quill, Ivo, Ivo T. Quill, Quill Ivo, Ivo Quill Jr,
    Bill, William Pell, Pell, Mrs Pell, Marta Pell Adair, Adair, Van Dyke, Dyke, Pope Anselm,
    Anselm, Ana Ruiz-Tello, Tello, Tam AdairThe, Zan Oke Zan OkeNow, Oke, Nerys Holt,
    Holt, President Holt"""
    names = [parse(spelling.strip()) for spelling in spellings.split(",")]
    chance = np.random.default_rng(0)
    bounds = np.cumsum([0, *chance.integers(0, 9, 5000)])
    written = chance.integers(0, len(names), bounds[-1], np.int32)
    people, tied, rules = tie_articles(names, written, bounds)
    articles = ([names[n] for n in written[low:high]] for low, high in pairwise(bounds))
    assert [(people[n], RULES[rule]) for n, rule in zip(tied, rules, strict=True)] == [
        tie for article in articles for tie in tie_names(article)
    ]


@given(
    st.lists(st.sampled_from(["Ivo", "T", "Quill", "Van", "Al", "Mr", "Jr", "Pope"]), min_size=1)
)
def test_plain_names_are_parsed_as_any_other(words):
    text = " ".join(words)
    assert astuple(parse(text)) == astuple(parse_in_full(text))
