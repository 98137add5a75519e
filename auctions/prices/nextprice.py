"""NextPrice, the price rule of the ML-powered clock auction (Soumalias et al., AAAI 2024)."""

import numpy as np

from auctions.prices.rule import Clock, State
from auctions.vocabulary.arrays import Prices
from auctions.vocabulary.market import Market
from auctions.vocabulary.parts import check_counts, check_positive, part

# These are the constants of the authors' rule, but for the limits on a step.
_START = 0.1  # each price starts within this share of the clock's last
_PENALTY_GROWTH = 1.01  # in each step, until the predicted demands have fitted once
_APART, _APART_DECAY = 0.05, 0.95  # the share by which some price must be new, and its fall a round
_WIDEN = 1.1  # of the perturbation, each time that it was too small
_STEP_LIMITS = 0.5, 8.0  # the published step sends the price of an item with 100 spare units to 0


@part
class NextPrice:
    """Look for the prices at which the networks' demand clears the market.

    It descends on ``W(p) = c.p + sum of the bidders' best utilities``, whose subgradient is minus
    the excess demand, from the last prices of the clock rounds. It prefers prices whose predicted
    demands fit together, and keeps away from prices that were posted before.

    Parameters
    ----------
    steps, rate, decay
        Steps of the descent, the first one's size, and the factor by which that shrinks.
    penalty
        The extra weight on over-demand.
    patience
        Stop after so many steps without a better price.

    Examples
    --------
    >>> from auctions import MLCCA, Increment, sats, simulate
    >>> mechanism = MLCCA(Increment(20.0, 0.15), NextPrice(steps=50), clock_rounds=8, ml_rounds=2)
    >>> simulate(mechanism, sats.load("srvm", seed=1), seed=0).demand_queries
    10
    """

    steps: int = 150
    rate: float = 0.01
    decay: float = 0.995
    penalty: float = 2.0
    patience: int = 250

    def __post_init__(self) -> None:
        check_counts(self, "steps", "patience", least=1)
        check_positive(self, "rate", "decay")
        check_positive(self, "penalty", or_zero=True)

    def start(self, market: Market, rounds: int, rng: np.random.Generator) -> State:
        return {}

    def next_prices(self, state: State, clock: Clock) -> Prices:
        if len(clock.prices) == clock.round:
            raise ValueError("NextPrice needs earlier clock rounds, whose prices it starts from")
        anchor = clock.prices[-1 - clock.round]
        best = self._descend(clock, anchor * clock.rng.uniform(1 - _START, 1 + _START, anchor.size))
        return keep_apart(best, clock)

    def _descend(self, clock: Clock, prices: Prices) -> Prices:
        market, rate, penalty, idle = clock.market, self.rate, self.penalty, 0
        lowest = lowest_feasible = np.inf
        best = best_feasible = prices
        for _ in range(self.steps):
            prices = np.maximum(prices, market.reserves)
            predicted = clock.predict(prices)
            excess = predicted.bundles.sum(axis=0) - market.capacities
            if not excess.any():
                return prices
            objective, idle = predicted.values.sum() - excess @ prices, idle + 1
            if objective < lowest:
                lowest, best, idle = objective, prices, 0
            if objective < lowest_feasible and excess.max() <= 0:
                lowest_feasible, best_feasible, idle = objective, prices, 0
            if idle == self.patience:
                break
            push = 1 + penalty * rate * self.decay * np.maximum(excess, 0)
            prices = prices * np.clip((1 + rate * excess) * push, *_STEP_LIMITS)
            rate *= self.decay
            penalty *= _PENALTY_GROWTH if lowest_feasible == np.inf else 1.0
        return best_feasible if lowest_feasible < np.inf else best


def keep_apart(prices: Prices, clock: Clock) -> Prices:
    """Perturb `prices` until they differ enough from all earlier ones to teach something new."""
    tolerance = _APART * _APART_DECAY ** (clock.round + 1)
    candidate, spread = prices, tolerance / 2
    while spread < 1 and prices.any():
        posted = np.maximum(candidate, clock.market.reserves)
        if (np.abs(posted - clock.prices) > tolerance * clock.prices).any(axis=1).all():
            break
        candidate = prices * clock.rng.uniform(1 - spread, 1 + spread, prices.size)
        spread = max(_WIDEN * spread, 1e-12)
    return candidate
