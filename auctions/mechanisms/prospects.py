"""One round's value queries from the networks: an economy's optimum, and some next best bundles."""

import numpy as np

from _bidlab.threads import thread_map
from auctions.mechanisms.phase import Turn
from auctions.networks.panel import Panel
from auctions.optimisers.search import Optimiser
from auctions.vocabulary.arrays import Bundle

_EXPLORERS = 8  # in one round, as each costs a search
_LEAST_CHANCE = 0.1  # so that a bidder who has bid nothing is still heard now and then


def prospects(
    turn: Turn, panel: Panel, optimiser: Optimiser, left_out: int, bidders: list[int]
) -> dict[int, Bundle | None]:
    """Choose a bundle that is new to each of some `bidders`; None means that she has no such one.

    A bidder is asked for her part of the predicted optimum without `left_out`. If that is nothing
    new, her network may underrate her, so she is asked for her best new bundle instead. That can
    change the outcome only as much as she has at stake, so a small bidder often rests.
    """
    reports = turn.reports
    economy = [i for i in reports.active if i != left_out]
    optimum = optimiser.allocate(panel, economy, {}, turn.rng)
    if optimum is None:
        return dict.fromkeys(bidders)
    best = optimum.bundles
    new = {i: best[i] for i in bidders if best[i].any() and not reports.has_valued(i, best[i])}

    def next_best(bidder: int, rng: np.random.Generator) -> Bundle | None:
        known = np.vstack([reports.value_reports(bidder)[0], 0 * best[bidder]])
        rivals = reports.active if bidder == left_out else economy
        found = optimiser.allocate(panel, rivals, {bidder: known}, rng, best)
        return None if found is None else found.bundles[bidder]

    stakes = reports.largest_bids()
    drawn = (turn.rng.random(stakes.size) - _LEAST_CHANCE) * stakes.mean() <= stakes
    resting = [i for i in bidders if i not in new and drawn[i]]
    explorers = sorted(resting, key=reports.value_queries.take)[:_EXPLORERS]
    found = thread_map(turn.threads, next_best, explorers, turn.rng.spawn(len(explorers)))
    return {**new, **dict(zip(explorers, found, strict=True))}
