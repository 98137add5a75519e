"""Markets for the benchmarks, beyond the four of SATS."""

import numpy as np

from auctions import Instance, Market, Optimum, sats
from auctions.values import FunctionBidder, make_instance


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


def factories(seed):
    """Six firms buy 3 units each of 8 inputs. Nothing was tuned on this market.

    A firm has three products. Each needs three of the inputs, in a Cobb-Douglas function whose
    returns to scale lie between 0.7 and 1.4, and her sales saturate at a size of her own.
    """
    rng, market = np.random.default_rng(seed), Market([3] * 8, 6)
    counts = np.indices(market.capacities + 1)

    def firm(name):
        output = np.zeros(counts.shape[1:])
        for _ in range(3):
            inputs = counts[rng.choice(8, size=3, replace=False)]
            powers = rng.dirichlet([3, 3, 3]) * rng.uniform(0.7, 1.4)
            output += rng.lognormal(0, 0.4) * np.prod(inputs.T**powers, axis=-1).T
        size = rng.uniform(0.4, 1.0) * output.max()
        table = 100 * size * np.tanh(output / size)
        return FunctionBidder(market, name, lambda bundle: table[tuple(bundle)])

    return make_instance([firm(name) for name in market.bidders])
