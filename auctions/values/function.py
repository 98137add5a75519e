"""Bidders whose values come from a Python function."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from auctions.values.model import Lots, ValueModel
from auctions.vocabulary.arrays import Bundle, Bundles, Prices, Values, check_amounts
from auctions.vocabulary.market import MAX_CELLS, Market

MAX_BUNDLES = 2**18  # all of 18 items, as in GSVM; valuing them in Python takes about a second


class FunctionBidder(ValueModel):
    """A bidder with any value function, who finds her demand by trying every bundle.

    She answers value queries in any market. She answers demand queries if her limits leave her at
    most 262,144 bundles, which are all valued once, at the first such query.

    Parameters
    ----------
    function
        From an array of counts, in the market's order, to a value. The empty bundle is worth 0.

    Examples
    --------
    >>> ann = FunctionBidder(Market([2, 2], ["ann"]), "ann", lambda bundle: 10 * min(bundle))
    >>> ann.demand([4, 5]), ann.demand([6, 5])
    (array([2, 2]), array([0, 0]))
    """

    def __init__(self, market: Market, name: str, function: Callable[[Bundle], float]) -> None:
        super().__init__(market, name)
        self.function = function
        if self.value({}) != 0:
            raise self._error("the empty bundle must be worth 0")

    def lots(self) -> Lots:
        return self._table

    @cached_property
    def _table(self) -> Lots:
        return Lots(self._bundles, self._values(self._bundles.toarray()), exclusive=True)

    @cached_property
    def _bundles(self) -> sparse.csr_array:
        """All her bundles, smallest first, so that ties in demand go to the smaller one."""
        items = self.market.n_items
        most = min(MAX_BUNDLES, MAX_CELLS // items)
        sizes, steps = np.zeros(1, dtype=np.int64), []
        for item in np.flatnonzero(self.ceilings):
            choices = np.minimum(self.ceilings[item], self.max_units - sizes) + 1
            if choices.sum() > most:
                raise self._error(
                    f"her demand and the optimum mean trying every bundle, and she has more than "
                    f"{most:,}; give her a Limit, use XOR bids, or write her demand yourself and "
                    "pass her to Instance"
                )
            parents = np.repeat(np.arange(sizes.size), choices)
            units = np.arange(parents.size) - (np.cumsum(choices) - choices)[parents]
            sizes = sizes[parents] + units
            steps.append((item, parents, units))
        bundles = np.zeros((sizes.size, items), dtype=np.int64)
        rows = np.argsort(sizes, kind="stable")
        for item, parents, units in reversed(steps):
            bundles[:, item], rows = units[rows], parents[rows]
        return sparse.csr_array(bundles)

    def _call(self, bundles: Bundles) -> ArrayLike:
        return [self.function(bundle) for bundle in bundles]

    def _values(self, bundles: Bundles) -> Values:
        values = self._call(bundles.copy())
        checked = check_amounts(values, f"the values from the function of {self.name!r}")
        if checked.shape != (len(bundles),):
            raise self._error(f"her function must return one number a bundle, got {values!r:.60}")
        return checked

    def _demand(self, prices: Prices) -> Bundle:
        return self._table.units[[self._losses(prices).argmin()]].toarray()[0]

    def _best_bundles(self, prices: Prices, k: int) -> Bundles:
        return self._table.units[np.argsort(self._losses(prices), kind="stable")[:k]].toarray()

    def _losses(self, prices: Prices) -> Values:
        return self._table.units @ prices - self._table.values
