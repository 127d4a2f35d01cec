"""The linking rules of Hennig and Wilson (2020), with nothing added."""

from collections import Counter, defaultdict

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dpe_spark.grouping import totals
from dpe_spark.link.articles import Batch
from dpe_spark.link.channels import BEARERS, QUESTIONS, SPANS
from dpe_spark.link.columns import among, hashes, mapped, where, with_columns
from dpe_spark.link.flow import Sent
from dpe_spark.link.rules import Rule

_TITLES = {"Mr", "Mrs", "Mr.", "Mrs."}


def read(batch: Batch) -> Sent:
    """A mention whose words are a subset of an earlier mention's joins the first such."""
    rows, starts, ends = batch.tags
    articles, places = batch.rows["text"].to_pylist(), np.column_stack(batch.tags).tolist()
    texts, names, rules = [articles[row][start:end] for row, start, end in places], [], []
    current, earlier = -1, dict[str, frozenset[str]]()
    for row, text in zip(rows.tolist(), texts, strict=True):
        if row != current:
            current, earlier = row, {}
        words = frozenset(text.split())
        name = next((name for name, held in earlier.items() if words <= held), None)
        rules.append(Rule.EARLIER_MENTION if name else Rule.EQUAL_NAME)
        if not name:
            earlier[name := " ".join(text.split())] = words
        names.append(name)
    spans = {"article": batch.keys[rows], "start": starts, "end": ends, "text": texts}
    reading = {"form": names, "name": names, "rule": rules, "sex": np.zeros_like(rows)}
    return {SPANS: pa.table(spans | reading | {"block": hashes(names)})}


def _is_short(name: str) -> bool:
    words = name.split()
    return len(words) == 1 or words[0] in _TITLES


def identify(appearances: pa.Table) -> pa.Table:
    """Equal names are one person."""
    return with_columns(appearances, person=appearances["name"])


def ask(rows: pa.Table) -> tuple[pa.Table, Sent]:
    """The appearances that are settled, and the questions that the others raise."""
    short = where(rows["name"], _is_short) & ~among(rows["rule"], [Rule.OVERRIDE, Rule.NO_PERSON])
    settled, questions = rows.filter(~short), rows.filter(short)
    asked = mapped(questions["name"], lambda name: name.split()[-1], pa.string())

    linked = settled.filter(settled["person"].is_valid())
    monthly = totals(linked, ["name", "person", "month"], "mentions")
    words = mapped(monthly["name"], lambda name: sorted(set(name.split())), pa.list_(pa.string()))
    bearers = with_columns(monthly.take(pc.list_parent_indices(words)), word=words.flatten())
    unused = dict.fromkeys(["day", "section", "sex", "articles"], pa.nulls(len(bearers)))
    return settled, {
        QUESTIONS: with_columns(questions, word=asked, block=hashes(asked)),
        BEARERS: with_columns(bearers, block=hashes(bearers["word"]), **unused),
    }


def resolve(questions: pa.Table, bearers: pa.Table) -> pa.Table:
    """A short name goes to the bearer with most mentions in its month and the one before."""
    bearers = bearers.filter(pc.is_in(bearers["word"], questions["word"].combine_chunks()))
    recent: defaultdict[tuple[str, int], Counter[str]] = defaultdict(Counter)
    columns = bearers.select(["word", "month", "person", "mentions"]).to_pydict().values()
    for word, month, person, mentions in zip(*columns, strict=True):
        recent[word, month][person] += mentions
        recent[word, month + 1][person] += mentions
    leaders = {key: max(sorted(counts), key=counts.__getitem__) for key, counts in recent.items()}

    asked = zip(questions["word"].to_pylist(), questions["month"].to_pylist(), strict=True)
    found = pa.array([leaders.get(key) for key in asked], pa.string())
    return with_columns(
        questions,
        person=pc.coalesce(found, questions["person"]),
        rule=pc.if_else(found.is_valid(), Rule.MONTH.value, questions["rule"]),
    )


def forms(rows: pa.Table) -> pa.Table:
    """A person has the one name, unless an override gave them more."""
    by_month = among(rows["rule"], [Rule.MONTH])
    form = pc.if_else(by_month, rows["person"], rows["name"])
    return with_columns(rows, form=form, in_full=rows["mentions"].to_numpy() * ~by_month)
