"""Counts that say how sound a corpus is. Each is one streamed pass over a table."""

from collections import Counter
from collections.abc import Mapping
from functools import cached_property
from itertools import pairwise
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.dataset as ds

from dpe_spark.analyse.tables import CONTEXTS
from dpe_spark.ask.lake import Lake
from dpe_spark.ingest.tables import ARTICLES
from dpe_spark.link.tables import MENTIONS
from dpe_spark.periods import MONTHS_IN, period_label

NO_SECTION = "(no section)"
_SECTION = pc.coalesce(pc.field("section"), pc.scalar(NO_SECTION))


def table_of(rows: list[tuple[Any, ...]], **types: pa.DataType) -> pa.Table:
    """A table that has its columns even when it has no rows."""
    return pa.Table.from_pylist([dict(zip(types, r, strict=True)) for r in rows], pa.schema(types))


def _tally(dataset: ds.Dataset, keys: Mapping[str, pc.Expression]) -> Counter[tuple[Any, ...]]:
    counts = Counter[tuple[Any, ...]]()
    for batch in dataset.to_batches(dict(keys)):
        groups = pa.table(batch).group_by(list(keys)).aggregate([([], "count_all")])
        *key_columns, sizes = groups.to_pydict().values()
        counts.update(dict(zip(zip(*key_columns, strict=True), sizes, strict=True)))
    return counts


class Corpus:
    """Articles and rejects are the lake's latest; links and sections of people are the model's."""

    def __init__(self, lake: Lake) -> None:
        self._lake, self._model = lake, lake.model

    def period_of(self, month: int) -> str:
        length = self._model.period_length
        return period_label(month // MONTHS_IN[length], length)

    @cached_property
    def _articles(self) -> Counter[tuple[int, str]]:
        articles = self._model.store.dataset(ARTICLES, self._model.latest_ingest.id)
        return _tally(articles, {"month": pc.field("month"), "section": _SECTION})

    @cached_property
    def articles(self) -> pa.Table:
        """The articles of each period and section."""
        counts = Counter[tuple[str, str]]()
        for (month, section), count in self._articles.items():
            counts[self.period_of(month), section] += count
        rows = [(*key, count) for key, count in sorted(counts.items())]
        return table_of(rows, period=pa.string(), section=pa.string(), articles=pa.int64())

    @cached_property
    def months(self) -> list[int]:
        """Those with an article, in order."""
        return sorted({month for month, _ in self._articles})

    @cached_property
    def gaps(self) -> pa.Table:
        """Each run of months with no article."""
        rows = [
            (period_label(last + 1, "month"), period_label(resumed - 1, "month"), missing)
            for last, resumed in pairwise(self.months)
            if (missing := resumed - last - 1)
        ]
        return table_of(rows, first=pa.string(), last=pa.string(), months=pa.int64())

    @cached_property
    def rejects(self) -> pa.Table:
        """The records set aside, by reason and file."""
        rows = self._lake.rejects().group_by(["reason", "source"]).aggregate([([], "count_all")])
        rows = rows.rename_columns({"count_all": "records"})
        ties = [("reason", "ascending"), ("source", "ascending")]
        return rows.sort_by([("records", "descending"), *ties])

    @cached_property
    def _links(self) -> Counter[tuple[int, str, bool]]:
        mentions = self._model.store.dataset(MENTIONS, self._model.build("link").id)
        keys = {name: pc.field(name) for name in ("month", "rule")}
        return _tally(mentions, keys | {"linked": pc.field("person_id").is_valid()})

    @cached_property
    def link_rates(self) -> pa.Table:
        """The share of each period's names that were linked to a person."""
        found, linked = Counter[str](), Counter[str]()
        for (month, _, is_linked), count in self._links.items():
            found[self.period_of(month)] += count
            linked[self.period_of(month)] += count * is_linked
        rows = [(p, found[p], linked[p], linked[p] / found[p]) for p in sorted(found)]
        count = pa.int64()
        return table_of(rows, period=pa.string(), names=count, linked=count, share=pa.float64())

    @cached_property
    def link_rules(self) -> pa.Table:
        """How many names each rule linked, or left unlinked."""
        counts = Counter[tuple[str, bool]]()
        for (_, rule, is_linked), count in sorted(self._links.items()):
            counts[rule, is_linked] += count
        rows = [(*key, count, count / counts.total()) for key, count in counts.most_common()]
        return table_of(
            rows, rule=pa.string(), linked=pa.bool_(), names=pa.int64(), share=pa.float64()
        )

    @cached_property
    def main_sections(self) -> dict[tuple[str, str], str]:
        """By person id and period, the section with most articles about them."""
        contexts = self._model.store.dataset(CONTEXTS, self._model.build("analyse").id)
        keys = {name: pc.field(name) for name in ("term_id", "period")}
        counts = _tally(contexts, keys | {"section": _SECTION})
        ids, labels = self._model.vocabulary["person_id"].to_pylist(), self._model.periods
        largest_last = sorted(counts, key=lambda key: (counts[key], key))
        return {(ids[term], labels[period]): section for term, period, section in largest_last}
