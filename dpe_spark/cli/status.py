"""`dpe status`."""

from typing import Annotated

import typer

from dpe_spark.cli.app import DEFAULT_LAKE, Format, FormatOption, LakeOption, app
from dpe_spark.cli.opening import open_lake
from dpe_spark.cli.output import readable, show, show_json

# Bookkeeping that only the JSON form shows.
_INTERNAL_FACTS = {"record_builds", "period_numbers", "tasks"}


@app.command()
def status(
    lake: LakeOption = DEFAULT_LAKE,
    model: Annotated[str | None, typer.Option(metavar="NAME", help="Unset, all are shown.")] = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """Show what each model holds. As JSON: every run's counts, timings, settings and versions."""
    opened = open_lake(lake, model or "default").model

    import pyarrow as pa

    from dpe_spark.ask.model import Model
    from dpe_spark.lake.journal import FORMAT_VERSION

    store, journal = opened.store, opened.journal
    names = [model] if model else sorted({run.model for run in journal.runs})
    current = {name: Model(store, journal, name).run for name in names}
    if form is Format.JSON:
        show_json(
            {
                "lake": store.root,
                "format": FORMAT_VERSION,
                "articles": opened.latest_ingest.facts["articles"],
                "models": {name: run.model_dump(mode="json") for name, run in current.items()},
                "runs": [run.model_dump(mode="json") for run in journal.runs if run.model in names],
            }
        )
        return

    rows = []
    for name, run in current.items():
        is_current = run.builds["ingest"].id == opened.latest_ingest.id
        steps = {
            "run": {"finished": f"{run.finished:%Y-%m-%d %H:%M} UTC", "up_to_date": is_current}
        }
        steps |= {step: b.facts | {"seconds": b.seconds} for step, b in run.builds.items()}
        rows += [
            {
                "model": name,
                "step": step,
                "fact": fact.replace("_", " "),
                "value": readable(value, ",.5g"),
            }
            for step, facts in steps.items()
            for fact, value in facts.items()
            if fact not in _INTERNAL_FACTS and value not in ([], {}, None)
        ]
    show(pa.Table.from_pylist(rows), form)
