"""The report's evaluations: clustering by section, and those for which the user gave answers."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa

from dpe_spark.ask.model import Model
from dpe_spark.errors import InputError
from dpe_spark.evaluate.careers import score_careers
from dpe_spark.evaluate.lineup import Lineup
from dpe_spark.evaluate.roles import score_roles
from dpe_spark.evaluate.sections import Thresholds, score_sections
from dpe_spark.evaluate.sheets import read_posts
from dpe_spark.evaluate.similarity import read_pairs, score_similarity
from dpe_spark.explore.layout import Column, Panel
from dpe_spark.explore.pages.parts import counted


@dataclass(frozen=True)
class AnswerFiles:
    roles: Path | None = None
    careers: Path | None = None
    similarity: Path | None = None


def panels(models: list[Model], answers: AnswerFiles) -> Iterator[Panel]:
    lineup = Lineup(models)
    if answers.roles:
        posts, undated = read_posts(answers.roles, ("role", "person", "start", "end"))
        note = (
            "Given an office’s holder in one period, is the nearest person in another its holder?"
        )
        yield _scores("Roles", note + _left_out(undated), score_roles(lineup, posts))
    if answers.careers:
        posts, undated = read_posts(answers.careers, ("person", "start"))
        note = "Does a person’s largest change fall in the period when they took up a new job?"
        yield _scores("Careers", note + _left_out(undated), score_careers(lineup, posts))
    if answers.similarity:
        note = "Do cosines rank pairs of words as the ratings do?"
        rows = score_similarity(lineup, read_pairs(answers.similarity))
        yield _scores("Word similarity", note, rows)
    note = (
        "Do people cluster by the section that writes about them? Normalised mutual information "
        "runs from 0 to 1, and is given for each number of clusters."
    )
    try:
        yield _scores("Sections", note, score_sections(lineup, Thresholds()))
    except InputError as error:
        yield Panel("", "Sections", note, pa.table({}), if_empty=str(error))


def _left_out(undated: int) -> str:
    return f" Left out, with no start date: {counted(undated, 'row')}." if undated else ""


def _scores(title: str, note: str, rows: pa.Table) -> Panel:
    return Panel("", title, note, rows, list(map(_column, rows.schema)))


def _column(field: pa.Field) -> Column:
    words = field.name.capitalize().split("_")
    heading = " ".join(word.upper() if word.lower() in ("nmi", "mrr") else word for word in words)
    if pa.types.is_floating(field.type):
        return Column(field.name, heading, ".3f")
    return Column(field.name, heading, "," if pa.types.is_integer(field.type) else "")
