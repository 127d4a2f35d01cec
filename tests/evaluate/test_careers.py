from itertools import combinations

import pytest

from dpe_spark.evaluate.careers import score_careers, summary
from dpe_spark.evaluate.lineup import open_lineup
from dpe_spark.evaluate.sheets import read_posts
from tests.evaluate.planted import plant

PATHS = {
    "Ada Ash": [0, 1, 2, 60, 61],
    "Bo Birch": [0, 50, 51, 53, 54],
    "Cy Cedar": [0, 1, 2, 60, 61],
}
FILE = """person,start
Ada Ash,2004-07-01
ada ash,2004
Bo Birch,2004
Cy Cedar,2004
No One,2004
Ada Ash,1990
"""


def test_careers_are_counted_beside_chance(tmp_path, evaluate):
    angles = {2001 + n: {name: path[n] for name, path in PATHS.items()} for n in range(5)}
    plant(tmp_path, angles, uses={(2003, "Cy Cedar"): 9})
    assert evaluate("careers", file=FILE) == [
        {
            "model": "default",
            "score": "cosine",
            "careers": 2,
            "largest": 1,
            "largest_by_chance": 0.5,
            "one_sd_above": 1,
            "one_sd_above_by_chance": 0.5,
        }
    ]


@pytest.mark.parametrize("periods", [1, 3])
def test_chance_is_the_mean_over_every_start_that_could_have_been(periods):
    changes = dict(enumerate([1, 9, 2, 8, 1.5, 3, 0.5]))
    found = summary([(changes, frozenset(own)) for own in combinations(changes, periods)])
    assert found["largest_by_chance"] == pytest.approx(found["largest"])
    assert found["one_sd_above_by_chance"] == pytest.approx(found["one_sd_above"])
    assert found["one_sd_above"] > found["largest"] > 0


def test_both_scores_find_the_invented_player_who_turns_coach(sample_lake, tmp_path):
    (tmp_path / "careers").write_text("person,start\nBram Tolliver,2004\nIvo Quill,1990\n")
    posts, _ = read_posts(tmp_path / "careers", ["person", "start"])
    rows = score_careers(open_lineup(sample_lake, ["default"]), posts).to_pylist()
    assert [(row["score"], row["careers"], row["largest"]) for row in rows] == [
        ("cosine", 1, 1),
        ("changes", 1, 1),
    ]
