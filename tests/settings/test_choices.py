import pytest

from dpe_spark.errors import InputError
from dpe_spark.settings.choices import read_choices, settings_from
from tests.lakes import CONF


def test_an_assignment_wins_over_the_file_and_the_file_over_the_defaults(tmp_path):
    config = tmp_path / "mine.toml"
    config.write_text('name = "a"\r\n[periods]\r\nlength = "month"\r\n', encoding="utf-8-sig")
    settings = settings_from(read_choices(config, ["name=b", "periods.min_share = 0"]))
    assert (settings.name, settings.periods.length, settings.periods.min_share) == ("b", "month", 0)
    assert settings.counting.window == 5


@pytest.mark.parametrize("name", ["2019", "1.10", "true", "2020-01-01"])
def test_a_text_setting_stays_text(name):
    assert settings_from(read_choices(None, [f"name={name}"])).name == name


@pytest.mark.parametrize("written", ["A,B", "A, B", '["A", "B"]'])
def test_a_list_can_be_written_with_commas(written):
    settings = settings_from(read_choices(None, [f"tagging.person_labels={written}"]))
    assert settings.tagging.person_labels == ("A", "B")


@pytest.mark.parametrize(
    ("assignment", "message"),
    [
        ("vocabulary.mincount=3", "Did you mean vocabulary.min_count"),
        ("vocab.min_count=3", "Did you mean vocabulary.min_count"),
        ("vocabulary.min_count=0", "vocabulary.min_count cannot be"),
        ("periods.length=week", "'year', 'quarter' or 'month'"),
        ("timezone=Mars/Olympus", "timezone cannot be"),
        ("name", "key=value"),
    ],
)
def test_a_bad_setting_is_named(assignment, message):
    with pytest.raises(InputError, match=message):
        settings_from(read_choices(None, [assignment]))


def test_an_unreadable_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"absent\.toml"):
        read_choices(tmp_path / "absent.toml")


def test_the_baseline_differs_from_the_paper_only_in_having_no_people():
    paper, tokens = (settings_from(read_choices(CONF / f"{n}.toml")) for n in ("paper", "tokens"))
    assert (paper.linking.rules, tokens.linking.rules) == ("paper", "none")
    assert paper.model_copy(update={"name": "tokens", "linking": tokens.linking}) == tokens
