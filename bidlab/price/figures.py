"""Figures from the records of `bidlab price`."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
from matplotlib.axes import Axes

from bidlab.reports.style import BENCHMARK, literal, looks
from bidlab.reports.view import Drawing
from bidlab.runs.records import RunRecord, grouped, mean


def drawings(records: Sequence[RunRecord]) -> Iterator[Drawing]:
    """Yield the figure of a log of offers, or of the pricers that met the same buyers."""
    if "log" in records[0]:
        panel = partial(plot_demand, record=records[0])
        yield Drawing("demand", "earnings per offer, with standard errors.", [(panel, None)])
        return
    # The first pricer's prices are drawn as a line, so let that be the one that earns most.
    ranked = sorted(grouped(records, "setting").values(), key=lambda runs: -mean(runs, "profit"))
    records = [run for runs in ranked for run in runs]
    panels = [(partial(plot, records=records), None) for plot in (plot_prices, plot_revenue)]
    yield Drawing("paths", "prices under one seed, and mean earnings in their range.", panels)


def plot_prices(axis: Axes, records: Sequence[RunRecord]) -> None:
    """Draw each pricer's prices under its first seed, over the bulk of the buyers' values."""
    first, path = records[0], records[0]["path"]
    several = "best_auction" in first
    label = f"{'top bids' if several else 'values'}, 10% to 90%"
    axis.fill_between(path["round"], *path["values"], color="0.88", linewidth=0, label=label)
    (ours, look), *others = zip(grouped(records, "setting").values(), looks(), strict=False)
    for runs, other in others:  # as dots, since an erratic pricer's line would hide all else
        axis.plot(path["round"], runs[0]["path"]["price"], ".", markersize=2, color=other["color"])
    axis.plot(path["round"], ours[0]["path"]["price"], linewidth=1.4, **look)
    axis.axhline(first["best_price"], **BENCHMARK)
    axis.set(xlabel="round", title=f"Median {'payment' if several else 'price'} in each stretch")
    shown = np.array([*np.ravel(path["values"]), first["best_price"]])
    if (shown := shown[shown > 0]).size:  # a lost baseline must not squeeze the rest into a line
        axis.set(yscale="log", ylim=(max(shown.min(), shown.max() / 1e5) / 5, shown.max() * 5))
    axis.legend(handles=axis.collections[:1], loc="upper right", frameon=True)


def plot_revenue(axis: Axes, records: Sequence[RunRecord]) -> None:
    """Draw each pricer's running total, as a mean over seeds, against the benchmark's."""
    first, path = records[0], records[0]["path"]
    for (name, runs), look in zip(grouped(records, "setting").items(), looks(), strict=False):
        totals = np.array([run["path"]["profit"] for run in runs])
        axis.plot(path["round"], totals.mean(axis=0), label=literal(name), **look)
        spread = totals.min(axis=0), totals.max(axis=0)
        axis.fill_between(path["round"], *spread, color=look["color"], alpha=0.15, linewidth=0)
    best = "auction" if "best_auction" in first else f"price, {first['best_price']:.6g}"
    axis.plot(path["round"], path["best_profit"], label=f"best fixed {best}", **BENCHMARK)
    axis.set(xlabel="round", title=f"{'Profit' if first['cost'] else 'Revenue'} so far")
    axis.legend(loc="upper left")


def plot_demand(axis: Axes, record: RunRecord) -> None:
    """Draw what a log's prices earned per offer, with standard errors, and the next price."""
    price, offers, sales = (np.array(record["log"][key]) for key in ("price", "offers", "sales"))
    margin, rate = price - record["cost"], (sales + 0.5) / (offers + 1)
    error = np.abs(margin) * np.sqrt(rate * (1 - rate) / offers)
    axis.errorbar(price, margin * sales / offers, error, fmt="o", color=next(looks())["color"])
    axis.axvline(record["next_price"], label=f"next price, {record['next_price']:.6g}", **BENCHMARK)
    axis.set(xlabel="price", title=f"{'Profit' if record['cost'] else 'Revenue'} per offer")
    axis.set_ylim(bottom=min(0, axis.get_ylim()[0]))
    axis.legend()
