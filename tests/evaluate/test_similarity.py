import pytest

from dpe_spark.errors import InputError
from dpe_spark.evaluate.similarity import read_pairs
from tests.evaluate.planted import plant

PAIRS = "cat dog 9\ncat cow 6\ncat car 1\ncat yak 5\n"


def test_models_are_scored_on_the_pairs_that_all_of_them_have(tmp_path, evaluate):
    words = {"cat": 0, "dog": 10, "cow": 40, "car": 90}
    plant(tmp_path, {2001: words | {"yak": 1, "Ada Ash": 0}, 2002: words | {"dog": 50}})
    plant(tmp_path, dict.fromkeys([2001, 2002], words | {"dog": 170, "cow": 120}), "backwards")
    rows = evaluate("similarity", "--model", "default", "--model", "backwards", file=PAIRS)
    assert [(r["pairs"], r["coverage"], r["spearman"]) for r in rows] == [
        (3, 0.75, 1),
        (3, 0.75, -1),
    ]
    assert evaluate("similarity", "--period", 2002, file=PAIRS)[0]["spearman"] == 0.5
    assert "1 of the 2 pairs" in evaluate("similarity", file="cat dog 1\nemu gnu 2")


@pytest.mark.parametrize(
    "text",
    [
        "cat\tdog\t7.5\nsun\tmoon\t3\n",
        "\ufeffRatings, 2012 edition\r\n\r\nWord 1;Word 2;Mean\r\nCat;Dog;7,5\r\n;;\r\nsun;moon;3",
        '# made up\n1,"cat","dog",N,7.50,0.3\n2,"sun","moon",N,3.00,0.1\n',
        "cat   dog 7.5\n sun  moon 3\n",
    ],
)
def test_pairs_are_read_however_they_are_saved(tmp_path, text):
    (tmp_path / "pairs").write_text(text)
    assert read_pairs(tmp_path / "pairs") == [("cat", "dog", 7.5), ("sun", "moon", 3)]


@pytest.mark.parametrize(("text", "message"), [("", "no line"), ("a b 1\nc d high", "line 2")])
def test_a_line_that_is_no_pair_is_named(tmp_path, text, message):
    (tmp_path / "pairs").write_text(text)
    with pytest.raises(InputError, match=message):
        read_pairs(tmp_path / "pairs")
