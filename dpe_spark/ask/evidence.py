"""The passages behind a change, or that tie a person to a word."""

import re
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from dpe_spark.analyse.tables import CHANGES, CONTEXTS, NEARNESS, REACH
from dpe_spark.ask.model import Model
from dpe_spark.ask.names import find_term
from dpe_spark.errors import InputError, NotFoundError
from dpe_spark.grouping import begins_run, owners, run_starts
from dpe_spark.ingest.tables import ARTICLES, RECORDS
from dpe_spark.lake.packing import unpack
from dpe_spark.lake.row_groups import RowGroup, find, holding, scan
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
    if period is not None:
        model.require_presence(term_id, period)
    wanted = _wanted_terms(model, term_id, period, word)
    articles = _best_articles(model, term_id, period, wanted, top).to_pylist()
    ids = [article["article_id"] for article in articles]
    texts, spans = _texts(model, ids), _spans(model, term_id, ids)

    passages = []
    for article in articles:
        if stored := texts.get(article["article_id"]):
            start, end = spans[article["article_id"]][article["mention"]]
            passages.append(
                article
                | {"start": start, "end": end, "title": stored["title"]}
                | {"period": model.periods[article["period"]]}
                | {"words": [model.terms[term] for term in wanted if term in article["window"]]}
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


def _best_articles(
    model: Model, term_id: int, period: int | None, wanted: dict[int, float], top: int
) -> pa.Table:
    """Rows of `contexts`, best first, each with its best `mention` and that one's `window`."""
    # The spare last entry is for UNKNOWN.
    gains = np.zeros(len(model.vocabulary) + 1, np.float32)
    gains[list(wanted)] = list(wanted.values())
    where = pc.field("term_id") == term_id
    if period is not None:
        where &= pc.field("period") == period
    current = where & model.not_withdrawn

    def scored(group: RowGroup) -> pa.Table:
        # Filtering first would copy every window.
        return _best_mentions(group.read(*CONTEXTS.schema.names), gains).filter(current)

    nothing = _best_mentions(CONTEXTS.schema.empty_table(), gains)
    contexts = model.store.dataset(CONTEXTS, model.build("analyse").id)
    rows = pa.concat_tables([nothing, *scan(contexts, scored, where)])
    scores, stories = rows["score"].to_numpy(), rows["story"].to_numpy()
    by_story, places = np.lexsort((-scores, stories)), np.arange(len(rows))
    turns = np.empty_like(places)
    turns[by_story] = places - np.maximum.accumulate(places * begins_run(stories[by_story]))
    return rows.take(np.lexsort((-scores, turns))[:top])


def _best_mentions(rows: pa.Table, gains: NDArray[np.float32]) -> pa.Table:
    """The articles with a wanted term near the person, each with its first best mention."""
    terms, bounds = unpack(rows["windows"], np.int32)
    windows, offsets = terms.reshape(-1, 2 * REACH), bounds // (2 * REACH)
    mentions, steps = np.divmod(np.flatnonzero((gains != 0).take(windows)), 2 * REACH)
    scores = np.bincount(mentions, gains[windows[mentions, steps]] * NEARNESS[steps], len(windows))
    mentions = np.flatnonzero(scores > 0)
    articles = owners(offsets, mentions)
    firsts = np.lexsort((-scores[mentions], articles))[run_starts(articles)]
    mentions, articles = mentions[firsts], articles[firsts]
    return (
        rows.drop_columns("windows")
        .take(articles)
        .append_column("score", [scores[mentions].astype(float)])
        .append_column("mention", [mentions - offsets[articles]])
        .append_column(
            "window", pa.FixedSizeListArray.from_arrays(windows[mentions].ravel(), 2 * REACH)
        )
    )


def _texts(model: Model, ids: list[str]) -> dict[str, dict[str, Any]]:
    """The title and text of each article as the model read it, unless that has been erased."""
    ingest = model.build("ingest")
    stored = model.store.dataset(ARTICLES, ingest.id)
    articles = find(stored, holding("id", ids), ["id", "text_hash", "title"]).to_pylist()
    stored = model.store.dataset(RECORDS, ingest.facts["record_builds"])
    hashes = [article["text_hash"] for article in articles]
    records = find(stored, holding("text_hash", hashes), ["text_hash", "text"])
    texts = {row["text_hash"]: row["text"] for row in records.to_pylist() if row["text"]}
    return {
        a["id"]: a | {"text": texts[a["text_hash"]]} for a in articles if a["text_hash"] in texts
    }


def _spans(model: Model, term_id: int, ids: list[str]) -> dict[str, list[tuple[int, int]]]:
    """The person's mentions in each article, in the order of their windows."""
    theirs = pc.field("person_id") == model.vocabulary["person_id"][term_id]
    stored = model.store.dataset(MENTIONS, model.build("link").id)
    columns = ["article_id", "person_id", "start", "end"]
    rows = find(stored, holding("article_id", ids), columns, theirs).filter(theirs)
    spans: dict[str, list[tuple[int, int]]] = {}
    for row in rows.sort_by("start").to_pylist():
        spans.setdefault(row["article_id"], []).append((row["start"], row["end"]))
    return spans
