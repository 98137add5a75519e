"""How one item's weights gather: ``python -m benches.price_rule_plots docs/bridges.png``."""

from pathlib import Path

import cyclopts
import numpy as np
from matplotlib.colors import LogNorm

from auctions import CCA, Clock, sats, simulate
from bidlab.reports.style import figure
from bridges import MultiScaleClock

ROUNDS, ITEM = 100, 0


def draw(path: Path, /):
    """Write the figure to a file."""
    rule = MultiScaleClock()
    with figure(path, panels=2) as axes:
        for axis, domain in zip(axes, ("srvm", "mrvm"), strict=True):
            reports = simulate(CCA(rule), sats.load(domain, 101), seed=101).auction.reports
            history = reports.prices, reports.demands, reports.excess_demand
            clock = Clock(reports.market, ROUNDS, ROUNDS, *history, None, None)
            weights = np.array([learners.weights[ITEM] for learners in rule.replay(clock)])[:-1]
            levels, rounds = next(rule.replay(clock)).levels, np.arange(len(weights)) + 2
            shades = {"norm": LogNorm(1e-6, 1), "cmap": "Blues", "rasterized": True}
            cells = axis.pcolormesh(rounds, levels[1:], weights.T[1:], **shades)
            axis.plot(rounds, reports.prices[1:, ITEM], color="tab:orange", label="posted price")
            axis.set(title=f"{domain.upper()}: one item", xlabel="round", ylabel="price level")
            axis.set(yscale="log", ylim=(rule.low / 100, rule.high))
        axis.figure.colorbar(cells, ax=axis, label="weight")
        axes[0].legend(loc="upper right")


if __name__ == "__main__":
    cyclopts.run(draw)
