"""Bidders who want one bundle out of a list."""

from collections.abc import Iterable, Mapping

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from _bidlab.jit import kernel
from auctions.values.model import Lots, ValueModel
from auctions.values.ranking import rank_bundles
from auctions.vocabulary.arrays import Bundle, Bundles, Prices, Values, check_amounts
from auctions.vocabulary.market import MAX_CELLS, Market


class XorBidder(ValueModel):
    """A bidder to whom a bundle is worth the best of her bids that it contains.

    Parameters
    ----------
    bids
        Pairs of a bundle, as counts or {item: units}, and its value.

    Examples
    --------
    >>> market = Market([2, 1], ["ann"], items=["low", "high"])
    >>> ann = XorBidder(market, "ann", [({"low": 1}, 4), ({"low": 2, "high": 1}, 15)])
    >>> ann.value([1, 1]), ann.demand([3, 9])
    (4.0, array([1, 0]))
    """

    def __init__(
        self, market: Market, name: str, bids: Iterable[tuple[ArrayLike | Mapping, float]]
    ) -> None:
        super().__init__(market, name)
        pairs = list(bids)
        if isinstance(bids, Mapping) or any(np.iterable(p) and len(p) != 2 for p in pairs):
            raise self._error("bids must be pairs of a bundle and its value")
        if len(pairs) * market.n_items > MAX_CELLS:
            raise self._error(f"bids times items may be at most {MAX_CELLS:,}")
        listed: list = [self._counts(x) if isinstance(x, Mapping) else x for x, _ in pairs]
        bundles = np.vstack([0 * self.capacities, self._check_bundles(listed, ndim=2)])
        values = check_amounts([0, *(value for _, value in pairs)], f"the bids of {name!r}")
        sizes = bundles.sum(axis=1)
        if values[sizes == 0].any():
            raise self._error("the empty bundle must be worth 0")
        order = np.argsort(sizes, kind="stable")  # so that ties in demand go to the smaller bundle
        self._hold(sparse.csr_array(bundles[order]), values[order])

    def _hold(self, units: sparse.csr_array, values: Values) -> None:
        """Keep the bids, smallest first, and note those within her limits."""
        allowed = units.sum(axis=1) <= self.max_units
        rows = np.repeat(np.arange(values.size), np.diff(units.indptr))
        allowed[rows[units.data > self.ceilings[units.indices]]] = False
        self._bids = self._allowed = Lots(units, values, exclusive=True)
        if not allowed.all():
            self._allowed = Lots(units[allowed], values[allowed], exclusive=True)

    def lots(self) -> Lots:
        return self._allowed

    def _values(self, bundles: Bundles) -> Values:
        units = self._bids.units
        starts, items = units.indptr.astype(np.int64), units.indices.astype(np.int64)
        return _best_contained(bundles.copy(), starts, items, units.data, self._bids.values)

    def _demand(self, prices: Prices) -> Bundle:
        return self._bundle(int(self._utilities(prices).argmax()))

    def _best_bundles(self, prices: Prices, k: int) -> Bundles:
        # Every bundle is one of her bids, padded with units that only cost money.
        utilities = self._utilities(prices)
        best = np.argsort(-utilities, kind="stable").tolist()
        seeds: dict[bytes, tuple[float, Bundle]] = {}
        for bid in best:
            bundle = self._bundle(bid)
            seeds.setdefault(bundle.tobytes(), (utilities[bid], bundle))
            if len(seeds) >= k:
                break
        margins = -prices, np.full(prices.size, -np.inf)
        return rank_bundles(seeds.values(), lambda _: margins, self.ceilings, self.max_units, k)

    def _utilities(self, prices: Prices) -> Values:
        return self._allowed.values - self._allowed.units @ prices

    def _bundle(self, bid: int) -> Bundle:
        units, bundle = self._allowed.units, np.zeros_like(self.ceilings)
        entries = slice(*units.indptr[bid : bid + 2])
        bundle[units.indices[entries]] = units.data[entries]
        return bundle


class UnitDemandBidder(XorBidder):
    """A bidder to whom a bundle is worth its best unit.

    Parameters
    ----------
    values
        Her value for a unit of each item, in the market's order or as {item: value}.

    Examples
    --------
    >>> ann = UnitDemandBidder(Market([1, 1], ["ann"]), "ann", [5, 8])
    >>> ann.value([1, 1]), ann.demand([1, 6])
    (8.0, array([1, 0]))
    """

    def __init__(self, market: Market, name: str, values: ArrayLike | Mapping) -> None:
        ValueModel.__init__(self, market, name)
        by_item = self._by_item(values)
        listed: list = [0, *by_item.values()]
        worth = check_amounts(listed, f"the bids of {name!r}")
        rows = np.arange(1, worth.size)  # below the empty bundle's
        entries = np.ones_like(rows), (rows, np.array(list(by_item), dtype=np.int64))
        self._hold(sparse.csr_array(entries, shape=(worth.size, market.n_items)), worth)


@kernel()
def _best_contained(
    bundles: Bundles, starts: Bundle, items: Bundle, units: Bundle, values: Values
) -> Values:
    best = np.zeros(len(bundles))
    for row in range(len(bundles)):
        for bid in range(values.size):
            entry, end = starts[bid], starts[bid + 1]
            if values[bid] > best[row]:
                while entry < end and units[entry] <= bundles[row, items[entry]]:
                    entry += 1
                if entry == end:
                    best[row] = values[bid]
    return best
