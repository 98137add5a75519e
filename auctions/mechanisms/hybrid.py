"""MLHCA: demand queries, then value queries, within one budget."""

from dataclasses import KW_ONLY

from auctions.learning.training import MixedTraining, Training
from auctions.mechanisms.adaptive_rounds import AdaptiveRounds
from auctions.mechanisms.auction import Mechanism
from auctions.mechanisms.demand_rounds import DemandRounds, check_rule
from auctions.mechanisms.economies import Economies, RotatingEconomies
from auctions.mechanisms.named_rounds import NamedBundles
from auctions.mechanisms.phase import Phase
from auctions.mechanisms.single_rounds import BridgeBid, ClearingValues
from auctions.mechanisms.value_rounds import ValueRounds
from auctions.optimisers.search import Optimiser, Search
from auctions.prices.clearing import PredictedClearing
from auctions.prices.rule import PriceRule
from auctions.vocabulary.parts import check_counts, part

QUERIES = 100
CLOCK_ROUNDS, ML_ROUNDS, VALUE_ROUNDS = 20, 20, 60  # the paper's division of them
_MOST_ML_ROUNDS = 15  # after so many, the networks gain more from values than from demands


@part
class MLHCA(Mechanism):
    """The ML-powered hybrid combinatorial auction (Soumalias, Heiss, Weissteiner and Seuken 2025).

    After the clock and the bridge bid, the bidders' answers decide how the `queries` are spent, and
    the auction ends once they stop changing the outcome. With `ml_rounds`, `value_rounds`, `block`
    or `idle` it keeps to the paper's schedule: clock, ML rounds, bridge bid, value queries.

    Parameters
    ----------
    price_rule, ml_price_rule
        They set the prices of the clock rounds and of the ML rounds.
    queries
        The most that any bidder is asked, apart from a supplementary round.
    clock_rounds
        By default two fifths of the queries and at most 20; half of them if prices only ascend.
    ml_rounds, value_rounds
        The fixed schedule, in which they are 20 and 60 unless given. The value rounds include the
        bridge bid.
    learner, value_learner
        They fit the networks; the second, if given, for the value queries.
    optimiser
        Finds the networks' demands and allocations.
    bridge_bid
        Whether the first value query is the bridge bid.
    economies
        Which economies the value queries serve.
    block, idle
        In the fixed schedule: how many queries are asked between two trainings, and whether one
        may be spent on the empty bundle, as in the paper.

    Examples
    --------
    >>> from auctions import sats, simulate
    >>> from bridges import MultiScaleClock
    >>> result = simulate(MLHCA(MultiScaleClock(), queries=30), sats.load("srvm", seed=1), seed=0)
    >>> result.efficiency > 0.999, result.queries <= 30
    (True, True)
    """

    price_rule: PriceRule
    ml_price_rule: PriceRule = PredictedClearing()
    _: KW_ONLY
    queries: int = QUERIES
    clock_rounds: int | None = None
    ml_rounds: int | None = None
    value_rounds: int | None = None
    learner: Training = MixedTraining()
    value_learner: Training | None = None
    optimiser: Optimiser = Search()
    bridge_bid: bool = True
    economies: Economies = RotatingEconomies()
    block: int = 1
    idle: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        check_rule(self, "price_rule")
        check_rule(self, "ml_price_rule")
        check_counts(self, "block", least=1)
        check_counts(self, "queries", least=2)
        for name, least in (("clock_rounds", 1), ("ml_rounds", 0), ("value_rounds", 0)):
            if getattr(self, name) is not None:
                check_counts(self, name, least=least)
        if self._fixed and self.queries != QUERIES:
            raise ValueError("give either queries, or ml_rounds and value_rounds, but not both")
        if not self._fixed and (self.clock_rounds or 0) >= self.queries:
            raise ValueError(f"clock_rounds must be below the {self.queries} queries in all")

    def phases(self) -> list[Phase]:
        return self._fixed_phases() if self._fixed else self._adaptive_phases()

    @property
    def _fixed(self) -> bool:
        paper = self.block > 1 or self.idle
        return paper or self.ml_rounds is not None or self.value_rounds is not None

    @property
    def _value_rounds(self) -> int:
        return VALUE_ROUNDS if self.value_rounds is None else self.value_rounds

    def _adaptive_phases(self) -> list[Phase]:
        clock = self.clock_rounds or self._default_clock_rounds()
        until = clock + min((self.queries - clock) // 3, _MOST_ML_ROUNDS)
        adaptive = AdaptiveRounds(
            self.queries,
            DemandRounds(self.ml_price_rule, until, self.learner, self.optimiser),
            economies=self.economies,
            learner=self.value_learner or self.learner,
            optimiser=self.optimiser,
        )
        return [
            DemandRounds(self.price_rule, clock, self.learner, self.optimiser),
            *[BridgeBid()] * self.bridge_bid,
            NamedBundles(self.queries),
            adaptive,
        ]

    def _default_clock_rounds(self) -> int:
        if self.ascending:  # such a clock needs small steps, and no demand rounds follow it
            return self.queries // 2
        return min(max(2 * self.queries // 5, 1), CLOCK_ROUNDS)

    def _fixed_phases(self) -> list[Phase]:
        clock = self.clock_rounds or CLOCK_ROUNDS
        ml_rounds = ML_ROUNDS if self.ml_rounds is None else self.ml_rounds
        until = clock + ml_rounds if ml_rounds else 0
        bridge = [BridgeBid(self.idle)] if self.bridge_bid and self._value_rounds else []
        queries, learner = self._value_rounds - len(bridge), self.value_learner or self.learner
        return [
            DemandRounds(self.price_rule, clock, self.learner, self.optimiser),
            DemandRounds(self.ml_price_rule, until, self.learner, self.optimiser),
            *bridge,
            ValueRounds(queries, self.block, self.economies, learner, self.optimiser, self.idle),
        ]

    def _trains_networks(self) -> bool:
        return self.ml_rounds != 0 or self._value_rounds > self.bridge_bid

    def _after_clearing(self) -> Phase:
        """Leave the marginal economies to the value rounds, if there are any."""
        return ClearingValues() if self._value_rounds else super()._after_clearing()
