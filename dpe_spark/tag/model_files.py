"""Find the transformer that the settings name, and convert it once for Spark NLP."""

import json
import logging
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import xxhash
from platformdirs import user_cache_path

from dpe_spark.errors import InputError
from dpe_spark.lake.journal import digest
from dpe_spark.settings.tag import Tagging

log = logging.getLogger(__name__)

_CHECKPOINT_FILES = ["config.json", "vocab.txt", "model.safetensors"]
# Raise it whenever the conversion, or the passages that the model is given, change its answers.
_CONVERSION_VERSION = 1


def is_saved_pipeline(model: str) -> bool:
    return "://" in model or Path(model, "stages").is_dir()


def model_identity(tagging: Tagging) -> str:
    """A digest of the weights. A remote model goes by its name, so that this needs no network."""
    folder, contents = Path(tagging.model), xxhash.xxh3_64()
    if folder.is_dir():
        files = [folder / name for name in _CHECKPOINT_FILES]
        for path in sorted(folder.rglob("*")) if is_saved_pipeline(tagging.model) else files:
            if path.is_file():
                contents.update(path.read_bytes())
    else:
        contents.update(tagging.model.encode())
    return digest(contents.hexdigest(), tagging.gpu, _CONVERSION_VERSION)


def converted_model(tagging: Tagging) -> Path:
    """A folder that `BertForTokenClassification.loadSavedModel` reads."""
    cache = user_cache_path("dpe-spark", ensure_exists=True)
    target = cache / f"model-{model_identity(tagging)}"
    if not target.exists():
        log.info("Fetching and converting %s (first use only)", tagging.model)
        with TemporaryDirectory(dir=cache) as scratch:
            _convert(checkpoint_folder(tagging.model), Path(scratch, "model"), tagging)
            # Another process may have finished the same conversion meanwhile.
            if not target.exists():
                Path(scratch, "model").rename(target)
    return target


def is_cased(folder: Path) -> bool:
    pieces = (folder / "assets" / "vocab.txt").read_text(encoding="utf-8").split("\n")
    return any(piece.istitle() and piece.isascii() for piece in pieces)


def checkpoint_folder(model: str) -> Path:
    if Path(model).is_dir():
        return Path(model)
    from huggingface_hub import snapshot_download

    name, _, revision = model.partition("@")
    try:
        return Path(
            snapshot_download(name, revision=revision or None, allow_patterns=_CHECKPOINT_FILES)
        )
    except Exception as error:  # the hub's client raises its own, its transport's and ValueError
        raise InputError(
            f"tagging.model {model!r} is not a folder, and Hugging Face did not supply it: "
            + str(error).strip().partition("\n")[0]
        ) from None


def _convert(checkpoint: Path, target: Path, tagging: Tagging) -> None:
    import onnx
    from safetensors.numpy import load_file

    from dpe_spark.tag.bert_graph import ARCHITECTURES, token_classifier

    advice = (
        "tagging.model takes a BERT or DistilBERT token classifier. Import any other model "
        "into Spark NLP, save it as a pipeline, and name that folder."
    )
    if missing := [name for name in _CHECKPOINT_FILES if not (checkpoint / name).is_file()]:
        raise InputError(f"{tagging.model} has no {' or '.join(missing)}. {advice}")
    config = json.loads((checkpoint / "config.json").read_bytes())
    weights = load_file(checkpoint / "model.safetensors")
    family = ARCHITECTURES.get(config.get("model_type"))
    if not family or config[family.activation_key] != "gelu" or "classifier.weight" not in weights:
        raise InputError(f"{tagging.model} is of another kind. {advice}")

    (target / "assets").mkdir(parents=True)
    onnx.save(token_classifier(config, weights, quantise=not tagging.gpu), target / "model.onnx")
    shutil.copyfile(checkpoint / "vocab.txt", target / "assets" / "vocab.txt")
    labels = [config["id2label"][number] for number in sorted(config["id2label"], key=int)]
    (target / "assets" / "labels.txt").write_text("\n".join(labels), encoding="utf-8")
