"""The mechanisms that are clocks: the CCA and ML-CCA."""

from dataclasses import KW_ONLY

from auctions.learning.training import MixedTraining, Training
from auctions.mechanisms.auction import Mechanism
from auctions.mechanisms.demand_rounds import DemandRounds, check_rule
from auctions.mechanisms.phase import Phase
from auctions.optimisers.search import Optimiser, Search
from auctions.prices.nextprice import NextPrice
from auctions.prices.rule import PriceRule
from auctions.vocabulary.parts import check_counts, part


@part
class CCA(Mechanism):
    """The combinatorial clock auction (Ausubel, Cramton and Milgrom 2006).

    `learner` and `optimiser` serve only a price rule that asks for predicted demand.

    Examples
    --------
    >>> from auctions import Increment, sats, simulate
    >>> result = simulate(CCA(Increment(start_prices=5.0)), sats.load("gsvm", seed=1), seed=0)
    >>> 0.7 < result.efficiency <= 1
    True
    """

    price_rule: PriceRule
    _: KW_ONLY
    clock_rounds: int = 100
    learner: Training = MixedTraining()
    optimiser: Optimiser = Search()

    def __post_init__(self) -> None:
        super().__post_init__()
        check_counts(self, "clock_rounds", least=1)
        check_rule(self, "price_rule")

    def phases(self) -> list[Phase]:
        return [DemandRounds(self.price_rule, self.clock_rounds, self.learner, self.optimiser)]


@part
class MLCCA(CCA):
    """The ML-powered clock auction (Soumalias et al., AAAI 2024): clock rounds, then ML rounds.

    Examples
    --------
    >>> from auctions import Increment, sats, simulate
    >>> mechanism = MLCCA(Increment(5.0, rate=0.15), ml_rounds=5)
    >>> simulate(mechanism, sats.load("gsvm", seed=1), seed=0).demand_queries <= 25
    True
    """

    ml_price_rule: PriceRule = NextPrice()
    _: KW_ONLY
    clock_rounds: int = 20
    ml_rounds: int = 80

    def __post_init__(self) -> None:
        super().__post_init__()
        check_counts(self, "ml_rounds")
        check_rule(self, "ml_price_rule")

    def phases(self) -> list[Phase]:
        until = self.clock_rounds + self.ml_rounds if self.ml_rounds else 0
        ml_rounds = DemandRounds(self.ml_price_rule, until, self.learner, self.optimiser)
        return [*super().phases(), ml_rounds]

    def _trains_networks(self) -> bool:
        return self.ml_rounds > 0
