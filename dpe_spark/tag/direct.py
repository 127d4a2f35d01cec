"""Tag texts that are in no lake, with any engine."""

from collections.abc import Sequence

import pyarrow as pa

from dpe_spark.settings.tag import Tagging
from dpe_spark.tag.fast import find_names
from dpe_spark.tag.fast.tagger import read_weights
from dpe_spark.tag.tables import TAGS
from dpe_spark.text.slices import bounded_slices
from dpe_spark.text.tokens import tokenise

_NAMES = pa.schema([TAGS.schema.field("starts"), TAGS.schema.field("ends")])


def tag_texts(texts: Sequence[str], tagging: Tagging) -> pa.Table:
    """The `starts` and `ends` of names, in a row for each text. `fast` starts no JVM."""
    if tagging.engine != "fast":
        return _tag_on_spark(texts, tagging)
    weights = read_weights(tagging.weights)
    parts = bounded_slices(pa.record_batch({"text": pa.array(texts, pa.large_string())}))
    names = [pa.record_batch(find_names(tokenise(part["text"]), weights)) for part in parts]
    return pa.Table.from_batches(names, _NAMES)


def _tag_on_spark(texts: Sequence[str], tagging: Tagging) -> pa.Table:
    from dpe_spark.ingest.texts import TextFrame
    from dpe_spark.lake.session import spark_session
    from dpe_spark.tag.engines import ENGINES

    numbered = [(str(number), text) for number, text in enumerate(texts)]
    frame = spark_session().createDataFrame(numbered, "text_hash string, text string")
    rows = ENGINES[tagging.engine].tag(TextFrame(frame), tagging).collect()
    rows.sort(key=lambda row: int(row.text_hash))
    return pa.Table.from_pylist([row.asDict() for row in rows], _NAMES)
