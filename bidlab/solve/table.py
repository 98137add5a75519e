"""What is known of a sale, as JSON or as tables."""

from dataclasses import dataclass

import numpy as np

from auctions import Determination
from auctions.payments import MarginalEconomy
from auctions.vocabulary.arrays import Values
from bidlab.files.listing import BidFile
from bidlab.reports.view import Sheet, amount


@dataclass
class Sale:
    """The winners of a file, and as much about their payments as there was time for."""

    file: BidFile
    winners: Determination
    rule: str
    payments: Values | None = None
    bounds: tuple[Values, Values] | None = None  # of payments that are not known
    explanation: tuple[Values, Values, dict[int, MarginalEconomy]] | None = None  # VCG and core
    note: str | None = None  # why something is missing

    def names(self, rows: np.ndarray) -> dict[str, int]:
        """Return the names and indices of the bidders of these bids, in the market's order."""
        return {self.file.market.bidders[i]: i for i in sorted(self.file.bids.bidders[rows])}


def standing(winners: Determination) -> str:
    """Say how good the winners are."""
    proof = "proven" if winners.proven else f"bound {amount(winners.bound)}, gap {winners.gap:.2%}"
    return f"welfare {amount(winners.welfare)}, {proof}"


def record(sale: Sale) -> dict:
    """Return the sale as JSON's types."""
    file, won, paid = sale.file, sale.winners, sale.payments
    names, items = sale.names(won.winning_bids), file.market.items
    result = {
        "welfare": won.welfare,
        "proven": won.proven,
        "gap": won.gap,
        "revenue": None if paid is None else float(paid.sum()),
        "payment_rule": sale.rule,
        "winning_bids": file.ids_of(won.winning_bids),
        "payments": None if paid is None else {name: paid[i] for name, i in names.items()},
        "allocation": {
            name: {items[j]: int(won.allocation[i, j]) for j in won.allocation[i].nonzero()[0]}
            for name, i in names.items()
        },
        "read": file.description,
    }
    if sale.note:
        result["note"] = sale.note
    if sale.bounds:
        result["payment_bounds"] = {n: [end[i] for end in sale.bounds] for n, i in names.items()}
    if sale.explanation:
        vcg, core, economies = sale.explanation
        result["explanation"] = {
            name: {
                "vcg": vcg[i],
                "vcg-nearest": core[i],
                "would_win": file.ids_of(economies[i].entering),
                "would_lose": file.ids_of(economies[i].leaving),
            }
            for name, i in names.items()
        }
    return result


def view(sale: Sale) -> list[str | Sheet]:
    """Return the lines and tables that show the sale."""
    file, won, market = sale.file, sale.winners, sale.file.market
    ends = sale.bounds or (() if sale.payments is None else (sale.payments,))
    rows = []
    for row in sorted(won.winning_bids, key=file.bids.bidders.__getitem__):
        bidder, ids = file.bids.bidders[row], ", ".join(map(str, file.ids[row]))
        bundle = market.describe(won.allocation[bidder]) or "nothing"
        pays = " to ".join(dict.fromkeys(amount(end[bidder]) for end in ends)) or "unknown"
        rows.append([market.bidders[bidder], ids, bundle, amount(won.values[bidder]), pays])
    revenue = " to ".join(amount(end.sum()) for end in ends) or "unknown"
    rows.append(["", "", "", f"welfare {amount(won.welfare)}", f"revenue {revenue}"])
    header = "bidder", "bid id", "wins", "bid", f"pays ({sale.rule})"
    parts: list[str | Sheet] = [Sheet(f"Read {file.description}.", header, rows, text_columns=3)]
    if sale.explanation:
        vcg, core, economies = sale.explanation

        def offers(rows: np.ndarray) -> str:
            bids = file.bids[rows]
            pairs = zip(bids.bidders, bids.values, strict=True)
            return "; ".join(f"{market.bidders[i]} ({amount(v)})" for i, v in pairs) or "none"

        rows = [
            [name, offers(each.entering), offers(each.leaving), amount(vcg[i]), amount(core[i])]
            for name, i in sale.names(won.winning_bids).items()
            for each in [economies[i]]
        ]
        header = "without", "bids that would win", "bids that would lose", "vcg", "vcg-nearest"
        parts.append(Sheet("What each winner displaces.", header, rows, text_columns=3))
    if not won.proven:
        parts.append(f"Not proven to be the best: {standing(won)}.")
    if sale.note:
        parts.append(f"Not everything is known: {sale.note}.")
    return parts
