"""Whole auctions, and the parts that they are made of."""

from dataclasses import replace
from functools import cache, partial

import numpy as np

import auctions as au
import bridges
from auctions import CCA, MLHCA, Market, Panel, sats, simulate
from auctions.values import make_instance
from benches.public.jobs import job
from benches.public.learning import rng
from benches.public.markets import additive, crowd

CLOCK = bridges.MultiScaleClock()
SHORT = MLHCA(CLOCK, ml_rounds=4, value_rounds=8)
SLOW_CLOCK = bridges.PlainMultiScaleClock(eta=0.1)  # it never clears MRVM


def _whole(mechanism, domain, bidders):
    instance = crowd(bidders, domain)
    return lambda: simulate(mechanism, instance, 0).auction.outcome


_OPTIMISTIC = au.OptimisticTraining(au.OptimisticRecipe(epochs=20, head_start=100))
_WHOLE = {
    "MLHCA, 32 queries": (SHORT, "simulate Result Mechanism RotatingEconomies NextPrice"),
    "MLCCA, 24 queries": (au.MLCCA(CLOCK, ml_rounds=4), ""),
    "CCA": (CCA(CLOCK), "answer DemandQuery"),
    "MLCA, 8 queries": (au.MLCA(value_rounds=8), "BalancedEconomies ValueQuery"),
    "BOCA, 8 queries": (
        au.BOCA(value_rounds=8, learner=_OPTIMISTIC),
        "OptimisticRecipe OptimisticTraining",
    ),
    "RandomSearch": (au.RandomSearch(), ""),
    "RaisedBids, in a CCA": (CCA(CLOCK, supplementary=au.RaisedBids()), ""),
    "ProfitMaxBids, in a CCA": (CCA(CLOCK, supplementary=au.ProfitMaxBids()), "BestBundlesQuery"),
    "MainEconomy, in MLHCA": (replace(SHORT, economies=au.MainEconomy()), ""),
    "SampledEconomies, in MLHCA": (replace(SHORT, economies=au.SampledEconomies()), ""),
    "MultiScaleNextPrice, in MLHCA": (
        replace(SHORT, ml_price_rule=bridges.MultiScaleNextPrice()),
        "",
    ),
}
for title, (mechanism, also) in _WHOLE.items():
    job(f"{title}, MRVM", "bidders", 10, 40, also)(partial(_whole, mechanism, "mrvm"))


def _clock(rule, items):
    instance = make_instance(additive(10, items))
    return partial(simulate, CCA(rule, clock_rounds=50), instance, 0)


for rule in (au.Increment(1.0), CLOCK, SLOW_CLOCK, bridges.BanditClock()):
    job(f"{type(rule).__name__}, 50 rounds", "items", 10, 200, "Clock PriceRule")(
        partial(_clock, rule)
    )


@cache
def finished(rounds):
    """Return a clock auction on MRVM, with so many rounds."""
    return simulate(CCA(SLOW_CLOCK, clock_rounds=rounds), sats.load("mrvm", 301), 0)


@job("Auction.ask and tell, 10 bidders", "rounds", 20, 2000, "Reports")
def _(n):
    return partial(finished.__wrapped__, n)


def _open(bidders):
    auction = CCA(CLOCK).start(Market([3] * 20, bidders), 0)
    auction.ask()
    return auction, auction.market.bidders


@job("Auction.tell, one bidder at a time", "bidders", 10, 10_000)
def _(n):
    auction, names = _open(n)
    return lambda: [auction.tell({name: [1] * 20}) for name in names]


@job("Auction.withdraw", "bidders", 10, 10_000)
def _(n):
    auction, names = _open(n)
    return lambda: [auction.withdraw(name) for name in names]


@job("Auction.push", "bids", 10, 10_000)
def _(n):
    auction, bundles = _open(2)[0], rng().integers(4, size=(n, 20))
    return lambda: [auction.push("0", bundle, 9.0) for bundle in bundles]


@job("Auction.save, resume and Record.audit", "rounds", 20, 2000, "resume Record part")
def _(n):
    auction, path = finished(n).auction, "sale.json"
    return lambda: (auction.save(path), au.resume(path), au.Record.load(path).audit())


@job("Result.efficiency_path", "rounds", 20, 500)
def _(n):
    return finished(n).efficiency_path


def _activity(rule, rounds):
    reports = finished(rounds).auction.reports
    prices, bundle = reports.prices[-1], reports.demands[-1, -1]
    return lambda: (
        rule.check_demand(reports, 9, prices, bundle),
        rule.check_value(reports, 9, bundle, 0.0),
    )


for kind in (
    au.Points,
    au.RevealedPreference,
    au.GARP,
    au.FinalCap,
    au.RelativeCap,
    au.IntermediateCap,
):
    job(f"{kind.__name__}, one answer", "rounds", 20, 2000)(partial(_activity, kind()))


@job("MixedTraining.fit", "rounds", 20, 500, "Learner Recipe")
def _(n):
    return partial(au.MixedTraining().fit, finished(n).auction.reports, None, rng())


@cache
def _trained(bidders):
    reports = simulate(CCA(CLOCK, clock_rounds=20), crowd(bidders, "srvm"), 0).auction.reports
    return reports, au.MixedTraining(au.Recipe(neurons=16)).fit(reports, None, rng())


@job("ExactTraining.fit by enumeration, SRVM", "bidders", 7, 28)
def _(n):
    return partial(au.ExactTraining(optimiser=au.Enumeration()).fit, _trained(n)[0], None, rng())


def _optimise(optimiser, bidders):
    reports, networks = _trained(bidders)

    def optimise():
        panel = Panel(reports.market, networks)
        optimiser.demand(panel, reports.prices[-1], rng())
        optimiser.allocate(panel, range(bidders), {}, rng())

    return optimise


for optimiser in (au.Search(), au.Enumeration(), au.Milp()):
    also = "Optimiser Panel Prediction TimeLimitWarning"
    title = f"{type(optimiser).__name__}.demand and allocate, SRVM"
    job(title, "bidders", 7, 70, also)(partial(_optimise, optimiser))


@job("Network.values", "bundles", 100, 1_000_000)
def _(n):
    return partial(_trained(7)[1][0].values, rng().integers(7, size=(n, 3)))


@job("Network.from_layers, 100 items", "neurons", 16, 2048, "Layer")
def _(n):
    layer = au.Layer(rng().random((n, 100)), np.zeros(n), np.ones(n))
    return partial(au.Network.from_layers, [3] * 100, [layer], np.ones(n))


@job("TorchNetwork, forward and backward", "bundles", 100, 100_000, "TorchPanel")
def _(n):
    from auctions.learning.modules import TorchNetwork

    network, bundles = _trained(7)[1][0], rng().integers(7, size=(n, 3))
    return lambda: TorchNetwork(network)(bundles).sum().backward()
