"""Link in this process, with no JVM."""

from collections.abc import Iterable
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from dpe_spark.errors import InputError
from dpe_spark.link import appearances, people
from dpe_spark.link.articles import TAGGED
from dpe_spark.link.channels import ARTICLES, FINAL_OMISSIONS, KEPT_SPANS, LINKS, USES
from dpe_spark.link.columns import with_columns
from dpe_spark.link.flow import run_here
from dpe_spark.link.linker import Linker
from dpe_spark.link.tables import MENTIONS, OMISSIONS
from dpe_spark.tag.fast import find_names
from dpe_spark.text.slices import bounded_slices
from dpe_spark.text.tokens import tokenise


@dataclass(frozen=True)
class Mention:
    """`text[start:end]` names `person`, or is left unlinked, for the reason in `rule`."""

    start: int
    end: int
    text: str
    person: str | None
    rule: str


@dataclass(frozen=True)
class Linked:
    """What the link step would write. `mentions` also has each one's display name, `person`."""

    mentions: pa.Table
    people: pa.Table
    omissions: pa.Table


def find_people(texts: Iterable[str]) -> list[list[Mention]]:
    """Tag and link texts as articles of one day. Gives each text's mentions, in order."""
    listed = list(texts)
    if isinstance(texts, str) or not all(isinstance(text, str) for text in listed):
        raise InputError("find_people takes a list of strings, one for each article.")
    # Half of a surrogate pair cannot be stored, and a question mark keeps the offsets.
    column = pa.array([text.encode(errors="replace") for text in listed], pa.large_string())
    rows = [{"id": str(number), "month": 0, "day": 0} for number in range(len(listed))]
    articles = with_columns(pa.Table.from_pylist(rows, TAGGED), text=column)

    # Whoever passes a text twice expects an answer twice.
    mentions = link_here(tag_here(articles), Linker(omit_repeats=False)).mentions.sort_by("start")
    found: list[list[Mention]] = [[] for _ in listed]
    for row in mentions.select(["article_id", *Mention.__annotations__]).to_pylist():
        found[int(row.pop("article_id"))].append(Mention(**row))
    return found


def tag_here(articles: pa.Table) -> pa.Table:
    """Set the `starts` and `ends` of the articles' names, by the fast tagger."""
    parts = [
        with_columns(pa.table(rows), **find_names(tokenise(rows["text"])))
        for batch in articles.to_batches()
        for rows in bounded_slices(batch)
    ]
    tagged = [part.select(TAGGED.names).cast(TAGGED) for part in parts]
    return pa.concat_tables([TAGGED.empty_table(), *tagged])


def link_here(articles: pa.Table, linker: Linker) -> Linked:
    """Link articles that have the columns of TAGGED."""
    read = (sent for batch in articles.to_batches() for sent in linker.read(batch))
    receive = run_here(read, linker.stages())
    everyone = people.people(receive(USES))
    mentions = appearances.mentions(receive(ARTICLES), receive(KEPT_SPANS), receive(LINKS))
    place = pc.index_in(mentions["person_id"], everyone["person_id"].combine_chunks())
    return Linked(
        with_columns(mentions.select(MENTIONS.schema.names), person=everyone["person"].take(place)),
        everyone,
        receive(FINAL_OMISSIONS).select(OMISSIONS.schema.names),
    )
