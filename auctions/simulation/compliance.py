"""The answer that comes nearest to a bidder's wish, among those that the activity rules allow."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from auctions.conduct import Seat
from auctions.mechanisms.answers import ActivityRule, check_answer
from auctions.values.second_best import second_best
from auctions.vocabulary.arrays import Bundle, Bundles, Prices, Values
from auctions.vocabulary.queries import DemandQuery, Query, ValueQuery
from auctions.vocabulary.reports import Reports

_HALVINGS = 24  # a capped value falls short of its cap by under 1e-7 of the value that she wished


class CorneredError(Exception):
    """A bidder finds no answer that the rules allow."""


@dataclass(eq=False)
class Compliance:
    """One bidder's dealings with the rules, of which she learns only what they refuse.

    So she obeys a user's own rules too. An answer that is malformed stays a ValueError.
    """

    reports: Reports
    rules: Sequence[ActivityRule]
    seat: Seat
    curbed: int = 0  # how many of her answers the rules have changed

    def demand(self, query: DemandQuery, perceived: Prices, wish: Bundle) -> Bundle:
        """Return her wish, or else the best allowed bundle at the prices that she perceives."""
        allowed = partial(self._allows, self.reports, query)
        if not self.rules or allowed(wish):
            return wish
        self.curbed += 1
        wish = check_answer(self.reports, (), query, self.seat.index, wish)
        # One of her earlier demands always passes any one of the points rule and GARP.
        bundle = second_best(self.seat.bidder, perceived, wish, allowed, self.seat.demands)
        if bundle is None:
            raise CorneredError
        return bundle

    def values(self, bundles: Bundles, wishes: Values) -> Values:
        """Return her wishes, each moved no further than the rules demand."""
        query, index = ValueQuery({self.seat.name: list(bundles)}), self.seat.index
        if not self.rules or self._allows(self.reports, query, wishes):
            return wishes
        self.curbed += 1
        values, reports = check_answer(self.reports, (), query, index, wishes), self.reports
        # Her bids for her latest demands set the caps on the others, so they are settled first.
        rounds = {bundle.tobytes(): number for number, bundle in enumerate(self.seat.demands)}
        latest = [rounds.get(bundle.tobytes(), -1) for bundle in bundles.astype(np.int64)]
        for row in np.argsort(latest, kind="stable")[::-1]:
            allowed = partial(self._allows, reports, ValueQuery({self.seat.name: [bundles[row]]}))
            values[row] = _nearest(values[row], (reports.bid(index, bundles[row]), 0.0), allowed)
            reports = reports.supposing(index, [(bundles[row], values[row])])
        if not self._allows(self.reports, query, values):
            raise CorneredError
        return values

    def _allows(self, reports: Reports, query: Query, answer: Any) -> bool:
        try:
            check_answer(reports, self.rules, query, self.seat.index, answer)
        except ValueError:
            return False
        return True


def _nearest(wish: float, fallbacks: Sequence[float], allowed: Callable[[float], bool]) -> float:
    """Bisect between a wish and the first allowed fallback, for the edge of what is allowed."""
    good = next(filter(allowed, [wish, *fallbacks]), None)
    if good is None:
        raise CorneredError
    for _ in range(_HALVINGS if good != wish else 0):
        middle = (good + wish) / 2
        good, wish = (middle, wish) if allowed(middle) else (good, middle)
    return good
