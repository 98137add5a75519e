"""What each pricer earns, on synthetic and on real values."""

from functools import partial
from pathlib import Path

import cyclopts
import numpy as np

from benches.output import table
from bidlab.files.buyers import read_buyers
from multiscale import AuctionPricer, PostedPricer, best_fixed_price, values
from multiscale.pricing.algorithms import FULL_INFORMATION

POSTED = ["guarded-demand", "bandit-msmw", "bandit-msmw-all", "anytime-bandit", "exp3", "ucb1"]
POSTED += ["thompson", "blum-hartline-exp3", "kleinberg-leighton"]
AUCTION = ["guarded-leader", "msmw", "anytime-prod", "hedge", "leader", "blum-hartline"]
DEFAULTS = ["guarded-demand", "guarded-leader"]


def rich_few(rounds, rng):
    """Lognormal with sigma 0.3 and median 12, but for 2% of the buyers, whose median is 1,500."""
    return np.where(rng.random(rounds) < 0.02, 1500, 12) * rng.lognormal(0, 0.3, rounds)


def share(name, stream, rounds, high, grid=True):
    """Revenue over the best fixed price's, in %. The defaults get more seeds, and an error."""
    kind = AuctionPricer if name in FULL_INFORMATION else PostedPricer
    seeds = max(20, min(400, 400_000 // rounds)) if name in DEFAULTS else 100_000 // rounds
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


def compare(corner, names, columns):
    def row(name):
        label = f"**{name}**" if name in DEFAULTS else name
        return label, *(share(name, *case) for case in columns.values())

    table("Revenue in % of the best fixed price's", [corner, *columns], map(row, names))


def main(*files: Path):
    """Print the tables. Each of `files` is a CSV file of real values, for the last one."""
    lognormal = {f"1e{n}": (values.lognormal, 10**n, 1e6) for n in range(3, 7)}
    compare("rounds", POSTED + AUCTION, lognormal)
    compare("rounds", DEFAULTS, {n: (*case[:2], 1e9) for n, case in lognormal.items()})

    names = ["uniform", "equal-revenue", "two-point", "rising", "falling", "leader-trap"]
    streams = {name: values.STREAMS[name] for name in names}
    compare(
        "values", POSTED + AUCTION, {n: (s.draw, 10_000, 1e3 * s.high) for n, s in streams.items()}
    )
    exact = {
        n: (values.STREAMS[n].draw, 10_000, values.STREAMS[n].high)
        for n in ["lognormal", *names[:3]]
    }
    compare("values", POSTED + AUCTION, exact)

    jumps = {
        f"{block:,} x {factor}": (partial(values.jumps, block=block, factor=factor), 6 * block, 1e6)
        for block in (300, 1000, 3000)
        for factor in (10, 100)
    }
    compare("rows x factor", ["guarded-demand", "bandit-msmw", "guarded-leader"], jumps)

    rare = {f"1e{n}": (rich_few, 10**n, 1e6) for n in range(4, 7)}
    compare("rounds, with a rich few", ["guarded-demand", "bandit-msmw"], rare)

    real = {}
    for file in files:
        amounts = read_buyers(file).amounts
        real[file.stem] = (lambda *_, fixed=amounts: fixed, amounts.size, 1e6, False)
    if real:
        compare("file", ["guarded-demand", "bandit-msmw", "exp3", "guarded-leader", "msmw"], real)


if __name__ == "__main__":
    cyclopts.run(main)
