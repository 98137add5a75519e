"""Markets, bidders, winners and payments."""

from dataclasses import replace
from functools import cache, partial

import numpy as np

import auctions
from auctions import Bids, Limit, Market, ProfitMaxBids, payments, presets, sats, simulate, values
from benches.public.jobs import job
from benches.public.learning import rng


def crowd(bidders, domain="mrvm"):
    """Return a SATS instance with so many bidders, of types in the usual proportions."""
    usual = sats.load(domain, 1).types
    counts = {kind: usual.count(kind) * bidders // len(usual) for kind in usual}
    return sats.load(domain, 301, bidders=counts)


def additive(bidders, items=20):
    market, draws = Market([3] * items, bidders), rng()
    worth = partial(draws.lognormal, 3, 0.5, items)
    return [values.AdditiveBidder(market, name, worth()) for name in market.bidders]


@job("Market, 100 items", "bidders", 10, 100_000, "Limit")
def _(n):
    limits = {str(name): Limit(units=5) for name in range(n)}
    return partial(Market, [3] * 100, n, limits=limits)


def _solve(domain, n):
    return lambda: crowd(n, domain).optimum()


def _queries(bidder, capacities, n):
    bundles = rng().integers(capacities + 1, size=(n, capacities.size))
    typical = bidder.value(capacities) / capacities.sum()
    prices = typical * rng().uniform(0, 2, (n, capacities.size))
    return lambda: (bidder.values(bundles), [bidder.demand(each) for each in prices])


def _sats_queries(domain, n):
    instance = sats.load(domain, 301)
    return _queries(instance.bidders[-1], instance.market.capacities, n)


def _best(domain, k):
    bidder = sats.load(domain, 301).bidders[0 if domain == "lsvm" else -1]
    return partial(bidder.best_bundles, sats.average_item_values(domain), k)


for domain in sats.DOMAINS:
    name, usual = domain.upper(), len(sats.load(domain, 1).types)
    also = "SatsInstance Optimum"
    job(f"load and optimum, {name}", "bidders", usual, 10 * usual, also)(partial(_solve, domain))
    job(f"Bidder.values and demand, {name}", "queries", 10, 10_000)(partial(_sats_queries, domain))
    job(f"Bidder.best_bundles, {name}", "bundles", 10, 10_000)(partial(_best, domain))


@job("average_item_values and the other priors", "domains", 1, 4, "bidder_scales")
def _(n):
    return lambda: [(sats.average_item_values(d), sats.bidder_scales(d)) for d in sats.DOMAINS[:n]]


@job("reference_item_values, in presets.paper", "bidders", 10, 1000, "presets")
def _(n):
    return partial(presets.paper, "mlhca", crowd(n))


def _model(make, n):
    def ask():
        bidder = make(n)
        _queries(bidder, bidder.market.capacities, 100)()
        bidder.best_bundles(1.0, 100)

    return ask


def _xor(n):
    bundles = rng().random((n, 50)) < 0.1
    return values.XorBidder(Market([1] * 50, 1), "0", [(x, 2.0 * x.sum()) for x in 1 * bundles])


def _unit_demand(n):
    return values.UnitDemandBidder(Market([1] * n, 1), "0", rng().uniform(1, 9, n))


def _function(n):
    return values.FunctionBidder(Market([1] * (n.bit_length() - 1), 1), "0", np.sum)


_ASKED = ", made and asked 100 queries"
job("XorBidder" + _ASKED, "bids", 100, 100_000)(partial(_model, _xor))
job("AdditiveBidder" + _ASKED, "items", 10, 5000)(partial(_model, lambda n: additive(1, n)[0]))
job("UnitDemandBidder" + _ASKED, "items", 10, 5000)(partial(_model, _unit_demand))
job("FunctionBidder" + _ASKED, "bundles", 2**8, 2**18)(partial(_model, _function))


@job("make_instance and optimum", "bidders", 10, 1000, "Instance")
def _(n):
    bidders = additive(n)
    return lambda: values.make_instance(bidders).optimum()


@cache
def clock_bids(bidders):
    """Return the bids of a calibrated clock on MRVM, with 20 profit-max bids from each bidder."""
    instance = crowd(bidders)
    mechanism = replace(presets.paper("cca", instance), supplementary=ProfitMaxBids(20))
    return instance.market, simulate(mechanism, instance, 0).auction.reports.bids()


def sealed_bids(bidders):
    """Return three bids from each bidder, on runs of neighbours among 256 items."""
    draws, items = rng(), np.arange(256)
    first, size = draws.integers(256, size=(3 * bidders, 1)), draws.integers(1, 9, (3 * bidders, 1))
    bundles = 1 * ((items - first) % 256 < size)
    worth = size[:, 0] ** 1.2 * draws.uniform(50, 100, 3 * bidders)
    return Market([1] * 256, bidders), Bids(np.arange(bidders).repeat(3), bundles, worth.round(2))


for source, make, large in (("MRVM", clock_bids, 50), ("runs of items", sealed_bids, 500)):
    job(f"determine_winners, {source}", "bidders", 10, large, "Bids Winners")(
        lambda n, make=make: partial(auctions.determine_winners, *make(n))
    )
    for rule in (payments.vcg, payments.vcg_nearest, payments.pay_as_bid):
        job(f"{rule.__name__}, {source}", "bidders", 10, large, "settle Outcome")(
            lambda n, make=make, rule=rule: partial(auctions.settle, *make(n), rule)
        )
