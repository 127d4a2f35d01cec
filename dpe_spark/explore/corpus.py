"""Counts that say how sound a corpus is. Each is one streamed pass over a table."""

from functools import cached_property
from itertools import pairwise

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.dataset as ds

from dpe_spark.analyse.tables import CONTEXTS
from dpe_spark.ask.model import Model
from dpe_spark.explore.tables import table_of
from dpe_spark.grouping import run_starts, totals
from dpe_spark.ingest.stored import rejects
from dpe_spark.ingest.tables import ARTICLES
from dpe_spark.lake.row_groups import RowGroup, counts, scan, summed
from dpe_spark.link.tables import MENTIONS
from dpe_spark.periods import period_label

NO_SECTION = "(no section)"


class Corpus:
    """Articles and rejects are the lake's latest; links and sections of people are the model's."""

    def __init__(self, model: Model) -> None:
        self._model = model

    @cached_property
    def _articles(self) -> pa.Table:
        articles = self._model.store.dataset(ARTICLES, self._model.latest_ingest.id)
        return self._with_period(_by_section(articles, "month"))

    @cached_property
    def articles(self) -> pa.Table:
        """The articles of each period and section."""
        return summed(self._articles, "period", "section").rename_columns({"count": "articles"})

    @cached_property
    def months(self) -> list[int]:
        """Those with an article, in order."""
        return sorted(self._articles["month"].unique().to_pylist())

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
        found = rejects(self._model.store, self._model.latest_ingest, with_records=False)
        rows = counts(found.select(["reason", "source"])).rename_columns({"count": "records"})
        ties = [("reason", "ascending"), ("source", "ascending")]
        return rows.sort_by([("records", "descending"), *ties])

    @cached_property
    def _links(self) -> pa.Table:
        def tally(rows: pa.Table) -> pa.Table:
            linked = rows["person_id"].is_valid()
            return counts(rows.select(["month", "rule"]).append_column("linked", linked))

        mentions = self._model.store.dataset(MENTIONS, self._model.build("link").id)
        parts = scan(
            mentions, lambda group: tally(group.read("month", "rule", "person_id", encoded=True))
        )
        return self._with_period(pa.concat_tables([tally(MENTIONS.schema.empty_table()), *parts]))

    @cached_property
    def link_rates(self) -> pa.Table:
        """The share of each period's names that were linked to a person."""
        periods, names = self._links["period"], self._links["count"]
        linked = pc.if_else(self._links["linked"], names, 0)
        rows = pa.table({"period": periods, "names": names, "linked": linked})
        rows = totals(rows, ["period"], "names", "linked").sort_by("period")
        return rows.append_column("share", [rows["linked"].to_numpy() / rows["names"].to_numpy()])

    @cached_property
    def link_rules(self) -> pa.Table:
        """How many names each rule linked, or left unlinked."""
        rows = summed(self._links, "rule", "linked").rename_columns({"count": "names"})
        names = rows["names"].to_numpy()
        return rows.append_column("share", [names / names.sum()]).sort_by([("names", "descending")])

    @cached_property
    def main_sections(self) -> dict[tuple[str, str], str]:
        """By person id and period, the section with most articles about them."""
        contexts = self._model.store.dataset(CONTEXTS, self._model.build("analyse").id)
        rows = _by_section(contexts, "term_id", "period")
        rows = rows.sort_by([(c, "descending") for c in ("term_id", "period", "count", "section")])
        rows = rows.take(run_starts(rows["term_id"].to_numpy(), rows["period"].to_numpy()))
        ids = self._model.vocabulary["person_id"].take(rows["term_id"]).to_pylist()
        labels = pa.array(self._model.periods).take(rows["period"]).to_pylist()
        return dict(zip(zip(ids, labels, strict=True), rows["section"].to_pylist(), strict=True))

    def _with_period(self, rows: pa.Table) -> pa.Table:
        return rows.append_column("period", self._model.period_labels(rows["month"]))


def _by_section(dataset: ds.Dataset, *keys: str) -> pa.Table:
    """The `count` of rows for each section and value of the keys."""
    columns = [*keys, "section"]

    def tally(group: RowGroup) -> pa.Table:
        return counts(group.read(*columns, encoded=True))

    nothing = counts(dataset.schema.empty_table().select(columns))
    rows = pa.concat_tables([nothing, *scan(dataset, tally)])
    sections = rows["section"].fill_null(NO_SECTION)
    return summed(rows.drop_columns("section").append_column("section", sections), *columns)
