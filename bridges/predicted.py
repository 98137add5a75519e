"""The learners in the ML rounds, where they play against the networks' predicted demand."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from auctions import Clock, Market, part
from auctions.prices.rule import State
from auctions.vocabulary.arrays import MAX_AMOUNT, Allocation, Prices
from auctions.vocabulary.parts import check_counts
from bridges.clock import LOWEST, RATE
from bridges.signals import USUAL_ROUNDS, item_rates, signals
from multiscale import Prod
from multiscale.levels import RATIO, LevelLearners

_EXPLORING = 0.6  # the share of the rounds that look for new bundles
_JITTER = 0.5  # of the start of a single unit, so that rehearsals meet different bundles
_CHEAPEST = 1e-6  # of the largest markup: the start of an item that was at its reserve
_LEVELS = RATIO ** np.arange(-40.0, 41.0)  # as multiples of the start
_UNDER_DEMAND = 0.4  # its weight in the middle of a clock


class _Trial(NamedTuple):
    """What the networks predict at some prices."""

    prices: Prices
    bundles: Allocation
    excess: NDArray[np.int64]
    objective: float  # W


@part
class MultiScaleNextPrice:
    """Rehearse the multi-scale clock against the networks, and post the most telling prices.

    At first those are the prices at which most bidders would name a new bundle. In the last
    rounds they are those that raise the highest bids that fit together. Prices that are predicted
    to clear the market come before either. Each rehearsal starts where the last found W lowest.

    Parameters
    ----------
    steps
        Rounds of each rehearsal.
    ascending
        Never lower a price, and stop once nothing is over-demanded.

    Examples
    --------
    >>> from auctions import MLCCA, sats, simulate
    >>> from bridges import MultiScaleClock
    >>> mechanism = MLCCA(MultiScaleClock(), MultiScaleNextPrice(), ml_rounds=5)
    >>> simulate(mechanism, sats.load("srvm", seed=1), seed=0).efficiency > 0.95
    True
    """

    steps: int = 25
    ascending: bool = False

    def __post_init__(self) -> None:
        check_counts(self, "steps", least=1)

    def start(self, market: Market, rounds: int, rng: np.random.Generator) -> State:
        return {}

    def next_prices(self, state: State, clock: Clock) -> Prices | None:
        if len(clock.prices) == 0:
            raise ValueError("MultiScaleNextPrice needs earlier clock rounds to start from")
        ascending = self.ascending or clock.ascending
        if ascending and clock.excess_demand[-1].max() <= 0:
            return None
        trials = list(self._rehearse(clock, state.get("anchor", clock.prices[-1]), ascending))
        if not ascending:
            state["anchor"] = min(trials, key=lambda trial: trial.objective).prices
        if not trials[-1].excess.any():
            return trials[-1].prices
        merit = _novelty if clock.round <= _EXPLORING * clock.rounds else _fitting_bids
        return max(trials, key=lambda trial: merit(trial, clock)).prices

    def _rehearse(self, clock: Clock, anchor: Prices, ascending: bool) -> Iterator[_Trial]:
        market = clock.market
        least = anchor if ascending else market.reserves
        rates = item_rates(RATE, market.capacities, USUAL_ROUNDS)
        start = anchor - market.reserves
        start = np.where(start > 0, start, max(_CHEAPEST * start.max(), LOWEST))
        start *= np.exp(clock.rng.uniform(-_JITTER, _JITTER, start.size) / market.capacities**2.0)
        log_prior = -np.abs(np.log(_LEVELS))
        learners = LevelLearners(Prod, _LEVELS, log_prior, rates, self.steps)
        for _ in range(self.steps):
            prices = np.clip(market.reserves + start * learners.prices, least, MAX_AMOUNT)
            predicted = clock.predict(prices)
            excess = predicted.bundles.sum(axis=0) - market.capacities
            objective = predicted.values.sum() - excess @ prices
            yield _Trial(prices, predicted.bundles, excess, objective)
            if not excess.any():
                return
            learners.update(signals(excess, market.capacities, 0 if ascending else _UNDER_DEMAND))


def _novelty(trial: _Trial, clock: Clock) -> tuple[float, ...]:
    named = (clock.demands == trial.bundles).all(axis=2).any(axis=0)
    return -named.sum(), -trial.objective


def _fitting_bids(trial: _Trial, clock: Clock) -> tuple[float, ...]:
    same = (clock.demands == trial.bundles).all(axis=2)
    standing = (same * (clock.prices @ trial.bundles.T)).max(axis=0)
    bids, fit = trial.bundles @ trial.prices, trial.excess.max() <= 0
    return fit, (bids > standing).any(), bids.sum() if fit else -trial.objective
