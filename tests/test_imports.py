"""Imports between the package's parts run one way, with the data."""

import ast
from pathlib import Path

PACKAGE = Path(__file__).parents[1] / "dpe_spark"
# Each part may import only those before it.
ORDER = [
    *("__version__", "errors", "defaults", "periods", "grouping", "lengths", "settings"),
    *("lake", "text", "ingest", "tag", "link", "count", "train", "analyse"),
    *("ask", "evaluate", "explore", "export", "sample", "download", "pipeline", "vacuum"),
    *("__init__", "cli", "__main__"),
]


def imported_parts(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import | ast.ImportFrom):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            names = ((prefix + alias.name).split(".") for alias in node.names)
            yield from (name[1] for name in names if name[0] == PACKAGE.name and name[1:])


def test_no_part_imports_a_later_one():
    for path in PACKAGE.rglob("*.py"):
        part = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        assert set(imported_parts(path)) <= set(ORDER[: ORDER.index(part) + 1]), path
