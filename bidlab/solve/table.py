"""The table of a solved bid file."""

from rich import box
from rich.console import Group
from rich.table import Column, Table
from rich.text import Text

from auctions import Outcome
from bidlab.files.listing import BidFile
from bidlab.reports.terminal import amount


def outcome_table(file: BidFile, outcome: Outcome, rule: str) -> Group:
    """Return what was read, who wins what and pays what, and the totals."""
    table = Table(
        Column("bidder", overflow="fold"),
        Column("bid id", overflow="fold"),
        Column("wins", overflow="fold"),
        Column("bid", f"welfare {amount(outcome.welfare)}", justify="right", no_wrap=True),
        Column(
            f"pays ({rule})", f"revenue {amount(outcome.revenue)}", justify="right", no_wrap=True
        ),
        box=box.SIMPLE,
        show_footer=True,
    )
    for row in sorted(outcome.winning_bids, key=file.bids.bidders.__getitem__):
        bidder = file.bids.bidders[row]
        table.add_row(
            Text(file.market.bidders[bidder]),
            Text(", ".join(map(str, file.ids[row]))),
            Text(file.market.describe(outcome.allocation[bidder]) or "nothing"),
            amount(outcome.values[bidder]),
            amount(outcome.payments[bidder]),
        )
    return Group(Text(f"Read {file.description}."), table)
