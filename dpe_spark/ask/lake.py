"""`open_lake`: the Python interface to a lake."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from dpe_spark.ask import changes, evidence, groups, namesakes, neighbours, people, roles
from dpe_spark.ask.model import Model
from dpe_spark.ask.names import find_person_id, find_person_term, find_term
from dpe_spark.defaults import ROLE_MENTIONS
from dpe_spark.errors import NotFoundError
from dpe_spark.ingest import stored
from dpe_spark.lake.journal import Journal
from dpe_spark.lake.store import Store

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix

    from dpe_spark.ask.census import Census

Period = str | int


def open_lake(path: str | Path, model: str = "default") -> Lake:
    """Open a lake as its last finished runs left it. Needs no JVM, and writes nothing."""
    store = Store(path)
    journal = Journal(store)
    if not journal.runs:
        raise NotFoundError(f"No run has finished in {store.root}. Is that the lake's path?")
    opened = Model(store, journal, model)
    # Articles and rejects belong to no model, so only a model asked for by name must exist.
    if model != "default":
        opened.build("ingest")
    return Lake(opened)


class Lake:
    """A lake's articles, and one of its models.

    A name is found whatever its case or accents, and a person's id serves as their name. What
    the lake does not hold raises `NotFoundError`, with suggestions.
    """

    def __init__(self, model: Model) -> None:
        self.model = model

    @property
    def periods(self) -> list[str]:
        """The labels of the periods that have vectors, in order."""
        return list(self.model.periods)

    @property
    def terms(self) -> list[str]:
        """The vocabulary, in matrix order."""
        return list(self.model.terms)

    def articles(self) -> pa.Table:
        """The current revision of every article, without its text."""
        return stored.articles(self.model.store, self.model.latest_ingest)

    def rejects(self) -> pa.Table:
        """The records that were set aside, with where they were and why."""
        return stored.rejects(self.model.store, self.model.latest_ingest)

    def ppmi(self, period: Period) -> csr_matrix:
        from dpe_spark.count.matrices import read_ppmi

        return read_ppmi(self.model.store, self.model.build("count"), self.model.period(period))

    def vector(self, term: str, period: Period) -> NDArray[np.float32]:
        """A person's or word's rows of U and V. There is none in a period that lacks the term."""
        return self.model.vector(find_term(self.model, term), self.model.period(period))

    def people(self, period: Period | None = None, top: int | None = None) -> pa.Table:
        """Everyone mentioned, or the `top` of them, most mentioned first."""
        return people.most_mentioned(self.model, self._period_or_all(period), top)

    def mentions(self, person: str | None = None, period: Period | None = None) -> pa.Table:
        """Each name in the text, whom it was linked to, and by which rule."""
        person_id = None if person is None else find_person_id(self.model, person)
        return people.mentions(self.model, person_id, self._period_or_all(period))

    def audit(self, person: str, period: Period | None = None) -> pa.Table:
        """A person's mentions, counted by written form, period, section and rule."""
        person_id = find_person_id(self.model, person)
        return people.audit(self.model, person_id, self._period_or_all(period))

    def neighbours(
        self, term: str, period: Period, top: int = 10, people_only: bool = False
    ) -> pa.Table:
        """The terms nearest to a person or word in one period, by cosine."""
        term_id = find_term(self.model, term)
        return neighbours.neighbours(
            self.model, term_id, self.model.period(period), top, people_only
        )

    def role(
        self,
        person: str | Sequence[str],
        period: Period | Sequence[Period],
        top: int = 3,
        min_mentions: int = ROLE_MENTIONS,
    ) -> pa.Table:
        """For every period, the people nearest to where this person stood in the given one.

        Several example holders take one period each, or one for them all.
        """
        names = [person] if isinstance(person, str) else person
        return roles.role(self.model, names, np.ravel(period).tolist(), top, min_mentions)

    def changes(self, person: str | None = None, period: Period | None = None) -> pa.Table:
        """Each person's coverage in a period against the one before, most notable first."""
        term_id = None if person is None else find_person_term(self.model, person)
        return changes.changes(self.model, term_id, self._period_or_all(period))

    def timeline(self, person: str) -> pa.Table:
        """A person's mentions in each period, marked as absent, debut or present."""
        return changes.timeline(self.model, find_person_term(self.model, person))

    def evidence(
        self, person: str, period: Period | None = None, word: str | None = None, top: int = 10
    ) -> pa.Table:
        """The passages that account for a period's change, or that tie the person to a word."""
        term_id = find_person_term(self.model, person)
        return evidence.evidence(self.model, term_id, self._period_or_all(period), word, top)

    def contrast(
        self,
        people_a: Iterable[str] | None = None,
        people_b: Iterable[str] | None = None,
        period: Period | None = None,
    ) -> pa.Table:
        """The words significantly commoner around one group. With no groups: she against he."""
        from dpe_spark.ask.contrast import contrast

        return contrast(self.model, people_a, people_b, self._period_or_all(period))

    def pronouns(self) -> pa.Table:
        """The pronoun that the articles use for each person, where that is clear."""
        return groups.pronouns(self.model)

    def namesakes(self, person: str | None = None) -> pa.Table:
        """The names that may be two people, with a row for each group of their articles."""
        person_id = None if person is None else find_person_id(self.model, person)
        return namesakes.namesakes(self.model, person_id)

    def census(self) -> Census:
        """The paper's census of names: `periods`, `distribution`, `surnames` and `words`."""
        from dpe_spark.ask.census import Census

        return Census(self.model)

    def _period_or_all(self, period: Period | None) -> int | None:
        return None if period is None else self.model.period(period)
