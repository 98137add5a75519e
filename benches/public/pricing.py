"""Pricers, and their benchmarks in hindsight."""

from functools import partial

import multiscale as ms
from benches.public.jobs import job
from benches.public.learning import rng
from multiscale.values import lognormal


def _run(kind, rounds):
    return partial(kind(1, 1e6, seed=0).run, lognormal(rounds, rng()))


def _steps(kind, rounds):
    pricer, buyers = kind(1, 1e6, seed=0), lognormal(rounds, rng()).tolist()

    def steps():
        for value in buyers:
            offer = pricer.offer()
            pricer.observe(offer, value if kind is ms.AuctionPricer else value >= offer.price)

    return steps


for kind in (ms.PostedPricer, ms.AuctionPricer):
    job(f"{kind.__name__}.run", "buyers", 1000, 1_000_000, "Sales")(partial(_run, kind))
    job(f"{kind.__name__}.observe", "buyers", 100, 100_000, "Offer")(partial(_steps, kind))


@job("PostedPricer.warm_start", "offers", 1000, 1_000_000)
def _(n):
    prices = lognormal(n, rng())
    return partial(ms.PostedPricer(seed=0).warm_start, prices, prices < 20)


@job("PostedPricer.save and load", "open offers", 100, 100_000)
def _(n):
    pricer = ms.PostedPricer(seed=0)
    for _ in range(n):
        pricer.offer()
    return lambda: (pricer.save("pricer.json"), ms.PostedPricer.load("pricer.json"))


def _auction(rounds, **settings):
    auction = ms.MultiBuyerAuction(**(settings or {"low": 1, "high": 1e4, "ratio": 1.2}), seed=0)
    buyers = auction.buyers or 3
    return auction, lognormal(rounds * buyers, rng()).reshape(rounds, buyers)


@job("MultiBuyerAuction.run, 1,326 auctions", "rounds", 100, 100_000)
def _(n):
    auction, bids = _auction(n)
    return partial(auction.run, bids)


@job("MultiBuyerAuction.run, 3,431 of Myerson's", "rounds", 10, 10_000)
def _(n):
    auction, bids = _auction(n, prices=[5, 10, 20, 40, 80, 160], experts="myerson", buyers=2)
    return partial(auction.run, bids)


@job("MultiBuyerAuction.observe", "rounds", 10, 10_000)
def _(n):
    auction, bids = _auction(n)
    return lambda: [auction.observe(auction.offer(), row) for row in bids]


@job("MultiBuyerAuction.best_in_hindsight", "rounds", 100, 100_000)
def _(n):
    auction, bids = _auction(n)
    return partial(auction.best_in_hindsight, bids)


@job("online_to_offline", "samples", 100, 100_000)
def _(n):
    return partial(ms.online_to_offline, ms.AuctionPricer(1, 1e6), lognormal(n, rng()))


@job("best_fixed_price", "buyers", 1000, 10_000_000)
def _(n):
    return partial(ms.best_fixed_price, lognormal(n, rng()))


@job("Menu", "prices", 100, 99_000)
def _(n):
    return partial(ms.Menu, 1, 1e6, ratio=1e6 ** (1 / n))


@job("convergence_rounds", "actions", 10, 10**9)
def _(n):
    return partial(ms.convergence_rounds, n, 0.1, 0.1)
