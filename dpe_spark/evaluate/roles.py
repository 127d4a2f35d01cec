"""Given an office's holder in one period, does a model rank its holder in another first?"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import permutations
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from dpe_spark.ask.model import Model
from dpe_spark.ask.roles import candidates, ranking
from dpe_spark.ask.vectors import Space
from dpe_spark.defaults import ROLE_MENTIONS
from dpe_spark.errors import InputError
from dpe_spark.evaluate.lineup import (
    Lineup,
    names_in,
    people_named,
    space_of,
    terms_for,
    vectors_of,
)
from dpe_spark.evaluate.sheets import Post
from dpe_spark.text.folding import fold

DAYS_A_MONTH = 5
Spellings = tuple[str, ...]


@dataclass(frozen=True)
class Query:
    role: str
    example: Spellings
    source: int
    target: int
    answers: Spellings
    """Every name of every holder in the target period."""

    @property
    def is_changed(self) -> bool:
        return set(map(fold, self.example)).isdisjoint(map(fold, self.answers))


def score_roles(
    lineup: Lineup,
    posts: Sequence[Post],
    min_mentions: int = ROLE_MENTIONS,
    min_days: int | None = None,
    *,
    by_role: bool = False,
) -> pa.Table:
    min_days = min_days or DAYS_A_MONTH * len(lineup.models[0].months(0))
    asked = list(queries(lineup, posts, min_mentions, min_days))
    if not asked:
        raise InputError(
            f"No office has a holder with {min_days} days in office and {min_mentions} mentions "
            f"in two of the periods {', '.join(lineup.periods)}."
        )
    ranks = {model: answer_ranks(lineup, model, asked, min_mentions) for model in lineup.models}
    groups: dict[tuple[str, str], list[int]] = defaultdict(list)
    for number, query in enumerate(asked):
        groups[query.role if by_role else "", "changed" if query.is_changed else "same"] += [number]
    rows = pa.Table.from_pylist(
        [
            {"role": role, "holder": holder, "model": model.name} | summary(ranks[model][numbers])
            for (role, holder), numbers in sorted(groups.items())
            for model in lineup.models
        ]
    )
    return rows if by_role else rows.drop_columns("role")


def summary(ranks: NDArray[np.float64]) -> dict[str, Any]:
    """A query that a model cannot answer has an infinite rank, and counts as a miss."""
    covered = np.isfinite(ranks)
    return {
        "queries": len(ranks),
        "precision_at_1": float(np.mean(ranks == 1)),
        "mrr": float(np.mean(1 / ranks)),
        "coverage": float(covered.mean()),
        "mrr_covered": float(np.mean(1 / ranks[covered])) if covered.any() else None,
    }


def queries(
    lineup: Lineup, posts: Sequence[Post], min_mentions: int, min_days: int
) -> Iterator[Query]:
    """The same for every model. A holder whom none knows is asked about, and lowers coverage."""
    mentions = _mentions(lineup, {name for post in posts for name in post.spellings})
    served: dict[str, dict[Spellings, NDArray[np.int64]]] = defaultdict(dict)
    periods = lineup.days
    for post in posts:
        days = np.array([post.held.shared_with(period) for period in periods])
        served[post.role][post.spellings] = served[post.role].get(post.spellings, 0) + days

    def counts(holder: Spellings, period: int) -> bool:
        known = [mentions[name][period] for name in holder if name in mentions]
        return not known or max(known) >= min_mentions

    for role, days_of in served.items():
        holders = {}
        for period in range(len(periods)):
            longest_first = sorted((-days[period], holder) for holder, days in days_of.items())
            if own := [h for days, h in longest_first if -days >= min_days and counts(h, period)]:
                holders[period] = own
        for source, target in permutations(holders, 2):
            yield Query(role, holders[source][0], source, target, sum(holders[target], ()))


def answer_ranks(
    lineup: Lineup, model: Model, asked: Sequence[Query], min_mentions: int
) -> NDArray[np.float64]:
    """For each query, the rank of the first right answer, from 1."""
    terms = terms_for(model, {name for query in asked for name in query.example + query.answers})
    vectors = vectors_of(model, set(terms.values()))
    spaces = {p: _candidates(lineup, model, p, min_mentions) for p in {q.target for q in asked}}

    def rank(query: Query) -> float:
        known = [terms[name] for name in query.example if name in terms]
        example = max(known, key=lambda term: model.uses[term, query.source], default=-1)
        if (example, query.source) not in vectors:
            return np.inf
        ranked, _ = ranking(spaces[query.target], vectors[example, query.source])
        right = np.isin(ranked, [terms[name] for name in query.answers if name in terms])
        return float(right.argmax() + 1) if right.any() else np.inf

    return np.array(list(map(rank, asked)))


def _candidates(lineup: Lineup, model: Model, period: int, min_mentions: int) -> Space:
    if model.people_count:
        return candidates(model, period, min_mentions)
    judge = lineup.with_people[0]
    names = names_in(judge, candidates(judge, period, min_mentions).term_ids)
    return space_of(model, period, terms_for(model, names).values())


def _mentions(lineup: Lineup, names: set[str]) -> dict[str, NDArray[np.int64]]:
    """For each period, the most that any model finds, so that no model sheds hard queries."""
    most: dict[str, NDArray[np.int64]] = {}
    for model in lineup.with_people:
        periods = list(map(model.months, range(len(model.periods))))
        for name, row in people_named(model, names).items():
            monthly = dict(zip(row["months"], row["month_mentions"], strict=True))
            own = [sum(monthly.get(month, 0) for month in period) for period in periods]
            most[name] = np.maximum(most.get(name, 0), own)
    return most
