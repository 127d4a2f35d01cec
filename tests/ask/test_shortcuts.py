"""Each answer that reads less than everything, against one that reads it all."""

import subprocess
import sys

import numpy as np
import pytest

import dpe_spark
from dpe_spark.ask import names
from dpe_spark.ask.neighbours import nearest, nearest_by_bounds, neighbours_once
from dpe_spark.ask.vectors import Space
from dpe_spark.explore.directory import Directory
from dpe_spark.lengths import unit_length
from dpe_spark.text.folding import fold
from tests.evaluate.planted import plant


@pytest.fixture(scope="module")
def lake(sample_lake):
    return dpe_spark.open_lake(sample_lake)


@pytest.mark.parametrize("top", [1, 7, 10_000])
def test_the_top_people_are_the_first_of_everyone(lake, top):
    for period in (None, *lake.periods):
        assert lake.people(period, top) == lake.people(period).slice(0, top)


@pytest.mark.parametrize("people_only", [False, True])
def test_neighbours_read_once_are_those_of_the_space(lake, people_only):
    term_id = names.find_term(lake.model, "Bram Tolliver")
    once = neighbours_once(lake.model, term_id, lake.model.period(2005), 10, people_only)
    kept = lake.neighbours("Bram Tolliver", 2005, 10, people_only)
    assert once.drop_columns("similarity") == kept.drop_columns("similarity")
    np.testing.assert_allclose(once["similarity"], kept["similarity"], atol=1e-5)


@pytest.mark.parametrize("top", [1, 10, 5000])
def test_the_nearest_are_the_first_of_a_full_sort(top):
    chance = np.random.default_rng(0)
    cosines, eligible = chance.random(3000, np.float32).round(2), chance.random(3000) < 0.5
    space = Space(np.arange(3000, dtype=np.int32), cosines[:, None])
    expected = sorted(np.flatnonzero(eligible), key=lambda row: -cosines[row])[:top]
    assert nearest(space, np.ones(1, np.float32), top, eligible)[0].tolist() == expected


@pytest.mark.parametrize("apart", [0, 0.1, 10])
@pytest.mark.parametrize("top", [1, 10, 5000])
def test_bounds_lose_no_neighbour_however_far_u_is_from_v(apart, top):
    chance = np.random.default_rng(0)
    left, noise = chance.standard_normal((2, 1000, 4), np.float32)
    vectors = unit_length(np.hstack([left, left + apart * noise]))
    space, eligible = Space(np.arange(1000, dtype=np.int32), vectors), chance.random(1000) < 0.5
    for target in vectors[:20]:
        found, cosines = nearest_by_bounds(space, target, top, eligible)
        np.testing.assert_allclose(
            cosines, np.sort(vectors[eligible] @ target)[::-1][:top], 0, 1e-6
        )
        np.testing.assert_allclose(cosines, vectors[found] @ target, 0, 1e-6)


def test_every_spelling_finds_the_same_person_in_a_query_and_in_the_explorer(lake, monkeypatch):
    monkeypatch.setattr(names, "WELL_KNOWN", 3)
    directory = Directory(lake.model)
    for row in lake.people().to_pylist()[::7]:
        typed = [row["person_id"], row["person"], row["person"].lower(), row["person"].upper()]
        assert {names.find_person(lake.model, name)["person_id"] for name in typed} == {typed[0]}
        assert {person.id for person in directory.people(typed)} == {typed[0]}


def test_a_search_beyond_the_best_known_is_a_search_of_everyone(lake, monkeypatch):
    monkeypatch.setattr(names, "WELL_KNOWN", 3)
    directory, everyone = Directory(lake.model), lake.people().to_pylist()
    for letter in "aeqt":
        expected = [row for row in everyone if f" {letter}" in f" {fold(row['person'])}"]
        assert directory.search(letter, 5).to_pylist() == expected[:5]


def test_a_question_from_the_command_line_imports_nothing_slow(tmp_path):
    lake = plant(tmp_path, {2001: {"Ivo Quill": 0, "goal": 10}})
    command = [sys.executable, "-X", "importtime", "-m", "dpe_spark", "neighbours", "Ivo Quill"]
    done = subprocess.run([*command, "--lake", lake], capture_output=True, text=True, check=True)
    imported = {line.split()[-1] for line in done.stderr.splitlines()}
    assert "goal" in done.stdout
    assert "pyarrow.dataset" in imported
    assert not imported & {"pandas.core", "numba", "scipy", "pyspark"}
