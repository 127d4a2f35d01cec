"""Does a person's largest change fall in the period when they took up a new job?"""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dpe_spark.analyse.tables import CHANGES
from dpe_spark.ask.model import Model
from dpe_spark.defaults import CAREER_MENTIONS
from dpe_spark.evaluate.lineup import Lineup, terms_for, vectors_of
from dpe_spark.evaluate.sheets import Post

Changes = Mapping[int, float]
"""One person's change since the period before, by period."""
Career = tuple[Changes, frozenset[int]]
"""Their changes, and the periods in which the new job may have begun."""


def score_careers(
    lineup: Lineup, posts: Sequence[Post], min_mentions: int = CAREER_MENTIONS
) -> pa.Table:
    rows = []
    for model in lineup.models:
        jobs = _jobs(lineup, model, posts)
        terms = {term for term, _ in jobs}
        scores = {"cosine": _cosine_distances(model, terms, min_mentions)}
        if model.people_count and "analyse" in model.run.builds:
            scores["changes"] = _change_scores(model, scores["cosine"])
        for score, changes in scores.items():
            careers = [(changes[term], periods) for term, periods in jobs]
            rows.append({"model": model.name, "score": score} | summary(careers))
    return pa.Table.from_pylist(rows)


def summary(careers: Sequence[Career]) -> dict[str, Any]:
    """A career counts if the job's period has a change, and some other period has one too."""
    outcomes = list(_outcomes(careers))
    largest, largest_chance, above, above_chance = np.reshape(outcomes, (-1, 4)).sum(axis=0)
    return {
        "careers": len(outcomes),
        "largest": int(largest),
        "largest_by_chance": float(largest_chance),
        "one_sd_above": int(above),
        "one_sd_above_by_chance": float(above_chance),
    }


def _outcomes(careers: Sequence[Career]) -> Iterator[tuple[bool, float, bool, float]]:
    for changes, periods in careers:
        scores = np.array(list(changes.values()))
        in_job = np.isin(list(changes), list(periods))
        if not in_job.any() or in_job.all():
            continue
        above = scores > scores.mean() + scores.std(ddof=1)
        tries = int(in_job.sum())
        all_miss = math.comb(int((~above).sum()), tries) / math.comb(len(scores), tries)
        is_largest = scores[in_job].max() > scores[~in_job].max()
        yield is_largest, in_job.mean(), above[in_job].any(), 1 - all_miss


def _jobs(lineup: Lineup, model: Model, posts: Sequence[Post]) -> set[tuple[int, frozenset[int]]]:
    terms, days = terms_for(model, {name for p in posts for name in p.spellings}), lineup.days
    return {
        (
            max(known, key=lambda term: model.uses[term].sum()),
            frozenset(n for n, period in enumerate(days) if post.start.shared_with(period)),
        )
        for post in posts
        if (known := [terms[name] for name in post.spellings if name in terms])
    }


def _cosine_distances(model: Model, terms: set[int], min_mentions: int) -> dict[int, Changes]:
    """The paper's score."""
    vectors = vectors_of(model, terms)
    return {
        term: {
            period: 1 - float(vectors[term, period - 1] @ vectors[term, period])
            for period in range(1, len(model.periods))
            if model.uses[term, period - 1 : period + 1].min() >= min_mentions
        }
        for term in terms
    }


def _change_scores(model: Model, cosines: Mapping[int, Changes]) -> dict[int, Changes]:
    """The score that `dpe changes` shows, for those of the same periods that have one."""
    theirs = pc.field("term_id").isin(pa.array(cosines, pa.int32()))
    rows = model.store.read(
        CHANGES, model.build("analyse").id, ["term_id", "period", "score"], theirs
    ).to_pylist()
    scores = {(row["term_id"], row["period"]): row["score"] for row in rows}
    return {
        term: {period: scores[term, period] for period in periods if (term, period) in scores}
        for term, periods in cosines.items()
    }
