"""The package works away from its checkout."""

import os
import subprocess
import sys
from pathlib import Path

from tests.lakes import ROOT

UV = Path(sys.executable).with_name("uv")


def test_an_install_from_the_git_url_runs_the_job(tmp_path):
    def run(*command):
        environment = {key: value for key, value in os.environ.items() if "PYTHON" not in key}
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True)

    run(UV, "venv", "--python", sys.executable, "env")
    run(UV, "pip", "install", "--python", "env/bin/python", f"git+file://{ROOT}")
    run("env/bin/dpe", "sample", "dumps")
    run("env/bin/dpe", "run", "dumps")
    assert "Marta Kessling" in run("env/bin/dpe", "role", "Edwin Harrowgate", "--period", "2002")
