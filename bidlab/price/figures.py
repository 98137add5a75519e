"""Figures from the records of `bidlab price`."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from bidlab.price.view import level
from bidlab.reports.style import BENCHMARK, COLOURS, literal, looks
from bidlab.reports.view import Drawing
from bidlab.runs.records import RunRecord, grouped, mean

MOST_EFFECTS = 25  # that a panel has room for


def drawings(records: Sequence[RunRecord]) -> Iterator[Drawing]:
    """Yield the figures of a shop's demand, or of the pricers that met the same buyers."""
    if "log" in records[0]:
        curves = [(partial(plot_curve, record=records[0], profit=it), None) for it in (False, True)]
        yield Drawing("demand", "demand and earnings, with 90% bands.", curves)
    elif "path" in records[0]:
        yield _paths(records)
    for record in [each for each in records if each.get("effects")][:1]:
        panel = partial(plot_effects, record=record)
        yield Drawing("effects", "effects of the features, with 90% intervals.", [(panel, None)])


def _paths(records: Sequence[RunRecord]) -> Drawing:
    # The first pricer's prices are drawn as a line, so let that be the one that earns most.
    ranked = sorted(grouped(records, "setting").values(), key=lambda runs: -mean(runs, "profit"))
    records = [run for runs in ranked for run in runs]
    panels = [(partial(plot, records=records), None) for plot in (plot_prices, plot_revenue)]
    return Drawing("paths", "prices under one seed, and mean earnings in their range.", panels)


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
    best = path.get("best_price") or [first["best_price"]] * len(path["round"])
    axis.plot(path["round"], best, **BENCHMARK)
    title = f"Median {'payment' if several else 'price'} in each stretch"
    axis.set(xlabel="round", title=_titled(title, first))
    shown = np.array([*np.ravel(path["values"]), *best])
    room = 1.5 if "best_price" in path else 5  # a scenario's menu is narrow
    if (shown := shown[shown > 0]).size:  # a lost baseline must not squeeze the rest into a line
        axis.set(
            yscale="log", ylim=(max(shown.min(), shown.max() / 1e5) / room, shown.max() * room)
        )
    axis.legend(handles=axis.collections[:1], loc="upper right", frameon=True)


def plot_revenue(axis: Axes, records: Sequence[RunRecord]) -> None:
    """Draw each pricer's running total, as a mean over seeds, against the benchmark's."""
    first, path = records[0], records[0]["path"]
    for (name, runs), look in zip(grouped(records, "setting").items(), looks(), strict=False):
        totals = np.array([run["path"]["profit"] for run in runs])
        axis.plot(path["round"], totals.mean(axis=0), label=literal(name), **look)
        spread = totals.min(axis=0), totals.max(axis=0)
        axis.fill_between(path["round"], *spread, color=look["color"], alpha=0.15, linewidth=0)
    best = "best fixed auction" if "best_auction" in first else "a seller who knows the demand"
    if "best_price" in first and "best_auction" not in first:
        best = f"best fixed price, {first['best_price']:.6g}"
    axis.plot(path["round"], path["best_profit"], label=best, **BENCHMARK)
    axis.set(xlabel="round", title=f"{'Profit' if first['cost'] else 'Revenue'} so far")
    axis.legend(loc="upper left")


def plot_effects(axis: Axes, record: RunRecord) -> None:
    """Draw what each feature does to the best price, with its 90% interval."""
    effects, colour = record["effects"][:MOST_EFFECTS], COLOURS[0]
    for row, it in enumerate(effects):
        axis.plot([it["low"], it["high"]], [row, row], color=colour)
        axis.plot(it["factor"], row, "o", color=colour)
    if max(it["high"] for it in effects) > 10:
        axis.set_xscale("log")
    axis.axvline(1, **BENCHMARK)
    labels = [
        literal(f"{it['feature']}: {level(it['base'])} to {level(it['value'])}") for it in effects
    ]
    axis.set_yticks(range(len(effects)), labels)
    title = "What features do to the best price"
    axis.set(xlabel="factor", ylim=(len(effects) - 0.5, -0.5), title=_titled(title, record))


def plot_curve(axis: Axes, record: RunRecord, profit: bool = False) -> None:
    """Draw the demand or the profit with its band, over the records and the best price."""
    cost, per_visitor = record["cost"], record.get("per_visitor", True)

    def scaled(table: dict[str, Any], demand: Any) -> Any:
        return np.multiply(demand, np.subtract(table["price"], cost) if profit else 1)

    if curve := record.get("curve"):  # which the runs of older releases lack
        middle, *band = (scaled(curve, curve[key]) for key in ("mean", "low", "high"))
        axis.fill_between(curve["price"], *band, color=COLOURS[0], alpha=0.2, linewidth=0)
        now = " now" * ("recent" in record) + " at the features' bases" * ("effects" in record)
        axis.plot(curve["price"], middle, color=COLOURS[0], label=f"estimate{now}")
    dots = {"log": ("all records", "0.6"), "recent": ("their last quarter", COLOURS[1])}
    if "recent" not in record:
        dots = {"log": ("records", "0.3")}
    for key, (label, colour) in dots.items():
        tally, offers = record[key], np.array(record[key]["offers"])
        if offers.size:
            heights, sizes = scaled(tally, tally["sales"] / offers), 6 + 40 * offers / offers.max()
            axis.scatter(tally["price"], heights, sizes, colour, label=label, zorder=3)
    if (best := record["best_price"]) is not None:
        axis.axvline(best, label=f"best price, {best:.6g}", **BENCHMARK)
        if "best_price_low" in record:
            ends = record["best_price_low"], record["best_price_high"]
            axis.axvspan(*ends, color="0.5", alpha=0.15, linewidth=0)
    what = ("Profit" if cost else "Revenue") if profit else "Sales"
    title = f"{what} per {'visitor' if per_visitor else 'row'}"
    axis.set(xlabel="price", title=_titled(title, record))
    axis.set_ylim(bottom=0)
    if curve and curve["price"][-1] > 30 * curve["price"][0]:
        axis.set_xscale("log")
    if not profit:
        axis.legend()


def _titled(title: str, record: RunRecord) -> str:
    return literal(f"{record['part']}: {title.lower()}") if "part" in record else title
