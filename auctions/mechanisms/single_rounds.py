"""Phases of one query, which turn inferred values into reported ones."""

from auctions.mechanisms.candidates import takeovers, unvalued
from auctions.mechanisms.phase import Turn
from auctions.values.checked import MAX_BEST_BUNDLES
from auctions.vocabulary.arrays import Allocation
from auctions.vocabulary.parts import check_counts, part
from auctions.vocabulary.queries import BestBundlesQuery, Query, ValueQuery
from auctions.winners.determination import determine_winners


@part
class BridgeBid:
    """Ask each bidder for the value of what she would win now, or of what cleared the market.

    With truthful bidders, no later query can then push efficiency below its present level.
    One who would win nothing is asked for her last demand, or with `idle` for the empty bundle.
    """

    idle: bool = False

    def next_query(self, turn: Turn) -> ValueQuery | None:
        if turn.step:
            return None
        reports, allocation = turn.reports, _standing(turn)
        return turn.value_query(
            {
                bidder: [bundle] if bundle.any() or self.idle else unvalued(reports, bidder)[-1:]
                for bidder, bundle in enumerate(allocation)
            }
        )


@part
class ClearingValues:
    """If the market has cleared, ask for the values of the bundles that cleared it.

    Once prices have fallen, inferred values alone need not make these bundles win.
    """

    def next_query(self, turn: Turn) -> ValueQuery | None:
        if turn.step or turn.reports.clearing is None:
            return None
        held = enumerate(turn.reports.clearing)
        asked = {i: [x] for i, x in held if x.any() and not turn.reports.has_valued(i, x)}
        return turn.value_query(asked) if asked else None


@part
class RivalBids:
    """If the market has cleared, collect the bids that its payments rest on.

    Clearing settles who wins, but a winner pays what the others would do without her, and a clock
    that clears early has heard only low bids for that. So each bidder values all that she has
    demanded, and up to `most` bundles that she might get if a winner stayed away.

    An `ascending` clock ends the same way if it does not clear, since its last step may have passed
    the winners' values and the losers' together.
    """

    most: int = 100

    def __post_init__(self) -> None:
        check_counts(self, "most")

    def next_query(self, turn: Turn) -> ValueQuery | None:
        reports = turn.reports
        if turn.step or not (reports.cleared or (turn.ascending and len(reports.prices))):
            return None
        held = _standing(turn)
        asked = {
            i: unvalued(reports, i) + takeovers(reports, i, held, self.most) for i in reports.active
        }
        return turn.value_query(asked) if any(asked.values()) else None


@part
class RaisedBids:
    """A supplementary round that asks for the value of every bundle that was demanded."""

    def next_query(self, turn: Turn) -> ValueQuery | None:
        if turn.step:
            return None
        return turn.value_query({i: unvalued(turn.reports, i) for i in turn.reports.active})


@part
class ProfitMaxBids:
    """Raised bids, and then each bidder's `k` most profitable bundles at the last prices.

    Examples
    --------
    >>> from auctions import CCA, Increment, sats, simulate
    >>> mechanism = CCA(Increment(5.0), supplementary=ProfitMaxBids(100))
    >>> round(simulate(mechanism, sats.load("gsvm", seed=1), seed=0).efficiency, 6)
    1.0
    """

    k: int = 100

    def __post_init__(self) -> None:
        check_counts(self, "k", least=1, most=MAX_BEST_BUNDLES)

    def next_query(self, turn: Turn) -> Query | None:
        if turn.step == 1:
            prices = turn.reports.prices[-1] if len(turn.reports.prices) else turn.market.reserves
            return BestBundlesQuery(prices.copy(), self.k)
        return RaisedBids().next_query(turn)


def _standing(turn: Turn) -> Allocation:
    """Return the demands that cleared the market, or else the allocation that the bids give."""
    if turn.reports.clearing is not None:
        return turn.reports.clearing
    return determine_winners(turn.market, turn.reports.bids()).allocation
