"""Activity rules, which keep a bidder from hiding her demand (Ausubel and Baranov 2017).

In the messages, rounds are the demand rounds, counted from 1.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from auctions.vocabulary.arrays import Bundle, Bundles, Prices, Values, check_amounts
from auctions.vocabulary.market import Market
from auctions.vocabulary.parts import part
from auctions.vocabulary.reports import Reports

_ROUNDING = 1e-9  # of the amounts that are compared


class _Rule:
    """Allows everything."""

    def check_demand(self, reports: Reports, bidder: int, prices: Prices, bundle: Bundle) -> None:
        """Refuse a demand in the round that follows `reports`."""

    def check_value(self, reports: Reports, bidder: int, bundle: Bundle, value: float) -> None:
        """Refuse a value bid."""


def _breach(reports: Reports, bidder: int, rule: str, cause: str) -> ValueError:
    return ValueError(f"bidder {reports.market.bidders[bidder]!r} breaks {rule}: {cause}")


def _points(points: ArrayLike, market: Market, bundles: Bundles) -> Values:
    return bundles @ market.check_prices(points, "points")


def _exceeds(amount: Values | float, limit: Values | float) -> NDArray[np.bool_]:
    return np.greater(amount, (1 + _ROUNDING) * limit)


@part
class Points(_Rule):
    """A demand may have no more points than the one before it.

    `points` are those of a unit of each item, or one number for all. Truthful bidders can break
    this rule, above all once prices fall.

    Examples
    --------
    >>> reports = Reports(Market([2], ["ann"]))
    >>> reports.add_demands(np.array([1.0]), np.array([[1]]))
    >>> Points().check_demand(reports, 0, np.array([2.0]), np.array([2]))
    Traceback (most recent call last):
    ValueError: bidder 'ann' breaks the points rule: her demand has 2 points in round 2, but had 1
    in round 1
    """

    points: ArrayLike = 1.0
    ascending = True  # points that are lost to a high price do not come back when it falls

    def __post_init__(self) -> None:
        check_amounts(self.points, "points")

    def check_demand(self, reports: Reports, bidder: int, prices: Prices, bundle: Bundle) -> None:
        demands = np.vstack([reports.demand_reports(bidder)[1], bundle])
        *before, now = _points(self.points, reports.market, demands)
        if before and _exceeds(now, before[-1]):
            cause = f"her demand has {now:.10g} points in round {len(demands)}, "
            cause += f"but had {before[-1]:.10g} in round {len(before)}"
            raise _breach(reports, bidder, "the points rule", cause)


def _history(
    reports: Reports, bidder: int, prices: Prices, bundle: Bundle
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Return the prices that a bidder has met and her demands, with the new round last."""
    posted, demands = reports.demand_reports(bidder)
    return np.vstack([posted, prices]), np.vstack([demands, bundle], dtype=np.float64)


def _switches(posted: Values, demands: Values, others: Values) -> NDArray[np.float64]:
    """Return at [s, t] how much more `others[t]` cost in round s than her demand then.

    The amounts are rounded up, so that a tie is never a breach.
    """
    return ((1 + _ROUNDING) * posted) @ others.T - np.vecdot(posted, demands)[:, None]


@part
class RevealedPreference(_Rule):
    """Between any two rounds, a bidder may not switch to what has become relatively dearer.

    Examples
    --------
    >>> reports = Reports(Market([1, 1], ["ann"]))
    >>> reports.add_demands(np.array([1.0, 1.0]), np.array([[1, 0]]))
    >>> RevealedPreference().check_demand(reports, 0, np.array([1.0, 2.0]), np.array([0, 1]))
    Traceback (most recent call last):
    ValueError: bidder 'ann' breaks revealed preference: no values explain her demands in rounds
    1 and 2
    """

    def check_demand(self, reports: Reports, bidder: int, prices: Prices, bundle: Bundle) -> None:
        posted, demands = _history(reports, bidder, prices, bundle)
        there = _switches(posted[-1:], demands[-1:], demands)[0]
        there_and_back = there + _switches(posted, demands, demands[-1:])[:, 0]
        if there_and_back.min() < 0:
            rounds = [int(there_and_back.argmin()), len(posted) - 1]
            raise _breach(reports, bidder, "revealed preference", _unexplained(rounds))


@part
class GARP(_Rule):
    """Some value function must explain all of a bidder's demands, as a truthful bidder's does.

    That is so unless a cycle of rounds has switches of negative total cost.
    """

    def check_demand(self, reports: Reports, bidder: int, prices: Prices, bundle: Bundle) -> None:
        posted, demands = _history(reports, bidder, prices, bundle)
        switches, new = _switches(posted, demands, demands), len(posted) - 1
        # Bellman-Ford from the new round, which stops at the shortest cycle that leads back to it.
        distances, nearer = switches[new].copy(), np.arange(new)
        steps: list[dict[int, int]] = []  # where each round was reached from
        while nearer.size and len(steps) < new:
            through = distances[nearer, None] + switches[nearer]
            shortest, starts = through.min(axis=0), nearer
            nearer = np.flatnonzero(shortest < distances)
            distances[nearer] = shortest[nearer]
            steps.append(dict(zip(nearer, starts[through[:, nearer].argmin(axis=0)], strict=True)))
            if distances[new] < 0:
                cycle = [new]
                for previous in reversed(steps):
                    cycle.append(int(previous[cycle[-1]]))
                raise _breach(reports, bidder, "GARP", _unexplained(sorted(set(cycle))))


def _unexplained(rounds: list[int]) -> str:
    *first, last = (str(each + 1) for each in rounds)
    return f"no values explain her demands in rounds {', '.join(first)} and {last}"


class _Cap(_Rule):
    """Caps a bid for x at ``b(y) + p.(x - y)``, where she demanded y at p in certain rounds."""

    name: str

    def rounds(self, market: Market, demands: Bundles, bundle: Bundle) -> list[int]:
        """Return the rounds that cap a bid for `bundle`."""
        raise NotImplementedError

    def check_value(self, reports: Reports, bidder: int, bundle: Bundle, value: float) -> None:
        prices, demands = reports.demand_reports(bidder)
        if not len(demands):
            return
        bids = [(bundle, value)]
        # This bid sets the caps on her others, which it can tighten only if it can fall.
        if not reports.binding and (demands == bundle).all(axis=1).any():
            bids += zip(*reports.value_reports(bidder), strict=True)
        for capped, amount in bids:
            for index in self.rounds(reports.market, demands, capped):
                demanded = demands[index]
                standing = reports.bid(bidder, demanded)
                dearer, cheaper = prices[index] @ capped, prices[index] @ demanded
                if capped.any() and _exceeds(amount + cheaper, standing + dearer):
                    cause = (
                        f"she bids {amount:.10g} for {reports.market.describe(capped)}, but her "
                        f"demand in round {index + 1}, for which she bids {standing:.10g}, "
                        f"allows at most {standing + dearer - cheaper:.10g}"
                    )
                    raise _breach(reports, bidder, self.name, cause)


@part
class FinalCap(_Cap):
    """No bid may be more profitable, at the last prices, than the bid for the last demand.

    A bidder lifts the cap by raising that bid, earlier or in the same answer.

    Examples
    --------
    >>> reports = Reports(Market([2], ["ann"], items=["lot"]))
    >>> reports.add_demands(np.array([3.0]), np.array([[1]]))
    >>> FinalCap().check_value(reports, 0, np.array([2]), 7.0)
    Traceback (most recent call last):
    ValueError: bidder 'ann' breaks the final cap: she bids 7 for 2 x lot, but her demand in
    round 1, for which she bids 3, allows at most 6
    """

    name = "the final cap"

    def rounds(self, market: Market, demands: Bundles, bundle: Bundle) -> list[int]:
        return [len(demands) - 1]


@part
class RelativeCap(_Cap):
    """The same cap from the last round in which she had the `points` to demand the bundle.

    She has those of her demand in the round before, and in the first round any number.

    Examples
    --------
    >>> RelativeCap().rounds(Market([3], 1), np.array([[3], [2], [1], [1]]), np.array([2]))
    [2]
    """

    points: ArrayLike = 1.0
    name = "the relative cap"

    def __post_init__(self) -> None:
        check_amounts(self.points, "points")

    def rounds(self, market: Market, demands: Bundles, bundle: Bundle) -> list[int]:
        eligibility = np.append(np.inf, _points(self.points, market, demands[:-1]))
        enough = ~_exceeds(_points(self.points, market, bundle), eligibility)
        return [int(np.flatnonzero(enough)[-1])]


@part
class IntermediateCap(RelativeCap):
    """The relative cap, and a cap from each later round in which her points fell.

    Examples
    --------
    >>> IntermediateCap().rounds(Market([3], 1), np.array([[3], [2], [2], [1]]), np.array([3]))
    [1, 3]
    """

    name = "the intermediate cap"

    def rounds(self, market: Market, demands: Bundles, bundle: Bundle) -> list[int]:
        [first] = super().rounds(market, demands, bundle)
        points = _points(self.points, market, demands)
        fell = 1 + np.flatnonzero(_exceeds(points[:-1], points[1:]))
        return [first, *fell[fell > first].tolist()]
