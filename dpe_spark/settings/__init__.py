"""One frozen, validated tree of settings, with a module for each step's sections."""

from dpe_spark.settings.tree import Settings

__all__ = ["Settings"]
