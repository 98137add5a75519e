"""Winners and payments for a file of sealed bids, as JSON or as a table."""

import json

from auctions import Outcome, payments
from bidlab.files import read_bids
from bidlab.files.listing import BidFile
from bidlab.reports.terminal import show
from bidlab.reports.view import Sheet, amount
from bidlab.slots import part_name
from bidlab.solve.settings import Settings


def present(settings: Settings, as_json: bool) -> None:
    """Settle a file, and print the outcome."""
    file = read_bids(
        settings.bidfile, **settings.given("capacities", "reserves", "ignore", "decimal")
    )
    outcome = payments.settle(file.market, file.bids, settings.payments)
    if as_json:
        print(json.dumps(_record(file, outcome, part_name(settings.payments))))
    else:
        show([_table(file, outcome, part_name(settings.payments))])


def _record(file: BidFile, outcome: Outcome, rule: str) -> dict:
    market = file.market
    winners = {market.bidders[i]: i for i in sorted(file.bids.bidders[outcome.winning_bids])}
    return {
        "welfare": outcome.welfare,
        "revenue": outcome.revenue,
        "payment_rule": rule,
        "winning_bids": file.ids_of(outcome.winning_bids),
        "payments": {name: outcome.payments[i] for name, i in winners.items()},
        "allocation": {
            name: {market.items[j]: n for j, n in enumerate(outcome.allocation[i].tolist()) if n}
            for name, i in winners.items()
        },
        "read": file.description,
    }


def _table(file: BidFile, outcome: Outcome, rule: str) -> Sheet:
    rows = []
    for row in sorted(outcome.winning_bids, key=file.bids.bidders.__getitem__):
        bidder, ids = file.bids.bidders[row], ", ".join(map(str, file.ids[row]))
        won = file.market.describe(outcome.allocation[bidder]) or "nothing"
        sums = amount(outcome.values[bidder]), amount(outcome.payments[bidder])
        rows.append([file.market.bidders[bidder], ids, won, *sums])
    totals = [
        "",
        "",
        "",
        f"welfare {amount(outcome.welfare)}",
        f"revenue {amount(outcome.revenue)}",
    ]
    header = "bidder", "bid id", "wins", "bid", f"pays ({rule})"
    return Sheet(f"Read {file.description}.", header, [*rows, totals], text_columns=3)
