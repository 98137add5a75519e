"""A simulated bidder in an auction: what her conduct says, as far as the activity rules allow."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from auctions.conduct import Conduct, Seat
from auctions.mechanisms.answers import check_answer
from auctions.mechanisms.auction import Auction
from auctions.values.second_best import second_best
from auctions.vocabulary.arrays import Bundle, Bundles, Values
from auctions.vocabulary.queries import DemandQuery, Query, ValueQuery
from auctions.vocabulary.reports import Reports

_HALVINGS = 24  # a capped value falls short of its cap by under 1e-7 of the value that she wished


class CorneredError(Exception):
    """A bidder finds no answer that the rules allow."""


class Participant:
    """She learns of the rules only what they refuse, so she obeys a user's own rules too.

    An answer that is malformed stays a ValueError.
    """

    def __init__(self, auction: Auction, seat: Seat, conduct: Conduct) -> None:
        self.auction, self.seat, self.conduct = auction, seat, conduct
        self.reports, self.rules = auction.reports, auction.mechanism.activity_rules
        self.curbed = 0  # how many of her answers the rules have changed
        self._weighed: set[bytes] = set()  # the demands for which she has thought of pushing a bid

    def answer(self, query: Query) -> Any:
        """Return her answer, in the form that `Auction.tell` takes."""
        if isinstance(query, DemandQuery):
            return self._demand(query)
        if isinstance(query, ValueQuery):
            return self._values(np.array(query.bundles[self.seat.name]))
        perceived = self.conduct.perceive(self.seat, query.prices)
        bundles = np.asarray(self.seat.bidder.best_bundles(perceived, query.k))
        return list(zip(bundles, self._values(bundles), strict=True))

    def _demand(self, query: DemandQuery) -> Bundle:
        """Return her wish, or else the best allowed bundle at the prices that she perceives."""
        perceived = self.conduct.perceive(self.seat, query.prices)
        wish = self.conduct.demand(self.seat, perceived)
        allowed = partial(self._allows, self.reports, query)
        if not self.rules or allowed(wish):
            return wish
        wish = check_answer(self.reports, (), query, self.seat.index, wish)
        self.curbed += 1
        # Under the points rule alone, or GARP alone, one of her earlier demands always passes.
        bundle = second_best(self.seat.bidder, perceived, wish, allowed, self.seat.demands)
        if bundle is None:
            raise CorneredError
        return bundle

    def _values(self, bundles: Bundles) -> Values:
        """Return her wishes, each moved no further than the rules demand."""
        wishes = self.conduct.report(self.seat, bundles.copy())
        query, index = ValueQuery({self.seat.name: list(bundles)}), self.seat.index
        allowed = partial(self._allows, self.reports, query)
        if not self.rules or allowed(wishes):
            return wishes
        values, reports = check_answer(self.reports, (), query, index, wishes), self.reports

        # Her bids for her demands set the caps on her others, the latest demands first.
        asked = [bundle.tobytes() for bundle in bundles.astype(np.int64)]
        self._weighed.update(asked)
        for demand in self.seat.demands[::-1]:
            if self._push(demand) and allowed(values):
                return values
        self.curbed += 1
        rounds = {demand.tobytes(): number for number, demand in enumerate(self.seat.demands)}
        for row in np.argsort([rounds.get(key, -1) for key in asked], kind="stable")[::-1]:
            values[row] = self._nearest(reports, bundles[row], values[row])
            reports = reports.supposing(index, [(bundles[row], values[row])])
        if not allowed(values):
            raise CorneredError
        return values

    def _push(self, demand: Bundle) -> bool:
        """Raise her bid for a demand that she has yet to value, and tell whether it rose."""
        index, key = self.seat.index, demand.tobytes()
        if key in self._weighed or not demand.any() or self.reports.has_valued(index, demand):
            return False
        self._weighed.add(key)
        [wish] = self.conduct.report(self.seat, demand[None].copy())
        value = self._nearest(self.reports, demand, wish)
        if rises := value > self.reports.bid(index, demand):
            self.auction.push(self.seat.name, demand, value)
        return bool(rises)

    def _nearest(self, reports: Reports, bundle: Bundle, wish: float) -> float:
        allowed = partial(self._allows, reports, ValueQuery({self.seat.name: [bundle]}))
        return _bisect(wish, (reports.bid(self.seat.index, bundle), 0.0), allowed)

    def _allows(self, reports: Reports, query: Query, answer: Any) -> bool:
        try:
            check_answer(reports, self.rules, query, self.seat.index, answer)
        except ValueError:
            return False
        return True


def _bisect(wish: float, fallbacks: Sequence[float], allowed: Callable[[float], bool]) -> float:
    """Bisect between a wish and the first allowed fallback, for the edge of what is allowed."""
    good = next(filter(allowed, [wish, *fallbacks]), None)
    if good is None:
        raise CorneredError
    for _ in range(_HALVINGS if good != wish else 0):
        middle = (good + wish) / 2
        good, wish = (middle, wish) if allowed(middle) else (good, middle)
    return good
