"""Which predicts a bidder's values better: her network, or the table of her bids.

The table says that a bundle is worth her best bid for any part of it. That is exact for a bidder
who wants a few particular bundles, and of no use for one whose values are smooth.
"""

import numpy as np

from auctions.prices.rule import State
from auctions.vocabulary.arrays import Bundle
from auctions.vocabulary.reports import Reports

_MISS = 3  # a table that suits her is exact, so its errors count several times
_DECISIVE = 0.3  # of her largest bid: more than a network errs by on smooth values


class Contest:
    """Keeps score in a phase's `state`. Predictions are entered before she answers."""

    def __init__(self, reports: Reports, state: State) -> None:
        self._reports = reports
        self._lead = state.setdefault("lead", np.zeros(reports.market.n_bidders))
        self._entries = state.setdefault("entries", [])

    def table_wins(self, bidder: int) -> bool:
        """Return whether the network's errors, summed, are decisively above the table's."""
        return bool(self._lead[bidder] < -_DECISIVE)

    def concede(self, bidder: int) -> None:
        """Give up on a network that has nothing to add to the table."""
        self._lead[bidder] = -1.0

    def enter(self, bidder: int, bundle: Bundle, predicted: float) -> None:
        """Note both predictions for a bundle that she is about to value."""
        bundles, bids = self._reports.inferred_values(bidder)
        listed = bids[(bundles <= bundle).all(axis=1)].max(initial=0.0)
        self._entries.append([bidder, bundle, float(predicted), float(listed)])

    def score(self) -> None:
        """Hold the predictions against the answers that have come since."""
        for bidder, bundle, predicted, listed in self._entries:
            value = self._reports.bid(bidder, bundle)
            top = max(self._reports.inferred_values(bidder)[1].max(initial=0.0), predicted)
            self._lead[bidder] += (
                (_MISS * abs(listed - value) - abs(predicted - value)) / top if top else 0
            )
        self._entries.clear()

    def probe(self, bidder: int) -> list[Bundle]:
        """Enter a first question that needs no network: her largest bundle, less one unit.

        Smooth values fall by about that unit's share, and those of a table by far more.
        """
        bundles, bids = self._reports.inferred_values(bidder)
        sizes = bundles.sum(axis=1)
        if sizes.max(initial=0) <= 1:  # even at the reserve prices, she combined nothing
            self.concede(bidder)
            return []
        largest = sizes.argmax()
        less = bundles[largest].copy()
        less[less.argmax()] -= 1
        if self._reports.has_valued(bidder, less):
            return []
        self.enter(bidder, less, bids[largest] * (1 - 1 / sizes[largest]))
        return [less]
