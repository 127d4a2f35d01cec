"""Settings of the analyse step."""

from dpe_spark.settings.section import Section


class Analysis(Section):
    pass
