"""The mechanisms that ask only for values: random search, MLCA and BOCA."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass

import numpy as np

from auctions.learning.optimism import OptimisticTraining
from auctions.learning.training import Learner, MixedTraining, Recipe
from auctions.mechanisms.auction import Mechanism
from auctions.mechanisms.economies import CYCLE, Economies, MainEconomy, Plan
from auctions.mechanisms.phase import Phase, Turn
from auctions.mechanisms.value_rounds import ValueRounds
from auctions.optimisation.search import Optimiser, Search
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


@dataclass(frozen=True)
class RandomValues:
    """Ask each bidder about distinct random bundles, with `full` first about all that she may win.

    With `alike`, bidders with the same limits get the same bundles.
    """

    queries: int
    full: bool
    alike: bool
    licences: bool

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


@part
class BalancedEconomies:
    """MLCA's plan: three marginal economies and then the main one, the least used ones first.

    A block takes one marginal economy more than it has queries for, so that each bidder can be
    given those of them that contain her.

    Examples
    --------
    >>> MLCA().economies
    BalancedEconomies()
    """

    def plan(self, turn: Turn, queries: Sequence[int], total: int) -> Plan:
        plan, active = MainEconomy().plan(turn, queries, total), turn.reports.active
        count = turn.market.n_bidders
        used = turn.state.setdefault("used", np.zeros(count, dtype=np.int64))
        had = turn.state.setdefault("had", np.zeros((count, count), dtype=np.int64))
        rows = np.flatnonzero((total - 1 - np.array(queries)) % CYCLE)
        if rows.size:
            chosen = sorted(turn.rng.permutation(active), key=used.take)[: rows.size + 1]
            used[chosen] += 1
            for bidder in active:
                others = [each for each in turn.rng.permutation(chosen) if each != bidder]
                hers = sorted(others, key=had[bidder].take)[: rows.size]
                plan[rows[: len(hers)], bidder] = hers
                had[bidder, hers] += 1
        return plan


@part
class RandomSearch(Mechanism):
    """The baseline without learning: `value_rounds` random bundles for each bidder.

    A random bundle has a uniform count of each item. With `licences` it holds each single unit with
    probability 1/2, as in the papers, so that counts far from half the capacity are rare.

    Examples
    --------
    >>> from auctions import sats, simulate
    >>> simulate(RandomSearch(), sats.load("lsvm", seed=1), seed=0).efficiency < 0.9
    True
    """

    _: KW_ONLY
    value_rounds: int = 100
    licences: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        check_counts(self, "value_rounds", least=1)

    def phases(self) -> list[Phase]:
        return [RandomValues(self.value_rounds, full=False, alike=False, licences=self.licences)]


@part
class MLCA(RandomSearch):
    """The ML-powered combinatorial auction (Brero, Lubin and Seuken 2021), on monotone networks.

    Parameters
    ----------
    value_rounds
        Value queries to each bidder, in all.
    random_rounds
        How many of them are the first, random ones; by default two fifths.
    licences
        As in `RandomSearch`.
    learner, optimiser
        They fit the networks, and find their allocations.
    economies, block
        Which economies the later queries serve, and how many are asked between two trainings.

    Examples
    --------
    >>> from auctions import sats, simulate
    >>> simulate(MLCA(), sats.load("gsvm", seed=1), seed=0).efficiency > 0.98
    True
    """

    _: KW_ONLY
    random_rounds: int | None = None
    # Without demands to point at large bundles, one layer misses LSVM's synergies.
    learner: Learner = MixedTraining(Recipe(depth=2, epochs=1000, warm_epochs=200))
    optimiser: Optimiser = Search()
    economies: Economies = BalancedEconomies()
    block: int = 4

    def __post_init__(self) -> None:
        super().__post_init__()
        check_counts(self, "block", least=1)
        if self.random_rounds is not None:
            check_counts(self, "random_rounds", least=1, most=self.value_rounds)

    def phases(self) -> list[Phase]:
        first = self.random_rounds or max(1, 2 * self.value_rounds // 5)
        chosen = ValueRounds(
            self.value_rounds - first, self.block, self.economies, self.learner, self.optimiser
        )
        return [RandomValues(first, full=True, alike=True, licences=self.licences), chosen]


@part
class BOCA(MLCA):
    """Bayesian optimisation-based combinatorial assignment (Weissteiner et al., AAAI 2023).

    MLCA on upper bounds of the bidders' values, which makes it explore. It needs torch.

    Examples
    --------
    >>> from auctions import OptimisticRecipe, sats, simulate
    >>> mechanism = BOCA(value_rounds=12, learner=OptimisticTraining(OptimisticRecipe(epochs=20)))
    >>> simulate(mechanism, sats.load("srvm", seed=1), seed=0).value_queries
    12
    """

    _: KW_ONLY
    learner: Learner = OptimisticTraining()
