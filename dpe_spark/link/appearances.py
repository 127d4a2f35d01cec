"""Gather an article's spans into appearances, and spread the decisions back over the spans."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from dpe_spark.grouping import begins_run, totals
from dpe_spark.link.channels import APPEARANCES, KEPT_SPANS
from dpe_spark.link.columns import codes, places, with_columns
from dpe_spark.link.flow import Sent


def gather(articles: pa.Table, spans: pa.Table) -> Sent:
    """Appearances are numbered within this task, which is also the one that gets them back."""
    # In a fixed order, so that a task which Spark runs again gives the same numbers.
    spans = spans.sort_by([("article", "ascending"), ("start", "ascending")])
    article = places(articles, spans)
    keys = [codes(spans[column]) for column in ("name", "form", "sex", "rule", "article")]
    order = np.lexsort(keys)
    begins = begins_run(*(key[order] for key in keys))
    first, appearance = order[begins], np.empty(len(order), np.int32)
    appearance[order] = np.cumsum(begins) - 1

    about, counts = articles.take(article[first]), np.bincount(appearance)
    blocks = spans["block"].to_numpy()[first]
    appearances = with_columns(
        spans.take(first),
        appearance=appearance[first],
        mentions=counts,
        company=_company(article[first], blocks, counts),
        **{column: about[column] for column in ("month", "day", "section", "splits")},
    )
    return {APPEARANCES: appearances, KEPT_SPANS: with_columns(spans, appearance=appearance)}


def mentions(articles: pa.Table, spans: pa.Table, links: pa.Table) -> pa.Table:
    """The rows of MENTIONS. A span whose appearance has no link was no name after all."""
    link = pc.index_in(spans["appearance"], links["appearance"].combine_chunks())
    spans, links = spans.filter(link.is_valid()), links.take(link.drop_null())
    article = places(articles, spans)
    about = articles.take(article)
    rows = with_columns(
        spans,
        person_id=links["person_id"],
        rule=links["rule"],
        **{column: about[column] for column in ("article_id", "month", "section")},
    )
    # Sorting by ranks is several times quicker than by the strings.
    ranks = {
        "person": pc.rank(pc.unique(rows["person_id"])).take(codes(rows["person_id"])),
        "article": pc.rank(articles["article_id"]).take(article),
        "start": rows["start"],
    }
    return rows.take(pc.sort_indices(pa.table(ranks), [(key, "ascending") for key in ranks]))


def _company(
    article: NDArray[np.int32], block: NDArray[np.uint64], mentions: NDArray[np.intp]
) -> NDArray[np.uint64]:
    """For each appearance, the most mentioned block in its article but its own."""
    rows = pa.table({"article": article, "block": block, "mentions": mentions})
    order = [("article", "ascending"), ("mentions", "descending"), ("block", "ascending")]
    ranked = totals(rows, ["article", "block"], "mentions").sort_by(order)
    owners, blocks = (np.append(ranked[c].to_numpy(), np.uint8(0)) for c in ("article", "block"))
    best = np.searchsorted(owners[:-1], article)
    best += blocks[best] == block
    return np.where(owners[best] == article, blocks[best], 0)
