"""Value queries that the networks choose (Brero, Lubin and Seuken 2021)."""

from dataclasses import dataclass

import numpy as np

from auctions.learning.training import Learner
from auctions.mechanisms.economies import Economies
from auctions.mechanisms.phase import Turn
from auctions.networks.panel import Panel
from auctions.optimisation.search import Optimiser
from auctions.vocabulary.market import Allocation, Bundle, Bundles
from auctions.vocabulary.queries import ValueQuery


@dataclass(frozen=True)
class ValueRounds:
    """Ask each bidder for her bundle in the predicted optimum of an economy, `queries` times.

    The networks are trained once for each `block` of queries, which are asked together. If a bidder
    has already valued her bundle, the economy is solved again with all such bundles forbidden to
    her alone. With `idle`, the empty bundle can be asked for too. The phase ends early when there
    is nothing left to ask.
    """

    queries: int
    block: int
    economies: Economies
    learner: Learner
    optimiser: Optimiser
    idle: bool = False

    def next_query(self, turn: Turn) -> ValueQuery | None:
        block = range(turn.step * self.block, min((turn.step + 1) * self.block, self.queries))
        if not block:
            return None
        chooser = _Chooser(turn, turn.train(self.learner), self.optimiser, self.idle)
        for economies in self.economies.plan(turn, block, self.queries):
            for bidder in turn.reports.active:
                chooser.choose(bidder, int(economies[bidder]))
        return turn.value_query(chooser.chosen) if any(chooser.chosen.values()) else None


class _Chooser:
    """Chooses the bundles of one block."""

    def __init__(self, turn: Turn, panel: Panel, optimiser: Optimiser, idle: bool) -> None:
        self.turn, self.panel, self.optimiser, self.idle = turn, panel, optimiser, idle
        self.chosen: dict[int, list[Bundle]] = {bidder: [] for bidder in turn.reports.active}
        self.optima: dict[int, Allocation | None] = {}

    def choose(self, bidder: int, left_out: int) -> None:
        empty = np.zeros_like(self.turn.market.capacities)
        if bidder == left_out:
            self.chosen[bidder].append(empty)
            return
        if left_out not in self.optima:
            self.optima[left_out] = self._solve(left_out, {})
        optimum = self.optima[left_out]
        valued = self.turn.reports.value_reports(bidder)[0]
        known = np.vstack([valued, *self.chosen[bidder], *([] if self.idle else [empty])])
        if optimum is None or (known == optimum[bidder]).all(axis=1).any():
            optimum = self._solve(left_out, {bidder: known})
        if optimum is not None:
            self.chosen[bidder].append(optimum[bidder])

    def _solve(self, left_out: int, forbidden: dict[int, Bundles]) -> Allocation | None:
        economy = [bidder for bidder in self.chosen if bidder != left_out]
        start = self.optima.get(left_out)
        found = self.optimiser.allocate(self.panel, economy, forbidden, self.turn.rng, start)
        return None if found is None else found.bundles
