"""Tables of auction records."""

from collections.abc import Sequence
from statistics import fmean
from typing import Any

from rich import box
from rich.console import Group
from rich.table import Column, Table
from rich.text import Text

from auctions import Market


def winners_table(record: dict[str, Any]) -> Group:
    """Return who gets what and pays what, with the auction's figures below."""
    table = Table("bidder", "wins", *_numeric("bid", "pays"), box=box.SIMPLE_HEAD)
    market = Market([1] * len(record["items"]), 1, items=record["items"])
    rows = zip(*(record[key] for key in ("bidders", "allocation", "bids", "payments")), strict=True)
    for name, bundle, bid, payment in rows:
        amounts = (money(bid), money(payment)) if any(bundle) else ()
        table.add_row(Text(name), Text(market.describe(bundle) or "nothing"), *amounts)

    facts = Table.grid(padding=(0, 2))
    if record["efficiency"] is not None:
        facts.add_row("efficiency", f"{record['efficiency']:.3%}{_gap(record)}")
    facts.add_row("welfare", money(record["welfare"]))
    facts.add_row("revenue", money(record["revenue"]))
    cleared = "; the market cleared" if record["cleared"] else ""
    facts.add_row(
        "queries", f"{record['demand_queries']} demand, {record['value_queries']} value{cleared}"
    )
    facts.add_row("time", f"{record['seconds']:.2f} s")
    return Group(Text(f"{_title(record)}, seed {record['seed']}", style="bold"), table, facts)


def runs_table(records: Sequence[dict[str, Any]]) -> Group:
    """Return a row for each auction, and their means."""
    columns = {
        "efficiency": ("efficiency", "{:.3%}".format),
        "revenue": ("revenue", money),
        "demand_queries": ("demand queries", "{:.4g}".format),
        "value_queries": ("value queries", "{:.4g}".format),
        "seconds": ("seconds", "{:.2f}".format),
    }
    columns = {key: column for key, column in columns.items() if records[0][key] is not None}
    table = Table(Column("seed", "mean"), box=box.SIMPLE, show_footer=True)
    for key, (title, show) in columns.items():
        table.add_column(title, show(fmean(each[key] for each in records)), justify="right")
    for record in records:
        table.add_row(
            str(record["seed"]), *(show(record[key]) for key, (_, show) in columns.items())
        )
    return Group(Text(_title(records[0]), style="bold"), table)


def money(amount: float) -> str:
    """Show an amount to the precision that its size calls for.

    Examples
    --------
    >>> [money(each) for each in (0.00123456, 12.5, 9289249145.44)]
    ['0.001235', '12.50', '9,289,249,145']
    """
    if 0 < amount < 1:
        return f"{amount:.4g}"
    return f"{amount:,.2f}" if amount < 1e6 else f"{amount:,.0f}"


def _numeric(*titles: str) -> list[Column]:
    return [Column(title, justify="right", no_wrap=True) for title in titles]


def _title(record: dict[str, Any]) -> str:
    rules = " and ".join(record[key] for key in ("price_rule", "ml_price_rule") if record[key])
    title = f"{record['mechanism'].upper()} on {record['domain']}"
    return f"{title}, prices by {rules}" if rules else title


def _gap(record: dict[str, Any]) -> str:
    gap = record["optimum_gap"]
    return f" (of an optimum known to within {gap:.2g})" if gap > 1e-9 else ""
