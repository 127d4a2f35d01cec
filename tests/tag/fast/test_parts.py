"""Each kernel beside a slow, obvious version."""

import numpy as np
import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from dpe_spark.tag.fast.layout import lay_out
from dpe_spark.tag.fast.lexicon import ABSENT, Lexicon
from dpe_spark.tag.fast.network import LARGEST, Network
from dpe_spark.tag.fast.tagger import load_tagger
from dpe_spark.text.tokens import LINE_BREAK, tokenise

PIECES = ["a", "ab", "abc", "é", "##a", "##b", "##bc", "##é", "Ab", "AB", "Abc"]
LEXICON = Lexicon(pa.array(PIECES), pa.array(["The", "A", "of"]))


def spelt(word, lexicon=LEXICON):
    pieces = lexicon.describe(pa.array([word])).pieces[0]
    return [lexicon.pieces[piece].as_py() for piece in pieces if piece != ABSENT]


@given(st.text("abcé", min_size=1, max_size=6))
def test_the_longest_piece_that_fits_is_taken(word):
    expected, at = [], 0
    while at < len(word):
        fits = [n for n in range(at + 1, len(word) + 1) if "##" * (at > 0) + word[at:n] in PIECES]
        expected += ["##" * (at > 0) + word[at : fits[-1]]] if fits else []
        at = fits[-1] if fits else at + 1
    assert spelt(word) == expected


def test_capitals_are_read_as_the_teacher_would_know_them():
    assert (spelt("ABC"), spelt("AB"), spelt("e\u0301")) == (["Abc"], ["AB"], ["é"])
    assert spelt("Abc", Lexicon(pa.array(PIECES[:8]), LEXICON.never_names)) == ["abc"]


def layout_of(texts):
    tokens = tokenise(pa.array(texts, pa.string()))
    return tokens, lay_out(LEXICON.describe(tokens.words), tokens.ids, tokens.gaps, tokens.offsets)


def test_candidates_and_their_runs():
    tokens, layout = layout_of(["THE praise of Piet van der Solle. A. Ki-moon\nPell", "Pell"])
    words = np.array(tokens.words.take(tokens.ids[layout.tokens]).to_pylist())
    runs = [" ".join(words[layout.runs == run]) for run in np.unique(layout.runs)]
    assert runs == ["Piet van der Solle", "A Ki moon", "Pell", "Pell"]


@given(st.lists(st.lists(st.sampled_from(["Ab", "AB", "Q", "van", "of", ".", "\n"])), max_size=4))
def test_a_candidate_sees_its_own_line_and_text(texts):
    tokens, layout = layout_of([" ".join(words) for words in texts])
    lines = np.cumsum(tokens.gaps == LINE_BREAK)
    keys = []
    for row, token in enumerate(layout.tokens):
        around = [token + step for step in (-4, -3, -2, -1, 1, 2, 3, 4)]
        seen = [0 <= t < len(lines) and lines[t] == lines[token] for t in around]
        expected = [tokens.ids[t] if ok else None for t, ok in zip(around, seen, strict=True)]
        assert [layout.words[w] if w != ABSENT else None for w in layout.window[row]] == expected
        assert layout.words[layout.own[row]] == tokens.ids[token]

        text = np.flatnonzero(layout.texts == layout.texts[row])
        run = np.flatnonzero(layout.runs == layout.runs[row])
        wanted = [(row - 1, run), (row + 1, run), (run[0] - 1, text), (run[-1] + 1, text)]
        assert list(layout.neighbours[row]) == [n if n in among else ABSENT for n, among in wanted]
        keys.append((layout.texts[row], tokens.terms[tokens.ids[token]].as_py()))
    assert list(layout.echoes) == [list(dict.fromkeys(keys)).index(key) for key in keys]


class IntegerNetwork(Network):
    def dense(self, name, parts, floor=0):
        inputs = np.hstack([read(table, index).reshape(len(index), -1) for table, index in parts])
        sums = (inputs @ self.parameters[f"{name}.matrix"].astype(np.int64)).astype(np.float32)
        values = sums * self.parameters[f"{name}.scale"] + self.parameters[f"{name}.bias"]
        return np.rint(values).clip(floor, LARGEST)

    def summed(self, name, index):
        return read(self.parameters[name], index).sum(axis=1).clip(-LARGEST, LARGEST)

    def maxima(self, rows, groups):
        return np.array([rows[groups == g].max(axis=0) for g in range(groups.max() + 1)])

    def means(self, rows, groups):
        return np.rint([rows[groups == g].mean(axis=0) for g in range(groups.max() + 1)])


def read(table, index):
    return table[index].astype(np.int64) * (index != ABSENT)[..., None]


def test_the_network_equals_integer_arithmetic():
    tagger = load_tagger()
    pieces = [piece for piece in tagger.lexicon.pieces.to_pylist() if piece.isalpha()]
    texts = [" ".join(np.random.default_rng(n).choice(pieces[::40], 400)) for n in range(4)]
    tokens = tokenise(pa.array(texts))
    words = tagger.lexicon.describe(tokens.words)
    layout = lay_out(words, tokens.ids, tokens.gaps, tokens.offsets)
    expected = IntegerNetwork(tagger.network.parameters).scores(words, layout)
    assert len(np.unique(expected)) > 100
    np.testing.assert_array_equal(tagger.network.scores(words, layout), expected)


def test_no_input_could_make_a_sum_inexact():
    parameters = load_tagger().network.parameters
    heights = [len(values) for name, values in parameters.items() if name.endswith(".matrix")]
    assert max(heights) * LARGEST * LARGEST < 2**24
