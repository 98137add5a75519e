"""Branch and bound that prices the items anew at each node, for many bidders on large bundles.

The prices come from the linear relaxation. The bound that they give holds for any prices, so the
simplex method's rounding errors can cost time, but never the optimum.
"""

from math import fsum

import numpy as np
from numpy.typing import NDArray

from auctions.vocabulary.arrays import Bundle, Bundles, Values
from auctions.winners.branching import TIE, Rows
from auctions.winners.simplex import Tableau

MAX_CELLS = 1_000_000  # of the tableau
_MAX_DEPTH = 48  # each level holds a tableau
_FIRST_GAP = 1e-3
_NODE_COST = 500_000  # Python's share of a node, as a number of cells

Mask = NDArray[np.bool_]


class Repricing:
    """The search among bids that each fit the capacities, sorted by owner and then falling gain.

    Owners are numbered from 0. The variables are the bids, then each owner's getting nothing, and
    then the unsold units of each item.
    """

    def __init__(self, owners: Rows, bundles: Bundles, capacities: Bundle, gains: Values) -> None:
        self.owners, self.bundles, self.capacities = owners, bundles, capacities
        self.scale, self.gains = gains.max(), gains / gains.max()
        self.firsts = np.flatnonzero(np.diff(owners, prepend=-1))  # each owner's best bid
        self.units, self.size = bundles.astype(np.float64), owners.size + self.firsts.size
        self.best, self.record, self.budget = np.empty(0, dtype=np.int64), 0.0, 0.0

    def solve(self, to_beat: float, budget: float) -> tuple[Rows, bool]:
        """Find the best bids whose gains exceed `to_beat`, if any; say whether that is proven.

        Depth-first search wanders where its record is poor. So it first looks only just below the
        relaxation's optimum, and then in ever wider gaps.
        """
        self.record, self.budget = to_beat / self.scale, budget
        free = np.zeros(self.size + self.capacities.size, dtype=bool)
        root, gap = self._first_tableau().reoptimised(free, 0.0)[0], _FIRST_GAP
        while self._explore(root, free.copy(), floor := root.cells[-1, 0] * (1 - gap)):
            if self.record >= floor:
                return self.best, True
            gap *= 2
        return self.best, False

    def _first_tableau(self) -> Tableau:
        """Return the optimum at zero prices: everyone gets her best bid, whatever is left."""
        items, bidders = self.capacities.size, np.arange(self.firsts.size)
        units = np.vstack([self.units, np.zeros((bidders.size, items))])
        gains = np.append(self.gains, np.zeros(bidders.size))
        others = np.setdiff1d(np.arange(self.size), self.firsts)
        owners = np.append(self.owners, bidders)[others]
        replaced = self.firsts[owners]
        left = self.capacities - units[self.firsts].sum(axis=0)
        values = np.concatenate([left, np.ones(bidders.size), [gains[self.firsts].sum()]])
        rows = (units[others] - units[replaced]).T, owners == bidders[:, None]
        cells = np.column_stack([values, np.vstack([*rows, gains[replaced] - gains[others]])])
        return Tableau(cells, np.append(self.size + np.arange(items), self.firsts), others)

    def _explore(self, root: Tableau, barred: Mask, floor: float) -> bool:
        """Search all allocations above `floor` and the record; tell whether the budget sufficed."""
        bids, stack = self.owners.size, [(root, barred, np.empty(0, dtype=np.int64))]
        while stack:
            parent, barred, accepted = stack.pop()
            tableau, work = parent.reoptimised(barred, max(floor, self.record))
            self.budget -= work + _NODE_COST
            if self.budget < 0 or len(stack) > _MAX_DEPTH:
                return False
            values, costs = tableau.solution(barred.size)
            shares = values[:bids] * ~barred[:bids]
            shares[accepted] = 1
            self._consider(np.flatnonzero(shares > 1 - 1e-6))

            bounds = self._bounds(np.maximum(costs[self.size :], 0), barred)
            barred[:bids] |= bounds <= max(floor, self.record * (1 + TIE))
            undecided = ~barred[:bids]
            undecided[accepted] = False
            if undecided.any() and not barred[accepted].any():
                bid = (undecided * self.gains * (shares * (shares < 1 - 1e-6) + 1e-6)).argmax()
                taken = np.append(accepted, bid)
                stack.append((tableau, barred | (np.arange(barred.size) == bid), accepted))
                stack.append((tableau, self._accepting(taken, barred, undecided), taken))
            else:
                self._consider(accepted)
        return True

    def _bounds(self, prices: Values, barred: Mask) -> Values:
        """Return for each bid the most that an allocation with it can gain."""
        utilities = np.where(barred[: self.owners.size], -np.inf, self.gains - self.units @ prices)
        nothing = np.where(barred[self.owners.size : self.size], -np.inf, 0.0)
        top = np.maximum(np.maximum.reduceat(utilities, self.firsts), nothing)
        return prices @ self.capacities + top.sum() - top[self.owners] + utilities

    def _accepting(self, taken: Rows, barred: Mask, undecided: Mask) -> Mask:
        """Also bar what cannot win beside the last of the `taken` bids."""
        barred, rivals, owner = barred.copy(), np.flatnonzero(undecided), self.owners[taken[-1]]
        left = self.capacities - self.bundles[taken].sum(axis=0)
        barred[rivals] = (self.owners[rivals] == owner) | (self.bundles[rivals] > left).any(axis=1)
        barred[taken[-1]], barred[self.owners.size + owner] = False, True
        return barred

    def _consider(self, rows: Rows) -> None:
        total = fsum(self.gains[rows])
        if total > self.record * (1 + TIE):
            fits = (self.bundles[rows].sum(axis=0) <= self.capacities).all()
            if fits and np.unique(self.owners[rows]).size == rows.size:
                self.best, self.record = rows, total
