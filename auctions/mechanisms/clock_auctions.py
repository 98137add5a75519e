"""The mechanisms that begin with a clock: CCA, ML-CCA and MLHCA."""

from dataclasses import KW_ONLY

from auctions.learning.training import MixedTraining, Training
from auctions.mechanisms.auction import Mechanism
from auctions.mechanisms.demand_rounds import DemandRounds, check_rule
from auctions.mechanisms.economies import Economies, RotatingEconomies
from auctions.mechanisms.phase import Phase
from auctions.mechanisms.single_rounds import BridgeBid, ClearingValues
from auctions.mechanisms.value_rounds import ValueRounds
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


@part
class MLHCA(MLCCA):
    """The ML-powered hybrid combinatorial auction (Soumalias, Heiss, Weissteiner and Seuken 2025).

    Clock rounds and ML rounds of demand queries, then the bridge bid, then value queries.

    Parameters
    ----------
    price_rule, ml_price_rule
        They set the prices of the `clock_rounds` and of the `ml_rounds`.
    value_rounds
        Value queries to each bidder, the bridge bid included.
    learner, value_learner
        They fit the networks; the second, if given, in the value rounds.
    optimiser
        Finds the networks' demands and allocations.
    bridge_bid
        Whether the first value query is the bridge bid.
    economies, block
        Which economies the value queries serve, and how many are asked between two trainings.
    idle
        Whether a query may be spent on the empty bundle, as in the paper.

    Examples
    --------
    >>> from auctions import sats, simulate
    >>> from bridges import MultiScaleClock
    >>> result = simulate(MLHCA(MultiScaleClock()), sats.load("srvm", seed=1), seed=0)
    >>> result.efficiency > 0.999
    True
    """

    _: KW_ONLY
    ml_rounds: int = 20
    value_rounds: int = 60
    value_learner: Training | None = None
    bridge_bid: bool = True
    economies: Economies = RotatingEconomies()
    block: int = 1
    idle: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        check_counts(self, "value_rounds")
        check_counts(self, "block", least=1)

    def phases(self) -> list[Phase]:
        bridge = [BridgeBid(self.idle)] if self.bridge_bid and self.value_rounds else []
        queries, learner = self.value_rounds - len(bridge), self.value_learner or self.learner
        values = ValueRounds(
            queries, self.block, self.economies, learner, self.optimiser, self.idle
        )
        return [*super().phases(), *bridge, values]

    def _after_clearing(self) -> Phase:
        """Leave the marginal economies to the value rounds, if there are any."""
        return ClearingValues() if self.value_rounds else super()._after_clearing()

    def _trains_networks(self) -> bool:
        return self.ml_rounds > 0 or self.value_rounds > self.bridge_bid
