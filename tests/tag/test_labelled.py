import gzip
import json
import lzma

import pytest

from dpe_spark.errors import InputError
from dpe_spark.tag.labelled import read_labelled

RECORD = {"text": "Ivo Quill won.", "people": [{"start": 0, "end": 9, "entity": "Q1"}]}


def read(tmp_path, content, name="labels"):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_labelled(tmp_path / name)


def names(text):
    return [text.text[name.start : name.end] for name in text.people]


def test_json_lines_keep_ids_dates_and_entities(tmp_path):
    lines = [json.dumps(RECORD | {"id": 7, "date": "2001-02-03"}), "", json.dumps(RECORD)]
    first, second = read(tmp_path, "\ufeff" + "\r\n".join(lines))
    assert (first.id, first.date, first.people[0].entity) == ("7", "2001-02-03", "Q1")
    assert (second.id, names(second)) == ("line 3", ["Ivo Quill"])


@pytest.mark.parametrize(("packer", "name"), [(gzip, "a.jsonl.gz"), (lzma, "a.jsonl.xz")])
def test_a_compressed_file_is_read(tmp_path, packer, name):
    (text,) = read(tmp_path, packer.compress(json.dumps(RECORD).encode()), name)
    assert names(text) == ["Ivo Quill"]


@pytest.mark.parametrize(
    "tags",
    [
        "B-PER I-PER B-PER O O B-LOC O",
        "I-PER I-PER B-PER O O I-LOC O",
        "B-PERSON E-PERSON S-PERSON O O S-GPE O",
        "b-per l-per u-per O O u-loc O",
    ],
)
@pytest.mark.parametrize("row", ["{1} {2}", "{1} NNP I-NP {2}", "{0}\t{1}\t{2}\t-"])
def test_conll_schemes_and_layouts_agree(tmp_path, tags, row):
    words = ["Ivo", "Quill", "Pell", "'s", "(", "Leeds", ")"]
    rows = [row.format(n, *pair) for n, pair in enumerate(zip(words, tags.split(), strict=True), 1)]
    (text,) = read(tmp_path, "# sent_id = 1\n" + "\n".join(rows))
    assert text.text == "Ivo Quill Pell's (Leeds)"
    assert names(text) == ["Ivo Quill", "Pell"]


def test_conll_sentences_are_texts_unless_documents_are_marked(tmp_path):
    sentences = "Ivo I-PER\n\nPell I-PER\nwon O\n\n"
    assert [text.text for text in read(tmp_path, sentences)] == ["Ivo", "Pell won"]
    marked = read(tmp_path, 2 * ("-DOCSTART- O\n\n" + sentences).replace("\n", "\r"))
    assert [(text.text, names(text)) for text in marked] == 2 * [("Ivo\nPell won", ["Ivo", "Pell"])]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "labels no people"),
        ("Just some prose.", "labels no people"),
        ('{"text": "Ivo"}', "line 1, people: Field required"),
        ('\n{"text": "Ivo", "people": [{"start": 0, "end": 9}]}', "line 2.*0:9 is no span"),
        ('{"text": "Ivo", ', "line 1: Invalid JSON"),
        ("Ivo B-PER\nwon\n", "'won' has no tag"),
        (b"\xff\xfe", "as UTF-8"),
    ],
)
def test_a_bad_file_is_refused_with_the_cause(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, content)
