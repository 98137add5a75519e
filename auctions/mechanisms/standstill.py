"""When further questions are unlikely to change winners or payments."""

import numpy as np

from auctions.payments import vcg
from auctions.prices.rule import State
from auctions.vocabulary.reports import Reports
from auctions.winners.determination import determine_winners

_WELFARE, _REVENUE = 1e-5, 5e-3  # a change by a smaller share is no news


class Standstill:
    """Looks at the standing outcome now and then, and keeps what it saw in a phase's `state`."""

    def __init__(self, reports: Reports, state: State) -> None:
        self._reports = reports
        self._seen = state.setdefault("seen", {"due": 0, "welfare": 0.0, "revenue": None})

    @property
    def winners(self) -> list[int]:
        """The active bidders who won at the last look."""
        return [bidder for bidder in self._seen["winners"] if not self._reports.has_left(bidder)]

    def reached(self, rounds: int, patience: int) -> bool:
        """Return whether welfare and VCG revenue stood still for the last `patience` rounds."""
        seen = self._seen
        if rounds >= seen["due"] and not seen.get("still"):
            market, bids = self._reports.market, self._reports.bids()
            winners = determine_winners(market, bids)
            steady = winners.welfare <= seen["welfare"] * (1 + _WELFARE)
            revenue = float(vcg(market, bids, winners).sum()) if steady else None  # it costs more
            if revenue is not None and seen["revenue"] is not None:
                seen["still"] = abs(revenue - seen["revenue"]) <= _REVENUE * revenue
            seen.update(welfare=winners.welfare, revenue=revenue)
            seen["winners"] = np.flatnonzero(winners.allocation.any(axis=1)).tolist()
            seen["due"] = rounds + (patience if steady else max(patience // 2, 1))
        return bool(seen.get("still"))


def nothing_new(reports: Reports, bidders: list[int], rounds: int) -> bool:
    """Return whether these bidders named only earlier bundles in the last demand `rounds`."""
    earlier, last = reports.demands[:-rounds, bidders], reports.demands[-rounds:, bidders]
    return all((earlier == each).all(axis=2).any(axis=0).all() for each in last)
