"""A market of independent worlds, whose values lie orders of magnitude apart."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np

from auctions import sats
from auctions.domains.drawing import generator
from auctions.sats import gsvm
from auctions.values.checked import CheckedBidder
from auctions.values.instance import Bidder, Instance, Optimum, World
from auctions.vocabulary.arrays import Bundle, Bundles, Prices, Values
from auctions.vocabulary.market import Limit, Market

# Far enough apart that no one step of a clock suits two worlds.
_SCALES = {"small": 1.0, "medium": 1e3, "large": 1e6}
_JAVA_SEEDS = 2**48  # as many as SATS tells apart


class WorldBidder(CheckedBidder):
    """A bidder of one world in the whole market, with her values times the world's `scale`."""

    def __init__(self, bidder: Bidder, scale: float, items: slice, capacities: Bundle) -> None:
        self.bidder, self.scale, self.items, self.capacities = bidder, scale, items, capacities

    def _values(self, bundles: Bundles) -> Values:
        return self.scale * self.bidder.values(bundles[:, self.items])

    def _demand(self, prices: Prices) -> Bundle:
        return self.widen(self.bidder.demand(prices[self.items] / self.scale))

    def _best_bundles(self, prices: Prices, k: int) -> Bundles:
        return self.widen(self.bidder.best_bundles(prices[self.items] / self.scale, k))

    def widen(self, bundles: Bundles) -> Bundles:
        """Return bundles of her world as bundles of the whole market."""
        wide = np.zeros((*bundles.shape[:-1], self.capacities.size), dtype=np.int64)
        wide[..., self.items] = bundles
        return wide


def three_scales(seed: int) -> Instance:
    """Draw three GSVM worlds, with values times 1, a thousand and a million.

    The largest drowns the others in `Result.efficiency`, so read `Result.efficiency_by_world`.
    """
    seeds = generator(seed).integers(_JAVA_SEEDS, size=len(_SCALES))
    parts = [sats.load("gsvm", each) for each in seeds]
    one = parts[0].market
    n, m = one.n_bidders, one.n_items
    worlds = [World(slice(k * n, k * n + n), slice(k * m, k * m + m)) for k in range(len(parts))]
    capacities = np.tile(one.capacities, len(parts))
    bidders, limits = [], {}
    for (label, scale), part, world in zip(_SCALES.items(), parts, worlds, strict=True):
        for index, name in enumerate(one.bidders):
            bidders.append(WorldBidder(part.bidders[index], scale, world.items, capacities))
            ceilings = bidders[-1].widen(one.ceilings[index]).tolist()
            limits[f"{label}-{name}"] = Limit(int(one.max_units[index]), ceilings)
    items = [f"{label}-{item}" for label in _SCALES for item in one.items]
    market = Market(capacities, list(limits), items=items, limits=limits)
    return Instance(market, bidders, allocate=_Allocator(bidders), worlds=worlds)


class _Allocator:
    """Solves each world apart. It keeps the results, since a bidder's absence changes only hers."""

    def __init__(self, bidders: Sequence[WorldBidder]) -> None:
        self._bidders = bidders
        self._solved: dict[tuple[bytes, tuple[int, ...]], tuple[Bundles, Values]] = {}

    def __call__(self, members: Sequence[int], reserves: Prices) -> Optimum:
        by_world = groupby(members, key=lambda member: self._bidders[member].items)
        shares = [self._solve([*present], reserves) for _, present in by_world]
        allocation, values = map(np.concatenate, zip(*shares, strict=True))
        return Optimum(allocation, values)

    def _solve(self, members: Sequence[int], reserves: Prices) -> tuple[Bundles, Values]:
        if (key := (reserves.tobytes(), tuple(members))) not in self._solved:
            first, present = self._bidders[members[0]], [self._bidders[i].bidder for i in members]
            best = gsvm.MODEL.solve(present, reserves[first.items] / first.scale)
            self._solved[key] = first.widen(best.allocation), first.scale * best.values
        return self._solved[key]
