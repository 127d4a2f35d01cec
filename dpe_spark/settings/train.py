"""Settings of the train step."""

from dpe_spark.settings.section import Section


class Training(Section):
    pass
