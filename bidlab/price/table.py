"""What `bidlab price` shows to people."""

from collections.abc import Sequence

from rich.console import Group
from rich.text import Text

from bidlab.reports.terminal import amount, figures_table
from bidlab.runs.records import Record, grouped, mean


def report(records: Sequence[Record]) -> Group:
    """Show a log of offers, or pricers' replays."""
    return _log(records[0]) if "log" in records[0] else _replays(records)


def _replays(records: Sequence[Record]) -> Group:
    """Compare the pricers, as means over seeds, with the benchmarks in hindsight."""
    first, by_name = records[0], grouped(records, "algorithm")
    table = figures_table("pricer", "profit" if first["cost"] else "revenue", "of best", "sold")

    def add(label: str, profit: float, sold: float | None) -> None:
        share = f"{profit / first['best_profit']:.1%}" if first["best_profit"] > 0 else "-"
        table.add_row(label, amount(profit), share, "" if sold is None else f"{sold:.1%}")

    for name, runs in by_name.items():
        add(name, mean(runs, "profit"), mean(runs, "market_share"))
    table.add_section()
    best = first.get("best_auction", amount(first["best_price"]))
    add(f"best in hindsight: {best}", first["best_profit"], first["best_market_share"])
    if "guarded_profit" in first:
        guarded = f": {amount(first['guarded_price'])}" if "guarded_price" in first else ""
        add(f"best with that market share{guarded}", first["guarded_profit"], None)
    seeds = len(records) // len(by_name)
    told = "the buyers' values" if first["feedback"] == "values" else "only whether each offer sold"
    return Group(
        Text(f"Read {first['read']}."),
        Text(
            f"Pricers chose from {first['low']:.3g} to {first['high']:.3g} and were told {told}."
            + f" Means of {seeds} seeds." * (seeds > 1)
        ),
        table,
    )


def _log(record: Record) -> Group:
    """Show what each logged price earned, and which to offer next."""
    earned = "profit" if record["cost"] else "revenue"
    table = figures_table("price", "offers", "sold", f"{earned} per offer")
    for price, offers, sales in zip(*record["log"].values(), strict=True):
        per_offer = amount((price - record["cost"]) * sales / offers)
        table.add_row(amount(price), f"{offers:,}", f"{sales / offers:.1%}", per_offer)
    return Group(
        Text(f"Read {record['read']}."),
        table,
        Text(f"Best proven price: {amount(record['best_price'])}"),
        Text(f"Next price to offer: {amount(record['next_price'])}", style="bold"),
    )
