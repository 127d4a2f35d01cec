"""`fast`, `cascade` and `dpe distil` on real Spark, with the default transformer."""

import json

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dpe_spark.lake.store import Store
from dpe_spark.pipeline import run_steps
from dpe_spark.settings.tag import Tagging
from dpe_spark.tag.cascade import doubtful_passages, settled_labels
from dpe_spark.tag.direct import tag_texts
from dpe_spark.tag.engines import tagger_fingerprint
from dpe_spark.tag.fast.tagger import Verdicts, load_tagger, read_weights
from dpe_spark.tag.names import name_spans, span_labels
from dpe_spark.tag.tables import TAGS
from dpe_spark.text.slices import bounded_slices
from dpe_spark.text.tokens import tokenise
from tests.lakes import write_dump
from tests.tag.marking import mark

TOWNS = ["Leeds", "Paris", "Berlin", "Madrid", "Boston", "Cairo", "Tokyo", "Dublin"]
TEXTS = [f"Nerys Pell flew to {TOWNS[day % 8]} after {day} days of rain." for day in range(400)]
# A teacher that takes towns for people: no student knows that already.
LABELS = "LOC"


@given(st.lists(st.text("ab", max_size=30)))
def test_slices_keep_every_row_and_bound_their_size(texts):
    parts = list(bounded_slices(pa.record_batch({"text": pa.array(texts, pa.string())}), most=20))
    slices = [part["text"].to_pylist() for part in parts]
    assert [text for part in slices for text in part] == texts
    assert all(len("".join(part[:-1])) <= 20 for part in slices)


def test_doubt_sends_its_sentence_and_takes_only_its_run():
    tokens = tokenise(pa.array(["Ivo won. Pell met Marta Quill. Ashby lost."]))
    verdicts = Verdicts(
        labels=np.array([1, 0, 0, 1, 0, 1, 0, 0, 1, 0, 0], np.uint8),
        candidates=np.array([0, 3, 5, 6, 8]),
        runs=np.array([0, 1, 2, 2, 3]),
        log_odds=np.array([5, 5, 5, -0.5, 5]),
    )
    assert np.ravel(doubtful_passages(tokens, verdicts, 0.8)).tolist() == [3, 8]
    assert np.size(doubtful_passages(tokens, verdicts, 0.5)) == 0
    opinion = np.array([0, 0, 0, 0, 0, 1, 2, 0, 0, 0, 0], np.uint8)
    assert settled_labels(verdicts, opinion, 0.8).tolist() == [1, 0, 0, 1, 0, 1, 2, 0, 1, 0, 0]


def test_the_cascade_takes_the_transformers_word_only_where_in_doubt(spark):
    texts = ["", "nothing here", "President Barack Obama said he would go.", *TEXTS[:8]]
    texts += [f"They went to {town} in the end." for town in ("Jordan", "Sydney", "Florence")]
    settings = {"person_labels": [LABELS], "confidence": 0.99}
    # Each text is one sentence, so the transformer reads the same passages under both engines.
    by_teacher = tag_texts(texts, Tagging(engine="spark-nlp", **settings)).to_batches()[0]
    tokens = tokenise(pa.array(texts))
    opinion = span_labels(tokens, by_teacher["starts"], by_teacher["ends"])
    labels = settled_labels(load_tagger().judge(tokens), opinion, 0.99)
    expected = mark(texts, name_spans(tokens, labels))
    assert expected not in (mark(texts, tag_texts(texts, Tagging())), mark(texts, by_teacher))
    assert mark(texts, tag_texts(texts, Tagging(engine="cascade", **settings))) == expected


def test_a_fingerprint_follows_what_decides_the_answers(tmp_path):
    (tmp_path / "copy.npz").write_bytes(read_weights(None))
    alike = [Tagging(), Tagging(weights=str(tmp_path / "copy.npz")), Tagging(confidence=0.6)]
    assert len(set(map(tagger_fingerprint, alike))) == 1
    cascades = [Tagging(engine="cascade", **c) for c in ({}, {"confidence": 0.6}, {"model": "a/b"})]
    assert len(set(map(tagger_fingerprint, cascades))) == 3


def test_distil_labels_up_to_its_budget_and_its_student_tags_the_lake(spark, dpe, tmp_path):
    lake, out = tmp_path / "lake", tmp_path / "towns.npz"
    articles = [{"id": n, "date": "2001-06-01", "text": text} for n, text in enumerate(TEXTS)]
    run_steps(lake, [write_dump(tmp_path / "dump.jsonl", articles)], steps=["ingest"])
    distil = ["distil", "--lake", lake, "--out", out, "--set", f"tagging.person_labels={LABELS}"]

    code, _, errors = dpe(*distil, "--characters", 1)
    assert code == 2 and "found 1 names" in errors and not out.exists()

    code, output, errors = dpe(*distil, "--characters", 13_000, "--epochs", 60, "--format", "json")
    (facts,) = json.loads(output)
    assert 13_000 <= facts["characters"] < 13_100 and facts["f1_against_teacher"] == 1
    assert f"Tagging {facts['texts'] - 1} new texts" in errors
    teacher = Tagging(engine="spark-nlp", person_labels=[LABELS])
    taught = Store(lake).read(TAGS, tagger_fingerprint(teacher))
    assert len(taught) == facts["texts"] < len(TEXTS)

    run = run_steps(lake, choices={"tagging": {"weights": str(out)}}, steps=["tag"])
    tags = Store(lake).read(TAGS, run.builds["tag"].facts["tagger"])
    assert tags["starts"].to_pylist() == [[len("Nerys Pell flew to ")]] * len(TEXTS)


@pytest.mark.parametrize(
    ("arguments", "message"), [([], "holds no articles"), (["--out", "gone/a.npz"], "Cannot write")]
)
def test_distil_refuses_before_any_work(dpe, tmp_path, arguments, message):
    code, _, errors = dpe("distil", "--lake", tmp_path / "lake", *arguments)
    assert code == 2 and message in errors
    assert not (tmp_path / "lake").exists()
