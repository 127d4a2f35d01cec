"""Fit a tagger to tagged texts."""

import logging
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from scipy.special import expit
from threadpoolctl import threadpool_limits

from dpe_spark.errors import InputError
from dpe_spark.tag.distil.augment import Examples
from dpe_spark.tag.distil.learner import Learner
from dpe_spark.tag.distil.results import made_up_results
from dpe_spark.tag.fast.layout import candidates, lay_out
from dpe_spark.tag.fast.lexicon import CAPITALISED, Lexicon, headwords
from dpe_spark.tag.fast.network import BEGINS_NAME, IS_NAME, LARGEST, ONE, Rows
from dpe_spark.tag.fast.tagger import Tagger
from dpe_spark.tag.names import BEGINS, OUTSIDE, span_labels
from dpe_spark.text.tokens import Tokens, tokenise

log = logging.getLogger(__name__)

_SEED = 0
_PIECE_WIDTH = 128
_RESULTS_SHARE = 0.015
_RATE, _WARM_UP = 0.002, 0.02
# It keeps the best scores inside what eight bits hold.
_SMOOTHING = 0.001
# A word is never a name if it was a candidate so often, and a name in under this share.
_ENOUGH_CAPITALISED, _ENOUGH_LOWER_CASE, _NAME_SHARE = 100, 10, 0.001


@dataclass(frozen=True)
class WordPieces:
    """What the teacher knows of words before it reads them in context."""

    spellings: pa.Array
    vectors: NDArray[np.float32]


def train_tagger(tagged: pa.Table, pieces: WordPieces, epochs: int) -> Tagger:
    """Learn from rows of `text`, and the `starts` and `ends` of its names."""
    tagged = tagged.select(["text", "starts", "ends"])
    characters = pc.sum(pc.utf8_length(tagged["text"])).as_py()
    results = made_up_results(tagged, round(_RESULTS_SHARE * characters), _SEED)
    rows = pa.concat_tables([tagged, results]).combine_chunks().to_batches()[0]
    tokens = tokenise(rows["text"])
    labels = span_labels(tokens, rows["starts"], rows["ends"])
    if tokens.matching(r"\p{Lu}")[labels == BEGINS].mean() < 0.5:
        raise InputError(
            "Most names in the sample have no capital letter, and the fast tagger would not look "
            "at them. Use tagging.engine=spark-nlp for this text."
        )
    lexicon = Lexicon(pieces.spellings, _never_names(tokens, labels, pieces.spellings))
    random = np.random.default_rng(_SEED)
    examples = Examples(tokens, labels, lexicon, random)

    # The products are too small to share, and one thread adds in one order.
    with threadpool_limits(1):
        learner, seen = Learner(_narrowed(pieces.vectors), random), 0
        for epoch in range(1, epochs + 1):
            wrong = judged = 0
            for batch in examples.epoch():
                seen += len(batch.ids)
                layout = lay_out(examples.words, batch.ids, batch.gaps, batch.offsets)
                if len(layout.tokens):
                    scores = learner.scores(examples.words, layout)
                    truth = batch.labels[layout.tokens]
                    progress = seen / (epochs * len(labels))
                    rate = _RATE * min(progress / _WARM_UP, 1 - progress)
                    learner.step(_loss_gradient(scores, truth), rate)
                    wrong += int(np.sum((scores[:, IS_NAME] > 0) != (truth != OUTSIDE)))
                    judged += len(truth)
            log.info(f"Epoch {epoch} of {epochs}: {wrong / judged:.2%} of candidates misjudged")
    return Tagger(lexicon, learner.finished())


def _loss_gradient(scores: Rows, labels: NDArray[np.uint8]) -> NDArray[np.float32]:
    """Of two cross-entropies: whether a token is in a name and, if it is, whether it begins it."""
    is_name = labels != OUTSIDE
    targets = np.empty(scores.shape)
    targets[:, IS_NAME], targets[:, BEGINS_NAME] = is_name, labels == BEGINS
    gradient = expit(scores / ONE) - targets.clip(_SMOOTHING, 1 - _SMOOTHING)
    gradient[~is_name, BEGINS_NAME] = 0
    return gradient.astype(np.float32)


def _never_names(tokens: Tokens, labels: NDArray[np.uint8], pieces: pa.Array) -> pa.Array:
    kinds = Lexicon(pieces, pa.array([], pa.string())).describe(tokens.words).kinds
    chosen = candidates(kinds[tokens.ids], tokens.gaps)
    encoded = headwords(tokens.words).dictionary_encode()
    headword_of, count = encoded.indices.to_numpy(), len(encoded.dictionary)
    uses = np.bincount(headword_of[tokens.ids[chosen]], minlength=count)
    names = np.bincount(headword_of[tokens.ids[chosen]], labels[chosen] != OUTSIDE, count)
    enough = np.empty(count)
    enough[headword_of] = np.where(kinds & CAPITALISED, _ENOUGH_CAPITALISED, _ENOUGH_LOWER_CASE)
    return encoded.dictionary.filter((uses >= enough) & (names < _NAME_SHARE * uses))


def _narrowed(vectors: NDArray[np.float32]) -> Rows:
    """The leading principal components, half whitened."""
    unit = vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-9)
    unit -= unit.mean(axis=0)
    variances, axes = np.linalg.eigh(unit.T @ unit)
    width = min(_PIECE_WIDTH, vectors.shape[1] // 8 * 8)
    narrow = unit @ axes[:, -width:] / variances[-width:].clip(1e-9) ** 0.25
    return np.rint(narrow * (ONE / 2 / narrow.std())).clip(-LARGEST, LARGEST).astype(np.int8)
