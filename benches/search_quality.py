"""How often search finds what enumeration does, on the networks of default auctions."""

import numpy as np

from auctions import MLHCA, Enumeration, Panel, sats, simulate
from benches.output import table
from bridges import MultiScaleClock

SEEDS = range(10001, 10011)
MECHANISM = MLHCA(MultiScaleClock(), ml_rounds=5, value_rounds=20)


def shortfalls(domain, seed):
    """Return what search misses, of each bidder's scale in demand and of the best welfare."""
    rng = np.random.default_rng(seed)
    reports = simulate(MECHANISM, sats.load(domain, seed), seed).auction.reports
    panel = Panel(reports.market, MECHANISM.learner.fit(reports, None, rng))
    optimisers, in_demand = (Enumeration(), MECHANISM.optimiser), []
    for prices in reports.prices[-1] * rng.uniform(0.5, 1.3, size=(10, reports.market.n_items)):
        best, ours = (each.demand(panel, prices, rng) for each in optimisers)
        missed = best.values - ours.values - (best.bundles - ours.bundles) @ prices
        in_demand += list(missed / panel.stack.scales)
    best = Enumeration().allocate(panel, reports.active, {}, rng).values.sum()
    found = [
        MECHANISM.optimiser.allocate(panel, reports.active, {}, rng).values.sum() for _ in range(10)
    ]
    return in_demand, 1 - np.array(found) / best


def row(domain):
    yield domain.upper()
    for each in map(np.concatenate, zip(*(shortfalls(domain, s) for s in SEEDS), strict=True)):
        yield from (f"{np.mean(each < 1e-5):.1%} of {each.size}", f"{each.clip(0).mean():.3%}")


if __name__ == "__main__":
    header = "domain", "demand: hits", "mean shortfall", "allocation: hits", "mean shortfall"
    table("Search against enumeration", header, map(row, ["gsvm", "lsvm", "srvm"]))
