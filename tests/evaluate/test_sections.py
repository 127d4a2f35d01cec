import numpy as np
import pytest
from sklearn.cluster import kmeans_plusplus

from dpe_spark.evaluate.lineup import open_lineup
from dpe_spark.evaluate.sections import Thresholds, labelled_people, spherical_k_means
from dpe_spark.lengths import unit_length
from tests.evaluate.planted import plant

SPORT, ARTS = ["A Ash", "B Birch", "C Cedar"], ["D Dell", "E Elm", "F Fir"]
UNFIT = ["G Gorse", "H Gorse", "I Rare", "J Spread", "K Unfiled"]
ARTICLES = [
    (2001, "sport", [*SPORT, "G Gorse", "H Gorse", "I Rare"] * 6),
    (2001, "arts", ARTS * 6),
    (2001, "gardens", ["ash"] * 12),
    (2001, None, ["K Unfiled"] * 6),
    *[(2001, section, ["J Spread"] * 2) for section in ("sport", "arts", "gardens")],
]
OPTIONS = "--min-mentions", 6, "--clusters", 2


@pytest.fixture
def lake(tmp_path):
    apart = dict(zip(SPORT + ARTS, [0, 5, 10, 90, 95, 100], strict=True))
    angles = apart | dict.fromkeys([*UNFIT, "ash"], 45)
    return plant(tmp_path, {2001: angles}, uses={(2001, "I Rare"): 5}, articles=ARTICLES)


def test_a_person_needs_mentions_a_surname_of_their_own_and_a_main_section(lake):
    found = list(labelled_people(open_lineup(lake, ["default"]), Thresholds(min_mentions=6)))
    assert [(p.name, p.section) for p in found] == [
        *[(name, "sport") for name in SPORT],
        *[(name, "arts") for name in ARTS],
    ]
    assert [person.name for person in found if not person.has_clear_surname] == ["A Ash"]


def test_a_surname_that_is_a_word_costs_the_token_model_until_it_is_left_out(lake, evaluate):
    words = {"ash": 120, "birch": 5, "cedar": 10, "dell": 90, "elm": 95, "fir": 100}
    articles = [(2001, "sport", ["ash", "birch", "cedar"]), (2001, "arts", ["ash", "dell"] * 3)]
    plant(lake, {2001: words}, "tokens", articles=[*articles, (2001, "arts", ["elm", "fir"])])
    rows = evaluate("sections", *OPTIONS, "--model", "default", "--model", "tokens")
    nmi = {(r["names"], r["model"], r["people"]): r["nmi"] for r in rows}
    assert nmi == {
        ("all", "default", 6): 1,
        ("all", "tokens", 6): pytest.approx(0.4787, abs=1e-4),
        ("clear surnames", "default", 5): 1,
        ("clear surnames", "tokens", 5): 1,
    }


def test_too_few_people_for_the_clusters_is_explained(lake, evaluate):
    assert "0 person-periods have 100 mentions" in evaluate("sections")
    row = evaluate("sections", *OPTIONS, "--clusters", 50)[0]
    assert (row["nmi_2"], row["nmi_50"]) == (1, None)


@pytest.mark.parametrize("seed", range(3))
def test_the_clusters_are_those_of_summing_every_vector_in_every_round(seed):
    vectors = unit_length(np.random.default_rng(seed).standard_normal((200, 5), np.float32))
    centres, _ = kmeans_plusplus(vectors, 7, random_state=seed)
    for _ in range(100):
        members = (vectors @ centres.T).argmax(axis=1)
        centres = unit_length(np.array([vectors[members == n].sum(axis=0) for n in range(7)]))
    assert np.array_equal(spherical_k_means(vectors, 7, seed), members)
