"""The `fast` tagger: a small network, distilled from a transformer. It needs no JVM."""

import pyarrow as pa

from dpe_spark.tag.fast.tagger import load_tagger
from dpe_spark.tag.names import name_spans
from dpe_spark.text.tokens import Tokens


def find_names(tokens: Tokens, weights: bytes | None = None) -> dict[str, pa.ListArray]:
    """The `starts` and `ends` of each text's names, by the shipped weights unless given others."""
    return name_spans(tokens, load_tagger(weights).judge(tokens).labels)
