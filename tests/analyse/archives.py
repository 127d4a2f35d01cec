"""Invented archives, already in term ids, and the analysis of them without Spark."""

import numpy as np
import pyarrow as pa

from dpe_spark.analyse.changes import comparisons, with_q_values
from dpe_spark.analyse.contexts import ORDER, by_person, context_rows
from dpe_spark.analyse.drift import outlines, shared_drift
from dpe_spark.analyse.pronouns import term_kinds
from dpe_spark.analyse.wording import period_samples
from dpe_spark.lake.packing import pack

PEOPLE, FIELD_WORDS, FIELDS = 50, 30, 8
TERMS = PEOPLE + FIELDS * FIELD_WORDS
WEIGHTS = np.ones(TERMS)
FILLER, FOOTBALL, PARLIAMENT, PLAGUE = 0, 1, 2, 7


def words_of(field):
    return PEOPLE + field * FIELD_WORDS + np.arange(FIELD_WORDS)


class Archive:
    def __init__(self, seed=0):
        self.chance = np.random.default_rng(seed)
        self.terms, self._days, self._periods = [], [], []

    def cover(self, person, year, articles, fields, days=range(364)):
        """Each article is one mention, with ten words on either side from filler and the fields."""
        words = np.concatenate([words_of(field) for field in (FILLER, *fields)])
        terms = self.chance.choice(words, (articles, 21)).astype(np.int32)
        terms[:, 10] = person
        self.terms.append(terms)
        self._days.append(4 + 364 * year + self.chance.choice(days, articles))
        self._periods.append(np.full(articles, year, np.int32))

    def people(self):
        terms, days = np.concatenate(self.terms), np.concatenate(self._days)
        streams = {
            "article_id": [str(n) for n in range(len(terms))],
            "published": days.astype("datetime64[D]").astype("datetime64[us]"),
            "section": pa.nulls(len(terms), pa.string()),
            "period": np.concatenate(self._periods),
            "terms": pack(terms, np.arange(len(terms) + 1) * 21),
        }
        rows = context_rows(pa.record_batch(streams), term_kinds([""] * TERMS, PEOPLE), "week")
        return list(by_person([rows.sort_by([(column, "ascending") for column in ORDER])]))

    def changes(self):
        samples = {p.term_id: period_samples(p, WEIGHTS, 5) for p in self.people()}
        panel = pa.concat_tables(outlines(*person) for person in samples.items())
        drift = shared_drift(panel, max(map(max, self._periods)) + 1, TERMS)
        rows = pa.concat_tables(comparisons(*person, drift) for person in samples.items())
        return with_q_values(rows).sort_by([("low", "descending")]).to_pylist()


def significant(changes):
    return [(row["term_id"], row["period"]) for row in changes if row["q_value"] < 0.05]
