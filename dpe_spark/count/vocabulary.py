"""Read a count's vocabulary, with no JVM."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from dpe_spark.count.tables import VOCABULARY
from dpe_spark.lake.journal import Build
from dpe_spark.lake.store import Store


def read_vocabulary(store: Store, count: Build) -> pa.Table:
    """In matrix order: people, then words."""
    return store.read(VOCABULARY, count.id).sort_by("term_id")


def term_uses(vocabulary: pa.Table) -> NDArray[np.int64]:
    """A count for each term and period."""
    return pc.list_flatten(vocabulary["uses"]).to_numpy().reshape(len(vocabulary), -1)
