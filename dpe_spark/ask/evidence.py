"""The passages behind a change, or that tie a person to a word."""

import operator
import re
from collections import Counter
from collections.abc import Iterable
from functools import reduce
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from dpe_spark.analyse.contexts import NEARNESS, Coverage
from dpe_spark.analyse.tables import CHANGES, CONTEXTS, REACH
from dpe_spark.ask.model import Model
from dpe_spark.ask.names import find_term
from dpe_spark.errors import InputError, NotFoundError
from dpe_spark.ingest.stored import withdrawn_ids
from dpe_spark.ingest.tables import ARTICLES, RECORDS
from dpe_spark.lake.store import TIMESTAMP
from dpe_spark.link.tables import MENTIONS

# `start` and `end` place the mention in the article's text.
_PASSAGES = pa.schema(
    {
        "published": TIMESTAMP,
        "article_id": pa.string(),
        "words": pa.list_(pa.string()),
        "passage": pa.string(),
        "title": pa.string(),
        "section": pa.string(),
        "period": pa.string(),
        "start": pa.int32(),
        "end": pa.int32(),
    }
)
MOST_PASSAGES = 200
# A passage has this many words on each side, so it holds the window even if that is all names.
_WORDS_AROUND = 2 * REACH
_MOST_CHARACTERS_AROUND = 400


def evidence(
    model: Model, term_id: int, period: int | None, word: str | None, top: int
) -> pa.Table:
    """The mentions with most of the wanted terms near them, each story's best before any second."""
    if not 1 <= top <= MOST_PASSAGES:
        raise InputError(f"top must be from 1 to {MOST_PASSAGES}, not {top}.")
    where = pc.field("term_id") == term_id
    if period is not None:
        model.require_presence(term_id, period)
        where &= pc.field("period") == period
    wanted = _wanted_terms(model, term_id, period, word)
    rows = model.store.read(CONTEXTS, model.build("analyse").id, where=where)
    withdrawn = withdrawn_ids(model.store, model.latest_ingest)
    coverage = Coverage(rows.filter(~pc.field("article_id").isin(withdrawn)))

    # The spare last entry is for UNKNOWN.
    gains = np.zeros(len(model.vocabulary) + 1, np.float32)
    gains[list(wanted)] = list(wanted.values())
    chosen = _best_mentions(coverage, (gains[coverage.windows] * NEARNESS).sum(axis=1), top)
    articles = coverage.rows.take(pa.array(list(chosen), pa.int64())).to_pylist()
    ids = [article["article_id"] for article in articles]
    texts, spans = _texts(model, ids), _spans(model, term_id, ids)

    passages = []
    for article, (row, mention) in zip(articles, chosen.items(), strict=True):
        if stored := texts.get(article["article_id"]):
            start, end = spans[article["article_id"]][mention - coverage.offsets[row]]
            found = [term for term in wanted if term in coverage.windows[mention]]
            passages.append(
                article
                | {"start": start, "end": end, "title": stored["title"]}
                | {"period": model.periods[article["period"]]}
                | {"words": model.vocabulary["term"].take(found).to_pylist()}
                | {"passage": excerpt(stored["text"], start, end)}
            )
    return pa.Table.from_pylist(passages, _PASSAGES)


def excerpt(text: str, start: int, end: int) -> str:
    """Whole words around a span, as they were written."""
    first, last = max(0, start - _MOST_CHARACTERS_AROUND), end + _MOST_CHARACTERS_AROUND
    words = re.compile(rf"(?:\s*+\S++){{0,{_WORDS_AROUND}}}")
    before, after = (words.findall(side)[0] for side in (text[first:start][::-1], text[end:last]))
    return text[start - len(before) : end + len(after)]


def _wanted_terms(
    model: Model, term_id: int, period: int | None, word: str | None
) -> dict[int, float]:
    if word is None:
        if period is None:
            raise InputError("Give the period of a change, or a word to look for.")
        return _gained_terms(model, term_id, period)
    try:
        return {find_term(model, word): 1}
    except NotFoundError as error:
        raise NotFoundError(f"{word!r} is not one word of the vocabulary. {error}") from None


def _gained_terms(model: Model, term_id: int, period: int) -> dict[int, float]:
    """The terms that account for a change, and how far each rose."""
    where = (pc.field("term_id") == term_id) & (pc.field("period") == period)
    rows = model.store.read(CHANGES, model.build("analyse").id, ["gained", "gains"], where)
    if not len(rows):
        raise NotFoundError(
            f"{model.vocabulary['term'][term_id]} has no change in {model.periods[period]}: that "
            "needs enough articles both then and in an earlier period. Give a word to look for."
        )
    return dict(zip(rows["gained"][0].as_py(), rows["gains"][0].as_py(), strict=True))


def _best_mentions(coverage: Coverage, scores: NDArray[np.float64], top: int) -> dict[int, int]:
    """Some articles' rows, best first, each with its best mention."""
    if not len(coverage):
        return {}
    offsets = coverage.offsets
    best = np.maximum.reduceat(scores, offsets[:-1])
    ranked = np.argsort(-best, kind="stable")[: np.count_nonzero(best > 0)].tolist()
    stories, seen, turns = coverage.stories.tolist(), Counter[int](), {}
    for row in ranked:
        turns[row] = seen[stories[row]]
        seen[stories[row]] += 1
    return {
        row: int(offsets[row] + scores[offsets[row] : offsets[row + 1]].argmax())
        for row in sorted(ranked, key=turns.__getitem__)[:top]
    }


def _texts(model: Model, ids: list[str]) -> dict[str, dict[str, Any]]:
    """The title and text of each article as the model read it, unless that has been erased."""
    ingest = model.build("ingest")
    columns = ["id", "text_hash", "title"]
    articles = model.store.read(ARTICLES, ingest.id, columns, _any_of("id", ids)).to_pylist()
    where = _any_of("text_hash", (article["text_hash"] for article in articles))
    records = model.store.read(RECORDS, ingest.facts["record_builds"], ["text_hash", "text"], where)
    texts = {row["text_hash"]: row["text"] for row in records.to_pylist() if row["text"]}
    return {
        a["id"]: a | {"text": texts[a["text_hash"]]} for a in articles if a["text_hash"] in texts
    }


def _spans(model: Model, term_id: int, ids: list[str]) -> dict[str, list[tuple[int, int]]]:
    """The person's mentions in each article, in the order of their windows."""
    where = pc.field("person_id") == model.vocabulary["person_id"][term_id]
    where &= pc.field("article_id").isin(pa.array(ids, pa.string()))
    rows = model.store.read(MENTIONS, model.build("link").id, ["article_id", "start", "end"], where)
    spans: dict[str, list[tuple[int, int]]] = {}
    for row in rows.sort_by("start").to_pylist():
        spans.setdefault(row["article_id"], []).append((row["start"], row["end"]))
    return spans


def _any_of(column: str, values: Iterable[str]) -> pc.Expression:
    """Unlike `isin`, this skips every row group that lies between two of the values."""
    return reduce(operator.or_, (pc.field(column) == value for value in values), pc.scalar(False))
