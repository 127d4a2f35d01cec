"""The stages of linking, in order. Spark and `find_people` run the same ones."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from types import ModuleType

import pyarrow as pa

from dpe_spark.link import appearances, evidence, paper, people, reading, repeats
from dpe_spark.link.articles import Batch
from dpe_spark.link.channels import (
    APPEARANCES,
    ARTICLES,
    BEARERS,
    CAPITALS,
    ECHOES,
    FINAL_OMISSIONS,
    KEPT_SPANS,
    LINKS,
    OMITTED,
    PASSAGES,
    QUESTIONS,
    SPANS,
    USES,
)
from dpe_spark.link.flow import Sent, Stage
from dpe_spark.link.overrides import Overrides
from dpe_spark.settings.link import Linking
from dpe_spark.text.slices import bounded_slices

READ = (ARTICLES, SPANS, CAPITALS, PASSAGES, OMITTED, ECHOES)
"""The channels that reading the texts may feed."""


@dataclass(frozen=True)
class Linker:
    settings: Linking = field(default_factory=Linking)
    overrides: Overrides = field(default_factory=Overrides)
    omit_repeats: bool = True

    def read(self, articles: pa.RecordBatch) -> Iterator[Sent]:
        """The one look at a batch of TAGGED articles."""
        for rows in bounded_slices(articles):
            batch = Batch(rows)
            found = paper.read(batch) if self._by_paper else reading.read(batch)
            yield {ARTICLES: batch.notes(self.overrides.splits_of(rows)), **found}

    def reading_identity(self) -> object:
        """The settings that `read` depends on."""
        return self.settings.rules, self.overrides.model_dump(mode="json", include={"split"})

    def stages(self) -> list[Stage]:
        compare = Stage(partial(repeats.compare, self.settings), (PASSAGES,), (OMITTED, ECHOES))
        return [
            *([compare] if self.omit_repeats and not self._by_paper else []),
            Stage(
                self._gather,
                (ARTICLES, SPANS, OMITTED, ECHOES),
                (APPEARANCES, KEPT_SPANS, FINAL_OMISSIONS),
            ),
            Stage(self._identify, (APPEARANCES, CAPITALS), (LINKS, USES, QUESTIONS, BEARERS)),
            Stage(self._resolve, (QUESTIONS, BEARERS, CAPITALS), (LINKS, USES)),
        ]

    @property
    def _by_paper(self) -> bool:
        return self.settings.rules == "paper"

    @property
    def _rules(self) -> ModuleType:
        return paper if self._by_paper else evidence

    def _gather(
        self, articles: pa.Table, spans: pa.Table, omitted: pa.Table, echoes: pa.Table
    ) -> Sent:
        omissions = repeats.omissions(articles, omitted, echoes)
        spans = repeats.outside(articles, spans, omissions)
        return {FINAL_OMISSIONS: omissions, **appearances.gather(articles, spans)}

    def _identify(self, rows: pa.Table, capitals: pa.Table) -> Sent:
        if self._by_paper:
            rows = paper.identify(rows)
        else:
            rows = evidence.identify(self.settings, rows, capitals)
        settled, asked = self._rules.ask(self.overrides.correct(rows))
        return {**self._settle(settled), **asked}

    def _resolve(self, questions: pa.Table, bearers: pa.Table, capitals: pa.Table) -> Sent:
        if self._by_paper:
            return self._settle(paper.resolve(questions, bearers))
        return self._settle(evidence.resolve(self.settings, questions, bearers, capitals))

    def _settle(self, rows: pa.Table) -> Sent:
        return people.settle(self.overrides.label(self._rules.forms(rows)))
