"""How far apart two sets of stories are, free of the bias that small sets have.

The distance is the statistic of Chen and Qin (2010): the squared distance between two means, with
no story ever multiplied by itself, which is what would add its noise.
"""

from collections.abc import Callable

import numba
import numpy as np

from dpe_spark.analyse.significance import margin, p_value
from dpe_spark.analyse.sparse import Cells, Floats, Ids, Vectors

# A distance needs two stories on each side, and its interval leaves one out.
MIN_STORIES = 3


class Comparison:
    """`before * stretch` against `after / stretch - shift`, where each row is a story.

    Its arrays run beside `terms`, the terms that either side uses. So the shift is given as
    `shift_of` some terms, and as `shift_square`, its squared length over the whole vocabulary.
    `doubt` is how much of the distance could be due to error in the stretch and the shift.
    """

    def __init__(
        self,
        before: Vectors,
        after: Vectors,
        stretch: float,
        shift_of: Callable[[Ids], Floats],
        shift_square: float,
        doubt: float = 0,
    ) -> None:
        self.terms, by_term = before.followed_by(after).by_term()
        sizes, shifts = (len(before), len(after)), shift_of(self.terms)
        (earlier, later), noises = moments(by_term, sizes)

        self.own_move: Floats = later - earlier
        self.difference: Floats = later / stretch - shifts - earlier * stretch
        self.parts: Floats = self.difference**2 - noises[0] * stretch**2 - noises[1] / stretch**2
        """What each term adds to the distance. One that a single story uses adds nothing."""
        self.distance = float(self.parts.sum() + shift_square - shifts @ shifts)
        """An unbiased estimate, so it is negative about half the time where nothing changed."""
        self._products = _products(by_term, sizes, stretch, shifts, shift_square)
        self._before, self._doubt = len(before), doubt

    def p_value(self) -> float:
        return p_value(self._products, self._before, self._doubt)

    def margin(self) -> float:
        return margin(self._products, self._before) + self._doubt


@numba.njit(cache=True, error_model="numpy")
def moments(by_term: Cells, sizes: tuple[int, ...]) -> tuple[Floats, Floats]:
    """Each term's mean, and that mean's variance, with a row for each of one or two sides."""
    offsets, stories, values = by_term
    shape = len(sizes), len(offsets) - 1
    means, noises = np.zeros(shape), np.zeros(shape)
    for term in range(shape[1]):
        for at in range(offsets[term], offsets[term + 1]):
            side = int(stories[at] >= sizes[0])
            means[side, term] += values[at]
            noises[side, term] += values[at] ** 2
    for side, size in enumerate(sizes):
        for term in range(shape[1]):
            means[side, term] /= size
            noises[side, term] = (noises[side, term] / size - means[side, term] ** 2) / (size - 1)
    return means, noises


@numba.njit(cache=True)
def _products(
    by_term: Cells, sizes: tuple[int, int], stretch: float, shifts: Floats, shift_square: float
) -> Floats:
    """The inner product of every two stories, stretched and shifted, the earlier side first."""
    offsets, stories, values = by_term
    size = sizes[0] + sizes[1]
    products, along_shift = np.zeros((size, size)), np.zeros(size)
    for term, shift in enumerate(shifts):
        first = np.uint64(offsets[term])
        for at in range(first, np.uint64(offsets[term + 1])):
            story, value = np.uint32(stories[at]), values[at]
            along_shift[story] += value * shift
            for other in range(first, np.uint64(at + 1)):
                products[story, np.uint32(stories[other])] += value * values[other]
    scales = np.full(size, stretch)
    scales[sizes[0] :] = 1 / stretch
    for one in range(size):
        for other in range(one + 1):
            product = products[one, other] * scales[one] * scales[other]
            if one >= sizes[0]:
                product -= scales[other] * along_shift[other]
            if other >= sizes[0]:
                product -= scales[one] * along_shift[one] - shift_square
            products[one, other] = products[other, one] = product
    return products
