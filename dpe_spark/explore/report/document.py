"""Put the report together."""

import hashlib
from base64 import b64encode
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import PurePath
from typing import Any
from urllib.parse import urlsplit

import orjson
import pyarrow as pa

from dpe_spark.ask.model import Model
from dpe_spark.explore.layout import (
    PLOTLY_SCRIPT,
    STATIC,
    Column,
    Panel,
    render,
    security_policy,
)
from dpe_spark.explore.pages import changes, health
from dpe_spark.explore.pages.people import summary
from dpe_spark.explore.pages.role import role_panel
from dpe_spark.explore.report import evaluations, names
from dpe_spark.explore.views import Views
from dpe_spark.lake.journal import Facts

_PEOPLE = 3
_CHANGES = 20
_CHANGES_QUOTED = 5
_PASSAGES = 3


def report_html(
    views: Views, chosen: Sequence[str], answers: evaluations.AnswerFiles, *, with_passages: bool
) -> str:
    views.model.build("train")
    people = views.directory.people(chosen) or views.best_known(_PEOPLE)
    models = [views.model, *views.model.trained_alike()]
    tokens = next((model for model in models if not model.people_count), None)
    chapters = {
        "The corpus": [health.articles_panel(views), health.sections_panel(views)],
        "The people": list(names.census_panels(views)),
        "Neighbours": [names.against_tokens(views, person, tokens) for person in people],
        "Roles": [role_panel(views, person, None) for person in people],
        "The largest changes": list(_changes(views, with_passages)),
        "Evaluations": list(evaluations.panels(models, answers)),
        "How this was made": [_settings(views.model), _versions(views.model)],
    }
    scripts = [path.read_text("utf-8") for path in (PLOTLY_SCRIPT, STATIC / "charts.js")]
    return render(
        "report.html",
        lead=summary(views),
        run=views.model.run,
        with_passages=with_passages,
        chapters={title: panels for title, panels in chapters.items() if panels},
        style=(STATIC / "style.css").read_text("utf-8"),
        scripts=scripts,
        policy=security_policy(scripts=" ".join(map(_hash_source, scripts)), rest="'none'"),
    )


def _changes(views: Views, with_passages: bool) -> Iterator[Panel]:
    if not views.has("analyse"):
        return
    rows = views.lake.changes().slice(0, _CHANGES)
    yield changes.changes_panel(rows, rows, {})
    for row in rows.to_pylist()[:_CHANGES_QUOTED] if with_passages else ():
        person = views.directory.person(row["person_id"])
        quoted = changes.passages_panel(views, person, row["period"], None, _PASSAGES)
        yield replace(quoted, title=f"{person.name} in {row['period']}")


def _settings(model: Model) -> Panel:
    rows = pa.Table.from_pylist(list(_dotted(model.run.settings)))
    return Panel("", "Settings", "", rows, [Column("key", "Setting"), Column("value", "Value")])


def _dotted(settings: Facts, prefix: str = "") -> Iterator[dict[str, str]]:
    for key, value in settings.items():
        if isinstance(value, dict):
            yield from _dotted(value, f"{prefix}{key}.")
        elif value is not None:
            yield {"key": prefix + key, "value": orjson.dumps(_without_folder(value)).decode()}


def _without_folder(value: Any) -> Any:
    """A report is passed around, and a path or address can hold a user's name or a key."""
    is_address = isinstance(value, str) and (PurePath(value).is_absolute() or "://" in value)
    return PurePath(urlsplit(value).path).name if is_address else value


def _versions(model: Model) -> Panel:
    versions = model.run.versions
    rows = pa.table({"name": list(versions), "version": list(versions.values())})
    return Panel(
        "", "Versions", "", rows, [Column("name", "Package"), Column("version", "Version")]
    )


def _hash_source(script: str) -> str:
    return f"'sha256-{b64encode(hashlib.sha256(script.encode()).digest()).decode()}'"
