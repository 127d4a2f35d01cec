"""Total what became of the files, and tell the user."""

import logging
from collections import Counter
from collections.abc import Collection

from dpe_spark.ingest.columns import Mapping, fold
from dpe_spark.ingest.reading import FileReport
from dpe_spark.lake.journal import Facts
from dpe_spark.settings.ingest import Ingest

log = logging.getLogger(__name__)

_MAPPINGS_SHOWN = 8


def summarise(reports: Collection[FileReport], settings: Ingest) -> Facts:
    """Nothing from a file that failed is counted, as nothing from it is used."""
    sound = [report for report in reports if not report.failure]
    stored = sum(report.stored for report in sound)
    rejected, mappings = Counter[str](), Counter[Mapping]()
    for report in sound:
        rejected.update(report.rejected)
        mappings.update(report.mappings)
    if sound:
        log.info(
            f"Read {stored + rejected.total():,} records from {len(sound):,} files: {stored:,} "
            f"stored, {rejected.total():,} set aside."
        )
    for reason, count in rejected.most_common():
        log.info(f"  {count:,} set aside: {reason}")
    _log_mappings(mappings, settings)
    return {
        "files_read": len(reports),
        "stored": stored,
        "rejected": dict(rejected),
        "files_failed": len(reports) - len(sound),
    }


def _log_mappings(mappings: Counter[Mapping], settings: Ingest) -> None:
    for mapping, count in mappings.most_common(_MAPPINGS_SHOWN):
        columns = {"id": "(made from the content)"} | dict(mapping)
        pairs = ", ".join(f"{role}={column}" for role, column in columns.items())
        log.info(f"  {count:,} read with the columns {pairs}")
    if more := len(list(mappings)[_MAPPINGS_SHOWN:]):
        log.info(f"  and others with {more:,} more choices of columns")
    used = {(f"{role}_column", fold(column)) for mapping in mappings for role, column in mapping}
    for key, chosen in settings:
        if used and key.endswith("_column") and chosen and (key, fold(chosen)) not in used:
            log.warning(f"No article has the column {chosen} that ingest.{key} names.")
