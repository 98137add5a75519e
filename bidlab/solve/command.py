"""`bidlab solve`: winners and payments for a file of sealed bids."""

from pathlib import Path

from bidlab.catalogue import DecimalMark, PaymentsName


def solve(
    bidfile: Path,
    /,
    *,
    payments: PaymentsName = "vcg",
    capacities: str | None = None,
    reserves: str | None = None,
    ignore: str | None = None,
    decimal: DecimalMark | None = None,
    json: bool = False,
) -> None:
    """Find the exact winners and payments for a file of bids.

    Parameters
    ----------
    bidfile
        A CATS file, a CATS or JSON export of SATS, or a CSV file with one bid to a row.
    payments
        The payment rule.
    capacities
        Units on sale: one number for all items, or a list like low=6,high=14.
    reserves
        The least price of a unit, written in the same way.
    ignore
        Columns that do not change what the file means, like region,age.
    decimal
        The decimal mark of a CSV file that leaves it open.
    json
        Print one JSON object.
    """
    from json import dumps

    from rich.console import Console

    from auctions.payments import PAYMENT_RULES, settle
    from bidlab.files import read_bids
    from bidlab.files.listing import parse_per_item
    from bidlab.solve.table import outcome_table

    file = read_bids(
        bidfile,
        capacities=parse_per_item(capacities, "--capacities"),
        reserves=parse_per_item(reserves, "--reserves"),
        ignore=ignore.split(",") if ignore else (),
        decimal=decimal,
    )
    market, outcome = file.market, settle(file.market, file.bids, PAYMENT_RULES[payments])
    if not json:
        Console().print(outcome_table(file, outcome, payments))
        return
    winners = {market.bidders[i]: i for i in sorted(file.bids.bidders[outcome.winning_bids])}
    record = {
        "welfare": outcome.welfare,
        "revenue": outcome.revenue,
        "payment_rule": payments,
        "winning_bids": file.ids_of(outcome.winning_bids),
        "payments": {name: outcome.payments[i] for name, i in winners.items()},
        "allocation": {
            name: {market.items[j]: n for j, n in enumerate(outcome.allocation[i].tolist()) if n}
            for name, i in winners.items()
        },
        "read": file.description,
    }
    print(dumps(record))
