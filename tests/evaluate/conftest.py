import json

import pytest


@pytest.fixture
def evaluate(dpe, tmp_path):
    """Run a measure on the lake in `tmp_path`. Gives its rows, or the message that refused it."""

    def run(measure, *options, file=None):
        if file is not None:
            (tmp_path / "file").write_text(file)
            options = (tmp_path / "file", *options)
        code, output, errors = dpe(
            "evaluate", measure, *options, "--lake", tmp_path, "--format", "json"
        )
        assert code in (0, 2)
        return errors if code else json.loads(output)

    return run
