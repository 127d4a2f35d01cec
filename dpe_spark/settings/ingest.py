"""Settings of the ingest step."""

from dpe_spark.settings.section import Section


class Ingest(Section):
    pass
