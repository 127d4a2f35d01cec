import json
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

import dpe_spark
from dpe_spark.link.scoring import b_cubed
from tests.lakes import unmark
from tests.link.linking import link


def test_find_people_gives_python_offsets_and_links_across_texts():
    first = "🎉 Corin Ashby's budget passed. Corin Ashby’s rivals sulked. Corin Ashby smiled."
    texts = [first, "", "Mr Ashby said he was pleased.", first]
    found = dpe_spark.find_people(texts)
    assert [[texts[n][m.start : m.end] for m in found[n]] for n in range(4)] == [
        ["Corin Ashby"] * 3,
        [],
        ["Ashby"],
        ["Corin Ashby"] * 3,
    ]
    assert {mention.person for mentions in found for mention in mentions} == {"Corin Ashby"}


def test_find_people_takes_only_a_list_of_strings():
    assert dpe_spark.find_people([]) == []
    assert dpe_spark.find_people([""]) == [[]]
    for wrong in ("Corin Ashby", [None]):
        with pytest.raises(dpe_spark.DpeError, match="list of strings"):
            dpe_spark.find_people(wrong)


def test_find_people_imports_no_spark():
    code = "import sys; from dpe_spark import find_people; sys.exit('pyspark' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


PIECES = "[Ivo Quill]|[Quill]|Quill|[Marta Quill]|Mrs|Mr.|[Jr]|Jr|[Lord]|[van]|[.]|[ʼ]|[I. Quill]"
PIECES += "|,|.|\n|-|🎉|Reporting by|[Quill Jr]|[Dr Ivo]|[Quill-Pell]|said so"


@given(
    st.lists(st.lists(st.sampled_from(PIECES.split("|")), max_size=12).map(" ".join), max_size=6)
)
def test_any_text_gives_consistent_tables(texts):
    linked = link(texts, omit_repeats=True)
    mentions, omissions = linked.mentions.to_pylist(), linked.omissions.to_pylist()
    for number, marked in enumerate(texts):
        own = [row for row in mentions + omissions if row["article_id"] == f"a{number}"]
        edges = [edge for span in sorted((r["start"], r["end"]) for r in own) for edge in span]
        assert edges == sorted(edges)
        assert all(
            unmark(marked)[0][r["start"] : r["end"]] == r["text"] for r in own if "text" in r
        )
    named = [row["person"] for row in mentions if row["person_id"]]
    assert all(named)
    assert len(named) == sum(linked.people["mentions"].to_pylist())


def test_b_cubed_on_the_example_of_its_authors():
    score = b_cubed("aaaaabbccccc", "xxxxxyyyyyyy")
    assert (score.precision, score.recall) == (pytest.approx(16 / 21), 1)


def test_evaluate_linking_scores_both_sets_of_rules(dpe, tmp_path):
    text, starts, ends = unmark("[Pell] quits. [Nerys Pell] said why to [Ivo].")
    people = [
        {"start": start, "end": end, "entity": entity}
        for start, end, entity in zip(starts, ends, ["pell", "pell", None], strict=True)
    ]
    later = {"text": "Tom Pell", "people": [{"start": 0, "end": 8}]}
    path = tmp_path / "gold.jsonl"
    path.write_text("\n".join(map(json.dumps, [{"text": text, "people": people}, later, later])))
    code, output, _ = dpe("evaluate", "linking", path, "--format", "json")
    scores = [(row["rules"], row["mentions"], row["recall"]) for row in json.loads(output)]
    assert (code, scores) == (0, [("evidence", 2, 1), ("paper", 2, 0.5)])

    path.write_text(json.dumps(later))
    code, _, errors = dpe("evaluate", "linking", path)
    assert code == 2
    assert "has an `entity`" in errors
