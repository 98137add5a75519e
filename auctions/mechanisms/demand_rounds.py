"""Clock rounds and ML rounds: one phase, under different price rules."""

from dataclasses import replace

import numpy as np

from auctions.learning.training import MixedTraining, Training
from auctions.mechanisms.phase import Turn
from auctions.networks.panel import Panel
from auctions.optimisers.search import Optimiser, Prediction, Search
from auctions.prices.rule import Clock, PriceRule
from auctions.vocabulary.arrays import Allocation, Prices
from auctions.vocabulary.parts import check_counts, part
from auctions.vocabulary.queries import DemandQuery


@part
class DemandRounds:
    """Ask for demand at the rule's prices, until the auction has had `until` demand rounds.

    So rounds that an earlier phase left unused fall to this one. The phase ends when the market
    clears, and no price is below its reserve. `learner` and `optimiser` serve only a rule that asks
    for predicted demand.
    """

    rule: PriceRule
    until: int
    learner: Training = MixedTraining()
    optimiser: Optimiser = Search()

    def __post_init__(self) -> None:
        check_rule(self, "rule")
        check_counts(self, "until", most=2_000_000)

    def next_query(self, turn: Turn) -> DemandQuery | None:
        reports, market = turn.reports, turn.market
        rounds = self.until - len(reports.prices) + turn.step
        if turn.step >= rounds or reports.cleared:
            return None
        if turn.step == 0:
            turn.state = self.rule.start(market, rounds, turn.rng.spawn(1)[0])
        history = reports.prices, reports.demands, reports.excess_demand
        predict = _Predictor(self, turn)
        clock = Clock(market, turn.step, rounds, *history, turn.rng, predict, turn.ascending)
        prices = self.rule.next_prices(turn.state, clock)
        if prices is None:
            return None
        label = f"the prices of {type(self.rule).__name__} in round {len(reports.prices) + 1}"
        return turn.demand_query(market.check_prices(prices, label))


def check_rule(settings: object, slot: str) -> None:
    """Refuse a setting that is not a price rule."""
    rule = getattr(settings, slot)
    if isinstance(rule, type) or not (hasattr(rule, "start") and hasattr(rule, "next_prices")):
        raise ValueError(f"{slot} must be an object with start() and next_prices(), got {rule!r}")


class _Predictor:
    """Predicted demand for one round, each search starting from the last one's answer."""

    def __init__(self, phase: DemandRounds, turn: Turn) -> None:
        self._phase, self._turn = phase, turn
        self._panel: Panel | None = None
        self._last: Allocation | None = None

    def __call__(self, prices: Prices) -> Prediction:
        market = self._turn.market
        if self._panel is None:
            self._panel = self._turn.train(self._phase.learner)
            self._present = np.isin(np.arange(market.n_bidders), self._turn.reports.active)
        prices = market.check_prices(prices)
        predicted = self._phase.optimiser.demand(self._panel, prices, self._turn.rng, self._last)
        self._last = predicted.bundles
        if self._present.all():
            return predicted
        bundles, values = (
            predicted.bundles * self._present[:, None],
            predicted.values * self._present,
        )
        return replace(predicted, bundles=bundles, values=values)
