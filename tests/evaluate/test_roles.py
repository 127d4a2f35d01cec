import json

import numpy as np
import pytest

import dpe_spark
from dpe_spark.errors import InputError
from dpe_spark.evaluate.lineup import open_lineup, surnames
from dpe_spark.evaluate.roles import Query, answer_ranks, summary
from tests.evaluate.planted import plant

ANGLES = {
    2001: {"Ada Ash": 0, "Bo Birch": 50, "Cy Cedar": 100, "Di Dell": 170},
    2002: {"Ada Ash": 60, "Bo Birch": 5, "Cy Cedar": 95, "Di Dell": 175, "Eve Elm": 0},
}
RARE = {(2002, "Eve Elm"): 9}
HEADER = "role,person,start,end\n"
MAYORS = HEADER + "mayor,Ada Ash,1999-01-01,2002-01-20\nmayor,Bo Birch,2002-01-20,\n"


def test_answers_at_ranks_1_2_and_4_and_an_unknown_person(tmp_path):
    lineup = open_lineup(plant(tmp_path, ANGLES, uses=RARE), ["default"])
    pairs = [("Ada Ash", a) for a in ("Bo Birch", "Ada Ash", "Di Dell")] + [("No One", "Ada Ash")]
    asked = [Query("", (example,), 0, 1, (answer,)) for example, answer in pairs]
    assert summary(answer_ranks(lineup, lineup.models[0], asked, 10)) == {
        "queries": 4,
        "precision_at_1": 0.25,
        "mrr": 0.4375,
        "coverage": 0.75,
        "mrr_covered": pytest.approx(0.583, abs=1e-3),
    }


def test_the_ranks_are_those_of_role_even_among_ties(tmp_path):
    chance, names = np.random.default_rng(0), [f"P {letter}" for letter in "abcdefghijkl"]
    angles = {year: {name: 45 * chance.integers(8) for name in names} for year in (2001, 2002)}
    plant(tmp_path, angles, uses={(2002, "P c"): 3})
    lineup = open_lineup(tmp_path, ["default"])
    for example in names[:4]:
        rows = dpe_spark.open_lake(tmp_path).role(example, 2001, top=99).to_pylist()
        ranks = {row["person"]: row["rank"] for row in rows if row["period"] == "2002"}
        asked = [Query("", (example,), 0, 1, (name,)) for name in names]
        found = answer_ranks(lineup, lineup.models[0], asked, 10)
        assert found.tolist() == [ranks.get(name, np.inf) for name in names]


def test_changed_and_same_holders_are_scored_apart(tmp_path, evaluate):
    plant(tmp_path, ANGLES, uses=RARE)
    others = "judge,C. Cedar|CY CEDAR,2001,2002\nghost,No One,2001,\n"
    too_rare = "clerk,Di Dell,2001,2001\nclerk,Eve Elm,2002,\n"
    rows = evaluate("roles", file=MAYORS + others + too_rare)
    assert [(r["holder"], r["queries"], r["precision_at_1"], r["coverage"]) for r in rows] == [
        ("changed", 2, 1, 1),
        ("same", 4, 0.5, 0.5),
    ]
    by_role = evaluate("roles", "--by-role", file=MAYORS + others)
    assert {row["role"]: row["mrr"] for row in by_role} == {"ghost": 0, "judge": 1, "mayor": 1}


def test_a_short_spell_counts_only_if_asked(tmp_path, evaluate):
    plant(tmp_path, ANGLES, uses=RARE)
    rows = evaluate("roles", "--min-days", 19, file=MAYORS)
    assert [(row["holder"], row["queries"]) for row in rows] == [("changed", 1), ("same", 1)]


def test_a_query_that_one_model_loses_is_a_miss_for_it(tmp_path, evaluate):
    plant(tmp_path, ANGLES, uses=RARE)
    plant(tmp_path, ANGLES, "thin", RARE | {(2002, "Bo Birch"): 2})
    rows = evaluate("roles", "--model", "thin", "--model", "default", file=MAYORS)
    assert [(r["model"], r["queries"], r["mrr"]) for r in rows] == [
        ("thin", 2, 0.5),
        ("default", 2, 1),
    ]


def test_the_token_model_is_scored_among_surnames(tmp_path, evaluate):
    words = {2001: {"ash": 0, "birch": 90}, 2002: {"mayor": 0, "cedar": 5, "birch": 9, "ash": 80}}
    plant(tmp_path, words, "tokens")
    assert "no such model" in evaluate("roles", "--model", "tokens", file=MAYORS)
    plant(tmp_path, ANGLES)
    assert evaluate("roles", "--model", "tokens", file=MAYORS)[0]["mrr"] == (1 / 2 + 1) / 2


def test_a_surname_is_the_last_word_as_it_is_counted():
    names = ["Dan O’Farrelly", "Piet van der Solle Jr.", "Ana Ruiz-Núñez", "Pelé"]
    assert surnames(names) == ["o'farrelly", "solle", "núñez", "pelé"]


def test_a_model_that_lacks_a_year_is_refused_by_that_year(tmp_path, evaluate):
    plant(tmp_path, ANGLES)
    plant(tmp_path, {2001: ANGLES[2001]}, "short")
    plant(tmp_path, ANGLES | {2003: {}}, "damaged")
    assert "'short' has no vectors for 2002" in evaluate(
        "roles", "--model", "default", "--model", "short", file=MAYORS
    )
    assert "no vectors for 2003" in evaluate("roles", "--model", "damaged", file=MAYORS)


def test_a_file_that_asks_nothing_is_refused(tmp_path, evaluate):
    plant(tmp_path, ANGLES)
    assert "No office has a holder" in evaluate("roles", file=HEADER + "mayor,Ada Ash,1950,1960")


def test_role_gives_the_runner_up_and_margin(tmp_path):
    rows = dpe_spark.open_lake(plant(tmp_path, ANGLES, uses=RARE)).role("Ada Ash", 2001, top=4)
    best, *_, last = rows.to_pylist()[4:]
    assert (best["person"], best["runner_up"], best["close"]) == ("Bo Birch", "Ada Ash", True)
    assert best["margin"] == pytest.approx(np.cos(np.radians(5)) - 0.5)
    assert (last["runner_up"], last["margin"], last["close"]) == (None, None, False)


def test_role_takes_the_mean_of_several_examples(tmp_path):
    lake = dpe_spark.open_lake(plant(tmp_path, ANGLES, uses=RARE))
    between = lake.role(["Ada Ash", "Cy Cedar"], 2001, top=1).to_pylist()[0]
    assert (between["person"], between["similarity"]) == ("Bo Birch", pytest.approx(1))
    each_in_theirs = lake.role(["Ada Ash", "Bo Birch"], [2001, "2002"], top=1)
    assert each_in_theirs["similarity"].to_pylist() == pytest.approx([np.cos(np.radians(2.5))] * 2)
    with pytest.raises(InputError, match="3 names came with 2 periods"):
        lake.role(["Ada Ash", "Bo Birch", "Di Dell"], [2001, 2002])


def test_role_says_when_nobody_is_close(tmp_path, dpe):
    vacant = {"Bo Birch": 80, "Cy Cedar": 90, "Di Dell": 100}
    plant(tmp_path, ANGLES | {2003: vacant, 2004: {"Eve Elm": 0}}, uses={(2004, "Eve Elm"): 1})
    _, output, notes = dpe("role", "Ada Ash", "--period", 2001, "--lake", tmp_path, "--format=json")
    assert [row["close"] for row in json.loads(output)] == [True, True, False]
    assert "Nobody is close in 2003." in notes
    assert "Nobody has 10 mentions in 2004." in notes
