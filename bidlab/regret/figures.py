"""Figures from the records of `bidlab regret`."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from bidlab.reports.style import BENCHMARK, COLOURS, MOST_PANELS, literal, looks
from bidlab.reports.view import Drawing
from bidlab.runs.records import RunRecord, grouped


def drawings(records: Sequence[RunRecord]) -> Iterator[Drawing]:
    """Yield the figures of the learners that met one adversary."""
    settings = list(grouped(records, "setting").values())[:MOST_PANELS]
    caption = "mean regret against each action beside its bound; bars span the seeds."
    yield Drawing("bounds", caption, [(partial(plot_regret, records=it), None) for it in settings])
    panel = partial(plot_regret_paths, records=records)
    yield Drawing("paths", "mean regret against the best action so far.", [(panel, None)])


def plot_regret(axis: Axes, records: Sequence[RunRecord]) -> None:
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
    axis.set_title(literal(f"{first['setting']}: regret after {first['rounds']:,} rounds"))
    axis.legend()


def plot_regret_paths(axis: Axes, records: Sequence[RunRecord]) -> None:
    """Draw each learner's regret against the best action so far, as a mean over its seeds."""
    for (name, runs), look in zip(grouped(records, "setting").items(), looks(), strict=False):
        regret = np.mean([run["path"]["regret"] for run in runs], axis=0)
        axis.plot(runs[0]["path"]["round"], regret, label=literal(name), **look)
    axis.set(xlabel="round", title="Regret against the best action so far")
    axis.legend()
