"""The commands that score a lake's models side by side."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from dpe_spark.cli.app import DEFAULT_LAKE, Format, FormatOption, LakeOption, evaluate
from dpe_spark.cli.output import note, show
from dpe_spark.defaults import (
    CAREER_MENTIONS,
    ROLE_MENTIONS,
    SECTION_MENTIONS,
    SECTION_SEEDS,
    SECTION_SHARE,
)

if TYPE_CHECKING:
    from dpe_spark.evaluate.lineup import Lineup
    from dpe_spark.evaluate.sheets import Post

Models = Annotated[
    list[str] | None,
    typer.Option("--model", metavar="NAME", help="A model to score. Repeat it to compare several."),
]
MinMentions = Annotated[int, typer.Option(min=1, help="That a person needs in a period.")]


@evaluate.command()
def roles(
    file: Annotated[Path, typer.Argument(help="A table of role, person, start and end.")],
    min_mentions: MinMentions = ROLE_MENTIONS,
    min_days: Annotated[
        int | None, typer.Option(min=1, help="In office, in a period. Unset, 5 for each month.")
    ] = None,
    by_role: Annotated[bool, typer.Option("--by-role", help="Score each office apart.")] = False,
    lake: LakeOption = DEFAULT_LAKE,
    models: Models = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """Score how well an office is followed from one period to another."""
    from dpe_spark.evaluate.roles import score_roles

    posts = _posts(file, "role", "person", "start", "end")
    show(score_roles(_lineup(lake, models), posts, min_mentions, min_days, by_role=by_role), form)


@evaluate.command()
def sections(
    min_mentions: MinMentions = SECTION_MENTIONS,
    min_share: Annotated[
        float, typer.Option(min=0, max=1, help="Of those mentions, that one section must hold.")
    ] = SECTION_SHARE,
    clusters: Annotated[
        list[int] | None, typer.Option(min=2, help="Repeat it for several. Unset: 10, 15, 20, 25.")
    ] = None,
    seeds: Annotated[int, typer.Option(min=1, help="Clusterings to average.")] = SECTION_SEEDS,
    lake: LakeOption = DEFAULT_LAKE,
    models: Models = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """Score how well people cluster by the section that writes about them."""
    from dpe_spark.evaluate.sections import Thresholds, score_sections

    thresholds = Thresholds(min_mentions, min_share, clusters or Thresholds.clusters, seeds)
    show(score_sections(_lineup(lake, models), thresholds), form)


@evaluate.command()
def careers(
    file: Annotated[Path, typer.Argument(help="A table of person and start.")],
    min_mentions: MinMentions = CAREER_MENTIONS,
    lake: LakeOption = DEFAULT_LAKE,
    models: Models = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """Score how often a person changes most when they take up a new job."""
    from dpe_spark.evaluate.careers import score_careers

    posts = _posts(file, "person", "start")
    show(score_careers(_lineup(lake, models), posts, min_mentions), form)


@evaluate.command()
def similarity(
    file: Annotated[Path, typer.Argument(help="Lines of two words and a rating.")],
    period: Annotated[str | None, typer.Option(help="Unset, the mean of all periods.")] = None,
    lake: LakeOption = DEFAULT_LAKE,
    models: Models = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """Score how well cosines agree with ratings of word pairs."""
    from dpe_spark.evaluate.similarity import read_pairs, score_similarity

    pairs = read_pairs(file)
    show(score_similarity(_lineup(lake, models), pairs, period), form)


def _lineup(lake: str, models: list[str] | None) -> Lineup:
    from dpe_spark.evaluate.lineup import open_lineup

    return open_lineup(lake, models or ["default"])


def _posts(file: Path, *columns: str) -> list[Post]:
    from dpe_spark.evaluate.sheets import read_posts

    posts, undated = read_posts(file, columns)
    if undated:
        note(f"Left out {undated:,} of {len(posts) + undated:,} rows, which have no start date.")
    return posts
