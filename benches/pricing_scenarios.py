"""What the default posted pricer earns in `multiscale.scenarios`, beside baselines and peers.

Rivals are tuned for each scenario on seeds from 1. All are then scored on seeds from 101.
"""

from dataclasses import replace
from functools import partial
from itertools import product
from pathlib import Path

import cyclopts
import numpy as np
import pandas as pd

from benches import pricing_peers as peers
from benches.output import table
from multiscale import DiscountedThompson, DiscountedUCB, PostedPricer
from multiscale.scenarios import BATCHES, DRIFT, FEATURES, SCENARIOS, SHORT_RUNS, Weibull

FORGETTING = 0, 1e-5, 3e-5, 1e-4, 3e-4, 1e-3, 3e-3, 1e-2
BASELINES = {
    "discounted-ucb": [
        partial(DiscountedUCB, forgetting=rate, width=width)
        for rate, width in product(FORGETTING, (1e-4, 1e-3, 0.01, 0.05))
    ],
    "discounted-thompson": [partial(DiscountedThompson, forgetting=rate) for rate in FORGETTING],
}
UNSEEN = Weibull(3)  # a family of demand that no constant was tuned on


def seeds(count):
    return range(101, 101 + count)


def cell(shares):
    """Show a mean in per cent, with one standard error."""
    return f"{100 * np.mean(shares):.1f} ±{100 * np.std(shares) / np.sqrt(len(shares) - 1):.1f}"


def earned(scenario, count, **settings):
    return cell([scenario.play(seed, **settings).share for seed in seeds(count)])


def tuned(grid, score, tuning, count):
    """Score the member of `grid` that does best on the first `tuning` seeds."""
    best = max(grid, key=lambda each: sum(score(each, seed) for seed in range(1, 1 + tuning)))
    return cell([score(best, seed) for seed in seeds(count)])


def drift():
    def rows():
        for prefix, visitors, count in [
            ("", 1000, 100),
            ("", 10_000, 40),
            ("", 100_000, 12),
            ("thin-", 100_000, 24),
        ]:
            shops = [replace(SCENARIOS[prefix + name], visitors=visitors) for name in DRIFT]
            label = f"{visitors:,}{', thin' * bool(prefix)}"
            yield label, "**guarded-demand**", *(earned(shop, count) for shop in shops)
            other = (earned(replace(shop, law=UNSEEN), count // 2) for shop in shops)
            yield "", "the same, on Weibull values", *other
            for name, grid in BASELINES.items():
                scores = (lambda it, seed, at=at: at.play(seed, algorithm=it).share for at in shops)
                tuning = max(2, 30_000 // visitors)
                yield "", name, *(tuned(grid, score, tuning, count // 2) for score in scores)

    table("Drift", ["visitors", "pricer", *DRIFT], rows())


def batches():
    def rows():
        for (prefix, label), law in product([("", "all may buy"), ("thin-", "thin")], (0, UNSEEN)):
            shops = (SCENARIOS[prefix + name] for name in BATCHES)
            cells = (
                earned(replace(shop, law=law or shop.law), 16 if law else 30) for shop in shops
            )
            yield label + ", Weibull" * bool(law), *cells

    table("Batches", ["shop", *BATCHES], rows())


def short_runs():
    rows = (
        (name, *(earned(each, 60, algorithm=name) for each in SHORT_RUNS.values()))
        for name in ("guarded-demand", "thompson")
    )
    table("Short runs", ["pricer", *SHORT_RUNS], rows)


def coverage():
    """Stop at random times, and check the 90% interval at the price that was just offered."""

    def covered(scenario, seed):
        buyers, pricer = scenario.buyers(seed), PostedPricer(**scenario.settings(), seed=seed)
        stops = np.random.default_rng(seed).choice(scenario.visitors, 10, replace=False) + 1
        hits = []
        for part in np.split(np.arange(scenario.visitors), np.sort(stops))[:-1]:
            price = pricer.run(buyers.values[part], trace=True).prices[-1]
            curve, truth = pricer.demand(price), scenario.demand(price, buyers.scales[part[-1]])
            hits.append(curve.low <= truth <= curve.high)
        return np.mean(hits)

    kinds = {
        "10,000": {},
        "10,000, Weibull": {"law": UNSEEN},
        "30,000, thin": {"buying": 0.05, "visitors": 30_000},
    }
    rows = (
        (
            label,
            *(cell([covered(replace(it, **how), s) for s in seeds(30)]) for it in DRIFT.values()),
        )
        for label, how in kinds.items()
    )
    table("Coverage of the 90% intervals", ["visitors", *DRIFT], rows)


def features():
    def rows():
        markets = FEATURES.values()
        yield "**guarded-demand**", *(earned(each, 30) for each in markets)
        other = (earned(replace(each, law=UNSEEN), 15) for each in markets)
        yield "the same, on Weibull values", *other
        yield "the same, blind to the features", *(earned(each, 15, features=0) for each in markets)
        for name, grid in peers.GRIDS.items():
            scores = (lambda it, seed, at=at: peers.vowpal_wabbit(it, at, seed) for at in markets)
            yield name, *(tuned(grid, score, 1, 5) for score in scores)

    table("Features", ["pricer", *FEATURES], rows())


def stock():
    def row(name, visitors):
        scenario = replace(SCENARIOS[name], visitors=visitors)
        count = min(400, 300_000 // visitors)
        return (
            name,
            f"{visitors:,}",
            earned(scenario, count),
            cell(peers.ts_update(scenario, seeds(count))),
        )

    cases = [*product(("stock-quarter", "stock-half"), (100, 1000, 10_000))]
    cases += [(name, 10_000) for name in ("stock-scarce", *(f"stock-{each}" for each in DRIFT))]
    header = ["scenario", "visitors", "**guarded-demand**", "TS-update"]
    table("Stock", header, (row(*case) for case in cases))


def bids(file):
    def revenue(seed, *names):
        shuffled = pd.read_csv(file).sample(frac=1, random_state=seed)
        pricer = PostedPricer(1, 1e6, features=names, seed=seed)
        return pricer.run(shuffled["value"], features=shuffled if names else None).revenue

    def row(label, *names):
        revenues = [revenue(seed, *names) for seed in seeds(40)]
        return label, f"{np.mean(revenues):,.0f} ±{np.std(revenues) / np.sqrt(39):,.0f}"

    table("Shuffled bids", ["features", "revenue"], [row("none"), row("item", "item")])


TABLES = {each.__name__: each for each in (drift, batches, short_runs, coverage, features, stock)}


def main(*tables: str, ebay: Path | None = None):
    """Print the named `tables`, or all. `ebay` is a CSV file with the columns item and value."""
    for name in tables or TABLES:
        TABLES[name]()
    if ebay:
        bids(ebay)


if __name__ == "__main__":
    cyclopts.run(main)
