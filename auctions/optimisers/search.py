"""Optimising over networks: the protocol, and the compiled search that serves it by default."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from _bidlab.jit import kernel
from auctions.networks.draws import branch, new_seed
from auctions.networks.panel import Panel, Stack, cursor_of, new_places
from auctions.networks.wiring import Wiring
from auctions.optimisers.annealing import EVERYTHING, GROUPS, POLISH, Problem, anneal
from auctions.optimisers.ascent import MAX_PRICE, new_shopper, search_demand
from auctions.vocabulary.arrays import Allocation, Bundles, Prices, Values
from auctions.vocabulary.parts import check_counts, part


@dataclass(frozen=True, eq=False)
class Prediction:
    """A bundle for each bidder, chosen by the networks."""

    bundles: Allocation
    values: Values  # predicted, by bidder
    status: str = "searched"  # or "optimal", or "time limit"


class Optimiser(Protocol):
    """Finds what networks demand and how they share a market. `start` is only a hint."""

    def demand(
        self,
        panel: Panel,
        prices: Prices,
        rng: np.random.Generator,
        start: Allocation | None = None,
    ) -> Prediction:
        """Return each network's bundle of highest utility, within its bidder's limits."""

    def allocate(
        self,
        panel: Panel,
        bidders: Sequence[int],
        forbidden: Mapping[int, Bundles],
        rng: np.random.Generator,
        start: Allocation | None = None,
    ) -> Prediction | None:
        """Return the allocation to `bidders` of highest welfare, unsold units at their reserves.

        No bidder gets one of her forbidden bundles. None means that no such allocation was found.
        """


@part
class Search:
    """Local search for demand, and simulated annealing for welfare.

    Parameters
    ----------
    restarts
        Random starts of a search for demand that has no `start` to go on from.
    effort
        Annealing starts afresh this many times divided by the units on sale, and at least twice;
        a fifth as often if it has a `start`.
    steps
        Steps of an annealing run for each unit, and proportionally more beyond ten bidders.

    Examples
    --------
    >>> from auctions import Layer, Market, Network
    >>> any_unit = Layer(np.array([[2.0]]), np.zeros(1), np.ones(1))
    >>> networks = [Network.from_layers([2], [any_unit], [1.0], scale=v) for v in (3, 5)]
    >>> panel, rng = Panel(Market([2], bidders=2), networks), np.random.default_rng(0)
    >>> Search().demand(panel, np.array([4.0]), rng).bundles.tolist()
    [[0], [1]]
    >>> Search().allocate(panel, [0, 1], {0: np.array([[1]])}, rng).values
    array([0., 5.])
    """

    restarts: int = 48
    effort: int = 400
    steps: int = 50

    def __post_init__(self) -> None:
        check_counts(self, "restarts", "effort", "steps", least=1)

    def demand(
        self,
        panel: Panel,
        prices: Prices,
        rng: np.random.Generator,
        start: Allocation | None = None,
    ) -> Prediction:
        bundles = np.zeros_like(panel.stack.ceilings) if start is None else start.copy()
        restarts = self.restarts if start is None else 1
        values = _demands(panel.wiring, panel.stack, prices, bundles, restarts, new_seed(rng))
        return Prediction(bundles, values)

    def allocate(
        self,
        panel: Panel,
        bidders: Sequence[int],
        forbidden: Mapping[int, Bundles],
        rng: np.random.Generator,
        start: Allocation | None = None,
    ) -> Prediction | None:
        market = panel.market
        none = np.zeros((0, market.n_items), dtype=np.int64)
        held = np.zeros_like(panel.stack.ceilings)
        if start is not None:
            held[list(bidders)] = start[list(bidders)]
        # A bidder with forbidden bundles has to move, so she is offered units more often.
        watched = [bidder for bidder in forbidden if bidder in bidders]
        fresh = max(2, self.effort // market.capacities.sum())
        if start is None:
            runs = [EVERYTHING] * fresh + [GROUPS] * 6 + [POLISH, GROUPS]
            steps = self.steps * max(10, len(bidders)) // 10
        else:
            runs, steps = [POLISH] + [EVERYTHING] * (fresh // 5) + [GROUPS], self.steps
        problem = Problem(
            takers=np.array([*bidders, *watched * (len(bidders) // 4)], dtype=np.int64),
            items=np.repeat(np.arange(market.n_items), market.capacities),
            first_units=np.concatenate([[0], market.capacities.cumsum()]),
            reserves=market.reserves,
            forbidden_to=np.repeat(np.array(watched, int), [len(forbidden[i]) for i in watched]),
            forbidden=np.concatenate([none, *(forbidden[bidder] for bidder in watched)]),
            start=held,
            runs=np.array(runs),
            steps=int(steps),
        )
        allocation, found = anneal(panel.wiring, panel.stack, problem, new_seed(rng))
        if not found and start is not None:  # the short runs can be fenced in by forbidden bundles
            return self.allocate(panel, bidders, forbidden, rng)
        return Prediction(allocation, panel.values(allocation)) if found else None


@kernel()
def _demands(
    wiring: Wiring, stack: Stack, prices: Prices, best: Allocation, restarts: int, seed: int
) -> Values:
    bundles, sums = new_places(wiring, stack)
    values, scaled = np.zeros(len(best)), np.zeros(prices.size)
    full = np.zeros(prices.size, np.int64)
    for bidder, scale in enumerate(stack.scales):
        spare = stack.max_units[bidder]
        for item in range(prices.size):
            scaled[item] = min(prices[item] / scale, MAX_PRICE)
            full[item] = min(stack.ceilings[bidder, item], spare)
            spare -= full[item]
        cursor = cursor_of(stack, bidder, bundles, sums)
        shopper = new_shopper(stack.ceilings[bidder], stack.max_units[bidder])
        values[bidder] = scale * search_demand(
            wiring, cursor, shopper, scaled, best[bidder], full, restarts, branch(seed + bidder)
        )
    return values
