"""Print the tables of docs/pricing-results.md: ``python benches/pricing_revenue.py [FILE...]``.

Each FILE is a CSV file of real values, which gets a column in the last table.
"""

import sys
from functools import partial
from pathlib import Path

import numpy as np

from bidlab.experiments.price_data import read_data
from multiscale import AuctionPricer, PostedPricer, best_fixed_price, values
from multiscale.pricing.algorithms import FULL_INFORMATION

POSTED = ["guarded-ucb", "bandit-msmw", "bandit-msmw-all", "anytime-bandit", "exp3", "ucb1"]
POSTED += ["thompson", "blum-hartline-exp3", "kleinberg-leighton"]
AUCTION = ["guarded-leader", "msmw", "anytime-prod", "hedge", "leader", "blum-hartline"]
DEFAULTS = ["guarded-ucb", "guarded-leader"]


def share(name, stream, rounds, high, grid=True):
    """Revenue over the best fixed price's, in %. The defaults get more seeds, and an error."""
    kind = AuctionPricer if name in FULL_INFORMATION else PostedPricer
    seeds = max(12, min(400, 4_000_000 // rounds)) if name in DEFAULTS else 100_000 // rounds
    prices = PostedPricer(1, high).prices if grid else None
    earned, best = np.zeros((2, max(1, min(seeds, 400 if name in DEFAULTS else 20))))
    for seed in range(earned.size):
        buyers = stream(rounds, np.random.default_rng([2027, seed]))
        earned[seed] = kind(1, high, algorithm=name, horizon=rounds, seed=seed).run(buyers).revenue
        best[seed] = best_fixed_price(buyers, prices=prices).revenue
    ratio = earned.sum() / best.sum()
    if name not in DEFAULTS:
        return f"{100 * ratio:.0f}"
    error = (earned - ratio * best).std() / best.mean() / np.sqrt(earned.size)
    return f"{100 * ratio:.1f} ±{100 * error:.1f}"


def table(title, names, columns):
    print(f"\n| {title} | {' | '.join(columns)} |\n|---|{'--:|' * len(columns)}")
    for name in names:
        cells = " | ".join(share(name, *case) for case in columns.values())
        print(f"| {f'**{name}**' if name in DEFAULTS else name} | {cells} |", flush=True)


def main(files):
    lognormal = {f"1e{n}": (values.lognormal, 10**n, 1e6) for n in range(3, 7)}
    table("rounds", POSTED + AUCTION, lognormal)
    table("rounds", DEFAULTS, {n: (*case[:2], 1e9) for n, case in lognormal.items()})

    names = ["uniform", "equal-revenue", "two-point", "rising", "falling", "leader-trap"]
    streams = {name: values.STREAMS[name] for name in names}
    table(
        "values", POSTED + AUCTION, {n: (s.draw, 10_000, 1e3 * s.high) for n, s in streams.items()}
    )
    exact = {
        n: (values.STREAMS[n].draw, 10_000, values.STREAMS[n].high)
        for n in ["lognormal", *names[:3]]
    }
    table("values", POSTED + AUCTION, exact)

    jumps = {
        f"{block:,} x {factor}": (partial(values.jumps, block=block, factor=factor), 6 * block, 1e6)
        for block in (300, 1000, 3000)
        for factor in (10, 100)
    }
    table("rows x factor", ["guarded-ucb", "bandit-msmw", "guarded-leader"], jumps)

    real = {}
    for file in map(Path, files):
        amounts = read_data(file, None, None, None, None).amounts
        real[file.stem] = (lambda *_, fixed=amounts: fixed, amounts.size, 1e6, False)
    if real:
        table("file", ["guarded-ucb", "bandit-msmw", "exp3", "guarded-leader", "msmw"], real)


if __name__ == "__main__":
    main(sys.argv[1:])
