"""The mechanisms that ask only for values: random search, MLCA and BOCA."""

from dataclasses import KW_ONLY

from auctions.learning.optimism import OptimisticTraining
from auctions.learning.training import MixedTraining, Recipe, Training
from auctions.mechanisms.auction import Mechanism
from auctions.mechanisms.economies import BalancedEconomies, Economies
from auctions.mechanisms.phase import Phase
from auctions.mechanisms.random_rounds import RandomValues
from auctions.mechanisms.value_rounds import ValueRounds
from auctions.optimisers.search import Optimiser, Search
from auctions.vocabulary.parts import check_counts, part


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
        return [RandomValues(self.value_rounds, licences=self.licences)]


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
    learner: Training = MixedTraining(Recipe(depth=2, epochs=1000, warm_epochs=200))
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

    def _trains_networks(self) -> bool:
        return True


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
    learner: Training = OptimisticTraining()
