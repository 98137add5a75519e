"""Bidders with few enough bundles to list them all: those of GSVM, LSVM and SRVM."""

from abc import abstractmethod
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from _bidlab.jit import kernel
from auctions.optimisers.lattice import Codes, Lattice, Table, best_first, bundle_prices
from auctions.values.checked import CheckedBidder
from auctions.values.instance import Optimum
from auctions.vocabulary.arrays import Bundle, Bundles, Prices, Values


class TabulatedBidder(CheckedBidder):
    """A bidder who finds her demand in a table of values, built on first use.

    She considers the bundles up to `ceilings`, of at most `max_units` units.
    """

    def __init__(self, lattice: Lattice, ceilings: Bundle, max_units: int | None = None) -> None:
        self.lattice, self.capacities = lattice, lattice.capacities
        self.ceilings, self.max_units = ceilings, max_units

    @abstractmethod
    def _values_at(self, codes: Codes) -> Values: ...

    @cached_property
    def table(self) -> Table:
        """Her value for each bundle that she considers."""
        codes = self.lattice.codes_within(self.ceilings)
        values = self._values_at(codes)
        if self.max_units is not None:
            values[self.lattice.decode(codes).sum(axis=1) > self.max_units] = -np.inf
        return Table(codes, values)

    def _values(self, bundles: Bundles) -> Values:
        return self._values_at(bundles.dot(self.lattice.strides))

    def _demand(self, prices: Prices) -> Bundle:
        return _scan(self.table.values, self.ceilings, prices)

    def _best_bundles(self, prices: Prices, k: int) -> Bundles:
        columns, rows = _half_prices(self.ceilings, prices)
        utilities = self.table.values.reshape(rows.size, -1) - columns - rows[:, None]
        return self.lattice.decode(self.table.codes[best_first(utilities.ravel(), k)])


def solve(bidders: Sequence[TabulatedBidder], reserves: Prices) -> Optimum:
    """Return the exact optimum, in which the seller values each unit at its reserve price."""
    lattice, tables = bidders[0].lattice, (bidder.table for bidder in bidders)
    costs = bundle_prices(lattice.capacities, reserves.copy())
    allocation = lattice.divide([Table(codes, values - costs[codes]) for codes, values in tables])
    values = [bidder.value(bundle) for bidder, bundle in zip(bidders, allocation, strict=True)]
    return Optimum(allocation, np.array(values))


@kernel()
def _half_prices(ceilings: Bundle, prices: Prices) -> tuple[Values, Values]:
    """Price the bundles of the lower and the upper half of the items: columns and rows."""
    half = (ceilings.size + 1) // 2
    columns = bundle_prices(ceilings[:half], prices[:half])
    return columns, bundle_prices(ceilings[half:], prices[half:])


@kernel()
def _scan(values: Values, ceilings: Bundle, prices: Prices) -> Bundle:
    """Return the best bundle of the lowest code, which therefore holds no idle unit."""
    columns, rows = _half_prices(ceilings, prices)
    best, best_utility = 0, 0.0
    for row in range(rows.size):
        start, row_price = row * columns.size, rows[row]
        row_values = values[start : start + columns.size]
        improves = False
        for column in range(columns.size):  # free of branches, so that it is vectorised
            improves |= row_values[column] - columns[column] - row_price > best_utility
        if improves:
            for column in range(columns.size):
                utility = row_values[column] - columns[column] - row_price
                if utility > best_utility:
                    best, best_utility = start + column, utility

    bundle = np.empty(ceilings.size, dtype=np.int64)
    for item in range(ceilings.size):
        best, bundle[item] = divmod(best, ceilings[item] + 1)
    return bundle
