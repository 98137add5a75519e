"""What is compared between pricers, and what `bidlab price` shows of a few."""

from collections.abc import Iterator, Sequence

from bidlab.price.settings import Settings
from bidlab.reports.view import Measure, Sheet, View, amount, percent
from bidlab.runs.records import RunRecord, grouped, mean


def _show(records: Sequence[RunRecord]) -> Iterator[str | Sheet]:
    first, earned = records[0], "profit" if records[0]["cost"] else "revenue"
    yield f"Read {first['read']}."
    if "log" not in first:
        yield _replays(records, earned)
        return
    rows = [
        [
            amount(p),
            f"{offers:,}",
            f"{sales / offers:.1%}",
            amount((p - first["cost"]) * sales / offers),
        ]
        for p, offers, sales in zip(*first["log"].values(), strict=True)
    ]
    yield Sheet("The log", ["price", "offers", "sold", f"{earned} per offer"], rows)
    yield f"Best proven price: {amount(first['best_price'])}"
    yield f"Next price to offer: {amount(first['next_price'])}"


def _replays(records: Sequence[RunRecord], earned: str) -> Sheet:
    """Compare the pricers, as means over seeds, with the benchmarks in hindsight."""
    first, by_name, best = records[0], grouped(records, "setting"), mean(records, "best_profit")

    def row(label: str, profit: float, sold: float | None = None) -> list[str]:
        share = f"{profit / best:.1%}" if best > 0 else "-"
        return [label, amount(profit), share, "" if sold is None else f"{sold:.1%}"]

    rows = [row(k, mean(runs, "profit"), mean(runs, "market_share")) for k, runs in by_name.items()]
    choice = first.get("best_auction") or amount(mean(records, "best_price"))
    rows.append(row(f"best in hindsight: {choice}", best, mean(records, "best_market_share")))
    if "guarded_profit" in first:
        price = f": {amount(mean(records, 'guarded_price'))}" if "guarded_price" in first else ""
        rows.append(row(f"best with that market share{price}", mean(records, "guarded_profit")))
    seeds = len(records) // len(by_name)
    told = "the buyers' values" if first["feedback"] == "values" else "only whether each offer sold"
    title = f"Pricers chose from {first['low']:.3g} to {first['high']:.3g} and were told {told}."
    header = "pricer", earned, "of best", "sold"
    return Sheet(title + f" Means of {seeds} seeds." * (seeds > 1), header, rows)


VIEW = View(
    "Pricing",
    "buyers",
    Settings,
    method="algorithm",
    measures={
        "revenue": Measure("revenue", lambda run: run["revenue"]),
        "share_of_best": Measure(
            "profit (% of best fixed)", percent("profit", of="best_profit"), tested=True
        ),
        "percent_sold": Measure("sold (%)", percent("market_share")),
        "next_price": Measure("next price", lambda run: run.get("next_price")),
    },
    show=_show,
    compared=("algorithm",),
    averaged=("path",),
)
