"""A market with ten times as many items as MRVM."""

import numpy as np

from auctions import Instance, Market, Optimum, sats


class SummedBidder:
    """One bidder in several worlds at once."""

    def __init__(self, parts):
        self.parts = parts

    def _split(self, array):
        return zip(self.parts, np.split(np.asarray(array), len(self.parts), axis=-1), strict=True)

    def value(self, bundle):
        return sum(part.value(each) for part, each in self._split(bundle))

    def values(self, bundles):
        return sum(part.values(each) for part, each in self._split(bundles))

    def demand(self, prices):
        return np.concatenate([part.demand(each) for part, each in self._split(prices)])


def mrvm_worlds(seed, count=10):
    """MRVM worlds side by side, with each bidder's values added up."""
    worlds = [sats.load("mrvm", seed + index) for index in range(count)]
    one = worlds[0].market
    groups = [np.add(group, k * one.n_items) for k in range(count) for group in one.groups]
    market = Market(np.tile(one.capacities, count), one.bidders, groups=groups)

    def solve():
        optima = [world.optimum() for world in worlds]
        allocation = np.hstack([each.allocation for each in optima])
        return Optimum(allocation, sum(each.values for each in optima))

    parts = zip(*(world.bidders for world in worlds), strict=True)
    return Instance(market, [SummedBidder(each) for each in parts], solve)
