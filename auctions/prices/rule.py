"""The protocol of price rules, and what a rule gets to see."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from auctions.optimisers.search import Prediction
from auctions.vocabulary.arrays import Prices
from auctions.vocabulary.market import Market

# It goes in the record, so it holds arrays, numbers, strings, lists and such dicts. An object with
# `to_dict` may be kept in it too, and comes back from a record as that dict.
State = dict[str, Any]


@dataclass(frozen=True, eq=False)
class Clock:
    """The auction as a price rule sees it. The history includes the rounds of earlier phases.

    Examples
    --------
    >>> from auctions import CCA, sats, simulate
    >>> class Doubling:
    ...     def start(self, market, rounds, rng):
    ...         return {}
    ...     def next_prices(self, state, clock):
    ...         if clock.round == 0:
    ...             return 1.0
    ...         return clock.prices[-1] * np.where(clock.excess_demand[-1] > 0, 2, 1)
    >>> simulate(CCA(Doubling(), clock_rounds=9), sats.load("gsvm", 1), seed=0).demand_queries
    9
    """

    market: Market
    round: int  # how many prices this rule has posted
    rounds: int  # and how many it may post in all
    prices: NDArray[np.float64]  # (past rounds, items), as posted, so never below the reserves
    demands: NDArray[np.int64]  # (past rounds, bidders, items)
    excess_demand: NDArray[np.int64]  # (past rounds, items)
    rng: np.random.Generator  # this round's own
    predict: Callable[[Prices], Prediction]  # the networks' demands; trains them on first use
    ascending: bool = False  # an activity rule keeps demand from coming back when prices fall


class PriceRule(Protocol):
    """Immutable settings that drive the clock rounds or the ML rounds. `Clock` shows one."""

    def start(self, market: Market, rounds: int, rng: np.random.Generator) -> State:
        """Return all that the rule must remember between rounds."""

    def next_prices(self, state: State, clock: Clock) -> ArrayLike | None:
        """Return the next prices, or None to end the phase. May change `state` in place."""
