"""The tables behind the charts, where `open_lake` has none of its own."""

from functools import cached_property
from importlib import import_module

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from dpe_spark.ask.lake import Lake
from dpe_spark.ask.neighbours import described, nearest, offered
from dpe_spark.ask.people import largest_first, most_mentioned, stored_mentions
from dpe_spark.errors import NotFoundError
from dpe_spark.explore.corpus import NO_SECTION, Corpus
from dpe_spark.explore.directory import Directory, Person
from dpe_spark.explore.tables import table_of
from dpe_spark.periods import period_label

# A person's words are looked up in at most this many periods, spread evenly over the model's.
MOST_PERIODS = 24
# Nobody with fewer mentions in a period is a landmark on another's path.
_LANDMARK_MENTIONS = 10
_LANDMARKS, _LANDMARKS_A_PERIOD = 24, 5
_MOST_LISTED = 1000


class Views:
    """Tables about one model of a lake. What is slow to count is counted once."""

    def __init__(self, lake: Lake) -> None:
        self.lake, self.model, self.corpus = lake, lake.model, Corpus(lake.model)
        self._leaders: dict[int, pa.Table] = {}

    def has(self, step: str) -> bool:
        return step in self.model.run.builds

    @cached_property
    def directory(self) -> Directory:
        return Directory(self.model)

    def load(self) -> None:
        """Read now what the first pages would have to wait for."""
        _ = self.corpus.articles, self.corpus.rejects
        if self.has("link"):
            _ = self.directory, self.corpus.link_rates
        if self.has("train"):
            for period in range(len(self.model.periods)):
                self.model.space(period, people_only=True)
            for period in self._word_periods:
                self.model.space(period)
        if self.has("analyse"):
            _ = self.changes
            import_module("scipy.cluster.hierarchy")  # a contrast would, on first use

    def term_id(self, name: str) -> int:
        person = self.directory.person(name)
        if person.term_id is None:
            self.model.build("train")
            raise NotFoundError(f"{person.name} is mentioned too rarely to have a vector.")
        return person.term_id

    def most_mentioned(self, period: str | None) -> pa.Table:
        """The first thousand people."""
        if period is None:
            return self.directory.leaders.slice(0, _MOST_LISTED)
        if (place := self.model.period(period)) not in self._leaders:
            known = self.directory.most_mentioned(self.model.months(place), _MOST_LISTED)
            self._leaders[place] = known or most_mentioned(self.model, place, _MOST_LISTED)
        return self._leaders[place]

    def best_known(self, count: int) -> list[Person]:
        """The most mentioned of the people who have a vector."""
        mentions = self.model.uses[: self.model.people_count].sum(axis=1)
        ids = self.model.vocabulary["person_id"].take(np.argsort(-mentions, kind="stable")[:count])
        return self.directory.people(ids.to_pylist())

    def peak(self, name: str) -> str:
        """The period with most mentions of someone."""
        return self.model.periods[self.model.uses[self.term_id(name)].argmax()]

    @cached_property
    def changes(self) -> pa.Table:
        """`Lake.changes`, with the section that wrote most about the person in the period."""
        rows = self.lake.changes()
        keys = zip(rows["person_id"].to_pylist(), rows["period"].to_pylist(), strict=True)
        # Erasing withdrawn articles can leave a change with none behind it.
        sections = [self.corpus.main_sections.get(key, NO_SECTION) for key in keys]
        return rows.append_column("section", pa.array(sections, pa.string()))

    def mentions(self, *names: str) -> pa.Table:
        """Each person's mentions in every month that has articles, within the model's span."""
        months = self.corpus.months
        if self.has("count"):
            span = range(self.model.months(0).start, self.model.months(-1).stop)
            months = [month for month in months if month in span]
        rows = [
            (person.name, person.id, period_label(month, "month"), person.by_month.get(month, 0))
            for person in self.directory.people(names)
            for month in months
        ]
        text = pa.string()
        return table_of(rows, person=text, person_id=text, month=text, mentions=pa.int64())

    def forms(self, name: str) -> pa.Table:
        """How someone's name is written, commonest first. `Lake.audit` says more, more slowly."""
        written = stored_mentions(self.model, self.directory.person(name).id, None, ["text"])
        return largest_first(written, "text").rename_columns(["form", "mentions"])

    def neighbours(self, name: str, top: int = 6, *, with_words: bool = True) -> pa.Table:
        """The nearest people and the nearest words, in each period that mentions someone."""
        model, term_id, found = self.model, self.term_id(name), []
        for period in self.model.periods_using(term_id):
            has_words = with_words and period in self._word_periods
            for are_people in (True, False) if has_words else (True,):
                space = model.space(period, are_people)
                eligible = offered(model, space.term_ids, term_id, period)
                eligible &= (space.term_ids < model.people_count) == are_people
                terms, cosines = nearest(space, self._vector(term_id, period), top, eligible)
                rows = described(model, period, terms, cosines)
                rows = rows.append_column("person_id", model.vocabulary["person_id"].take(terms))
                label = pa.repeat(model.periods[period], len(rows))
                found.append(rows.add_column(0, "period", label))
        return pa.concat_tables(found)

    def path(self, name: str) -> pa.Table:
        """Someone's vector in each period and the people nearest to it, flattened by PCA."""
        term_id = self.term_id(name)
        periods = self.model.periods_using(term_id)
        points = [(term_id, period) for period in periods] + self._landmarks(term_id, periods)
        vectors = np.stack([self._vector(*point) for point in points])
        term_ids, places = np.array(points).T
        x, y = _flattened(vectors).T
        return pa.table(
            {
                "person": self.model.vocabulary["term"].take(term_ids),
                "period": pa.array(self.model.periods).take(places),
                "on_path": term_ids == term_id,
                "x": x,
                "y": y,
                "person_id": self.model.vocabulary["person_id"].take(term_ids),
            }
        )

    def similarity(self, first: str, second: str) -> pa.Table:
        """The cosine of two people in each period. It is null where either is absent."""
        one, other = self.term_id(first), self.term_id(second)
        shared = set(self.model.periods_using(one)) & set(self.model.periods_using(other))
        cosines = {p: float(self._vector(one, p) @ self._vector(other, p)) for p in shared}
        return pa.table(
            {
                "period": self.model.periods,
                "similarity": pa.array(map(cosines.get, range(len(self.model.periods))), "float32"),
                "mentions_a": self.model.uses[one],
                "mentions_b": self.model.uses[other],
            }
        )

    def _landmarks(self, term_id: int, periods: list[int]) -> list[tuple[int, int]]:
        """Each period's nearest people in turn. Everyone stands where they first came up."""
        ranked = []
        for period in periods:
            space = self.model.space(period, people_only=True)
            eligible = self.model.uses[space.term_ids, period] >= _LANDMARK_MENTIONS
            eligible &= space.term_ids != term_id
            target = self._vector(term_id, period)
            people, cosines = nearest(space, target, _LANDMARKS_A_PERIOD, eligible)
            ranked += [(n, -cosines[n], int(other), period) for n, other in enumerate(people)]
        chosen: dict[int, int] = {}
        for *_, other, period in sorted(ranked):
            chosen.setdefault(other, period)
        return list(chosen.items())[:_LANDMARKS]

    @cached_property
    def _word_periods(self) -> set[int]:
        last = len(self.model.periods) - 1
        return set(np.linspace(0, last, MOST_PERIODS).round().astype(int).tolist())

    def _vector(self, term_id: int, period: int) -> NDArray[np.float32]:
        space = self.model.space(period, people_only=True)
        return space.vectors[np.searchsorted(space.term_ids, term_id)]


def _flattened(vectors: NDArray[np.float32]) -> NDArray[np.float64]:
    """The first two principal components, turned so that the first point is left and low."""
    left, spreads, _ = np.linalg.svd(vectors - vectors.mean(axis=0), full_matrices=False)
    plane = np.zeros((len(vectors), 2))
    plane[:, : len(spreads)] = (left * spreads)[:, :2]
    return plane * np.where(plane[0] > 0, -1, 1)
