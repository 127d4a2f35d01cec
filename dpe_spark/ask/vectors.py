"""A model's vectors, read from the lake."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.dataset as ds
from numpy.typing import NDArray

from dpe_spark.lake.packing import unpack
from dpe_spark.lake.row_groups import EVERY_ROW, stream
from dpe_spark.lengths import lengths, unit_length
from dpe_spark.train.tables import VECTORS

Ids = NDArray[np.int32]
Floats = NDArray[np.float32]

_ROUNDING = 1e-4
# So many vectors stay in the processor's cache between being read and being used.
_CACHED_ROWS = 512


@dataclass(frozen=True)
class Space:
    """The terms that one period uses, rising, and their vectors at unit length."""

    term_ids: Ids
    vectors: Floats

    def bounds(self, target: Floats) -> tuple[Floats, Floats]:
        """The least and most that each cosine with a unit vector can be, for half the reading.

        A cosine is the product of the sums of U and V plus that of their differences, and
        training keeps the differences short.
        """
        (sums, differences), (own_sum, own_difference) = self._folded, _folded(target)
        rough, slack = sums @ own_sum, differences * own_difference + _ROUNDING
        return rough - slack, rough + slack

    @cached_property
    def _folded(self) -> tuple[Floats, Floats]:
        return _folded(self.vectors)


@dataclass(frozen=True)
class Vectors:
    """A `stop` leaves out the terms with that id or a higher one."""

    dataset: ds.Dataset
    width: int

    def space(self, period: int, stop: int) -> Space:
        return Space(*self._mapped(period, stop, unit_length))

    def stored(self, period: int, which: pc.Expression = EVERY_ROW) -> tuple[Ids, Floats]:
        """Those of the terms that a period uses, rising, and their vectors as trained."""
        where = (pc.field("period") == period) & which
        rows = self._files_of(period).to_table(filter=where).sort_by("term_id")
        return rows["term_id"].to_numpy(), self._unpacked(rows["vector"])

    def cosines(self, period: int, stop: int, target: Floats) -> tuple[Ids, Floats]:
        """Each term's cosine with a unit vector. For one question, this is quicker than a space."""
        return self._mapped(period, stop, lambda rows: np.vecdot(rows, target) / lengths(rows))

    def _mapped(
        self, period: int, stop: int, function: Callable[[Floats], Floats]
    ) -> tuple[Ids, Floats]:
        def part(rows: pa.RecordBatch) -> tuple[Ids, Floats]:
            periods, term_ids = rows["period"].to_numpy(), rows["term_id"].to_numpy()
            vectors, kept = self._unpacked(rows["vector"]), (periods == period) & (term_ids < stop)
            return term_ids[kept], function(vectors if kept.all() else vectors[kept])

        where = (pc.field("period") == period) & (pc.field("term_id") < stop)
        batches = stream(self._files_of(period), _CACHED_ROWS, VECTORS.schema.names, where)
        nothing = np.empty(0, np.int32), function(np.empty((0, self.width), np.float32))
        term_ids, values = map(np.concatenate, zip(nothing, *map(part, batches), strict=True))
        # A period in several files may come in any order.
        order = np.argsort(term_ids) if (np.diff(term_ids) < 0).any() else slice(None)
        return term_ids[order], values[order]

    def _unpacked(self, column: pa.Array | pa.ChunkedArray) -> Floats:
        return unpack(column, np.float32)[0].reshape(-1, self.width)

    def _files_of(self, period: int) -> ds.Dataset:
        """A scan would test every row group of every period's file, for each period asked."""
        whole = self.dataset
        files = [file for file, periods in self._file_periods if period in periods]
        return ds.FileSystemDataset(files, whole.schema, whole.format, whole.filesystem)

    @cached_property
    def _file_periods(self) -> list[tuple[ds.Fragment, range]]:
        found = []
        for file in self.dataset.get_fragments():
            groups = map(file.metadata.row_group, range(file.num_row_groups))
            spans = [group.column(0).statistics for group in groups]
            found.append((file, range(min(s.min for s in spans), max(s.max for s in spans) + 1)))
        return found


def _folded(vectors: Floats) -> tuple[Floats, Floats]:
    """U + V, and the length of U - V, scaled so that products stay as they were."""
    left, right = np.split(vectors, 2, axis=-1)
    difference, scale = left - right, np.float32(0.5**0.5)
    return (left + right) * scale, np.sqrt(np.vecdot(difference, difference)) * scale
