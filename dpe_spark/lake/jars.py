"""Fetch JVM libraries on first use, and add them to a Spark that is already running.

`--packages` would have to name them before anyone knows which steps are out of date.
"""

import logging
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from filelock import FileLock
from platformdirs import user_cache_path
from py4j.protocol import Py4JJavaError
from pyspark import SparkContext

from dpe_spark.errors import DpeError
from dpe_spark.lake.journal import digest

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Library:
    name: str
    known_class: str
    """If this is on the class path, the cluster or the user has supplied the library."""
    coordinates: tuple[str, ...]
    exclusions: tuple[str, ...] = ()


DELTA = Library("Delta Lake", "io.delta.tables.DeltaTable", ("io.delta:delta-spark_2.12:3.3.3",))
# The version is that of the Hadoop inside PySpark.
S3 = Library(
    "Hadoop S3A", "org.apache.hadoop.fs.s3a.S3AFileSystem", ("org.apache.hadoop:hadoop-aws:3.3.4",)
)


def add_library(context: SparkContext, library: Library) -> None:
    jvm: Any = context._jvm
    loader = jvm.Thread.currentThread().getContextClassLoader()
    if loader.getResource(library.known_class.replace(".", "/") + ".class"):
        return
    for jar in _cached_jars(context, library):
        loader.addURL(jvm.java.io.File(jar).toURI().toURL())
        # Local executors share the driver's class loader.
        if not context._jsc.sc().isLocal():
            context._jsc.addJar(jar)


def maven_mirror(settings: Path) -> str | None:
    """The address that stands in for Maven Central in a `settings.xml`, which Ivy ignores."""
    if not settings.is_file():
        return None
    for mirror in ElementTree.parse(settings).iterfind("{*}mirrors/{*}mirror"):
        mirrored = {name.strip() for name in mirror.findtext("{*}mirrorOf", "").split(",")}
        if mirrored & {"central", "*", "external:*"} and "!central" not in mirrored:
            return mirror.findtext("{*}url", "").strip()
    return None


def _cached_jars(context: SparkContext, library: Library) -> list[str]:
    """Resolving takes seconds and a network, so its result is kept."""
    folder = user_cache_path("dpe-spark", ensure_exists=True)
    listing = folder / f"jars-{digest(library.coordinates, library.exclusions)}.txt"
    with FileLock(folder / "jars.lock"):
        jars = listing.read_text().splitlines() if listing.exists() else []
        if not jars or not all(Path(jar).exists() for jar in jars):
            jars = _resolve(context, library)
            listing.write_text("\n".join(jars))
    return jars


def _resolve(context: SparkContext, library: Library) -> list[str]:
    log.info("Fetching %s's jars (first use only)", library.name)
    jvm: Any = context._jvm
    conf = context.getConf()
    mirror = os.environ.get("DEFAULT_ARTIFACT_REPOSITORY") or maven_mirror(
        Path.home() / ".m2" / "settings.xml"
    )
    try:
        jars = jvm.org.apache.spark.util.DependencyUtils.resolveMavenDependencies(
            True,
            ",".join(library.exclusions),
            ",".join(library.coordinates),
            ",".join(filter(None, [conf.get("spark.jars.repositories"), mirror])),
            conf.get("spark.jars.ivy", ""),
            jvm.scala.Option.apply(conf.get("spark.jars.ivySettings")),
        )
    except Py4JJavaError as error:
        raise DpeError(
            f"Cannot fetch {library.name}'s jars: {error.java_exception.getMessage()}\n"
            "To use a Maven mirror, name it in ~/.m2/settings.xml or DEFAULT_ARTIFACT_REPOSITORY."
        ) from None
    return list(jvm.scala.collection.JavaConverters.seqAsJavaList(jars))
