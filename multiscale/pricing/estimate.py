"""What a posterior over demand curves says: demand with its band, and the best price."""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from multiscale.checks import Floats, number, within
from multiscale.pricing.features import Features
from multiscale.pricing.menu import MAX_PRICE, MIN_PRICE
from multiscale.pricing.model.belief import Belief

LEVEL = 0.9  # of the intervals
HOPE = 0.9  # the next price to try has the highest profit at this quantile
_AT_ONCE = 200  # prices in one table of draws


class Curve(NamedTuple):
    """The posterior mean at each price, and the ends of an interval around it."""

    prices: Floats
    mean: Floats
    low: Floats
    high: Floats


class Effect(NamedTuple):
    """The factor on the best price when a feature goes from `base` to `value`, with its interval.

    A number goes from its mean to one standard deviation more, or from 0 to 1 if it has no other
    values. A category is compared with the first, or in a fit with the commonest. The other
    features stay at their bases.
    """

    feature: str
    base: float | str
    value: float | str
    factor: float
    low: float
    high: float


class Estimate:
    """The demand of one kind of buyer, as curves drawn from a posterior.

    Parameters
    ----------
    draws
        Returns the (curves, prices) demand at some prices, always on the same curves.
    prices, cost
        The rising prices among which the best is sought, and the cost of a unit.
    pace, worth
        The most that a stock allows to be sold per visitor, or the worth of a unit kept in it.
    boldest
        The highest price to try next.
    """

    def __init__(
        self,
        draws: Callable[[Floats], Floats],
        prices: Floats,
        cost: float,
        pace: float = np.inf,
        worth: float = 0.0,
        boldest: float = np.inf,
    ) -> None:
        self._draws, self._pace, self._worth, self._boldest = draws, pace, worth, boldest
        self.prices, self.cost = prices, cost

    def demand(self, prices: ArrayLike | None = None, level: float = LEVEL) -> Curve:
        """Return the demand at these prices, or at all, with intervals of probability `level`."""
        asked = self.prices if prices is None else within(prices, "prices", MIN_PRICE, MAX_PRICE)
        flat, level = asked.ravel(), number(level, "level", 0, 1)
        bands = np.empty((3, flat.size))
        for start in range(0, flat.size, _AT_ONCE):
            part = slice(start, start + _AT_ONCE)
            draws = self._draws(flat[part])
            bands[:, part] = draws.mean(axis=0), *_interval(draws, level)
        return Curve(asked.copy(), *bands.reshape(3, *asked.shape))

    def profit(self, prices: ArrayLike | None = None, level: float = LEVEL) -> Curve:
        """Return the demand times the margin."""
        asked, *bands = self.demand(prices, level)
        mean, *ends = (each * (asked - self.cost) for each in bands)
        return Curve(asked, mean, np.minimum(*ends), np.maximum(*ends))

    @property
    def best_price(self) -> float:
        """The price that earns the highest expected share of the truly best price's profit."""
        prices, profits = self._contenders
        shares = profits / np.maximum(profits.max(axis=1, keepdims=True), 1e-300)
        return prices.item(shares.mean(axis=0).argmax())

    @property
    def best_price_interval(self) -> tuple[float, float]:
        """The range that holds the truly best price with a probability of 90%."""
        low, high = _interval(self._best_prices, LEVEL, "nearest")
        return min(float(low), self.best_price), max(float(high), self.best_price)

    @property
    def at_edge(self) -> bool:
        """Whether the interval reaches an end of `prices`, so that a better one may lie beyond."""
        return not {*self.best_price_interval}.isdisjoint(self.prices[[0, -1]])

    @property
    def next_price(self) -> float:
        """The price most worth trying next: the one with the highest optimistic profit."""
        allowed = self.prices[: max(np.count_nonzero(self.prices <= self._boldest), 1)]
        prices, profits = self._zoom(allowed)
        return prices.item(np.quantile(profits, HOPE, axis=0).argmax())

    @property
    def _best_prices(self) -> Floats:
        prices, profits = self._contenders
        return prices[profits.argmax(axis=1)]

    @cached_property
    def _contenders(self) -> tuple[Floats, Floats]:
        return self._zoom(self.prices)

    def _zoom(self, menu: Floats) -> tuple[Floats, Floats]:
        """Return prices that span the best of nearly all curves, and the profits there."""
        low, high = 0, menu.size - 1
        for _ in range(2):
            chosen = np.unique(np.linspace(low, high, _AT_ONCE).round().astype(int))
            prices = menu[chosen]
            profits = np.minimum(self._draws(prices), self._pace) * (
                prices - self.cost - self._worth
            )
            if chosen.size > high - low:
                break
            first, last = _interval(profits.argmax(axis=1), (1 + LEVEL) / 2, "nearest")
            low, high = chosen[max(first - 1, 0)], chosen[min(last + 1, chosen.size - 1)]
        return prices, profits


def effects(belief: Belief, features: Features, judge: Callable[..., Estimate]) -> list[Effect]:
    """Return what each feature does to the best price. `judge` makes an estimate from draws."""
    sample = belief.sample()

    def best(row: Floats) -> Floats:
        return judge(belief.draws(row, sample))._best_prices

    base, changes = typical(belief, features), list(_changes(belief, features))
    usual, found = best(base), []
    for j, before, after, coded in changes:
        factors = best(np.where(np.arange(base.size) == j, coded, base)) / usual
        low, high = _interval(factors, LEVEL).tolist()
        found.append(Effect(features.names[j], before, after, float(np.median(factors)), low, high))
    return found


def typical(belief: Belief, features: Features) -> Floats:
    """Return the row of the buyer who has each feature's base."""
    base = np.zeros(len(features.names))
    for j, before, _, _ in _changes(belief, features):
        base[j] = 0.0 if isinstance(before, str) else before
    return base


def _changes(
    belief: Belief, features: Features
) -> Iterator[tuple[int, float | str, float | str, float]]:
    means, variances = belief.moments
    for j, codes in enumerate(features.codes):
        mean, variance = means.item(j), variances.item(j)
        if codes:
            first, *others = codes
            yield from ((j, first, name, codes[name]) for name in others)
        elif variance and np.isclose(variance, mean * (1 - mean), rtol=1e-9, atol=0):
            yield j, 0.0, 1.0, 1.0
        else:
            yield j, mean, mean + variance**0.5, mean + variance**0.5


def _interval(draws: np.ndarray, level: float, method: str = "linear") -> np.ndarray:
    return np.quantile(draws, [(1 - level) / 2, (1 + level) / 2], axis=0, method=method)  # type: ignore[call-overload]
