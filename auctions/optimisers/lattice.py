"""All bundles within given capacities, numbered, and the exact division of items among tables.

A bundle's *code* reads its counts as the digits of a mixed-radix number, item 0 lowest. So codes
add where bundles fit together, and removing a unit always lowers the code. With one unit of
each item the code is the bit mask.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from _bidlab.jit import kernel
from auctions.vocabulary.arrays import Allocation, Bundle, Bundles, Prices, Values

Codes = NDArray[np.int64]


class Table(NamedTuple):
    """The bundles that one bidder may get, and her values for them; -inf bars a bundle."""

    codes: Codes
    values: Values


class Lattice:
    """The bundles from the empty one up to `capacities`.

    Examples
    --------
    >>> Lattice([1, 2]).decode([0, 1, 2, 5]).tolist()
    [[0, 0], [1, 0], [0, 1], [1, 2]]
    """

    def __init__(self, capacities: ArrayLike) -> None:
        self.capacities = np.array(capacities, dtype=np.int64)
        sizes = np.cumprod(np.append(1, self.capacities + 1))
        self.strides, self.size = sizes[:-1], int(sizes[-1])

    def decode(self, codes: ArrayLike) -> Bundles:
        """Return the bundle of each code."""
        return np.asarray(codes)[..., None] // self.strides % (self.capacities + 1)

    def codes_within(self, ceilings: Bundle) -> Codes:
        """Return the codes of the bundles up to `ceilings`, ascending."""
        return bundle_prices(ceilings, self.strides.astype(np.float64)).astype(np.int64)

    def spread(self, table: Table) -> Values:
        """Return a table's value at every code."""
        values = np.full(self.size, -np.inf)
        values[table.codes] = table.values
        return values

    def merge(self, welfare: Values, table: Table) -> tuple[Values, Codes]:
        """Add a bidder to a coalition whose `welfare` from each bundle is known.

        Returns the larger coalition's welfare from each bundle, and her share of it.
        """
        merged, share = np.full(self.size, -np.inf), np.zeros(self.size, dtype=np.int64)
        _merge(welfare, table.codes, table.values, *self._halves, merged, share)
        return merged, share

    def divide(self, tables: Sequence[Table]) -> Allocation:
        """Return an allocation of the highest welfare, by dynamic programming over bidders."""
        # The first table costs nothing to merge, so the largest goes first.
        first, *others = sorted(range(len(tables)), key=lambda i: -tables[i].codes.size)
        welfare = self.spread(tables[first])
        shares = []
        for bidder in others:
            welfare, share = self.merge(welfare, tables[bidder])
            wins = np.flatnonzero(share)  # few for late bidders, which keeps memory small
            shares.append((bidder, wins, share[wins]))

        codes = np.zeros(len(tables), dtype=np.int64)
        left = welfare.argmax()
        for bidder, wins, share in reversed(shares):
            codes[bidder] = share[wins == left].sum()
            left -= codes[bidder]
        codes[first] = left
        return self.decode(codes)

    @cached_property
    def _halves(self) -> tuple[Codes, Codes]:
        low, high = np.array_split(self.capacities, 2)
        return Lattice(low)._complements(), Lattice(high)._complements()

    def _complements(self) -> Codes:
        """Return, for each code, the codes that fit beside it, padded with -1."""
        complements = np.full((self.size, self.size), -1)
        for row, bundle in zip(complements, self.decode(np.arange(self.size)), strict=True):
            fitting = self.codes_within(self.capacities - bundle)
            row[: fitting.size] = fitting
        return complements


def best_first(utilities: Values, k: int) -> Codes:
    """Return the positions of the `k` highest finite utilities; ties go to the earlier one."""
    least = np.partition(utilities, -k)[-k] if k < utilities.size else -np.inf
    best = np.flatnonzero((utilities >= least) & (utilities > -np.inf))
    return best[np.argsort(-utilities[best], kind="stable")[:k]]


@kernel()
def bundle_prices(ceilings: Bundle, prices: Prices) -> Values:
    """Return the price of every bundle up to `ceilings`, in the order of their codes."""
    size = 1
    for ceiling in ceilings:
        size *= ceiling + 1
    totals = np.empty(size)
    totals[0], stride = 0.0, 1
    for item in range(ceilings.size):
        for code in range(stride * ceilings[item]):
            totals[code + stride] = totals[code] + prices[item]
        stride *= ceilings[item] + 1
    return totals


@kernel()
def _merge(
    welfare: Values,
    codes: Codes,
    values: Values,
    low_complements: Codes,
    high_complements: Codes,
    merged: Values,
    share: Codes,
) -> None:
    """Fill `merged` and `share` with the max-plus convolution of `welfare` and a table."""
    width = len(low_complements)
    for entry in range(codes.size):
        code, value = codes[entry], values[entry]
        if value == -np.inf:
            continue
        lows = low_complements[code % width]
        for high in high_complements[code // width]:
            if high < 0:
                break
            for low in lows:
                if low < 0:
                    break
                rest = np.uint64(high * width + low)  # unsigned: no test for negative indices
                both = rest + np.uint64(code)
                if welfare[rest] + value > merged[both]:
                    merged[both], share[both] = welfare[rest] + value, code
