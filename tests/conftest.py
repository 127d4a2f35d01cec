import os

import pytest
from hypothesis import settings

from dpe_spark.cli import main

# Test data is tiny, so the JVM's optimising compiler would cost more than it saves.
os.environ.setdefault("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1")

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def spark():
    """The one session that every step run in this process uses."""
    from dpe_spark.lake.session import spark_session

    return spark_session()


@pytest.fixture
def dpe(capsys):
    """Run the command line in this process. Gives the exit code, output and errors."""

    def run(*arguments):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return stop.value.code, *capsys.readouterr()

    return run


@pytest.fixture(scope="session")
def sample_lake(spark, tmp_path_factory):
    """The invented newspaper after `dpe run` with the defaults. Shared: copy it to change it."""
    from dpe_spark.pipeline import run_steps
    from dpe_spark.sample.newspaper import write_newspaper

    folder = tmp_path_factory.mktemp("sample")
    write_newspaper(folder / "dumps")
    run_steps(folder / "lake", [str(folder / "dumps")])
    return folder / "lake"
