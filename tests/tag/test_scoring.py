import csv
import io
import json

import pytest

from dpe_spark.tag.labelled import LabelledText
from dpe_spark.tag.scoring import score_names
from tests.lakes import unmark, write_dump
from tests.tag.marking import tagged_table


def record(marked):
    text, starts, ends = unmark(marked)
    people = [{"start": start, "end": end} for start, end in zip(starts, ends, strict=True)]
    return {"text": text, "people": people}


def score(truth, found):
    return score_names([LabelledText(**record(truth))], tagged_table([found]))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("[Mr Pell] won", "Mr [Pell] won"),
        ("[Dr. Ivo Quill’s] aide", "Dr. [Ivo Quill]’s aide"),
        ("[Ivo Jones'] aide", "[Ivo Jones]' aide"),
        ("[Ivo Quill Jr.] won", "[Ivo Quill Jr]. won"),
    ],
)
def test_titles_possessives_and_stops_are_trimmed_on_both_sides(one, other):
    assert score(one, other).f1 == score(other, one).f1 == 1


def test_a_name_that_starts_like_a_title_is_kept_whole():
    assert score("[Drake Pell] won", "Drake [Pell] won").f1 == 0


def test_each_kind_of_error_is_counted_and_listed():
    result = score(
        "[Ivo Quill], [Pell] and [Ashby] left Leeds", "[Ivo] [Quill], Pell and [Ashby] left [Leeds]"
    )
    assert (result.precision, result.recall, result.f1) == (1 / 4, 1 / 3, 2 / 7)
    assert [(e["error"], e["labelled"], e["found"]) for e in result.errors.to_pylist()] == [
        ("boundary", "Ivo Quill", "Ivo | Quill"),
        ("missed", "Pell", None),
        ("spurious", None, "Leeds"),
    ]


def test_the_command_scores_each_file_and_lists_errors(dpe, tmp_path):
    lines = write_dump(tmp_path / "a.jsonl", [record("[Angela Merkel] thanked [nobody].")])
    conll = tmp_path / "b.conll"
    conll.write_text("Barack B-PER\nObama I-PER\nspoke O\n. O\n")
    _, output, _ = dpe("evaluate", "tagging", lines, conll, "--format", "json")
    assert [row["f1"] for row in json.loads(output)] == pytest.approx([2 / 3, 1, 5 / 6])
    assert "1 of 1 errors" in dpe("evaluate", "tagging", lines)[1]
    _, output, _ = dpe("evaluate", "tagging", lines, conll, "--errors", "--format", "csv")
    assert [row["labelled"] for row in csv.DictReader(io.StringIO(output))] == ["nobody"]


def test_the_command_names_a_missing_file(dpe, tmp_path):
    labelled = write_dump(tmp_path / "a.jsonl", [record("[Pell] won")])
    for arguments in (["gone.jsonl"], [labelled, "--set", "tagging.weights=gone.npz"]):
        code, _, errors = dpe("evaluate", "tagging", *arguments)
        assert code == 2 and "Cannot read" in errors and "gone." in errors
