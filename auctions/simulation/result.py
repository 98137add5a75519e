"""A finished auction, scored by the bidders' true values."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import fsum

import numpy as np
from numpy.typing import NDArray

from auctions.mechanisms.auction import Auction
from auctions.mechanisms.settlement import draw_winners
from auctions.networks.network import Network
from auctions.values.instance import EVERYTHING, Instance, World
from auctions.vocabulary.arrays import Allocation, Bundles, Values
from auctions.vocabulary.market import Market
from auctions.vocabulary.queries import DemandQuery, Round, ValueQuery
from auctions.vocabulary.reports import Reports

_ROUNDING = 1e-9  # of the optimum: far above the error of summing values, far below a real miss
_TEST_BUNDLES = 1_000  # for a standard error of about 3% of the prediction error


@dataclass(frozen=True, eq=False)
class Result:
    """A finished auction beside the truth. The optimum is computed only once it is needed."""

    auction: Auction
    instance: Instance
    curbed: tuple[int, ...] = ()  # how many of each bidder's answers the activity rules changed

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
    def utilities(self) -> Values:
        """Each bidder's true value for what she wins, less her payment."""
        return self.instance.values(self.allocation) - self.payments

    @property
    def true_vcg_revenue(self) -> float | None:
        """The revenue of VCG on true values, or None if the instance cannot compute it."""
        payments = self.instance.vcg_payments()
        return None if payments is None else float(payments.sum())

    @property
    def networks(self) -> Sequence[Network] | None:
        """The last network trained for each bidder, or None if the auction trained none."""
        return self.auction.networks

    @cached_property
    def prediction_errors(self) -> Values | None:
        """Each network's mean absolute error, as a share of its bidder's mean true value.

        The test bundles are random ones within her limits, the same for every auction in this
        market. The share is NaN if they are all worthless to her.
        """
        if self.networks is None:
            return None
        rng, errors = np.random.default_rng(0), []
        for index, bidder in enumerate(self.instance.bidders):
            bundles = _random_bundles(self.instance.market, index, rng)
            truth = np.asarray(bidder.values(bundles))
            missed = np.abs(self.networks[index].values(bundles) - truth).sum()
            errors.append(missed / truth.sum() if truth.any() else np.nan)
        return np.array(errors)

    @property
    def efficiency(self) -> float:
        """True welfare as a share of the optimum's; units left unsold count at their reserves.

        A share above 1, beyond rounding and the optimum's gap, is a ValueError.
        """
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
    def queries(self) -> int:
        """The most queries of both kinds that one bidder was asked."""
        return int(self.auction.reports.queries.max())

    @property
    def cleared(self) -> bool:
        """Whether demand met supply."""
        return self.auction.reports.cleared

    def efficiency_path(self) -> Values:
        """Return the efficiency had the auction stopped after each query, at one solve for each."""
        steps = (draw_winners(each, self.auction.seed) for each in self.replay())
        return np.array([self._score(winners.allocation) for winners in steps])

    def replay(self) -> Iterator[Reports]:
        """Yield the reports after each query, taking a list of bundles one position at a time."""
        reports = Reports(self.auction.market, binding=self.auction.reports.binding)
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
        market, optimum = self.instance.market, self.instance.optimum()

        def welfare(units: Allocation) -> float:
            kept = (market.capacities - units.sum(axis=0)) * market.reserves
            return fsum([*self.instance.values(units)[world.bidders], *kept[world.items]])

        reached, best = welfare(allocation), welfare(optimum.allocation)
        if reached > best * (1 + _ROUNDING) + optimum.gap * optimum.welfare:
            raise ValueError(
                f"the instance's optimum is wrong: it is worth {best:.12g}, but the auction found "
                f"an allocation worth {reached:.12g}"
            )
        return reached / best if best > 0 else 1.0


def _random_bundles(market: Market, bidder: int, rng: np.random.Generator) -> Bundles:
    """Draw bundles of all sizes within a bidder's limits."""
    ceilings, most = market.ceilings[bidder], market.max_units[bidder]
    densities = rng.uniform(0, most / max(ceilings.sum(), 1), (_TEST_BUNDLES, 1))
    bundles = rng.binomial(ceilings, densities)
    return bundles[bundles.sum(axis=1) <= most]
