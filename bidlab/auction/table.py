"""Tables of auction records."""

from collections.abc import Sequence
from statistics import fmean

from rich import box
from rich.console import Group
from rich.table import Column, Table
from rich.text import Text

from bidlab.reports.terminal import amount
from bidlab.runs.records import Record


def report(records: Sequence[Record]) -> Group:
    """Show one auction in full, or a row for each of several."""
    return _winners(records[0]) if len(records) == 1 else _runs(records)


def _winners(record: Record) -> Group:
    """Return who gets what and pays what, with the auction's figures below."""
    from auctions import Market  # which the other experiments need not wait for

    market = Market([1] * len(record["items"]), 1, items=record["items"])
    table = Table("bidder", "wins", *_numeric("bid", "pays"), box=box.SIMPLE_HEAD)
    rows = zip(*(record[key] for key in ("bidders", "allocation", "bids", "payments")), strict=True)
    for name, bundle, bid, payment in rows:
        amounts = (amount(bid), amount(payment)) if any(bundle) else ()
        table.add_row(Text(name), Text(market.describe(bundle) or "nothing"), *amounts)

    facts = Table.grid(padding=(0, 2))
    facts.add_row("efficiency", f"{record['efficiency']:.3%}{_gap(record)}")
    facts.add_row("welfare", amount(record["welfare"]))
    facts.add_row("revenue", amount(record["revenue"]))
    cleared = "; the market cleared" if record["cleared"] else ""
    facts.add_row(
        "queries", f"{record['demand_queries']} demand, {record['value_queries']} value{cleared}"
    )
    facts.add_row("time", f"{record['seconds']:.2f} s")
    return Group(Text(f"{_title(record)}, seed {record['seed']}", style="bold"), table, facts)


def _runs(records: Sequence[Record]) -> Group:
    """Return a row for each auction, and their means."""
    columns = {
        "efficiency": ("efficiency", "{:.3%}".format),
        "revenue": ("revenue", amount),
        "demand_queries": ("demand queries", "{:.4g}".format),
        "value_queries": ("value queries", "{:.4g}".format),
        "seconds": ("seconds", "{:.2f}".format),
    }
    table = Table(Column("seed", "mean"), box=box.SIMPLE, show_footer=True)
    for key, (title, show) in columns.items():
        table.add_column(title, show(fmean(each[key] for each in records)), justify="right")
    for record in records:
        table.add_row(
            str(record["seed"]), *(show(record[key]) for key, (_, show) in columns.items())
        )
    return Group(Text(_title(records[0]), style="bold"), table)


def _numeric(*titles: str) -> list[Column]:
    return [Column(title, justify="right", no_wrap=True) for title in titles]


def _title(record: Record) -> str:
    rules = " and ".join(record[key] for key in ("price_rule", "ml_price_rule") if record[key])
    title = f"{record['mechanism'].upper()} on {record['domain']}"
    return f"{title}, prices by {rules}" if rules else title


def _gap(record: Record) -> str:
    gap = record["optimum_gap"]
    return f" (of an optimum known to within {gap:.2g})" if gap > 1e-9 else ""
