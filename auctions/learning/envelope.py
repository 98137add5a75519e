"""BOCA's exact upper bound: the highest monotone function that agrees with the value reports."""

import numpy as np
from numpy.typing import NDArray

from _bidlab.jit import kernel
from auctions.vocabulary.arrays import Bundle, Bundles, Values

_HEADROOM = 1.5  # the full bundle's assumed worth over the best report, where it was not asked for


class Envelope:
    """At a bundle, the least value that was reported for any bundle that contains it.

    Between whole bundles it is continuous, and for single units it is the paper's network.

    Examples
    --------
    >>> envelope = Envelope(np.array([[2, 1], [1, 1]]), np.array([9.0, 4.0]), np.array([2, 1]))
    >>> envelope(np.array([[0, 0], [1, 0], [1.5, 0], [2, 0]]))
    array([0. , 4. , 6.5, 9. ], dtype=float32)
    """

    def __init__(self, bundles: Bundles, values: Values, ceilings: Bundle) -> None:
        top = values.max(initial=0.0)
        if not (bundles >= ceilings).all(axis=1).any():
            top *= _HEADROOM
        order = np.argsort(values, kind="stable")
        self._counts = np.vstack([0 * ceilings, bundles[order]]).T.astype(np.float32, order="C")
        self._rises = np.diff(np.concatenate([[0], values[order], [top]])).astype(np.float32)

    def __call__(self, points: NDArray) -> NDArray[np.float32]:
        """Return the bound at each row."""
        return _bound(self._counts, self._rises, np.ascontiguousarray(points, dtype=np.float32))


@kernel(fastmath=True)
def _bound(
    counts: NDArray[np.float32], rises: NDArray[np.float32], points: NDArray[np.float32]
) -> NDArray[np.float32]:
    bounds, zero = np.zeros(len(points), np.float32), np.float32(0)
    beyond = np.empty(rises.size, np.float32)  # the units by which a point exceeds each report
    for row in range(len(points)):
        beyond[:] = 0
        for item in range(len(counts)):
            units = points[row, item]
            for report in range(rises.size):
                beyond[report] += max(units - counts[item, report], zero)
        outside = 1.0  # how far the point is from lying within any report so far
        for report in range(rises.size):
            outside -= max(1.0 - float(beyond[report]), 0.0)
            if outside <= 0:
                break
            bounds[row] += rises[report] * outside
    return bounds
