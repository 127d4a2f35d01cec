"""Run the steps that are out of date, and record the run."""

import logging
import time
import uuid
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from importlib import import_module
from importlib.metadata import distributions
from pathlib import Path

from dpe_spark import __version__
from dpe_spark.errors import InputError
from dpe_spark.ingest import plan as ingest
from dpe_spark.lake.context import StepContext
from dpe_spark.lake.journal import Build, Facts, Journal, Run, digest
from dpe_spark.lake.lock import writing
from dpe_spark.lake.progress import watched
from dpe_spark.lake.store import Store
from dpe_spark.settings import Settings
from dpe_spark.settings.choices import Choices, settings_from

log = logging.getLogger(__name__)

# Each step after ingest, with the settings that it reads. Its folder's `job.py` has
# `run(context)`, and `fingerprint(settings)` if a setting names a file whose contents matter.
STEP_SETTINGS = {
    "tag": ("tagging",),
    "link": ("linking",),
    "count": ("periods", "vocabulary", "counting"),
    "train": ("training",),
    "analyse": ("analysis",),
}
STEPS = ("ingest", *STEP_SETTINGS)
_KEPT_BY_THE_LAKE = ("timezone", "tagging")
_RECORDED_PACKAGES = ("pyspark", "delta-spark", "spark-nlp", "deltalake", "pyarrow", "numba")


def run_steps(
    lake: str | Path,
    inputs: Sequence[str] = (),
    choices: Choices | None = None,
    steps: Sequence[str] = STEPS,
    remove: Path | None = None,
) -> Run:
    """Bring some consecutive steps up to date. The ones before them must be so already."""
    choices = choices or {}
    model = settings_from(choices).name
    with writing(lake) as store:
        journal = Journal(store)
        settings = settings_from(_inherited(journal, model, steps[0]), choices)
        run = _Runner(store, journal, settings)
        failure = run.ingest(inputs, remove)
        try:
            if failure:
                raise failure
            for step in STEPS[1 : STEPS.index(steps[-1]) + 1]:
                run.step(step, may_build=step in steps)
        except InputError:
            run.record_ingest_alone()
            raise
        return run.record()


def _inherited(journal: Journal, model: str, first_step: str) -> Choices:
    """A lake keeps its tagger and time zone, and a model its overrides and its earlier steps."""
    inherited: Choices = {}
    earlier_steps = STEPS[1 : STEPS.index(first_step)]
    if earlier_steps and (last := journal.last_run(model=model, step=earlier_steps[-1])):
        inherited = {key: last.settings[key] for s in earlier_steps for key in STEP_SETTINGS[s]}
    if "linking" not in inherited and (last := journal.last_run(model=model, step="link")):
        inherited["linking"] = {"overrides": last.settings["linking"].get("overrides", "")}
    if last := journal.last_run():
        inherited |= {key: last.settings[key] for key in _KEPT_BY_THE_LAKE}
    return inherited


@dataclass
class _Runner:
    store: Store
    journal: Journal
    settings: Settings
    builds: dict[str, Build] = field(default_factory=dict)
    started: datetime = field(default_factory=lambda: datetime.now(UTC))

    def ingest(self, inputs: Sequence[str], remove: Path | None) -> InputError | None:
        """Files that cannot be read fail the run, once the others are safely stored."""
        last = self.journal.last_build("ingest")
        if not last and not inputs:
            raise InputError(f"{self.store.root} holds no articles yet. Name the files to read.")
        work = ingest.plan(self.store, last, self.settings, inputs, remove)
        if last and not work:
            if inputs:
                log.info("ingest: up to date")
            self.builds["ingest"] = last
            return ingest.failure(self.store, last, is_new=False)
        job = import_module("dpe_spark.ingest.job")
        build = self._build("ingest", uuid.uuid4().hex, lambda context: job.run(context, work))
        return ingest.failure(self.store, build, is_new=True)

    def step(self, step: str, *, may_build: bool) -> None:
        job = import_module(f"dpe_spark.{step}.job")
        key = digest(
            __version__,
            list(self.builds.values())[-1].id,
            self.settings.model_dump(mode="json", include=set(STEP_SETTINGS[step])),
            job.fingerprint(self.settings) if hasattr(job, "fingerprint") else None,
        )
        if build := self.journal.build(key):
            self.builds[step] = build
            if may_build:
                log.info("%s: up to date", step)
        elif may_build:
            self._report_changed_settings(step)
            self._build(step, key, job.run)
        else:
            raise InputError(
                f"The {step} step is out of date. Run `dpe {step}` or `dpe run`, with this model's "
                "settings."
            )

    def record(self) -> Run:
        settings, builds = self.settings.model_dump(mode="json"), self.builds
        final = list(builds.values())[-1]
        model = self.journal.last_run(model=self.settings.name, step="train")
        if model and final.step != "ingest" and model.builds.get(final.step) == final:
            # A single step that changed nothing leaves the model's later steps standing.
            later = [step for step in model.builds if step not in builds]
            settings |= {key: model.settings[key] for s in later for key in STEP_SETTINGS[s]}
            builds = model.builds
        last = self.journal.last_run()
        if last and (last.settings, last.builds) == (settings, builds):
            log.info("Nothing to do.")
            return last
        return self._add_run(settings, builds)

    def record_ingest_alone(self) -> None:
        """After bad input, users need the articles and rejects, and not the tagger that failed."""
        last, ingested = self.journal.last_run(), self.builds["ingest"]
        if not last or last.builds["ingest"] != ingested:
            tagging = (last.settings if last else Settings().model_dump(mode="json"))["tagging"]
            settings = self.settings.model_dump(mode="json") | {"tagging": tagging}
            self._add_run(settings, {"ingest": ingested})

    def _report_changed_settings(self, step: str) -> None:
        """A setting that is left out goes back to its default, which should surprise nobody."""
        if last := self.journal.last_run(model=self.settings.name, step=step):
            now = self.settings.model_dump(mode="json")
            for section in STEP_SETTINGS[step]:
                for key, value in now[section].items():
                    if (before := last.settings[section].get(key)) != value:
                        log.warning("%s.%s was %r, and is now %r", section, key, before, value)

    def _add_run(self, settings: Facts, builds: dict[str, Build]) -> Run:
        run = Run(
            model=self.settings.name,
            started=self.started,
            finished=datetime.now(UTC),
            settings=settings,
            builds=builds,
            versions=_versions(),
        )
        self.journal.add_run(run)
        return run

    def _build(self, step: str, key: str, work: Callable[[StepContext], Facts]) -> Build:
        log.info("%s: starting", step)
        build_id, began = uuid.uuid4().hex[:16], time.perf_counter()
        context = StepContext(
            self.store, self.journal, self.settings, dict(self.builds), build_id, key
        )
        with watched(step):
            facts = work(context)
            seconds = round(time.perf_counter() - began, 2)
            self.builds[step] = Build(step=step, id=build_id, key=key, facts=facts, seconds=seconds)
            self.journal.add_build(self.builds[step])
        log.info("%s: done in %.1f s", step, seconds)
        return self.builds[step]


def _versions() -> dict[str, str]:
    # A cluster's own PySpark is not an installed distribution.
    found = {name: d.version for name in _RECORDED_PACKAGES for d in distributions(name=name)}
    return {"dpe-spark": __version__, **found}
