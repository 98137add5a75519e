"""The exact solver behind winners and payments."""

from math import fsum
from typing import Any

import numpy as np
from scipy import sparse

from auctions.highs import Program, SolverError, maximise
from auctions.vocabulary.arrays import Bundle, Values
from auctions.winners.branching import TIE, Rows, branch_and_bound, pack, undominated
from auctions.winners.repricing import MAX_CELLS, Repricing

_SMALL = 1e-6  # of the welfare: gains below this are settled again at their own scale
_TOP_GAIN = 1e6  # the largest that HiGHS takes without a warning; its tolerances are absolute
_BUDGET = 500_000  # of the search, in tests of one word of a bid: about a millisecond
_BATCH = 500  # bids that enter the linear relaxation at a time
_REPRICING_BUDGET = 2e10  # in cells of the tableau: a few seconds
# The search supplies a good start, and on these programs presolve costs more than it saves.
_OPTIONS: dict[str, Any] = {
    "presolve": "off",
    "mip_heuristic_effort": 0.0,
    "mip_heuristic_run_feasibility_jump": False,
    "mip_heuristic_run_rens": False,
    "mip_heuristic_run_rins": False,
    "mip_heuristic_run_root_reduced_cost": False,
    "mip_feasibility_tolerance": 1e-8,  # times the largest capacity, far less than a unit
}
_NONE = np.empty(0, dtype=np.int64)


class Packing:
    """Bids of which each owner wins at most one, within capacities, for the highest total gain.

    The linear relaxation gives item prices, and these give bounds. A compiled search uses them to
    prove the optimum. If that takes long, a search with new prices at each node does, and failing
    that HiGHS, each for the bids that the bounds leave open.

    Examples
    --------
    >>> units = sparse.csr_array([[1, 0], [0, 1], [1, 1]])
    >>> packing = Packing(np.arange(3), units, np.array([1, 1]), np.array([4.0, 3, 6]))
    >>> packing.solve(), packing.solve(np.array([0.0, 3, 6]))
    (array([0, 1]), array([2]))
    """

    def __init__(
        self, owners: Rows, units: sparse.csr_array, capacities: Bundle, gains: Values
    ) -> None:
        owners, units = owners.astype(np.int64), units.astype(np.int64)
        self.owners, self.units, self.capacities, self.gains = owners, units, capacities, gains
        self._words, self._supply, self._spare = pack(units, capacities)
        usable = gains > 0
        usable[units.tocoo().row[units.data > capacities[units.indices]]] = False
        rows = np.flatnonzero(usable)
        rows = rows[np.lexsort((units.sum(axis=1)[rows], -gains[rows], owners[rows]))]
        self._rows = rows[undominated(owners[rows], self._words[rows], self._spare)]
        self._prices: Values | None = None
        self._repricing_pays: bool | None = None  # once tried; later solves are much like the first

    def solve(self, gains: Values | None = None, start: Rows = _NONE) -> Rows:
        """Return the rows of the winning bids, ascending. The same input gives the same rows.

        Parameters
        ----------
        gains
            Other gains, which may lower all bids of an owner by one amount, or to nothing.
        start
            Bids that fit together. Only a better allocation replaces them.
        """
        gains = self.gains if gains is None else gains
        rows = self._rows[gains[self._rows] > 0]
        if not rows.size:
            return _NONE
        won = self._optimise(rows, gains, start[gains[start] > 0])

        least = _SMALL * gains[won].sum()
        large = won[gains[won] >= least]
        small = rows[(gains[rows] < least) & ~np.isin(self.owners[rows], self.owners[large])]
        if small.size:
            left = self.capacities - self.units[large].sum(axis=0)
            rest = Packing(self.owners[small], self.units[small], left, gains[small])
            won = np.append(large, small[rest.solve()])
        return np.sort(won)

    def _optimise(self, rows: Rows, gains: Values, best: Rows) -> Rows:
        # An earlier solve's prices often suffice, if their scale does not drown these gains.
        if self._prices is not None and self._prices @ self.capacities < gains[rows].sum():
            best, proven = self._search(rows, gains, self._prices, best, _BUDGET)
            if not proven and self._repricing_pays:
                best, proven = self._reprice(rows, gains, self._prices, best)
            if proven:
                return best
        prices, columns, whole = self._relax(rows, gains)
        if self._prices is None:
            self._prices = prices
        best = self._better(best, whole, gains)
        if columns.size < rows.size:
            best, _ = self._search(columns, gains, prices, best, 20 * _BUDGET)
        best, proven = self._search(rows, gains, prices, best, 20 * _BUDGET)
        if not proven and self._repricing_pays is None:
            best, proven = self._reprice(rows, gains, prices, best)
        return best if proven else self._finish(rows, gains, prices, best)

    def _relax(self, rows: Rows, gains: Values) -> tuple[Values, Rows, Rows]:
        """Solve the linear relaxation, taking in the most promising bids a batch at a time.

        Returns its item prices, the bids taken in, and those that it accepts in full.
        """
        scaled = gains * (scale := _TOP_GAIN / gains[rows].max())
        batch = _BATCH + np.unique(self.owners[rows]).size
        columns, promise = _NONE, scaled[rows]
        while True:
            columns = np.union1d(columns, rows[np.argsort(-promise, kind="stable")[:batch]])
            relaxed = maximise(self._program(columns, scaled, integer=False), presolve="off")
            prices, shares = np.split(np.maximum(relaxed.row_duals, 0), [self.capacities.size])
            utilities = np.zeros(self.owners.max() + 1)
            utilities[np.unique(self.owners[columns])] = shares
            promise = (scaled - self.units @ prices - utilities[self.owners])[rows]
            promise[np.isin(rows, columns)] = -np.inf
            if promise.max() <= 1e-7:  # HiGHS' own tolerance
                return prices / scale, columns, columns[relaxed.x > 1 - 1e-9]

    def _hopeful(self, rows: Rows, gains: Values, prices: Values, best: Rows) -> Rows:
        """Return the bids that could be part of an allocation better than `best`."""
        utilities = gains[rows] - self.units[rows] @ prices
        top = np.zeros(self.owners.max() + 1)
        np.maximum.at(top, self.owners[rows], utilities)
        bounds = prices @ self.capacities + top.sum() - top[self.owners[rows]] + utilities
        return np.union1d(rows[bounds > gains[best].sum() * (1 - 1e-9)], best)

    def _reprice(self, rows: Rows, gains: Values, prices: Values, best: Rows) -> tuple[Rows, bool]:
        rows = self._hopeful(rows, gains, prices, best)
        rows = rows[np.lexsort((-gains[rows], self.owners[rows]))]
        owners, self._repricing_pays = np.unique(self.owners[rows], return_inverse=True)[1], False
        if (self.capacities.size + owners[-1]) * rows.size > MAX_CELLS:
            return best, False
        search = Repricing(owners, self.units[rows].toarray(), self.capacities, gains[rows])
        found, self._repricing_pays = search.solve(fsum(gains[best]), _REPRICING_BUDGET)
        return self._better(best, rows[found], gains), self._repricing_pays

    def _finish(self, rows: Rows, gains: Values, prices: Values, best: Rows) -> Rows:
        rows = self._hopeful(rows, gains, prices, best)
        program = self._program(rows, gains * (_TOP_GAIN / gains[rows].max()), integer=True)
        found = rows[maximise(program, start=np.isin(rows, best).astype(float), **_OPTIONS).x == 1]
        if not self._fits(found):
            raise SolverError("HiGHS allocated more units than there are")
        return self._better(best, found, gains)

    def _search(
        self, rows: Rows, gains: Values, prices: Values, best: Rows, budget: int
    ) -> tuple[Rows, bool]:
        utilities = gains - self.units @ prices
        rows = rows[np.lexsort((-utilities[rows], self.owners[rows]))]
        supply_cost, to_beat = float(prices @ self.capacities), fsum(gains[best])
        found, proven = branch_and_bound(
            np.unique(self.owners[rows], return_inverse=True)[1],
            self._words[rows],
            self._supply,
            self._spare,
            gains[rows],
            utilities[rows],
            supply_cost,
            to_beat,
            TIE * max(to_beat, gains[rows].max()),
            budget,
        )
        return rows[found] if found.size else best, proven

    def _program(self, rows: Rows, gains: Values, integer: bool) -> Program:
        owners = np.unique(self.owners[rows], return_inverse=True)[1]
        owned = sparse.csr_array((np.ones(rows.size), owners, np.arange(rows.size + 1)))
        matrix = sparse.hstack([self.units[rows], owned], format="csr").T
        limits = np.append(self.capacities, np.ones(owned.shape[1]))
        # The owners' rows bound the relaxation; bounds on columns would take over their duals.
        upper = 1 if integer else np.inf
        return Program(gains[rows], matrix, row_upper=limits, upper=upper, integer=integer)

    def _better(self, best: Rows, other: Rows, gains: Values) -> Rows:
        improves = fsum(gains[other]) > fsum(gains[best]) * (1 + TIE)
        return other if improves and self._fits(other) else best

    def _fits(self, rows: Rows) -> bool:
        return bool((self.units[rows].sum(axis=0) <= self.capacities).all())
