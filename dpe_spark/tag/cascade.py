"""Choose the sentences where the fast tagger needs a second opinion, and take that opinion."""

import numpy as np
from numpy.typing import NDArray

from dpe_spark.grouping import owners
from dpe_spark.tag.fast.tagger import Verdicts
from dpe_spark.tag.passages import cut_passages
from dpe_spark.text.sentences import sentence_starts
from dpe_spark.text.tokens import Tokens


def doubtful_passages(
    tokens: Tokens, verdicts: Verdicts, confidence: float
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Token ranges `first:stop`: each sentence with a doubt, or that part of a very long one."""
    begins = sentence_starts(tokens)
    begins[cut_passages(tokens)[0]] = True
    bounds = np.append(np.flatnonzero(begins), len(begins))
    chosen = np.unique(owners(bounds, _doubts(verdicts, confidence)))
    return bounds[chosen], bounds[chosen + 1]


def settled_labels(
    verdicts: Verdicts, second_opinion: NDArray[np.uint8], confidence: float
) -> NDArray[np.uint8]:
    """The fast tagger's labels, but the transformer's wherever it was in doubt."""
    labels, doubts = verdicts.labels.copy(), _doubts(verdicts, confidence)
    labels[doubts] = second_opinion[doubts]
    return labels


def _doubts(verdicts: Verdicts, confidence: float) -> NDArray[np.int64]:
    """Doubt covers a whole run of candidates, so that one name has one judge."""
    is_unsure = np.abs(verdicts.log_odds) < np.log(confidence / (1 - confidence))
    return verdicts.candidates[np.isin(verdicts.runs, verdicts.runs[is_unsure])]
