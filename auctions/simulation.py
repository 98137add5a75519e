"""Answering an auction from simulated bidders, and scoring it afterwards."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from auctions.mechanisms.auction import Auction, Mechanism
from auctions.values.instance import EVERYTHING, Bidder, Instance, World
from auctions.vocabulary.arrays import Allocation, Values
from auctions.vocabulary.queries import DemandQuery, Query, Round, ValueQuery
from auctions.vocabulary.reports import Reports
from auctions.winners.determination import determine_winners


@dataclass(frozen=True, eq=False)
class Result:
    """A finished auction beside the truth. The optimum is computed only if efficiency is asked for.

    Examples
    --------
    >>> from auctions import CCA, Increment, sats
    >>> result = simulate(CCA(Increment(5.0), clock_rounds=3), sats.load("gsvm", seed=1), seed=0)
    >>> result.allocation.shape, result.demand_queries, len(result.efficiency_path())
    ((7, 18), 3, 3)
    """

    auction: Auction
    instance: Instance

    @property
    def allocation(self) -> Allocation:
        """Units won, by bidder and item."""
        return self.auction.outcome.allocation

    @property
    def payments(self) -> Values:
        """What each bidder pays."""
        return self.auction.outcome.payments

    @property
    def revenue(self) -> float:
        """The sum of the payments."""
        return self.auction.outcome.revenue

    @property
    def welfare(self) -> float:
        """The true value of the allocation."""
        return self.instance.welfare(self.allocation)

    @property
    def efficiency(self) -> float:
        """True welfare as a share of the optimum's; units left unsold count at their reserves."""
        return self._score(self.allocation)

    @property
    def efficiency_by_world(self) -> Values:
        """The efficiency of each independent part of the market. Most markets have just one."""
        return np.array([self._score(self.allocation, world) for world in self.instance.worlds])

    @property
    def prices(self) -> NDArray[np.float64]:
        """The prices of each demand round."""
        return self.auction.reports.prices

    @property
    def excess_demand(self) -> NDArray[np.int64]:
        """Total demand less capacity, in each demand round."""
        return self.auction.reports.excess_demand

    @property
    def demand_queries(self) -> int:
        """The number of demand rounds."""
        return len(self.prices)

    @property
    def value_queries(self) -> int:
        """The most values asked of one bidder."""
        return int(self.auction.reports.value_queries.max())

    @property
    def cleared(self) -> bool:
        """Whether demand met supply."""
        return self.auction.reports.cleared

    def efficiency_path(self) -> Values:
        """Return the efficiency had the auction stopped after each query, at one solve for each."""
        steps = (determine_winners(each.market, each.bids()) for each in self.replay())
        return np.array([self._score(winners.allocation) for winners in steps])

    def replay(self) -> Iterator[Reports]:
        """Yield the reports after each query, taking a list of bundles one position at a time."""
        reports = Reports(self.auction.market)
        for event in self.auction.events:
            if not isinstance(event, Round) or isinstance(event.query, DemandQuery):
                reports.record(event)
                if isinstance(event, Round):
                    yield reports
                continue
            for position in range(max(map(len, event.answers.values()), default=0)):
                query, one = event.query, slice(position, position + 1)
                if isinstance(query, ValueQuery):
                    query = ValueQuery({name: asked[one] for name, asked in query.bundles.items()})
                reports.record(Round(query, {n: each[one] for n, each in event.answers.items()}))
                yield reports

    def _score(self, allocation: Allocation, world: World = EVERYTHING) -> float:
        market = self.instance.market

        def welfare(units: Allocation) -> float:
            unsold = market.capacities - units.sum(axis=0)
            kept = (unsold * market.reserves)[world.items]
            return float(self.instance.values(units)[world.bidders].sum() + kept.sum())

        best = welfare(self.instance.optimum().allocation)
        return min(welfare(allocation) / best, 1.0) if best > 0 else 1.0


def simulate(
    mechanism: Mechanism,
    instance: Instance,
    seed: int,
    *,
    threads: int = 1,
    watch: Callable[[Auction], object] | None = None,
) -> Result:
    """Run a mechanism against an instance's bidders. `watch` is called after every round.

    Examples
    --------
    >>> from auctions import MLHCA, sats
    >>> from bridges import MultiScaleClock
    >>> result = simulate(MLHCA(MultiScaleClock()), sats.load("gsvm", seed=1), seed=0)
    >>> round(result.efficiency, 3)
    1.0
    """
    auction = mechanism.start(instance.market, seed, threads)
    bidders = dict(zip(instance.market.bidders, instance.bidders, strict=True))
    while (query := auction.ask()) is not None:
        auction.tell({name: answer(query, name, bidders[name]) for name in auction.waiting_for})
        if watch is not None:
            watch(auction)
    return Result(auction, instance)


def answer(query: Query, name: str, bidder: Bidder) -> Any:
    """Return what a simulated bidder says to a query, in the form that `Auction.tell` takes.

    Examples
    --------
    >>> from auctions import sats
    >>> answer(DemandQuery(np.full(3, 1e3)), "small-1", sats.load("srvm", seed=1).bidders[0])
    array([0, 0, 0])
    """
    if isinstance(query, DemandQuery):
        return bidder.demand(query.prices)
    if isinstance(query, ValueQuery):
        return bidder.values(query.bundles[name])
    bundles = bidder.best_bundles(query.prices, query.k)
    return list(zip(bundles, bidder.values(bundles), strict=True))
