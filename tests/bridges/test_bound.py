"""The plain clock's bound on W, against true bidders."""

import numpy as np
import pytest
from scipy.optimize import brentq

from auctions import Clock, Market, sats
from bridges import PlainMultiScaleClock

ROUNDS = 10_000
RULE = PlainMultiScaleClock(eta=0.1)


def dual(instance, prices):
    """Return W and the excess demand."""
    bundles = np.array([bidder.demand(prices) for bidder in instance.bidders])
    excess = bundles.sum(axis=0) - instance.market.capacities
    return instance.welfare(bundles) - excess @ prices, excess


def post(rule, state, market, round_, excess):
    clock = Clock(market, round_, ROUNDS + 1, None, None, excess[None], None, None)
    return rule.next_prices(state, clock)


def play(instance, sign):
    """Return each round's prices, W and excess demand, if the rule sees `sign` times the last."""
    market = instance.market
    state, excess, rounds, seen = RULE.start(market, ROUNDS, None), np.zeros(1), [], {}
    for round_ in range(ROUNDS):
        prices = post(RULE, state, market, round_, sign * excess)
        key = prices.astype(np.float32).tobytes() if sign < 1 else round_  # those two stand still
        objective, excess = seen[key] = seen.get(key) or dual(instance, prices)
        rounds.append((prices, objective, excess))
    return map(np.array, zip(*rounds, strict=True))


@pytest.mark.parametrize("domain", ["lsvm", "srvm"])
def test_the_rule_keeps_the_bound_that_frozen_and_flipped_rules_break(domain):
    instance = sats.load(domain, seed=1)
    prices, objectives, excess = play(instance, sign=1)
    nearest = np.abs(np.log(RULE.levels / prices[-1000:].mean(axis=0)[:, None])).argmin(axis=1)
    items = np.arange(nearest.size)

    def share_of_bound(objectives, excess, levels):
        regret = (objectives - dual(instance, RULE.levels[levels])[0]).sum()
        return regret / RULE.regret_bound(instance.market, excess)[items, levels].sum()

    others = np.clip(nearest + np.random.default_rng(0).integers(-3, 4, (20, items.size)), 0, None)
    assert all(share_of_bound(objectives, excess, levels) <= 1 for levels in [nearest, *others])
    for sign in (0, -1):
        _, objectives, excess = play(instance, sign)
        assert share_of_bound(objectives, excess, nearest) > 1


def test_the_bound_is_the_stated_formula():
    rule = PlainMultiScaleClock(low=2, high=3, eta=0.25)
    bound = rule.regret_bound(Market([2], bidders=4), [[3], [-2]])
    assert bound[0, -1] == pytest.approx(3 * 6 * (13 / 36 / 4 + 4 * (1 + np.log(3 * 1.5))))


def test_prices_are_the_mean_of_prod_in_closed_form():
    rule, market = PlainMultiScaleClock(1, 1e4), Market([2], bidders=3, reserves=7.0)
    levels, excesses = rule.levels, [4, 3, 4, -2, 4, 4, 1, 4, 4]
    state = rule.start(market, 10, None)
    for excess in excesses:
        prices = post(rule, state, market, 1, np.array([excess]))

    start = 1 / levels / levels.size
    start[0] += 1 - start.sum()
    weights = start * np.prod(1 + np.array(excesses) / 8)
    shift = brentq(lambda shift: weights @ np.exp(-shift / levels) - 1, 0, 1e3)
    assert prices == pytest.approx(7 + (weights * np.exp(-shift / levels)) @ levels)
