"""The prices that a seller may charge."""

import math

import numpy as np
from numpy.typing import ArrayLike

from multiscale.checks import Floats, Indices, floats, number, vector, within
from multiscale.state import Stateful

MIN_PRICE, MAX_PRICE = 1e-30, 1e30
MAX_PRICES = 100_000
CENT, TINY = 0.01, 1e-6  # the least margin by default, where the scale is known and where not


class Menu(Stateful):
    """Rising prices, each above the unit cost.

    Parameters
    ----------
    low, high, ratio
        A grid from `low` up to `high`, whose margins grow by `ratio`. By default the least margin
        is 0.01, or a thousandth of `high` or the cost if that is less, or 1e-6 without either.
        Without `high`, the values have no known bound, and the grid runs to 1e30.
    prices
        Any list of allowed prices, in place of the grid.
    cost
        What a sale costs the seller. Prices that do not exceed it are left out.
    span
        Without `high`, the most that the grid's margins grow by.

    Examples
    --------
    >>> Menu(1, 10, ratio=2).prices
    array([1., 2., 4., 8.])
    >>> Menu(prices=[19.5, 4, 9.5], cost=5).margins
    array([ 4.5, 14.5])
    """

    def __init__(
        self,
        low: float | None = None,
        high: float | None = None,
        *,
        ratio: float = 1.1,
        prices: ArrayLike | None = None,
        cost: float = 0.0,
        span: float = math.inf,
    ) -> None:
        self.cost = number(cost, "cost", 0, MAX_PRICE)
        self.bounded = high is not None or prices is not None
        if prices is None:
            prices = _grid(low, high, number(ratio, "ratio", 1 + 1e-9, MAX_PRICE), self.cost, span)
        elif low is not None or high is not None:
            raise ValueError("give either prices, or low and high")
        allowed = np.unique(vector(prices, "prices", 0, MAX_PRICE))
        self.prices = allowed[allowed - self.cost >= MIN_PRICE]
        self.margins = self.prices - self.cost
        if not self.prices.size:
            raise ValueError(f"no price is above the cost of {self.cost:g}")
        _check_size(self.prices.size)

    @classmethod
    def of_margins(cls, margins: Floats) -> "Menu":
        """Return the menu without a cost that has these checked, rising margins."""
        menu = cls(prices=[1])
        menu.prices = menu.margins = margins
        return menu

    def reach(self, values: Floats) -> Indices:
        """Return how many of the prices each value would pay. A tie is a sale."""
        return np.searchsorted(self.prices, values, side="right")

    def rewards(self, values: Floats) -> Floats:
        """Return the (rounds, prices) matrix of what each price would earn over the cost."""
        return np.where(self.prices <= values[:, None], self.margins, 0.0)

    def summable_prior(self) -> Floats | None:
        """Return the paper's prior for unbounded values, 1 / margin^2, or None for bounded ones."""
        return None if self.bounded else (self.margins[0] / self.margins) ** 2


def check_values(values: ArrayLike, ndim: int = 1, label: str = "values") -> Floats:
    """Return buyers' values as an array: one per round, or one row per round."""
    array = floats(values, label)
    if array.ndim != ndim:
        each = "one number" if ndim == 1 else "one row"
        raise ValueError(f"{label} must have {each} per round, got shape {array.shape}")
    return within(array, label, 0, MAX_PRICE)


def _grid(low: float | None, high: float | None, ratio: float, cost: float, span: float) -> Floats:
    top = MAX_PRICE if high is None else number(high, "high", MIN_PRICE, MAX_PRICE)
    bottom = cost if low is None else number(low, "low", MIN_PRICE, MAX_PRICE)
    if low is not None and bottom > top:
        raise ValueError(f"low, {bottom:g}, is above high, {top:g}")
    if top <= cost:
        raise ValueError(f"high, {top:g}, is not above the cost of {cost:g}")
    if bottom <= cost:
        scale = cost or (None if high is None else top)
        bottom = min(cost + (TINY if scale is None else min(CENT, scale / 1000)), top)
    first = max(bottom - cost, np.spacing(cost))
    top = min(top, cost + first * span) if high is None else top
    steps = math.floor(math.log((top - cost) / first) / math.log(ratio) + 1e-9)
    _check_size(steps + 1)
    return np.clip(cost + first * ratio ** np.arange(steps + 1), bottom, top)


def _check_size(size: int) -> None:
    if size > MAX_PRICES:
        raise ValueError(f"a menu may have at most {MAX_PRICES:,} prices, got {size:,}")
