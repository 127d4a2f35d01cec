"""Gather an article's spans into appearances, and spread the decisions back over the spans."""

from collections.abc import Callable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dpe_spark.link.channels import APPEARANCES, KEPT_SPANS
from dpe_spark.link.columns import distinct, hashes, run_starts, with_columns
from dpe_spark.link.flow import Sent


def gather(articles: pa.Table, spans: pa.Table, block: Callable[[str], str]) -> Sent:
    """Appearances are numbered within this task, which is also the one that gets them back."""
    (names, name), (_, text), (_, rule) = (distinct(spans[c]) for c in ("name", "text", "rule"))
    keys = [spans["sex"].to_numpy(), rule, name, text, places(articles, spans)]
    order = pc.sort_indices(
        pa.table(keys, list("abcde")), [(key, "ascending") for key in "edcba"]
    ).to_numpy()
    begins = run_starts(*(key[order] for key in keys))
    first, appearance = order[begins], np.empty(len(order), np.int32)
    appearance[order] = np.cumsum(begins) - 1

    about = articles.take(keys[-1][first])
    appearances = with_columns(
        spans.take(first),
        appearance=appearance[first],
        mentions=np.bincount(appearance),
        block=hashes([block(name) for name in names])[name[first]],
        **{column: about[column] for column in ("month", "day", "section", "splits")},
    )
    return {APPEARANCES: appearances, KEPT_SPANS: with_columns(spans, appearance=appearance)}


def mentions(articles: pa.Table, spans: pa.Table, links: pa.Table) -> pa.Table:
    """The rows of MENTIONS. A span whose appearance has no link was no name after all."""
    link = pc.index_in(spans["appearance"], links["appearance"].combine_chunks())
    spans, links = spans.filter(link.is_valid()), links.take(link.drop_null())
    about = articles.take(places(articles, spans))
    rows = with_columns(
        spans,
        person_id=links["person_id"],
        rule=links["rule"],
        **{column: about[column] for column in ("article_id", "month", "section")},
    )
    # Sorting by ranks is several times quicker than by the strings.
    ranks = {
        "person": pc.rank(pc.unique(rows["person_id"])).take(distinct(rows["person_id"])[1]),
        "article": pc.rank(articles["article_id"]).take(places(articles, spans)),
        "start": rows["start"],
    }
    return rows.take(pc.sort_indices(pa.table(ranks), [(key, "ascending") for key in ranks]))


def places(articles: pa.Table, rows: pa.Table) -> np.typing.NDArray[np.int32]:
    """Where each row's article is in `articles`."""
    return np.asarray(pc.index_in(rows["article"], articles["article"].combine_chunks()))
