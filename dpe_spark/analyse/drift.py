"""The shift that touches everyone in a period, and so is nobody's change."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from scipy.sparse import csr_matrix

from dpe_spark.analyse.distance import Comparison, moments
from dpe_spark.analyse.sparse import Floats, Ids, Vectors, largest
from dpe_spark.lake.packing import unpack

# The most mentioned people stand for everyone, each by their heaviest terms.
PANEL = 500
_TERMS_KEPT = 256
# With fewer people, what one of them does cannot be told from what all do.
_MIN_PEOPLE, _MIN_PAIRS = 3, 10
# A normal distribution's standard deviation, in median absolute deviations.
_SIGMA = 1.48

# A person's mean in a period. `square` is its squared length less its `noise`.
OUTLINES = pa.schema(
    {
        "term_id": pa.int32(),
        "period": pa.int32(),
        "terms": pa.binary(),
        "values": pa.binary(),
        "square": pa.float64(),
        "noise": pa.float64(),
    }
)


@dataclass(frozen=True)
class Drift:
    """Running totals, with a row for each period."""

    shifts: NDArray[np.float32]
    log_stretches: Floats
    doubts: Floats
    shift_squares: Floats
    """The squared distance between every two periods' shifts."""

    def compare(self, samples: Mapping[int, Vectors], since: int, period: int) -> Comparison:
        stretch = np.exp(self.log_stretches[period] - self.log_stretches[since])
        doubt = self.doubts[period] - self.doubts[since]

        def shift_of(terms: Ids) -> Floats:
            return self.shifts[period].take(terms).astype(float) - self.shifts[since].take(terms)

        square = self.shift_squares[since, period]
        return Comparison(samples[since], samples[period], stretch, shift_of, square, doubt)


def outlines(term_id: int, samples: Mapping[int, Vectors]) -> pa.Table:
    rows = []
    for period, sample in samples.items():
        terms, by_term = sample.by_term()
        [mean], noises = moments(by_term, (len(sample),))
        noise, heaviest = noises.sum(), largest(mean, terms, _TERMS_KEPT, 0.0)
        rows.append(
            {
                "term_id": term_id,
                "period": period,
                "terms": terms[heaviest].tobytes(),
                "values": mean[heaviest].astype(np.float32).tobytes(),
                "square": mean @ mean - noise,
                "noise": noise,
            }
        )
    return pa.Table.from_pylist(rows, OUTLINES)


def shared_drift(panel: pa.Table, periods: int, terms: int) -> Drift:
    """Follow the same people from each period to the next, so that newcomers shift nothing."""
    # Slow to import, and only the driver needs it.
    from scipy.spatial.distance import pdist, squareform

    panel = panel.sort_by("term_id")
    shifts = np.zeros((periods, terms), np.float32)
    log_stretches, doubts = np.zeros((2, periods))
    for period in range(1, periods):
        before, after = (panel.filter(pc.field("period") == p) for p in (period - 1, period))
        before = before.filter(pc.is_in(before["term_id"], after["term_id"]))
        after = after.filter(pc.is_in(after["term_id"], before["term_id"]))
        if len(after) >= _MIN_PEOPLE:
            log_stretches[period], stretch_doubt = _log_stretch(before, after, terms)
            stretch = np.exp(log_stretches[period])
            moves = _means(after, terms) / stretch - _means(before, terms) * stretch
            shifts[period], shift_doubt = _typical_move(moves)
            doubts[period] = stretch_doubt + shift_doubt
    shifts = shifts.cumsum(axis=0)
    squares = squareform(pdist(shifts, "sqeuclidean"))
    return Drift(shifts, log_stretches.cumsum(), doubts.cumsum(), squares)


def _means(people: pa.Table, terms: int) -> csr_matrix:
    columns, offsets = unpack(people["terms"], np.int32)
    values = unpack(people["values"], np.float32)[0].astype(float)
    return csr_matrix((values, columns.copy(), offsets), shape=(len(people), terms))


def _log_stretch(before: pa.Table, after: pa.Table, terms: int) -> tuple[float, float]:
    """Words that crowd in around everyone draw all people closer together. This undoes that.

    Zero if it is within its noise. Also gives the distance that its error could add.
    """
    one, other = np.triu_indices(len(after), 1)
    apart, noise = [], np.zeros(len(one))
    for people in (before, after):
        means, squares = _means(people, terms), people["square"].to_numpy()
        apart.append(squares[one] + squares[other] - 2 * (means @ means.T).toarray()[one, other])
        noise += people["noise"].to_numpy()[one] + people["noise"].to_numpy()[other]
    distinct = (apart[0] + apart[1] > noise) & (np.minimum(*apart) > 1e-6)
    if distinct.sum() < _MIN_PAIRS:
        return 0, 0
    # The distances are squared, and each side makes up half of the difference.
    logs = np.log(apart[1][distinct] / apart[0][distinct]) / 4
    typical = np.median(logs)
    # Three standard errors. Pairs share people, so it is the number of people that counts.
    error = 3 * np.sqrt(2 / len(after)) * _SIGMA * np.median(np.abs(logs - typical))
    if abs(typical) <= error:
        return 0, 0
    return float(typical), float(error**2 * np.median((apart[0] + apart[1])[distinct]))


def _typical_move(moves: csr_matrix) -> tuple[Floats, float]:
    """The geometric median, which a few large moves do not pull.

    Zero if it is within its noise. Also gives the distance that its error could add.
    """
    squares, centre = np.asarray(moves.power(2).sum(axis=1)).ravel(), np.zeros(moves.shape[1])
    for _ in range(10):
        misses = (squares - 2 * moves @ centre + centre @ centre).clip(1e-18)
        centre = (misses**-0.5 / (misses**-0.5).sum()) @ moves
    noise = float(2 * np.median(misses) / len(misses))
    return (centre, noise) if centre @ centre > noise else (np.zeros_like(centre), 0)
