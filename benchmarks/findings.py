"""Try the findings on a finished lake, with known answers and with none to find. Needs no Spark.

python -m benchmarks.findings LAKE [--roles roles.csv]

The lake needs yearly periods and sections. Each trial rearranges its stored contexts and runs the
functions that `analyse` runs. The roles file is one for `dpe evaluate careers`.
"""

import argparse
import time
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, pairwise
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_matrix
from scipy.stats import false_discovery_control, spearmanr
from threadpoolctl import threadpool_limits

import dpe_spark
from dpe_spark.analyse.changes import comparisons
from dpe_spark.analyse.contexts import ORDER, Coverage, by_person
from dpe_spark.analyse.distance import MIN_STORIES
from dpe_spark.analyse.drift import PANEL, outlines, shared_drift
from dpe_spark.analyse.meanings import vector_rows
from dpe_spark.analyse.namesakes import MIN_ARTICLES, centred_on_usage, namesakes
from dpe_spark.analyse.sparse import Vectors
from dpe_spark.analyse.tables import CONTEXTS, MEANINGS, NEARNESS, SIGNIFICANT
from dpe_spark.analyse.wording import article_vectors, period_samples, term_weights
from dpe_spark.ask.contrast import word_counts
from dpe_spark.ask.groups import term_ids
from dpe_spark.ask.word_tests import MIN_PEOPLE, significant_words
from dpe_spark.evaluate.sheets import read_posts
from dpe_spark.grouping import run_starts

SHUFFLES, PAIRS, SPLITS = 20, 200, 100
# In each year around a swap, and in all for a merger.
WELL_COVERED, MERGED_ARTICLES = 20, 30
# People are from different fields if their sections overlap less than this.
SAME_FIELD = 0.2


@dataclass
class Archive:
    people: list[Coverage]
    weights: np.ndarray
    meanings: np.ndarray
    periods: int
    min_articles: int

    @classmethod
    def of(cls, lake):
        model, build = lake.model, lake.model.build("analyse").id
        weights = term_weights(model.vocabulary["term"], model.uses)
        meanings = vector_rows(model.store.read(MEANINGS, build).sort_by("term_id"))
        return cls(
            list(by_person(in_order(model.store.read(CONTEXTS, build)).to_batches())),
            weights,
            centred_on_usage(meanings, weights * model.uses.sum(axis=1)),
            len(lake.periods),
            model.run.settings["analysis"]["min_articles"],
        )

    def samples(self, person):
        return period_samples(person, self.weights, self.min_articles)

    def drift(self, samples):
        panel = [outlines(term_id, own) for term_id, own in samples if term_id < PANEL]
        return shared_drift(pa.concat_tables(panel), self.periods, len(self.weights))

    @cached_property
    def articles(self):
        """A count for each person and period."""
        return np.array([np.bincount(p.periods, minlength=self.periods) for p in self.people])

    def from_different_fields(self, eligible):
        counts = {n: Counter(self.people[n].rows["section"].to_pylist()) for n in eligible}
        sections = list(set().union(*counts.values()))
        shares = {n: np.array([c[s] for s in sections]) / c.total() for n, c in counts.items()}
        pairs = combinations(counts, 2)
        return [(a, b) for a, b in pairs if np.minimum(shares[a], shares[b]).sum() < SAME_FIELD]


def in_order(rows):
    return rows.sort_by([(column, "ascending") for column in ORDER])


def some(items, count, chance):
    return [items[n] for n in chance.permutation(len(items))[:count]]


def vectors(rows):
    return Vectors((rows.indptr.astype(np.int64), rows.indices, rows.data), rows.shape[1])


def shuffled_weeks(archive, shuffles, chance):
    """Deal whole weeks out to the periods afresh, so that nobody has changed."""
    period_of, people = {}, []
    for person in archive.people:
        period_of.update(zip(person.stories.tolist(), person.periods.tolist(), strict=True))
        starts = run_starts(person.stories)
        weeks = article_vectors(person, archive.weights, NEARNESS).means(
            np.append(starts, len(person))
        )
        rows = csr_matrix(weeks.cells[::-1], (len(weeks), weeks.width))
        articles = np.diff(starts, append=len(person))
        mentions = np.diff(person.offsets[starts], append=person.offsets[-1])
        people.append((person.term_id, person.stories[starts], rows, articles, mentions))

    def samples(periods, rows, articles):
        enough = np.bincount(periods, articles) >= archive.min_articles
        scored = np.flatnonzero(enough & (np.bincount(periods) >= MIN_STORIES))
        return {p: vectors(rows[periods == p]) for p in scored} if len(scored) > 1 else {}

    alarms, correlations, below = 0, [], []
    for _ in range(shuffles):
        dealt = np.zeros(max(period_of) + 1, int)
        dealt[list(period_of)] = chance.permutation(list(period_of.values()))
        drift = archive.drift((t, samples(dealt[w], r, a)) for t, w, r, a, _ in people[:PANEL])
        tests = []
        for _, weeks, rows, articles, mentions in people:
            own, counts = samples(dealt[weeks], rows, articles), np.bincount(dealt[weeks], mentions)
            for since, period in pairwise(own):
                test = drift.compare(own, since, period)
                tests.append((test.p_value(), test.distance, counts[[since, period]].sum()))
        p_values, scores, mentions = np.array(tests).T
        alarms += bool((false_discovery_control(p_values) < SIGNIFICANT).any())
        correlations.append(spearmanr(scores, mentions).statistic)
        below.append([np.mean(p_values < level) for level in (0.05, 0.001)])
    print(f"Shuffled weeks: {alarms} of {shuffles} shuffles give any q below {SIGNIFICANT}")
    print("  share of p below 0.05 and 0.001: {:.4f}, {:.5f}".format(*np.mean(below, axis=0)))
    print(
        f"  rank correlation of score with mentions: {np.mean(correlations):.3f} "
        f"({min(correlations):.3f} to {max(correlations):.3f})"
    )


def real_dates(lake):
    rows = lake.changes()
    mentions = pc.add(rows["mentions_before"], rows["mentions_after"])
    share = np.mean(rows["q_value"].to_numpy() < SIGNIFICANT)
    print(f"Real dates: {share:.1%} of {len(rows):,} changes are significant")
    for column in ("score", "cosine_distance"):
        print(f"  {column} against mentions, by rank: {spearmanr(rows[column], mentions)[0]:.3f}")


def swapped_names(archive, chance):
    covered = archive.articles >= WELL_COVERED
    on_both_sides = covered[:, 1:] & covered[:, :-1]
    # With fewer changes to choose among, the largest would be too easy to guess.
    eligible = np.flatnonzero(on_both_sides.any(axis=1) & (covered.sum(axis=1) >= 4))
    swaps = [
        (a, b, period)
        for a, b in archive.from_different_fields(eligible)
        for period in np.flatnonzero(on_both_sides[a] & on_both_sides[b]) + 1
    ]
    drift = archive.drift((p.term_id, archive.samples(p)) for p in archive.people[:PANEL])
    samples, hits = {n: archive.samples(archive.people[n]) for n in eligible}, []
    for a, b, swap in some(swaps, PAIRS, chance):
        for earlier, later in ((a, b), (b, a)):
            spliced = {p: s for p, s in samples[earlier].items() if p < swap}
            spliced |= {p: s for p, s in samples[later].items() if p >= swap}
            rows = comparisons(0, spliced, drift).to_pylist()
            hits.append(max(rows, key=lambda row: row["score"])["period"] == swap)
    print(f"Swapped names: {sum(hits)} of {len(hits)} have their largest change in that year")


def taking_office(lake, archive, roles):
    articles = {p.term_id: n for p, n in zip(archive.people, archive.articles, strict=True)}
    hits, cases = Counter(), 0
    for post in read_posts(roles, ["person", "start"])[0]:
        found = [t for t in term_ids(lake.model, post.spellings).values() if t is not None]
        year, month = post.start.first.year, post.start.first.month
        if not found:
            continue
        enough = articles[min(found)] >= 5
        scorable = [lake.periods[p] for p in np.flatnonzero(enough[1:] & enough[:-1]) + 1]
        if str(year) in scorable and len(scorable) >= 3:
            cases += 1
            right = {str(year), str(year + (month >= 10))}
            rows = lake.changes(lake.model.vocabulary["person_id"][min(found)].as_py()).to_pylist()
            for column in ("score", "cosine_distance"):
                hits[column] += bool(rows) and max(rows, key=lambda r: r[column])["period"] in right
            hits["first"] += bool(rows) and rows[0]["period"] in right
    print(f"Taking office: the largest change is in that year for {hits['score']} of {cases}")
    print(f"  the first row listed: {hits['first']}; the paper's score: {hits['cosine_distance']}")


def merged_names(archive, chance):
    def is_flagged(person):
        return len(namesakes(person, archive.weights, archive.meanings)) > 0

    totals = archive.articles.sum(axis=1)
    when = archive.articles / totals[:, None]
    pairs = [
        (a, b)
        for a, b in archive.from_different_fields(np.flatnonzero(totals >= MERGED_ARTICLES))
        if np.minimum(when[a], when[b]).sum() >= 0.5
    ]
    alike = [(a, b) for a, b in pairs if max(totals[[a, b]]) <= 3 * min(totals[[a, b]])]
    print("Namesakes, from different fields and the same years:")
    for label, chosen in (
        ("within three times each other's coverage", alike),
        ("of any size", pairs),
    ):
        flags = []
        for pair in some(chosen, PAIRS, chance):
            rows = pa.concat_tables(archive.people[n].rows for n in pair)
            merged = rows.set_column(
                rows.column_names.index("term_id"), "term_id", [[0] * len(rows)]
            )
            flags.append(is_flagged(Coverage(in_order(merged))))
        print(f"  pairs {label}: {sum(flags)} of {len(flags)} flagged")
    flags = [is_flagged(person) for person in archive.people if len(person) >= MIN_ARTICLES]
    print(f"  untouched names with enough articles to test: {sum(flags)} of {len(flags):,} flagged")


def random_groups(counts, chance):
    """`counts` has a row of word counts for each person."""
    everyone = counts.shape[0]
    # A word of middling frequency goes to half of one group, as one word in 400.
    word = np.argsort(-counts.sum(axis=0).A1, kind="stable")[min(2000, counts.shape[1] - 1)]
    print(f"Random groups of {everyone:,} people, {SPLITS} splits each:")
    for size, rest in (
        (everyone // 2,) * 2,
        (everyone // 10, everyone),
        (50, 50),
        (10, 10),
        (10, 200),
    ):
        if not MIN_PEOPLE <= size <= everyone // 2:
            continue
        alarms = found = 0
        for _ in range(SPLITS):
            order = chance.permutation(everyone)
            first, second = counts[order[:size]], counts[order[size:][:rest]]
            alarms += len(significant_words(first, second).words) > 0
            added = chance.poisson(first.sum(axis=1).A1 / 400) * (np.arange(size) % 2)
            planted = csr_matrix((added, (np.arange(size), np.full(size, word))), first.shape)
            found += word in significant_words(first + planted, second).words
        print(
            f"  {size} against {second.shape[0]}: {alarms} give a significant word; "
            f"a planted word is found in {found}"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lake")
    parser.add_argument("--roles", type=Path)
    parser.add_argument("--shuffles", type=int, default=SHUFFLES)
    arguments = parser.parse_args()
    lake = dpe_spark.open_lake(arguments.lake)
    if len(lake.periods) < 2:
        parser.error("The lake has one period, and so no changes.")
    archive = Archive.of(lake)
    real_dates(lake)
    if arguments.roles:
        taking_office(lake, archive, arguments.roles)
    swapped_names(archive, np.random.default_rng(1))
    merged_names(archive, np.random.default_rng(2))
    random_groups(
        word_counts(lake.model, range(lake.model.people_count), None), np.random.default_rng(3)
    )
    if arguments.shuffles:
        shuffled_weeks(archive, arguments.shuffles, np.random.default_rng(4))
    print(f"{time.process_time():.0f} CPU seconds")


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
