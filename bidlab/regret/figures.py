"""Figures from the records of `bidlab regret`."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from bidlab.reports.style import BENCHMARK, COLOURS, literal, looks
from bidlab.runs.records import Record, grouped


def plot_regret(axis: Axes, records: Sequence[Record]) -> None:
    """Draw one learner's final regret against each action beside its bound, over its seeds."""
    first = records[0]
    order = np.argsort(first["ranges"], kind="stable")
    ranges = np.array(first["ranges"])[order]
    regrets = np.array([record["regret"] for record in records])[:, order]
    mean, distinct = regrets.mean(axis=0), np.unique(ranges).size == ranges.size
    x = ranges if distinct else np.arange(ranges.size)
    spread = np.maximum([mean - regrets.min(axis=0), regrets.max(axis=0) - mean], 0)
    axis.errorbar(x, mean, spread, fmt="o", markersize=3.5, color=COLOURS[0], label="regret")
    if first["bound"] is not None:
        bound = np.mean([record["bound"] for record in records], axis=0)[order]
        axis.plot(x, bound, label="bound", **BENCHMARK)
    axis.set_yscale("symlog", linthresh=10 ** np.ceil(np.log10(ranges[0]) + 1), linscale=1.5)
    axis.yaxis.get_major_locator().set_params(numticks=9)  # type: ignore[call-arg]
    axis.axhline(0, color="0.5", linewidth=0.6)
    if distinct:
        axis.set(xscale="log", xlabel="the action's range")
    else:
        axis.set_xlabel("actions, by rising range")
        axis.xaxis.set_major_locator(MaxNLocator(integer=True))
    axis.set_title(literal(f"{first['learner']}: regret after {first['rounds']:,} rounds"))
    axis.legend()


def plot_regret_paths(axis: Axes, records: Sequence[Record]) -> None:
    """Draw each learner's regret against the best action so far, as a mean over its seeds."""
    for (name, runs), look in zip(grouped(records, "learner").items(), looks(), strict=False):
        regret = np.mean([run["path"]["regret"] for run in runs], axis=0)
        axis.plot(runs[0]["path"]["round"], regret, label=name, **look)
    axis.set(xlabel="round", title="Regret against the best action so far")
    axis.legend()
