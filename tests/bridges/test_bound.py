"""The default clock's guarantee, worked out from its prices and signals, without its weights."""

import numpy as np
import pytest

from auctions import CCA, Clock, Market, domains, simulate
from auctions.conduct import Conduct, Noisy, Truthful
from bridges import MultiScaleClock
from bridges.signals import clock_signals, item_rates

pytestmark = pytest.mark.filterwarnings("ignore:the allocation may be poor")

ROUNDS = 100
RULE = MultiScaleClock()


class Baiting(Conduct):
    """She bids as if her values were a thousand times higher, then lower, and so on."""

    def perceive(self, seat, prices):
        return prices * (1e3 if len(seat.prices) // 17 % 2 else 1e-3)


class Contrary(Conduct):
    """She wants what has just become dearer."""

    def demand(self, seat, prices):
        dearer = prices >= (seat.prices[-1] if len(seat.prices) else 0)
        return seat.bidder.demand(np.where(dearer, 0, 1e30))


class Altered:
    """The default rule, which hears the excess demand times a sign."""

    def __init__(self, sign):
        self.sign = sign

    def start(self, market, rounds, rng):
        return {}

    def next_prices(self, state, clock):
        heard = {**vars(clock), "excess_demand": self.sign * clock.excess_demand}
        return RULE.next_prices(state, Clock(**heard)) if self.sign or clock.round < 2 else 1e-3


def history(result):
    reports = result.auction.reports
    rounds = reports.prices, reports.demands, reports.excess_demand
    return Clock(reports.market, len(reports.prices), ROUNDS, *rounds, None, None)


def share_of_bound(clock, markups):
    """Return for each item and level the sum of ln(1 + eta r), over ln(1 / prior)."""
    start, capacities = next(RULE.replay(clock)), clock.market.capacities
    levels, rates, total = start.levels, item_rates(0.95, capacities, ROUNDS), 0
    for t, (excess, p) in enumerate(zip(clock.excess_demand[1:], markups, strict=True), 1):
        z = clock_signals(clock, t, RULE.under_demand)
        assert (np.sign(z) == np.sign(excess))[excess != 0].all()
        z[(p < levels[1]) & (excess <= 0)] = 0
        r = z[:, None] * (levels - p[:, None]) / np.maximum(levels, p[:, None])
        total += np.log1p(rates[:, None] * r)
    return total / -start.log_prior


@pytest.mark.parametrize("conduct", [Truthful(), Noisy(0.3), Baiting(), Contrary()], ids=type)
@pytest.mark.parametrize("domain", ["lsvm", "srvm", "mrvm", "unequal"])
def test_no_level_beats_the_bound(domain, conduct):
    clock = history(simulate(CCA(RULE), domains.load(domain, 1), seed=0, conduct=conduct))
    own = np.array([learners.prices for learners in RULE.replay(clock)])[:-1]
    several = clock.market.capacities > 1  # the others are posted with scatter
    assert clock.prices[1:, several] == pytest.approx(own[:, several], abs=1e-17)
    assert 0.5 < share_of_bound(clock, own).max() <= 1 + 1e-9


@pytest.mark.parametrize("sign", [0, -1], ids=["frozen", "flipped"])
@pytest.mark.parametrize("domain", ["lsvm", "mrvm"])
def test_a_frozen_or_flipped_rule_breaks_it(domain, sign):
    clock = history(simulate(CCA(Altered(sign)), domains.load(domain, 1), seed=0))
    assert share_of_bound(clock, clock.prices[1:]).max() > 2


@pytest.mark.parametrize("clearing", [1e-6, 0.37, 950.0, 4e11, 1e17])
def test_the_mispricing_of_one_item_adds_up_to_a_constant(clearing):
    """Demand falls past the supply at one price, so the nearest level is wrong in no round."""
    rule, market = MultiScaleClock(under_demand=(1, 1)), Market([2], 2)
    state, prices, excess = {}, np.zeros((0, 1)), np.zeros((0, 1), dtype=int)
    for t in range(ROUNDS):
        demands, rng = np.ones((t, 2, 1)), np.random.default_rng(t)
        clock = Clock(market, t, ROUNDS, prices, demands, excess, rng, None)
        prices = np.vstack([prices, rule.next_prices(state, clock)])
        if t == 1:
            levels, log_prior = state["learners"].levels, state["learners"].log_prior[0]
            nearest = np.abs(np.log(levels / clearing)).argmin()
        excess = np.where(prices < (levels[nearest] if t else 1), 2, -2)
    errors = 1 - np.minimum(prices[1:], levels[nearest]) / np.maximum(prices[1:], levels[nearest])
    assert errors.sum() <= -log_prior[nearest] / np.log(1.95) + errors[-1, 0]
    assert errors[-1, 0] < 0.02
