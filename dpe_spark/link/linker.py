"""The stages of linking, in order."""

from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from dpe_spark.link import appearances, paper, people
from dpe_spark.link.articles import Batch
from dpe_spark.link.channels import (
    APPEARANCES,
    ARTICLES,
    BEARERS,
    KEPT_SPANS,
    LINKS,
    QUESTIONS,
    SPANS,
    USES,
)
from dpe_spark.link.flow import Sent, Stage
from dpe_spark.link.rules import Rule


@dataclass(frozen=True)
class Linker:
    outputs = (ARTICLES, SPANS)

    def read(self, rows: pa.RecordBatch) -> Sent:
        batch = Batch(rows)
        return {ARTICLES: batch.notes(pa.repeat("", len(rows))), **paper.read(batch)}

    def stages(self) -> list[Stage]:
        return [
            Stage(self._gather, (ARTICLES, SPANS), (APPEARANCES, KEPT_SPANS)),
            Stage(self._identify, (APPEARANCES,), (LINKS, USES, QUESTIONS, BEARERS)),
            Stage(self._resolve, (QUESTIONS, BEARERS), (LINKS, USES)),
        ]

    def _gather(self, articles: pa.Table, spans: pa.Table) -> Sent:
        return appearances.gather(articles, spans, paper.block)

    def _identify(self, rows: pa.Table) -> Sent:
        settled, left = paper.identify(rows)
        return {**people.settle(settled, _forms), **left}

    def _resolve(self, questions: pa.Table, bearers: pa.Table) -> Sent:
        return people.settle(paper.resolve(questions, bearers), _forms)


def _forms(rows: pa.Table) -> pa.Array:
    return pc.if_else(pc.equal(rows["rule"], Rule.MONTH.value), None, rows["name"])
