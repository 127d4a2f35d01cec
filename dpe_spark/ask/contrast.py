"""The words used unusually often around one group of people, against another."""

import logging
from collections.abc import Iterable, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from scipy.sparse import csr_matrix

from dpe_spark.analyse.meanings import vector_rows
from dpe_spark.analyse.pronouns import PRONOUNS
from dpe_spark.analyse.tables import ALL_PERIODS, MEANINGS, PROFILES
from dpe_spark.ask.groups import pronouns, term_ids
from dpe_spark.ask.model import Model
from dpe_spark.ask.names import find_person
from dpe_spark.ask.word_tests import MIN_PEOPLE, significant_words
from dpe_spark.errors import InputError
from dpe_spark.lake.packing import unpack

log = logging.getLogger(__name__)

# Clusters merge while the mean cosine between their words is above this.
_MIN_COSINE = 0.25


def contrast(
    model: Model, people_a: Iterable[str] | None, people_b: Iterable[str] | None, period: int | None
) -> pa.Table:
    """The significant words of each group, the most certain first."""
    terms, ignored = model.vocabulary["term"], []
    if people_a is None and people_b is None:
        rows = pronouns(model)
        people_a, people_b = (
            rows.filter(pc.field("pronoun") == p)["person_id"].to_pylist() for p in ("she", "he")
        )
        # The words that made the groups would be no finding.
        ignored = [*PRONOUNS["she"], *PRONOUNS["he"]]
    groups = [_members(model, people) for people in (people_a, people_b)]
    if both := sorted(set(groups[0]) & set(groups[1])):
        raise InputError(f"{terms[both[0]]} is in both groups.")
    first, second = (word_counts(model, group, period, ignored) for group in groups)
    if min(first.shape[0], second.shape[0]) < MIN_PEOPLE:
        when = "" if period is None else f" in {model.periods[period]}"
        raise InputError(
            f"Each group needs {MIN_PEOPLE} people with enough mentions{when}, and these have "
            f"{first.shape[0]} and {second.shape[0]}."
        )
    found = significant_words(first, second)
    is_first = found.rates[0] > found.rates[1]
    clusters, vectors = np.empty_like(found.words), _meanings(model, found.words)
    for side in (is_first, ~is_first):
        clusters[side] = found.words[side][cluster_heads(vectors[side])]
    rows = pa.table(
        {
            "term": terms.take(found.words),
            "group": pa.array(np.where(is_first, "a", "b"), pa.string()),
            "p_value": found.p_values,
            "corrected_p_value": found.p_values * found.tested,
            "rate_a": found.rates[0] * 1000,
            "rate_b": found.rates[1] * 1000,
            "people_a": first[:, found.words].getnnz(axis=0),
            "people_b": second[:, found.words].getnnz(axis=0),
            "cluster": terms.take(clusters),
        }
    )
    return rows.sort_by([(column, "ascending") for column in ("group", "p_value", "term")])


def _members(model: Model, people: Iterable[str] | None) -> list[int]:
    """The term ids of those who have one."""
    if people is None or isinstance(people, str):
        raise InputError("Give two lists of people, or none to group them by pronoun.")
    names = [str(person) for person in people]
    found = term_ids(model, names)
    for name in names:
        if name not in found:
            find_person(model, name)  # Raises, with suggestions.
    if rare := [name for name, term_id in found.items() if term_id is None]:
        log.warning("Left out, as too rarely mentioned: %s.", "; ".join(rare))
    return [term_id for term_id in found.values() if term_id is not None]


def word_counts(
    model: Model, people: Sequence[int], period: int | None, ignored: Sequence[str] = ()
) -> csr_matrix:
    """A row for each of the people who has any words around them."""
    terms = model.vocabulary["term"]
    is_ignored = pc.is_in(terms, pa.array(ignored, pa.string()))
    is_word = pc.and_not(pc.match_substring_regex(terms, r"^\p{L}"), is_ignored).to_numpy()
    where = pc.field("period") == (ALL_PERIODS if period is None else period)
    where &= pc.field("term_id").isin(pa.array(people, pa.int32()))
    rows = model.store.read(PROFILES, model.build("analyse").id, where=where).sort_by("term_id")
    words, offsets = unpack(rows["words"], np.int32)
    values = unpack(rows["counts"], np.int32)[0] * is_word[words].astype(float)
    counts = csr_matrix((values, words.copy(), offsets), shape=(len(rows), len(is_word)))
    counts.eliminate_zeros()
    return counts[counts.getnnz(axis=1) > 0]


def _meanings(model: Model, words: NDArray[np.intp]) -> NDArray[np.float32]:
    """A row for each of the words, which must be rising."""
    where = pc.field("term_id").isin(words)
    rows = model.store.read(MEANINGS, model.build("analyse").id, where=where)
    return vector_rows(rows.sort_by("term_id"))


def cluster_heads(vectors: NDArray[np.float32]) -> NDArray[np.intp]:
    """For each unit vector, the most central one of its cluster."""
    if len(vectors) < 2:
        return np.arange(len(vectors))
    # Slow to import, and often there is nothing to cluster.
    from scipy.cluster.hierarchy import fcluster, linkage

    cosines = (vectors @ vectors.T).astype(float)
    tree = linkage((1 - cosines[np.triu_indices(len(vectors), 1)]).clip(0), "average")
    labels = fcluster(tree, 1 - _MIN_COSINE, "distance")
    together = labels[:, None] == labels
    # Rounded, so that of two equally central words the commoner is the head on any machine.
    centrality = (cosines * together).sum(axis=1).round(3)
    return np.where(together, centrality, -np.inf).argmax(axis=1)
