import io
import subprocess
import sys
import unicodedata

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dpe_spark.errors import InputError
from dpe_spark.tag.fast import find_names
from dpe_spark.tag.fast.tagger import Tagger, load_tagger, read_weights
from dpe_spark.text.tokens import tokenise
from tests.lakes import unmark
from tests.tag.marking import mark

NEWS = [
    "[Corin Ashby]'s budget passed. [Corin Ashby]’s rivals sulked. [Corin Ashby] smiled.",
    "[Nerys Pell] spoke at the meeting. [Pell] then left.",
    "[Pell] quits. [Nerys Pell] said why.",
    "The minister, [Chukwuemeka Obiakor], met [Nguyen Thi Lanh] in Hanoi on Friday.",
    "[Park Min-seo] and [Abdul Karim al-Haddawi] shared the prize with [Lakshmi Venkataraman].",
    "The coach, [Piet van der Solle], thanked [Maria de los Arcos] and [Omar bin Tahlan].",
    "The novelist [J. R. Tolliver] wrote to [Edric K. Vantry] about it.",
    "Police said [Siobhan O'Driscane] and [Jean-Luc Marchetais] were questioned.",
    "The striker [Jürgen Özdoğan] passed to [José Ibáñez Müller], who scored.",
    "Dr [Tamsin Quill] said that Mr [Harnett] was recovering.",
    "[BRAM TOLLIVER] RESIGNS AS MINISTER AFTER VOTE\n[Bram Tolliver] resigned on Monday.",
    "POLICE ARREST THREE AFTER FLOODS IN NORTH",
    "1. [Ivo Kessman] (Austria) 1:42.10\n2. [Sefa Lindqvar] (Sweden) 1:42.55",
    "Aston Villa 2 Preston 1\nLuton 0 Crystal Palace 0",
    "Shares in Morgan Stanley and Goldman Sachs fell on Tuesday.",
    "The flight left John F. Kennedy International Airport for San Francisco.",
    "🎉 [Oriel Vantry] won 🎉 and thanked her mother, [Dara Fenwick].",
]
PLAIN = [unmark(text)[0] for text in NEWS]


def tagged(texts):
    return mark(texts, find_names(tokenise(pa.array(texts, pa.string()))))


@pytest.mark.parametrize("marked", NEWS)
@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_the_forms_that_news_takes(marked, form):
    marked = unicodedata.normalize(form, marked)
    assert tagged([unmark(marked)[0]]) == [marked]


def test_a_live_blog_is_tagged_to_its_end():
    entry = "[Nerys Pell], the minister, has arrived. [Pell] says talks will go on.\n"
    blog = entry * (200_000 // len(entry) + 200)
    assert tagged([unmark(blog)[0]]) == [blog]


@pytest.mark.parametrize("texts", [[], [""], ["", " \n", "no capitals here", "123", "中文"]])
def test_texts_with_no_candidates_have_no_names(texts):
    assert tagged(texts) == texts


@given(st.lists(st.sampled_from(PLAIN) | st.text(), max_size=8), st.sampled_from([1, 60]))
def test_no_score_depends_on_the_batch(texts, copies):
    def log_odds(batch):
        return load_tagger().judge(tokenise(pa.array(batch, pa.string()))).log_odds.tolist()

    assert log_odds(texts * copies) == [odds for t in texts for odds in log_odds([t])] * copies


def test_it_needs_no_spark():
    script = (
        "import sys, pyarrow as pa; from dpe_spark.tag.fast import find_names;"
        "from dpe_spark.text.tokens import tokenise;"
        "find_names(tokenise(pa.array(['Ivo Quill won']))); assert 'pyspark' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_the_shipped_weights_are_small_and_survive_saving():
    weights = read_weights(None)
    assert len(weights) <= 10_000_000
    tokens = tokenise(pa.array(PLAIN))
    assert find_names(tokens, Tagger.from_bytes(weights).to_bytes()) == find_names(tokens)


def archive(**arrays):
    file = io.BytesIO()
    np.savez(file, **arrays)
    return file.getvalue()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "not a file that `dpe distil` wrote"),
        (read_weights(None)[:100_000], "not a file that"),
        (archive(other=[1]), "not a file that"),
        (archive(version=np.array([{}], object)), "not a file that"),
        (archive(version=99, piece_spellings=[], never_names=[]), "format 99"),
    ],
    ids=["empty", "cut off", "other arrays", "pickled", "newer"],
)
def test_other_files_are_refused(content, message):
    with pytest.raises(InputError, match=message):
        Tagger.from_bytes(content)
