import numpy as np

from dpe_spark.analyse.namesakes import centred_on_usage, namesakes
from dpe_spark.lengths import unit_length
from tests.analyse.archives import (
    FIELD_WORDS,
    FIELDS,
    FILLER,
    FOOTBALL,
    PARLIAMENT,
    PEOPLE,
    TERMS,
    WEIGHTS,
    Archive,
    words_of,
)


def flags(archive):
    """With vectors in which the words of one field lie near each other."""
    chance = np.random.default_rng(0)
    meanings = chance.normal(size=(TERMS, 32))
    meanings[PEOPLE:] += np.repeat(chance.normal(size=(FIELDS, 32)), FIELD_WORDS, axis=0)
    usage = np.ones(TERMS)
    usage[words_of(FILLER)] = FIELDS
    meanings = centred_on_usage(unit_length(meanings), usage)
    return [namesakes(person, WEIGHTS, meanings).to_pylist() for person in archive.people()]


def test_two_fields_in_the_same_years_are_flagged_with_their_words():
    archive = Archive()
    for year in range(2):
        archive.cover(0, year, 30, [FOOTBALL])
        archive.cover(0, year, 10, [PARLIAMENT])
    [(larger, smaller)] = flags(archive)
    assert (larger["share"], smaller["share"]) == (0.75, 0.25)
    assert set(larger["words"]) <= set(words_of(FOOTBALL))
    assert set(smaller["words"]) <= set(words_of(PARLIAMENT))


def test_a_change_of_job_within_a_year_is_not_flagged():
    archive = Archive()
    archive.cover(0, 0, 40, [FOOTBALL], days=range(200))
    archive.cover(0, 0, 30, [PARLIAMENT], days=range(200, 364))
    assert flags(archive) == [[]]


def test_noise_is_not_flagged_even_where_the_words_say_nothing_about_anyone():
    archive = Archive()
    for person in range(PEOPLE):
        archive.cover(person, 0, 20 + person, range(1, FIELDS) if person % 2 else [FOOTBALL])
    assert sum(map(bool, flags(archive))) <= 1
