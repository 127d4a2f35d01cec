"""Real Spark NLP, with the default model from Hugging Face."""

import re

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dpe_spark.errors import InputError
from dpe_spark.ingest.texts import TextFrame
from dpe_spark.settings.tag import Tagging
from dpe_spark.tag.engines import ENGINES, tagger_fingerprint
from dpe_spark.tag.model_files import converted_model
from dpe_spark.tag.passages import cut_passages
from dpe_spark.tag.transformer import _load_pipeline
from dpe_spark.text.tokens import tokenise

BERT = Tagging(engine="spark-nlp")
TEXTS = {
    "possessive": "Corin Ashby's budget passed. Corin Ashby’s rivals sulked. Corin Ashby smiled.",
    "emoji": "😀😀 Fans cheered 👩‍👩‍👧 as “Sean O’Farrell”\u00a0met Tom Alexander-Pell in Paris.",
    "accents": "The coach Jürgen Maltrey thanked Jose\u0301 Carvalho and John F. Renwick.",
    "one long sentence": "qzx, " * 300 + "and then the minister Marta Kessling resigned.",
    "nobody": "It rained in London.",
    "blank": " \n",
}


def names(spark, tagging, texts=TEXTS, partitions=1):
    frame = spark.createDataFrame(list(texts.items()), "text_hash string, text string")
    rows = ENGINES["spark-nlp"].tag(TextFrame(frame.repartition(partitions)), tagging).collect()
    return {
        key: [texts[key][start:end] for start, end in zip(starts, ends, strict=True)]
        for key, starts, ends in rows
    }


@pytest.fixture(scope="module")
def found(spark):
    return names(spark, BERT)


def test_a_possessive_is_no_part_of_a_name(found):
    assert found["possessive"] == ["Corin Ashby"] * 3


def test_offsets_survive_emoji_curly_quotes_and_accents(found):
    assert found["emoji"] == ["Sean O’Farrell", "Tom Alexander-Pell"]
    assert found["accents"] == ["Jürgen Maltrey", "Jose\u0301 Carvalho", "John F. Renwick"]


def test_no_text_is_cut_off(found):
    assert found["one long sentence"][-1] == "Marta Kessling"


def test_a_text_with_no_names_still_gets_its_row(found):
    assert found["nobody"] == found["blank"] == []


def test_a_saved_pipeline_with_its_own_labels(spark, tmp_path):
    _load_pipeline(spark, BERT).save(str(tmp_path / "pipeline"))
    places = Tagging(engine="spark-nlp", model=str(tmp_path / "pipeline"), person_labels=["loc"])
    assert names(spark, places, {"nobody": TEXTS["nobody"]}, 2) == {"nobody": ["London"]}


def test_labels_that_the_model_lacks_are_refused(spark):
    with pytest.raises(InputError, match=r"B-PER.*tagging\.person_labels"):
        names(spark, Tagging(engine="spark-nlp", person_labels=["HUMAN"]))


def test_a_folder_that_holds_no_model_is_refused(tmp_path):
    with pytest.raises(InputError, match=re.escape("config.json")):
        converted_model(Tagging(model=str(tmp_path)))


def test_new_weights_in_the_same_folder_are_a_new_tagger(tmp_path):
    fingerprints = set()
    for weights in (b"old", b"new"):
        (tmp_path / "model.safetensors").write_bytes(weights)
        fingerprints.add(tagger_fingerprint(Tagging(engine="spark-nlp", model=str(tmp_path))))
    assert len(fingerprints) == 2


@given(st.lists(st.lists(st.sampled_from(["Word ", "é" * 40, ". ", "\n"]), max_size=200)))
def test_passages_cover_each_text_and_fit_the_model(pieces):
    tokens = tokenise(pa.array(["".join(text) for text in pieces], pa.string()))
    first, stop = cut_passages(tokens)
    sizes = [len(word.encode()) for word in tokens.words.take(tokens.ids).to_pylist()]
    assert [t for a, b in zip(first, stop, strict=True) for t in range(a, b)] == [
        *range(len(sizes))
    ]
    assert set(tokens.offsets) <= {*first, len(sizes)}
    assert all(b - a == 1 or sum(sizes[a:b]) <= 500 for a, b in zip(first, stop, strict=True))
