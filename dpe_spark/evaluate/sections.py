"""Do people's vectors cluster by the section that writes about them? The paper's Table 4."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from sklearn.cluster import kmeans_plusplus
from sklearn.metrics import normalized_mutual_info_score
from threadpoolctl import threadpool_limits

from dpe_spark.ask.model import Model
from dpe_spark.count.tables import STREAMS
from dpe_spark.defaults import SECTION_MENTIONS, SECTION_SEEDS, SECTION_SHARE
from dpe_spark.errors import InputError
from dpe_spark.evaluate.lineup import Lineup, names_in, surnames, terms_for, vectors_of
from dpe_spark.grouping import owners, totals
from dpe_spark.lake.packing import unpack
from dpe_spark.lake.row_groups import RowGroup, counts, in_threads, scan
from dpe_spark.lengths import unit_length

_MOST_ROUNDS = 100


@dataclass(frozen=True)
class Thresholds:
    min_mentions: int = SECTION_MENTIONS
    min_share: float = SECTION_SHARE
    clusters: Sequence[int] = (10, 15, 20, 25)
    seeds: int = SECTION_SEEDS


@dataclass(frozen=True)
class Labelled:
    """A person in a period."""

    name: str
    period: int
    section: str
    has_clear_surname: bool
    """Whether the surname, as a token, is mostly in that section too."""


def score_sections(lineup: Lineup, thresholds: Thresholds) -> pa.Table:
    """All models cluster the same person-periods: those that each of them has a vector for."""
    labelled = list(labelled_people(lineup, thresholds))
    found = {model: _vectors(model, labelled) for model in lineup.models}
    shared = [person for person in labelled if all(person in own for own in found.values())]
    if len(shared) <= min(thresholds.clusters):
        raise InputError(
            f"{len(shared)} person-periods have {thresholds.min_mentions} mentions, "
            f"{thresholds.min_share:.0%} of them in one section, and a surname of their own: too "
            f"few for {min(thresholds.clusters)} clusters. `dpe evaluate sections` takes a lower "
            "--min-mentions or --clusters."
        )
    subsets = {"all": shared, "clear surnames": [p for p in shared if p.has_clear_surname]}
    # Most of the products are small, so the cores share out whole clusterings instead.
    with threadpool_limits(1, "blas"):
        rows = [
            {"names": names, "scope": scope, "model": model.name, "people": len(people)}
            | _nmi_columns(found[model], groups, thresholds)
            for names, people in subsets.items()
            for scope, groups in [("per period", _by_period(people)), ("all periods", [people])]
            for model in lineup.models
        ]
    return pa.Table.from_pylist(rows)


def labelled_people(lineup: Lineup, thresholds: Thresholds) -> Iterator[Labelled]:
    judge = lineup.with_people[0]
    frequent = judge.uses[: judge.people_count] >= thresholds.min_mentions
    ids = np.flatnonzero(frequent.any(axis=1))
    names = names_in(judge, ids)
    last_names = surnames(names)
    tokens = next((model for model in lineup.models if not model.people_count), judge)
    surname_of = _terms_of_surnames(tokens, set(last_names))
    # With no token model, the people are among the terms of their surnames, and one scan serves.
    by_term = _section_uses(tokens, surname_of)
    by_person = by_term if tokens is judge else _section_uses(judge, ids.tolist())
    by_surname: dict[tuple[str, int], Counter[str]] = defaultdict(Counter)
    for (term, period), uses in by_term.items():
        by_surname[surname_of[term], period].update(uses)
    for period in range(len(judge.periods)):
        present = np.flatnonzero(frequent[ids, period])
        bearers = Counter(last_names[n] for n in present)
        for n in present:
            own, tokens_own = by_person[ids[n], period], by_surname[last_names[n], period]
            most, section = max(((count, s) for s, count in own.items() if s), default=(0, ""))
            if bearers[last_names[n]] == 1 and most and most >= thresholds.min_share * own.total():
                is_clear = tokens_own[section] >= thresholds.min_share * tokens_own.total()
                yield Labelled(names[n], period, section, is_clear)


def spherical_k_means(vectors: NDArray[np.float32], clusters: int, seed: int) -> NDArray[np.intp]:
    """Cluster unit vectors by cosine, from a k-means++ start."""
    # Given float32, scikit-learn would convert every vector again for each centre.
    doubles, one_hot = vectors.astype(float), np.eye(clusters)
    _, starts = kmeans_plusplus(doubles, clusters, random_state=seed)
    members = (vectors @ vectors[starts].T).argmax(axis=1)
    sums = one_hot[members].T @ doubles
    for _ in range(_MOST_ROUNDS - 1):
        # Rounding leaves a trace in an emptied cluster's sum, which would pass for a direction.
        sums[np.bincount(members, minlength=clusters) == 0] = 0
        before, members = members, (vectors @ unit_length(sums.astype(np.float32)).T).argmax(axis=1)
        if not len(moved := np.flatnonzero(members != before)):
            break
        sums += (one_hot[members[moved]] - one_hot[before[moved]]).T @ doubles[moved]
    return members


def _nmi_columns(
    vectors: Mapping[Labelled, NDArray[np.float32]],
    groups: Sequence[Sequence[Labelled]],
    thresholds: Thresholds,
) -> dict[str, Any]:
    """The mean over seeds, and over the groups that have more people than there are clusters."""
    scores = defaultdict(list)
    for people in groups:
        points = np.array([vectors[person] for person in people])
        _, sections = np.unique([person.section for person in people], return_inverse=True)
        sizes = [clusters for clusters in thresholds.clusters if len(people) > clusters]
        trials = list(product([points], sizes, range(thresholds.seeds)))
        found = in_threads(lambda trial: spherical_k_means(*trial), trials)
        for (_, clusters, _), members in zip(trials, found, strict=True):
            scores[clusters].append(normalized_mutual_info_score(sections, members))
    means = {clusters: float(np.mean(own)) for clusters, own in scores.items()}
    columns = {f"nmi_{clusters}": means.get(clusters) for clusters in thresholds.clusters}
    return columns | {"nmi": float(np.mean(list(means.values()))) if means else None}


def _by_period(people: Sequence[Labelled]) -> list[list[Labelled]]:
    periods = sorted({person.period for person in people})
    return [[person for person in people if person.period == period] for period in periods]


def _vectors(model: Model, people: Sequence[Labelled]) -> dict[Labelled, NDArray[np.float32]]:
    terms = terms_for(model, {person.name for person in people})
    vectors = vectors_of(model, set(terms.values()))
    keys = {person: (terms.get(person.name, -1), person.period) for person in people}
    return {person: vectors[key] for person, key in keys.items() if key in vectors}


def _terms_of_surnames(model: Model, wanted: set[str]) -> dict[int, str]:
    """In a model with people, a surname's uses are its bearers' mentions and the word's uses."""
    words = surnames(model.terms[: model.people_count]) + model.terms[model.people_count :]
    return {term: word for term, word in enumerate(words) if word in wanted}


def _section_uses(model: Model, terms: Iterable[int]) -> dict[tuple[int, int], Counter[str]]:
    """For each of the terms and each period, the uses by section."""
    # The spare last entry is for UNKNOWN.
    is_wanted = np.isin(np.arange(len(model.vocabulary) + 1), list(terms))

    def tally(group: RowGroup) -> pa.Table:
        ids, offsets = unpack(group.read("terms").combine_chunks()["terms"].chunk(0), np.int32)
        places = np.flatnonzero(is_wanted[ids])
        articles = group.read("period", "section", encoded=True)
        found = articles.take(owners(offsets, places))
        return counts(found.append_column("term", [ids[places]]))

    uses: dict[tuple[int, int], Counter[str]] = defaultdict(Counter)
    if tallies := scan(model.store.dataset(STREAMS, model.build("count").id), tally):
        rows = totals(pa.concat_tables(tallies), ["term", "period", "section"], "count")
        for term, period, section, count in zip(*rows.to_pydict().values(), strict=True):
            uses[term, period][section or ""] += count
    return uses
