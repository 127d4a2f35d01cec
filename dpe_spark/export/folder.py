"""Export into a folder, whole or not at all."""

from pathlib import Path
from tempfile import TemporaryDirectory

from dpe_spark.ask.model import Model
from dpe_spark.errors import InputError
from dpe_spark.export.parquet import write_parquet
from dpe_spark.export.vectors import write_factors, write_word2vec

_WRITERS = {"word2vec": write_word2vec, "parquet": write_parquet, "npz": write_factors}


def export(model: Model, layout: str, folder: Path) -> list[Path]:
    """The folder must be new or empty: a file left by another model would pass for this one's."""
    model.build("train")
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} is not an empty folder. Choose a new one for --out.")
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".unfinished-", dir=folder) as unfinished:
        _WRITERS[layout](model, Path(unfinished))
        return [path.rename(folder / path.name) for path in sorted(Path(unfinished).iterdir())]
