"""The link step on Spark."""

from collections import Counter
from contextlib import closing

import pyarrow as pa
import pyarrow.compute as pc

from dpe_spark.lake.context import StepContext
from dpe_spark.lake.frames import task_count
from dpe_spark.lake.journal import Facts
from dpe_spark.lake.parcels import Batches, unwrap
from dpe_spark.lake.task_files import TaskFiles
from dpe_spark.link import appearances, people
from dpe_spark.link.channels import ARTICLES, FINAL_OMISSIONS, KEPT_SPANS, LINKS, USES
from dpe_spark.link.linker import READ, Linker
from dpe_spark.link.overrides import read_overrides
from dpe_spark.link.rules import Omission
from dpe_spark.link.spark_flow import SparkFlow
from dpe_spark.link.stored_readings import read_articles
from dpe_spark.link.tables import MENTIONS, OMISSIONS, PEOPLE
from dpe_spark.settings import Settings

# About 750,000 mentions and two million sentences.
_CHARACTERS_PER_TASK = 250_000_000
_RESULTS = (ARTICLES, KEPT_SPANS, LINKS, USES, FINAL_OMISSIONS)


def fingerprint(settings: Settings) -> str:
    return read_overrides(settings.linking.overrides).model_dump_json()


def run(context: StepContext) -> Facts:
    settings = context.settings.linking
    if settings.rules == "none":
        return {"mentions": 0, "linked": 0, "people": 0}
    linker = Linker(settings, read_overrides(settings.overrides))
    tasks = _task_count(context)
    parcels, articles_read = read_articles(context, linker, tasks)
    with closing(SparkFlow(tasks, READ, parcels)) as flow:
        for stage in linker.stages():
            flow.run(stage)
        tallies, by_rule = zip(*context.write_in_tasks(flow.deliver(_RESULTS), _write), strict=True)
    return {
        "articles_read": articles_read,
        "tasks": tasks,
        **{fact: sum(tally[fact] for tally in tallies) for fact in tallies[0]},
        "mentions_by_rule": dict(sorted(sum(by_rule, Counter[str]()).items())),
    }


def _task_count(context: StepContext) -> int:
    """Stored readings are addressed to tasks, so the last number holds until it is outgrown."""
    characters = context.builds["ingest"].facts["characters"]
    earlier = (build.facts.get("tasks", 0) for build in reversed(context.journal.builds))
    if (last := next(filter(None, earlier), 0)) * _CHARACTERS_PER_TASK >= characters:
        return last
    return 1 << (task_count(context.spark, characters, _CHARACTERS_PER_TASK) - 1).bit_length()


def _write(parcels: Batches, files: TaskFiles) -> tuple[dict[str, int], Counter[str]]:
    """Write a task's share of the tables. Gives its counts, and its mentions by rule."""
    articles, spans, links, uses, omissions = unwrap(parcels, _RESULTS)
    mentions, persons = appearances.mentions(articles, spans, links), people.people(uses)
    for table, rows in ((MENTIONS, mentions), (PEOPLE, persons), (OMISSIONS, omissions)):
        files.write(table, [rows])

    duplicates, repeated, credits = (
        omissions.filter(pc.field("reason") == reason.value)
        for reason in (Omission.DUPLICATE, Omission.REPEATED, Omission.CREDIT)
    )
    tally = {
        "mentions": len(mentions),
        "linked": len(mentions) - mentions["person_id"].null_count,
        "people": len(persons),
        "duplicate_articles": len(duplicates["article_id"].unique()),
        "duplicate_characters": _characters(duplicates),
        "repeated_passages": len(repeated),
        "repeated_characters": _characters(repeated),
        "credits": len(credits),
    }
    rules = mentions["rule"].value_counts().to_pylist()
    return tally, Counter({rule["values"]: rule["counts"] for rule in rules})


def _characters(omissions: pa.Table) -> int:
    return pc.sum(pc.subtract(omissions["end"], omissions["start"]), min_count=0).as_py()
