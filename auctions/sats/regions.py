"""The bidders of MRVM, whose values add up over regions but for a discount on gaps in coverage."""

import numpy as np

from _bidlab.jit import kernel
from auctions.optimisers.lattice import Lattice, best_first, bundle_prices
from auctions.values.checked import CheckedBidder
from auctions.vocabulary.arrays import Bundle, Bundles, Prices, Values

N_REGIONS = 14
REGION = Lattice([2, 2, 3])  # the lots of one region: its 36 bundles, of which 0 is the empty one
MAX_GAPS = 2  # further regions without a licence deepen the discount no more


class RegionBidder(CheckedBidder):
    """A bidder whose value is ``discounts[gaps]`` times the sum of her `lot_values`.

    Parameters
    ----------
    lot_values : (regions, lots) ndarray
        Her value for each lot of each region.
    discounts : (3,) ndarray
        Falling factors for 0, 1, and 2 or more regions in which she holds nothing.
    """

    capacities = np.tile(REGION.capacities, N_REGIONS)

    def __init__(self, lot_values: Values, discounts: Values) -> None:
        self.lot_values, self.discounts = lot_values, discounts

    @property
    def minds_gaps(self) -> bool:
        """Whether her values in different regions depend on each other."""
        return self.discounts[0] != self.discounts[-1]

    def _values(self, bundles: Bundles) -> Values:
        return _values(bundles, self.lot_values, self.discounts, REGION.strides)

    def _demand(self, prices: Prices) -> Bundle:
        return _demand(prices, self.lot_values, self.discounts, REGION.capacities)

    def _best_bundles(self, prices: Prices, k: int) -> Bundles:
        costs = lot_costs(prices)
        costs[~self.lot_values.any(axis=1), 1:] = np.inf  # regions of no interest
        cases = [
            _best_with_gaps(discount * self.lot_values - costs, gaps, k)
            for gaps, discount in enumerate(self.discounts)
        ]
        utilities, lots = map(np.concatenate, zip(*cases, strict=True))
        fewest_units_first = np.lexsort(lots.T)
        best = fewest_units_first[best_first(utilities[fewest_units_first], k)]
        return REGION.decode(lots[best]).reshape(best.size, -1)


def lot_costs(prices: Prices) -> Values:
    """Return what each lot of each region costs."""
    return np.array(
        [bundle_prices(REGION.capacities, p) for p in prices.reshape(N_REGIONS, -1).copy()]
    )


def _best_with_gaps(lot_utilities: Values, gaps: int, k: int) -> tuple[Values, Bundles]:
    """Return the utilities and lots of the `k` best bundles with just so many gaps.

    A best bundle's first regions are among the `k` best with as many gaps, so keep only those.
    """
    utilities, lots = np.zeros(1), np.zeros((1, 0), dtype=np.int64)
    is_gap = np.arange(REGION.size) == 0
    for region in lot_utilities:
        extended = (region[:, None] + utilities).ravel()
        gaps_so_far = np.minimum(is_gap[:, None] + (lots == 0).sum(axis=1), MAX_GAPS).ravel()
        classes = range(gaps + 1) if lots.shape[1] < N_REGIONS - 1 else [gaps]
        members = (np.flatnonzero(gaps_so_far == count) for count in classes)
        kept = np.concatenate([each[best_first(extended[each], k)] for each in members])
        lot, parent = np.divmod(kept, utilities.size)
        utilities, lots = extended[kept], np.column_stack([lots[parent], lot])
    return utilities, lots


@kernel()
def _values(bundles: Bundles, lot_values: Values, discounts: Values, strides: Bundle) -> Values:
    values = np.empty(len(bundles))
    for row in range(len(bundles)):
        total, gaps = 0.0, 0
        for region in range(N_REGIONS):
            lot = 0
            for band in range(strides.size):
                lot += bundles[row, region * strides.size + band] * strides[band]
            total += lot_values[region, lot]
            gaps += lot == 0
        values[row] = discounts[min(gaps, MAX_GAPS)] * total
    return values


@kernel()
def _demand(prices: Prices, lot_values: Values, discounts: Values, units: Bundle) -> Bundle:
    """Solve for no gap, at most one and any number, each at its discount, and keep the best.

    Discounts fall, so no case overstates a bundle, and every bundle is valued truly in one.
    """
    bands = units.size
    lots = np.empty((discounts.size, N_REGIONS), dtype=np.int64)
    gains = np.empty((discounts.size, N_REGIONS))
    for region in range(N_REGIONS):
        costs = bundle_prices(units, prices[region * bands : (region + 1) * bands])
        for case in range(discounts.size):
            best_lot, best_gain = 0, -np.inf
            for lot in range(1, costs.size):
                gain = discounts[case] * lot_values[region, lot] - costs[lot]
                if gain > best_gain:
                    best_lot, best_gain = lot, gain
            lots[case, region], gains[case, region] = best_lot, best_gain

    worst = 0
    for region in range(N_REGIONS):
        if gains[1, region] < gains[1, worst]:
            worst = region
    best_case, best_utility = 0, -np.inf
    for case in range(discounts.size):
        utility = 0.0
        for region in range(N_REGIONS):
            may_leave = case == MAX_GAPS or (case == 1 and region == worst)
            if may_leave and gains[case, region] <= 0:
                lots[case, region] = 0
            else:
                utility += gains[case, region]
        if utility >= best_utility:  # ties go to more gaps
            best_case, best_utility = case, utility

    bundle = np.empty(prices.size, dtype=np.int64)
    for region in range(N_REGIONS):
        lot = lots[best_case, region]
        for band in range(bands):
            lot, bundle[region * bands + band] = divmod(lot, units[band] + 1)
    return bundle
