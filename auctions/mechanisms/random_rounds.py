"""Value queries about random bundles."""

import numpy as np

from auctions.mechanisms.phase import Turn
from auctions.vocabulary.arrays import Bundle
from auctions.vocabulary.market import Market
from auctions.vocabulary.parts import check_counts, part
from auctions.vocabulary.queries import ValueQuery

_DRAWS = 30  # for each query: enough to find every bundle of a bidder who has fewer than that


def random_bundle(
    market: Market, bidder: int, rng: np.random.Generator, licences: bool = False
) -> Bundle:
    """Draw a bundle as `RandomSearch` does, and drop units at random until it is permitted."""
    ceilings, limit = market.ceilings[bidder], market.max_units[bidder]
    bundle = rng.binomial(ceilings, 0.5) if licences else rng.integers(ceilings + 1)
    return bundle if bundle.sum() <= limit else rng.multivariate_hypergeometric(bundle, limit)


@part
class RandomValues:
    """Ask each bidder about distinct random bundles, with `full` first about all that she may win.

    With `alike`, bidders with the same limits get the same bundles. `licences` is as in
    `RandomSearch`.
    """

    queries: int
    full: bool = False
    alike: bool = False
    licences: bool = False

    def __post_init__(self) -> None:
        check_counts(self, "queries")

    def next_query(self, turn: Turn) -> ValueQuery | None:
        if turn.step or not self.queries:
            return None
        seeds = turn.rng.integers(2**62, size=turn.market.n_bidders)
        return turn.value_query(
            {
                i: self._draw(turn.market, i, seeds[0 if self.alike else i])
                for i in turn.reports.active
            }
        )

    def _draw(self, market: Market, bidder: int, seed: int) -> list[Bundle]:
        rng, drawn = np.random.default_rng(seed), {}
        bundle = self.full * market.ceilings[bidder]
        for _ in range(_DRAWS * self.queries):
            if 0 < bundle.sum() <= market.max_units[bidder]:
                drawn[bundle.tobytes()] = bundle
            if len(drawn) == self.queries:
                break
            bundle = random_bundle(market, bidder, rng, self.licences)
        return list(drawn.values())
