"""The value function of GSVM and LSVM: connected items are worth more than their sum."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numba import types

from _bidlab.jit import intrinsic, kernel
from auctions.optimisers.lattice import Codes, Lattice
from auctions.sats.tabulated import TabulatedBidder
from auctions.vocabulary.arrays import Values

N_ITEMS = 18
_LATTICE = Lattice([1] * N_ITEMS)


class SynergyBidder(TabulatedBidder):
    """Values each connected set of items at its base values' sum, times a factor for its size.

    Parameters
    ----------
    interest
        Base value of each item of interest.
    factors
        By size of a connected set, from 0.
    neighbours
        Bit mask of each item's neighbours.
    legacy
        Whether other items than those of interest connect and count.
    """

    def __init__(
        self,
        interest: Mapping[int, float],
        factors: Values,
        neighbours: Codes,
        legacy: bool,
        max_units: int | None = None,
    ) -> None:
        counted = np.array([legacy or item in interest for item in range(N_ITEMS)], dtype=np.int64)
        super().__init__(_LATTICE, counted, max_units)
        self.base_values = np.array([interest.get(item, 0.0) for item in range(N_ITEMS)])
        self._factors, self._neighbours = factors, neighbours
        self._counted_mask = int(counted.dot(_LATTICE.strides))

    def _values_at(self, codes: Codes) -> Values:
        return _values(codes, self._counted_mask, self.base_values, self._factors, self._neighbours)


@intrinsic(lambda bits: int(bits & -bits).bit_length() - 1)
def _trailing_zeros(_: Any, bits: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], context.get_constant(types.boolean, False))

    return bits(bits), emit


@kernel()
def _values(
    masks: Codes, counted: int, base_values: Values, factors: Values, neighbours: Codes
) -> Values:
    values = np.empty(masks.size)
    for row in range(masks.size):
        unseen, value = masks[row] & counted, 0.0
        while unseen:
            frontier, size, total = unseen & -unseen, 0, 0.0
            while frontier:
                item = _trailing_zeros(frontier)
                unseen ^= 1 << item
                frontier = (frontier | neighbours[item]) & unseen
                size += 1
                total += base_values[item]
            value += factors[size] * total
        values[row] = value
    return values
