"""A batch of tagged articles, as the linker reads it."""

from dataclasses import dataclass
from datetime import date
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from dpe_spark.link.columns import hashes

EPOCH = date(1970, 1, 1)

# What the linker is given for each article.
TAGGED = pa.schema(
    {
        "id": pa.string(),
        "month": pa.int32(),
        "day": pa.int32(),
        "section": pa.string(),
        "text": pa.string(),
        "starts": pa.list_(pa.int32()),
        "ends": pa.list_(pa.int32()),
    }
)


def day_number(day: date) -> int:
    """A date as the column `day` holds it."""
    return (day - EPOCH).days


@dataclass(frozen=True)
class Batch:
    rows: pa.RecordBatch
    """With the columns of TAGGED."""

    @cached_property
    def keys(self) -> NDArray[np.uint64]:
        return hashes(self.rows["id"])

    @cached_property
    def tags(self) -> tuple[NDArray[np.int64], NDArray[np.int32], NDArray[np.int32]]:
        """Each tagged name's row, start and end, in order."""
        starts, ends = (self.rows[column].flatten().to_numpy() for column in ("starts", "ends"))
        counts = pc.list_value_length(self.rows["starts"]).to_numpy()
        return np.repeat(np.arange(len(counts)), counts), starts, ends

    def notes(self, splits: pa.Array) -> pa.Table:
        """The rows of the channel ARTICLES."""
        return pa.table(
            {
                "article": self.keys,
                "article_id": self.rows["id"],
                "characters": pc.utf8_length(self.rows["text"]),
                "splits": splits,
                **{column: self.rows[column] for column in ("month", "day", "section")},
            }
        )
