"""Phases of one query, which turn inferred values into reported ones."""

from dataclasses import dataclass

from auctions.mechanisms.phase import Turn
from auctions.values.checked import MAX_BEST_BUNDLES
from auctions.vocabulary.arrays import Bundle
from auctions.vocabulary.parts import check_counts, part
from auctions.vocabulary.queries import BestBundlesQuery, Query, ValueQuery
from auctions.winners.determination import determine_winners


@dataclass(frozen=True)
class BridgeBid:
    """Ask each bidder for the value of what she would win now.

    With truthful bidders, no later value query can then push efficiency below its present level.
    One who would win nothing is asked for her last demand, or with `idle` for the empty bundle.
    """

    idle: bool = False

    def next_query(self, turn: Turn) -> ValueQuery | None:
        if turn.step:
            return None
        allocation = determine_winners(turn.market, turn.reports.bids()).allocation
        return turn.value_query(
            {
                bidder: [bundle] if bundle.any() or self.idle else _unvalued(turn, bidder)[-1:]
                for bidder, bundle in enumerate(allocation)
            }
        )


@dataclass(frozen=True)
class ClearingValues:
    """Ask for the values of the bundles that cleared the market.

    Once prices have fallen, inferred values alone need not make these bundles win.
    """

    def next_query(self, turn: Turn) -> ValueQuery | None:
        if turn.step:
            return None
        return turn.value_query({i: [x] for i, x in enumerate(turn.reports.demands[-1]) if x.any()})


@part
class RaisedBids:
    """A supplementary round that asks for the value of every bundle that was demanded.

    Examples
    --------
    >>> from auctions import CCA, Increment, sats, simulate
    >>> mechanism = CCA(Increment(5.0), supplementary=RaisedBids())
    >>> simulate(mechanism, sats.load("gsvm", seed=1), seed=0).value_queries > 0
    True
    """

    def next_query(self, turn: Turn) -> ValueQuery | None:
        if turn.step:
            return None
        return turn.value_query({i: _unvalued(turn, i) for i in turn.reports.active})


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


def _unvalued(turn: Turn, bidder: int) -> list[Bundle]:
    """Return the distinct bundles that a bidder demanded and has not valued, oldest first."""
    named = turn.reports.inferred_values(bidder)[0]
    return [bundle for bundle in named if not turn.reports.has_valued(bidder, bundle)]
