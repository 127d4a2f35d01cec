import numpy as np
import pytest

from tests.analyse.archives import FOOTBALL, PARLIAMENT, PLAGUE, Archive, significant, words_of

TOLLIVER = 0


def five_years_the_third_ten_times_larger(seed, tolliver_moves):
    archive = Archive(seed)
    for year in range(5):
        for person in range(8):
            has_moved = tolliver_moves and person == TOLLIVER and year >= 3
            field = PARLIAMENT if has_moved else FOOTBALL
            archive.cover(person, year, (10 + 3 * person) * (10 if year == 2 else 1), [field])
    return archive.changes()


def test_a_larger_year_raises_no_more_false_alarms_than_stated():
    runs = [five_years_the_third_ten_times_larger(seed, False) for seed in range(20)]
    assert sum(bool(significant(changes)) for changes in runs) <= 2
    p_values = np.array([row["p_value"] for changes in runs for row in changes])
    assert 0.02 < np.mean(p_values < 0.05) < 0.07


def test_the_one_who_moves_is_ranked_first_with_the_words_that_tell_why():
    changes = five_years_the_third_ten_times_larger(0, True)
    assert significant(changes) == [(TOLLIVER, 3)]
    first = changes[0]
    assert (first["term_id"], first["period"], first["outcome"]) == (TOLLIVER, 3, "lasted")
    assert len(set(first["gained"]) & set(words_of(PARLIAMENT))) >= 6
    assert len(set(first["lost"]) & set(words_of(FOOTBALL))) >= 6


def test_few_mentions_widen_the_interval_and_do_not_raise_the_score():
    rare, common = [], []
    for seed in range(40):
        archive = Archive(seed)
        for year in range(2):
            archive.cover(0, year, 20, [FOOTBALL])
            archive.cover(1, year, 2000, [FOOTBALL])
        for row in archive.changes():
            (common if row["term_id"] else rare).append((row["score"], row["low"], row["high"]))
    widths = []
    for scores, lows, highs in (np.array(rare).T, np.array(common).T):
        assert abs(scores.mean()) < 2.5 * scores.std() / np.sqrt(len(scores))
        assert np.mean((lows < 0) & (highs > 0)) >= 0.9
        widths.append(highs - lows)
    assert widths[0].min() > 10 * widths[1].max()


@pytest.mark.parametrize("coverage", [[100] * 6, [100] * 25, [40, 1000, 20, 20, 30, 10]])
def test_words_that_crowd_in_around_everyone_are_nobodys_change(coverage):
    archive = Archive()
    for year in range(2):
        for person, articles in enumerate(coverage):
            field = PARLIAMENT if person == TOLLIVER and year else 1 + person % 6
            archive.cover(person, year, articles, [field, PLAGUE] if year else [field])
    assert significant(archive.changes()) == [(TOLLIVER, 1)]


def test_a_crowd_of_newcomers_moves_nobody():
    archive = Archive()
    for person in range(5):
        for year in range(2):
            archive.cover(person, year, 60, [FOOTBALL])
    for person in range(5, 30):
        archive.cover(person, 1, 60, [PLAGUE])
    changes = archive.changes()
    assert not significant(changes)
    assert {row["term_id"] for row in changes} == set(range(5))


def test_many_articles_on_one_story_are_not_a_change():
    archive = Archive()
    for year in range(2):
        archive.cover(TOLLIVER, year, 30, [FOOTBALL])
    archive.cover(TOLLIVER, 1, 300, [PLAGUE], days=range(70, 77))
    assert not significant(archive.changes())


def test_a_change_that_is_undone_is_a_one_off_and_its_undoing_a_return():
    archive = Archive()
    for year, field in enumerate([FOOTBALL, PLAGUE, FOOTBALL, PARLIAMENT, PARLIAMENT, FOOTBALL]):
        archive.cover(TOLLIVER, year, 40, [field])
    outcomes = {row["period"]: row["outcome"] for row in archive.changes()}
    assert outcomes == {1: "one-off", 2: "return", 3: "lasted", 4: None, 5: "too soon"}


def test_absent_and_thin_years_are_passed_over():
    archive = Archive()
    for year, articles in {1: 30, 2: 4, 4: 30}.items():
        archive.cover(TOLLIVER, year, articles, [FOOTBALL])
    assert [(row["since"], row["period"]) for row in archive.changes()] == [(1, 4)]
