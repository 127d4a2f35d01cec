import pytest

from dpe_spark.ask.names import closest_person
from dpe_spark.errors import NotFoundError


def people(*rows):
    return [dict(zip(("person_id", "person", "mentions"), row, strict=True)) for row in rows]


def test_of_people_shown_alike_a_name_finds_the_most_mentioned_and_an_id_any():
    found = people(("a", "Ivo Quill", 9), ("b", "Ivo Quill", 90))
    meant = [closest_person(found, name)["person_id"] for name in ("Ivo Quill", "ivo quill", "a")]
    assert meant == ["b", "b", "a"]


def test_a_form_that_different_people_share_is_refused():
    found = people(("a", "Dara Fenwick (keeper)", 9), ("b", "Dara Fenwick (economist)", 900))
    with pytest.raises(NotFoundError, match="several people"):
        closest_person(found, "Dara Fenwick")
