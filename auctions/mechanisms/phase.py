"""The protocol of phases, and what a phase gets to see."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from auctions.learning.training import Training
from auctions.networks.network import Network
from auctions.networks.panel import Panel
from auctions.prices.rule import State
from auctions.vocabulary.arrays import MAX_AMOUNT, Bundle, Prices
from auctions.vocabulary.market import Market
from auctions.vocabulary.queries import DemandQuery, Query, ValueQuery
from auctions.vocabulary.reports import Reports


@dataclass(eq=False)
class Turn:
    """A phase's turn to ask. The auction keeps `state` and `networks` for its next one."""

    reports: Reports
    step: int  # how many queries this phase has made
    state: State
    networks: Sequence[Network] | None  # the last that this phase trained
    rng: np.random.Generator  # drawn from the auction's seed, the phase and the step alone
    threads: int
    ascending: bool = False  # whether an activity rule makes it useless to lower a price
    contenders: Sequence[int] | None = None  # if known, the only bidders who may win

    @property
    def market(self) -> Market:
        """The public facts."""
        return self.reports.market

    def train(self, learner: Training) -> Panel:
        """Fit the networks to all reports so far."""
        self.networks = learner.fit(self.reports, self.networks, self.rng.spawn(1)[0], self.threads)
        return Panel(self.market, self.networks)

    def demand_query(self, prices: Prices) -> DemandQuery:
        """Return the query at these prices, but not below the reserves or beyond all amounts."""
        highest = MAX_AMOUNT / (self.market.capacities.sum() + 1)  # at which any demand is a bid
        return DemandQuery(np.maximum(np.minimum(prices, highest), self.market.reserves))

    def value_query(self, bundles: Mapping[int, Sequence[Bundle]]) -> ValueQuery:
        """Return the query that asks each remaining bidder for her bundles."""
        return ValueQuery(
            {
                name: [] if self.reports.has_left(bidder) else list(bundles.get(bidder, ()))
                for bidder, name in enumerate(self.market.bidders)
            }
        )


class Phase(Protocol):
    """Immutable settings for a stretch of an auction."""

    def next_query(self, turn: Turn) -> Query | None:
        """Return the next query, or None when the phase is over."""
