"""Value queries for the bundles that bidders have named themselves."""

import numpy as np

from auctions.mechanisms.candidates import between, unvalued
from auctions.mechanisms.phase import Turn
from auctions.vocabulary.arrays import Bundle
from auctions.vocabulary.parts import check_counts, part
from auctions.vocabulary.queries import ValueQuery
from auctions.vocabulary.reports import Reports

_FEW = 0.2  # of her remaining queries: so many kinds of bundle are cheaper to ask than to learn


@part
class NamedBundles:
    """Ask each bidder who has named only a few kinds of bundle for all their values.

    Multiples of a bundle are of one kind, and those that she has passed over are asked too. This
    takes at most half of what remains of the `queries` that a bidder is asked in the whole auction.
    """

    queries: int

    def __post_init__(self) -> None:
        check_counts(self, "queries")

    def next_query(self, turn: Turn) -> ValueQuery | None:
        if turn.step:
            return None
        left = self.queries - turn.reports.queries
        asked = {i: _list(turn.reports, i, int(left[i])) for i in turn.reports.active}
        return turn.value_query(asked) if any(asked.values()) else None


def _list(reports: Reports, bidder: int, left: int) -> list[Bundle]:
    demands = reports.demand_reports(bidder)[1]
    demands = demands[demands.any(axis=1)]
    kinds = {each.tobytes() for each in demands // np.gcd.reduce(demands, axis=1)[:, None]}
    if len(kinds) > _FEW * left:
        return []
    named = unvalued(reports, bidder)[::-1][: left // 2]
    return named + between(reports, bidder, 0 * reports.market.capacities, left // 2 - len(named))
