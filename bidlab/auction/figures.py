"""Figures from auction records, which are told apart by their `setting` or else their mechanism."""

from collections.abc import Iterator, Sequence
from functools import partial
from textwrap import fill

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from bidlab.auction.view import VIEW
from bidlab.reports.statistics import Mean
from bidlab.reports.style import COLOURS, MOST_PANELS, literal, looks
from bidlab.reports.view import Drawing, Measure
from bidlab.runs.records import RunRecord, grouped

LINEAR_BELOW = 0.01  # % of efficiency loss; a purely logarithmic axis has no place for 0
_RESAMPLES = 1_000
_NAMED_ITEMS = 7


def drawings(records: Sequence[RunRecord]) -> Iterator[Drawing]:
    """Yield the figures of the auctions in one market."""
    problem = records[0]["problem"]
    if any(each.get("efficiency_path") for each in records):
        caption = (
            "mean efficiency loss had the auction stopped after each query, with 95% bootstrap "
            f"bands. The scale is logarithmic above {LINEAR_BELOW}%."
        )
        panel = partial(plot_efficiency_loss, records=records)
        yield Drawing("efficiency-path", caption, [(panel, problem)])
    for key, measure in VIEW.measures.items():
        if measure.tested and any(measure.of(each) is not None for each in records):
            caption = f"{measure.title} in each run, and its mean with a 95% interval."
            panel = partial(plot_measure, records=records, measure=measure)
            yield Drawing(key.partition("_")[0], caption, [(panel, problem)])
    with_paths = grouped((each for each in records if "prices" in each), "setting")
    if panels := [
        (partial(plot, record=runs[0]), f"{setting}, seed {runs[0]['seed']}")
        for setting, runs in list(with_paths.items())[:MOST_PANELS]
        for plot in (plot_prices, plot_excess_demand)
    ]:
        yield Drawing("prices", "prices and excess demand by round, in one auction each.", panels)


def plot_efficiency_loss(axis: Axes, records: Sequence[RunRecord]) -> None:
    """Draw each setting's mean loss after each query, with a 95% bootstrap band over its seeds.

    An auction that ends early keeps its last loss.
    """
    lowest = 100.0
    for (name, runs), look in zip(_by_setting(records).items(), looks(), strict=False):
        if not (paths := [run["efficiency_path"] for run in runs if run.get("efficiency_path")]):
            continue
        longest = max(map(len, paths))
        padded = np.array([np.pad(path, (0, longest - len(path)), mode="edge") for path in paths])
        losses, queries = 100 * (1 - padded), np.arange(1, longest + 1)
        low, high = _bootstrap(losses)
        axis.plot(queries, losses.mean(axis=0), label=literal(name), **look)
        axis.fill_between(queries, low, high, color=look["color"], alpha=0.15, linewidth=0)
        lowest = min(lowest, low.min())
    if not axis.lines:
        raise ValueError("no record has an efficiency path; run the auctions with --path")
    axis.set_yscale("symlog", linthresh=LINEAR_BELOW, linscale=0.5)
    bottom = 10 ** np.floor(np.log10(0.999 * lowest)) if lowest > LINEAR_BELOW else -1e-3
    axis.set(xlabel="queries to each bidder", ylabel="efficiency loss (%)", ylim=(bottom, 120))
    axis.set_xlim(left=0)
    axis.xaxis.set_major_locator(MaxNLocator(steps=[1, 2, 5, 10], integer=True))
    axis.yaxis.set_major_formatter("{x:g}")
    axis.legend(loc="lower left", fontsize="small")


def plot_prices(axis: Axes, record: RunRecord) -> None:
    """Draw each item's price in each demand round of one auction, leaving out prices of 0."""
    prices = _per_round(record, "prices")
    _draw_items(axis, record, np.where(prices > 0, prices, np.nan))
    axis.set_ylabel("price of a unit")
    if (prices > 0).any():  # a clock that searches for its scale passes through many decades
        top, bottom = prices.max(), prices[prices > 0].min()
        if top > 30 * bottom:
            axis.set(yscale="log", ylim=(max(bottom / 1.5, top / 1e4), top * 1.5))


def plot_excess_demand(axis: Axes, record: RunRecord) -> None:
    """Draw each item's demand less its supply in each demand round of one auction."""
    _draw_items(axis, record, _per_round(record, "excess_demand"))
    axis.axhline(0, color="black", linewidth=0.6)
    axis.set_ylabel("excess demand (units)")
    axis.yaxis.set_major_locator(MaxNLocator(integer=True))


def plot_measure(axis: Axes, records: Sequence[RunRecord], measure: Measure) -> None:
    """Draw a dot for each run, and below them each setting's mean with its 95% interval."""
    settings = _by_setting(records)
    for row, (runs, look) in enumerate(zip(settings.values(), looks(), strict=False)):
        if values := [value for value in map(measure.of, runs) if value is not None]:
            mean, colour = Mean(values), look["color"]
            heights = row - np.linspace(0.12, 0.28, len(values))
            axis.plot(values, heights, ".", color=colour, alpha=0.5, markeredgewidth=0)
            axis.errorbar(mean.value, row + 0.1, xerr=mean.margin, fmt="D", color=colour, capsize=3)
    axis.set_yticks(range(len(settings)), [literal(fill(name, 28)) for name in settings])
    axis.set(xlabel=measure.title, ylim=(len(settings) - 0.5, -0.5))
    axis.grid(False, axis="y")


def _by_setting(records: Sequence[RunRecord]) -> dict[str, list[RunRecord]]:
    return grouped(({"setting": each["mechanism"], **each} for each in records), "setting")


def _bootstrap(losses: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return the percentile interval of each column's mean. Student's could reach below 0."""
    runs, rng = len(losses), np.random.default_rng(0)
    means = [losses[rng.integers(runs, size=runs)].mean(axis=0) for _ in range(_RESAMPLES)]
    return np.quantile(means, [0.025, 0.975], axis=0)


def _per_round(record: RunRecord, key: str) -> NDArray[np.float64]:
    if key not in record:
        raise ValueError("the record has no prices by round; run the auction with --path")
    return np.array(record[key], dtype=float).reshape(-1, len(record["items"]))


def _draw_items(axis: Axes, record: RunRecord, table: NDArray[np.float64]) -> None:
    rounds, items = np.arange(1, len(table) + 1), record["items"]
    if len(items) <= _NAMED_ITEMS:
        for item, column, look in zip(items, table.T, looks(), strict=False):
            axis.plot(rounds, column, label=literal(item), **look)
    else:
        lines = axis.plot(rounds, table, color=COLOURS[0], alpha=0.35, linewidth=0.8)
        lines[0].set_label(f"each of the {len(items)} items")
        axis.plot(rounds, table.mean(axis=1), color="black", label="their mean")
    axis.set_xlabel("round")
    axis.xaxis.set_major_locator(MaxNLocator(steps=[1, 2, 5, 10], integer=True))
    axis.legend(fontsize="small")
