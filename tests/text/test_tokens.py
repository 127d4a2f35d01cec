import numpy as np
import pyarrow as pa
import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st

from dpe_spark.text.folding import fold
from dpe_spark.text.sentences import sentence_starts
from dpe_spark.text.tokens import JOINED, LINE_BREAK, SPACE, tokenise

# The same rules as a pattern.
MARKS = r"[\p{M}\u00ad\u200c\u200d]*"
POSSESSIVE = r"['’][sS](?![\p{L}\p{N}\p{M}\u00ad\u200c\u200d])"
LETTER = rf"\p{{L}}{MARKS}(?:(?!{POSSESSIVE})['’](?=\p{{L}}))?"
DIGIT = rf"\d{MARKS}(?:[.,](?=\d))?"
TOKEN = regex.compile(rf"(?:{LETTER}|{DIGIT})+|{POSSESSIVE}|[^\s\u200b]{MARKS}")


def words(text):
    tokens = tokenise(pa.array([text]))
    return tokens.words.take(tokens.ids).to_pylist()


@given(st.lists(st.text("asSÉя中19'’.,- \n\u00a0\u200b\u0301\u200d😀", max_size=30), max_size=5))
def test_the_kernel_agrees_with_the_pattern(texts):
    tokens = tokenise(pa.array(["sliced off", *texts])[1:])
    for number, text in enumerate(texts):
        own = slice(*tokens.offsets[number : number + 2])
        spans = list(zip(tokens.starts[own], tokens.ends[own], strict=True))
        assert spans == [match.span() for match in TOKEN.finditer(text)]
        assert tokens.words.take(tokens.ids[own]).to_pylist() == TOKEN.findall(text)
        if spans:
            whole = tokens.text(np.array([own.start]), np.array([own.stop]))
            assert whole.to_pylist() == [text[spans[0][0] : spans[-1][1]]]


def test_possessives_part_and_other_apostrophes_stay():
    assert words("O’Neill's 1,000.5 don't") == ["O’Neill", "'s", "1,000.5", "don't"]


def test_terms_ignore_case_apostrophe_style_and_unicode_form():
    terms = tokenise(pa.array(["CAFÉ’D cafe\u0301'd"])).terms
    assert terms.to_pylist() == ["café'd", "café'd"]


def test_gaps_say_what_precedes_each_token():
    gaps = tokenise(pa.array(["a, b \n c", "d"])).gaps
    assert gaps.tolist() == [LINE_BREAK, JOINED, SPACE, LINE_BREAK, LINE_BREAK]


def test_sentences_begin_after_stops_but_not_after_titles_or_initials():
    tokens = tokenise(pa.array(['Mr. Pell met J. Ash. "Go!" Then 3 p.m. came\nNext', "", "Last."]))
    first_words = tokens.words.take(tokens.ids[np.flatnonzero(sentence_starts(tokens))])
    assert first_words.to_pylist() == ["Mr", '"', "Then", "Next", "Last"]


def test_sentences_do_not_depend_on_the_text_before():
    for before in ("Plan B", "Plan two"):
        begins = sentence_starts(tokenise(pa.array([before, "… And then"])))
        assert begins[2:].tolist() == [True, True, False]


@pytest.mark.parametrize("name", ["Seán O’Neill-Ødegaard", "SEA\u0301N  O'NEILL ODEGAARD"])
def test_folding_ignores_case_accents_and_punctuation(name):
    assert fold(name) == "sean oneill odegaard"
