import random

import numpy as np
import pyarrow as pa
import pytest

from dpe_spark.errors import InputError
from dpe_spark.tag.distil import learner as learner_module
from dpe_spark.tag.distil.augment import Examples
from dpe_spark.tag.distil.learner import Learner
from dpe_spark.tag.distil.results import made_up_results
from dpe_spark.tag.distil.training import WordPieces, train_tagger
from dpe_spark.tag.fast import find_names
from dpe_spark.tag.fast.layout import lay_out
from dpe_spark.tag.fast.lexicon import Lexicon
from dpe_spark.tag.fast.network import LARGEST
from dpe_spark.tag.names import name_spans, span_labels
from dpe_spark.text.tokens import tokenise
from tests.tag.marking import mark, tagged_table

SYLLABLES = ["ka", "lo", "mi", "ru", "te", "vo", "zan", "bel"]
SPELLINGS = ["dixit", "urbs", "cadit", "venit", ".", *map(str.title, SYLLABLES)]
SPELLINGS += [f"##{syllable}" for syllable in SYLLABLES]
PIECES = WordPieces(
    pa.array(SPELLINGS), np.random.default_rng(0).normal(size=(len(SPELLINGS), 16)).astype("f4")
)
LEXICON = Lexicon(PIECES.spellings, pa.array([], pa.string()))


def invented_language(count, seed):
    """Only context tells people from places, and a later bare word is what it was before."""
    chance = random.Random(seed)
    for _ in range(count):
        given, surname, place = ("".join(chance.sample(SYLLABLES, 4)).title() for _ in range(3))
        first = [f"Nunc dixit [{given} {surname}] iterum", f"Nunc urbs {place} cadit iterum"]
        later = [f"Tum venit [{surname}] iterum", f"Tum venit {place} iterum"]
        yield ".\n".join(chance.sample(first, 2) + chance.sample(later, 2)) + "."


def test_a_student_learns_context_and_carries_it_through_a_text():
    tagger = train_tagger(tagged_table(invented_language(6000, 0)), PIECES, epochs=5)
    unseen = list(invented_language(200, 1))
    texts = tagged_table(unseen)["text"].combine_chunks()
    found = mark(texts.to_pylist(), find_names(tokenise(texts), tagger.to_bytes()))
    assert np.mean([a == b for a, b in zip(found, unseen, strict=True)]) > 0.95
    assert {"Nunc", "Tum"} <= set(tagger.lexicon.never_names.to_pylist())


def test_training_repeats_exactly():
    rows = tagged_table(invented_language(300, 0))
    assert train_tagger(rows, PIECES, 1).to_bytes() == train_tagger(rows, PIECES, 1).to_bytes()


def test_text_without_capitals_is_refused():
    with pytest.raises(InputError, match="no capital letter"):
        train_tagger(tagged_table(map(str.lower, invented_language(30, 0))), PIECES, 1)


@pytest.mark.parametrize("direction", [1, -1])
def test_a_score_at_its_limit_is_only_drawn_back(direction):
    learner = Learner(np.zeros((1, 8), np.int8), np.random.default_rng(0))
    parts = [(np.zeros((1, 8), np.int8), np.zeros(1, np.int32))]
    learner.learnt["scores.matrix"] = np.zeros((8, 2), np.float32)
    learner.learnt["scores.bias"] = np.full((1, 2), 1000 * direction, np.float32)
    learner.dense("scores", parts, floor=-LARGEST)
    slopes = learner.gradients(np.array([[direction, -direction]], np.float32))
    assert slopes["scores.bias"].tolist() == [[direction, 0]]


def test_gradients_match_finite_differences(monkeypatch):
    monkeypatch.setattr(learner_module, "_DROPOUT", {})
    monkeypatch.setattr(learner_module, "_HASH_DROPOUT", 0)
    tokens = tokenise(tagged_table(invented_language(60, 0))["text"].combine_chunks())
    words = LEXICON.describe(tokens.words)
    layout = lay_out(words, tokens.ids, tokens.gaps, tokens.offsets)
    learner = Learner((16 * PIECES.vectors).astype(np.int8), np.random.default_rng(0))
    ones = np.ones(learner.scores(words, layout).shape, np.float32)
    for name, gradient in learner.gradients(ones).items():
        # A step long enough to show through the rounding: it moves the mean score by one.
        step, totals = gradient * (ones.size / np.sum(gradient**2)), []
        start = learner.learnt[name].copy()
        for sign in (1, -1):
            learner.learnt[name][:] = start + sign * step
            totals.append(learner.scores(words, layout).mean())
        learner.learnt[name][:] = start
        assert totals[0] - totals[1] == pytest.approx(2, rel=0.25), name


def labelled_tokens(marked):
    rows = tagged_table(marked).to_batches()[0]
    tokens = tokenise(rows["text"])
    return rows, tokens, span_labels(tokens, rows["starts"], rows["ends"])


def test_labels_and_spans_are_inverses():
    marked = ["[J. R. Pell] [Ki-moon]'s aide", "", "met [Ivo Quill]"]
    rows, tokens, labels = labelled_tokens(marked)
    assert mark(rows["text"].to_pylist(), name_spans(tokens, labels)) == marked


def test_an_epoch_deals_every_token_once_with_other_names():
    _, tokens, labels = labelled_tokens(list(invented_language(600, 0)))
    batches = list(Examples(tokens, labels, LEXICON, np.random.default_rng(0)).epoch())
    ids, dealt = (np.concatenate([getattr(b, n) for b in batches]) for n in ("ids", "labels"))
    assert len(batches) > 1
    assert np.array_equal(np.bincount(dealt), np.bincount(labels))
    assert not set(ids[dealt > 0]) & set(tokens.ids[tokens.matching("^[a-z.]")])
    assert 0.1 < np.mean(ids[dealt > 0] >= len(tokens.words)) < 0.5


def test_made_up_results_label_people_and_nothing_else():
    rows = tagged_table(["They met [Ivo Quill] in Drumhallow, near [Pell]."])
    results = made_up_results(rows, 20_000, seed=0)
    text = "".join(mark(results["text"].to_pylist(), results)).lower()
    assert text.count("quill") == text.count("quill]") == text.count("[") > 100
    assert "drumhallow" in text and "drumhallow]" not in text
