"""Find text that is not news: articles stored twice, and sentences that articles keep repeating."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from dpe_spark.grouping import begins_run, owners
from dpe_spark.link.articles import Batch
from dpe_spark.link.channels import ECHOES, OMITTED
from dpe_spark.link.columns import hashes, places, with_columns
from dpe_spark.link.flow import Sent
from dpe_spark.link.rules import Omission
from dpe_spark.settings.link import Linking
from dpe_spark.text.hashing import hash_runs
from dpe_spark.text.tokens import Tokens

# Shorter sentences recur by chance: "Trump said."
_FEWEST_TOKENS = 6
# An article is a copy if this much of it, in this many sentences, is in one earlier article.
_COPIED_SHARE, _COPIED_SENTENCES = 0.8, 5


def fingerprints(batch: Batch, tokens: Tokens, sentences: NDArray[np.int64]) -> pa.Table:
    """The rows of PASSAGES: every sentence and every whole text, whatever its case and spacing."""
    terms = hash_runs(hashes(tokens.terms)[tokens.ids], sentences)
    texts = hash_runs(terms, np.searchsorted(sentences, tokens.offsets))
    long = np.flatnonzero(np.diff(sentences) >= _FEWEST_TOKENS)
    filled = np.flatnonzero(np.diff(tokens.offsets))
    first = np.concatenate([sentences[long], tokens.offsets[filled]])
    stop = np.concatenate([sentences[long + 1], tokens.offsets[filled + 1]])
    rows = owners(tokens.offsets, first)
    return pa.table(
        {
            "passage": np.concatenate([terms[long], texts[filled]]),
            "text": texts[rows],
            "article": batch.keys[rows],
            "day": batch.rows["day"].to_numpy()[rows],
            "start": tokens.starts[first],
            "end": tokens.ends[stop - 1],
        }
    )


def compare(settings: Linking, passages: pa.Table) -> Sent:
    """Omit later copies of a text and all copies of a stock sentence. Other copies are echoes."""
    ordered = np.sort(passages["passage"].to_numpy())
    again = pa.array(ordered[~begins_run(ordered)])
    passages = passages.filter(pc.is_in(passages["passage"], again))
    passages = passages.sort_by([(key, "ascending") for key in ("passage", "day", "article")])
    passage, text, article, day = (
        passages[column].to_numpy() for column in ("passage", "text", "article", "day")
    )
    begins = begins_run(passage)
    group = np.cumsum(begins) - 1
    source = article[begins][group]

    def count_distinct(values: NDArray[Any]) -> NDArray[np.int64]:
        order = np.lexsort((values, group))
        return np.bincount(group, begins_run(group, values[order])).astype(np.int64)[group]

    # Texts are counted, not articles, so that copies of an article do not make its sentences stock.
    stock = count_distinct(text) >= settings.repeated_articles
    stock &= count_distinct(day) >= settings.repeated_days
    duplicate = (passage == text) & (article != source)
    reason = pa.array([Omission.REPEATED, Omission.DUPLICATE]).take(duplicate.astype(np.int8))
    return {
        OMITTED: with_columns(passages, reason=reason).filter(stock | duplicate),
        ECHOES: with_columns(passages, source=source).filter(
            (article != source) & ~stock & ~duplicate
        ),
    }


def omissions(articles: pa.Table, omitted: pa.Table, echoes: pa.Table) -> pa.Table:
    """The rows of OMITTED, in order and with no overlap, and with what revised copies repeat."""
    lengths = echoes["end"].to_numpy() - echoes["start"].to_numpy() + 1
    pairs = echoes["article"].to_numpy() * np.uint64(31) + echoes["source"].to_numpy()
    pair = np.unique(pairs, return_inverse=True)[1]
    characters = articles["characters"].to_numpy()[places(articles, echoes)]
    copied = np.bincount(pair, lengths)[pair] >= _COPIED_SHARE * characters
    copies = echoes.filter(copied & (np.bincount(pair)[pair] >= _COPIED_SENTENCES))
    copies = with_columns(copies, reason=pa.repeat(Omission.DUPLICATE.value, len(copies)))

    rows = OMITTED.gather([omitted, OMITTED.conform(copies)])
    rows = with_columns(rows, place=places(articles, rows))
    order = {"place": "ascending", "start": "ascending", "end": "descending", "reason": "ascending"}
    rows = rows.sort_by(list(order.items()))
    # Credits lie in sentences and sentences in texts, so one that ends no further on is inside.
    _, ends = _end_to_end(articles, rows)
    rows = rows.filter(begins_run(np.maximum.accumulate(ends)))
    return with_columns(rows, article_id=articles["article_id"].take(rows["place"]))


def outside(articles: pa.Table, spans: pa.Table, omitted: pa.Table) -> pa.Table:
    """The spans that touch none of the omissions."""
    return spans.filter(clear_of(*_end_to_end(articles, spans), *_end_to_end(articles, omitted)))


def clear_of(
    starts: NDArray[np.int64],
    ends: NDArray[np.int64],
    other_starts: NDArray[np.int64],
    other_ends: NDArray[np.int64],
) -> NDArray[np.bool_]:
    """Which intervals overlap none of the others, which are in order and apart."""
    return np.searchsorted(other_ends, starts, "right") >= np.searchsorted(other_starts, ends)


def _end_to_end(articles: pa.Table, rows: pa.Table) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The rows' starts and ends, as if the articles were laid end to end."""
    origins = places(articles, rows).astype(np.int64) << 32
    return origins + rows["start"].to_numpy(), origins + rows["end"].to_numpy()
