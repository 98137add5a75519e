"""Prices, excess demand and efficiency by round, under four price rules."""

import warnings
from pathlib import Path

import cyclopts
import numpy as np

from auctions import sats, simulate
from benches.price_rules import RULES
from bidlab.reports.style import figure, looks

DOMAINS, SEEDS = ("lsvm", "mrvm"), range(101, 106)
SHOWN = "multiscale", "calibrated", "too-low", "too-high"
PANELS = "mean price of a unit", "excess demand per unit on sale", "efficiency, %"


def paths(instance, rule):
    """Return the three series by round. An auction that has ended keeps its last figures."""
    result = simulate(RULES[rule](instance), instance, instance.seed)
    supply, rounds = instance.market.capacities, result.demand_queries
    series = (
        result.prices @ supply / supply.sum(),
        result.excess_demand.sum(axis=1) / supply.sum(),
        100 * result.efficiency_path()[:rounds],
    )
    return np.pad(series, ((0, 0), (0, 100 - rounds)), mode="edge")


def draw(path: Path, /):
    """Write the figure to a file."""
    with figure(path, panels=len(PANELS) * len(DOMAINS)) as axes:
        for column, domain in enumerate(DOMAINS):
            instances, panels = [sats.load(domain, seed) for seed in SEEDS], axes[column::2]
            for rule, look in zip(SHOWN, looks(), strict=False):
                means = np.mean([paths(instance, rule) for instance in instances], axis=0)
                for axis, title, series in zip(panels, PANELS, means, strict=True):
                    axis.plot(range(2, 101), series[1:], label=rule, **look)
                    axis.set(title=f"{domain.upper()}: {title}", xlabel="round")
            panels[0].set_yscale("log")
        axes[0].legend()


if __name__ == "__main__":
    warnings.simplefilter("ignore", RuntimeWarning)
    cyclopts.run(draw)
