"""Settings of the link step."""

from dpe_spark.settings.section import Section


class Linking(Section):
    pass
