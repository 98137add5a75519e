"""Value queries that the networks choose (Brero, Lubin and Seuken 2021)."""

from collections.abc import Mapping

import numpy as np

from _bidlab.threads import thread_map
from auctions.learning.training import MixedTraining, Training
from auctions.mechanisms.economies import Economies, RotatingEconomies
from auctions.mechanisms.phase import Turn
from auctions.optimisers.search import Optimiser, Search
from auctions.vocabulary.arrays import Allocation, Bundle, Bundles
from auctions.vocabulary.parts import check_counts, part
from auctions.vocabulary.queries import ValueQuery


@part
class ValueRounds:
    """Ask each bidder for her bundle in the predicted optimum of an economy, `queries` times.

    The networks are trained once for each `block` of queries, which are asked together. If a bidder
    has already valued her bundle, the economy is solved again with all such bundles forbidden to
    her alone. With `idle`, the empty bundle can be asked for too. The phase ends early when there
    is nothing left to ask.
    """

    queries: int
    block: int = 1
    economies: Economies = RotatingEconomies()
    learner: Training = MixedTraining()
    optimiser: Optimiser = Search()
    idle: bool = False

    def __post_init__(self) -> None:
        check_counts(self, "queries")
        check_counts(self, "block", least=1)

    def next_query(self, turn: Turn) -> ValueQuery | None:
        block = range(turn.step * self.block, min((turn.step + 1) * self.block, self.queries))
        if not block:
            return None
        panel, active = turn.train(self.learner), turn.reports.active
        plan = self.economies.plan(turn, block, self.queries)

        def solve(
            left_out: int,
            rng: np.random.Generator,
            forbidden: Mapping[int, Bundles] | None = None,
            start: Allocation | None = None,
        ) -> Allocation | None:
            economy = [bidder for bidder in active if bidder != left_out]
            found = self.optimiser.allocate(panel, economy, forbidden or {}, rng, start)
            return None if found is None else found.bundles

        economies = np.unique(plan[:, active]).tolist()
        solved = thread_map(turn.threads, solve, economies, turn.rng.spawn(len(economies)))
        optima = dict(zip(economies, solved, strict=True))

        def choose(bidder: int, rng: np.random.Generator) -> list[Bundle]:
            chosen: list[Bundle] = []
            valued, empty = turn.reports.value_reports(bidder)[0], 0 * turn.market.capacities
            for left_out in plan[:, bidder].tolist():
                known = np.vstack([valued, *chosen, *([] if self.idle else [empty])])
                optimum = optima[left_out]
                repeats = optimum is None or (known == optimum[bidder]).all(axis=1).any()
                if repeats and bidder != left_out:
                    optimum = solve(left_out, rng, {bidder: known}, optimum)
                if optimum is not None:
                    chosen.append(optimum[bidder])
            return chosen

        bundles = thread_map(turn.threads, choose, active, turn.rng.spawn(len(active)))
        return turn.value_query(dict(zip(active, bundles, strict=True))) if any(bundles) else None
