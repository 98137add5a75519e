"""Benchmarks in hindsight, and how many rounds it takes to come close to them."""

import math
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from multiscale.checks import MIN_RATE, number
from multiscale.pricing.menu import MAX_PRICE, check_values


class FixedPrice(NamedTuple):
    """What one price for all buyers would have brought."""

    price: float
    revenue: float
    profit: float
    market_share: float


def best_fixed_price(
    values: ArrayLike, *, prices: ArrayLike | None = None, cost: float = 0.0, delta: float = 0.0
) -> FixedPrice:
    """Return the most profitable single price. Ties go to the lower one.

    On a sample, this is empirical revenue maximisation.

    Parameters
    ----------
    prices
        The prices to choose from; by default, all.
    delta
        The guard: only prices that sell to this share of the buyers count.

    Examples
    --------
    >>> best_fixed_price([1, 4, 5, 20])
    FixedPrice(price=20.0, revenue=20.0, profit=20.0, market_share=0.25)
    >>> best_fixed_price([1, 4, 5, 20], delta=0.5).price
    4.0
    """
    ascending = np.sort(check_values(values))
    if not ascending.size:
        raise ValueError("there are no values to price")
    cost = number(cost, "cost", 0, MAX_PRICE)
    if prices is None:
        refusals = np.flatnonzero(np.diff(ascending, prepend=-1))
        menu = ascending[refusals]
    else:
        menu = np.unique(check_values(prices, label="prices"))
        refusals = np.searchsorted(ascending, menu)
    sales = ascending.size - refusals
    allowed = sales >= guarded_sales(delta, ascending.size)
    if not allowed.any():
        raise ValueError(f"none of the prices sells to a share of {delta:g} of the buyers")
    best = np.where(allowed, (menu - cost) * sales, -np.inf).argmax()
    price, sold = float(menu[best]), int(sales[best])
    if price < cost and prices is None and not delta:  # selling nothing is better
        price, sold = cost, 0
    return FixedPrice(price, price * sold, (price - cost) * sold, sold / ascending.size)


def guarded_sales(delta: float, rounds: int) -> int:
    """Return the fewest sales that make a market share of `delta`."""
    return math.ceil(number(delta, "delta", 0, 1) * rounds * (1 - 1e-12))


def convergence_rounds(
    actions: float, epsilon: float, delta: float, feedback: Literal["values", "sales"] = "values"
) -> int:
    """Return the rounds from which the paper's algorithm earns 1 - 3 epsilon of the benchmark.

    The benchmark is the best price that sells in a share `delta` of the rounds, on a grid of ratio
    1 + epsilon. The algorithm is `MSMW` with this epsilon if values are revealed, and
    `BanditMSMW` with half of it if only sales are.

    Parameters
    ----------
    actions
        The number of prices, or of auctions. If values have no known bound, one over the prior
        weight of the best.

    Examples
    --------
    >>> convergence_rounds(145, epsilon=0.1, delta=0.25)
    10054
    """
    k, delta = number(actions, "actions", 1, 1e200), number(delta, "delta", MIN_RATE, 1)
    epsilon = number(epsilon, "epsilon", MIN_RATE, 1)
    if feedback not in ("values", "sales"):
        raise ValueError(f"feedback must be 'values' or 'sales', got {feedback!r}")
    scale = (
        3 * math.log(3 * k / epsilon) if feedback == "values" else 2 * k * math.log(2 * k / epsilon)
    )
    return math.ceil(scale / epsilon**2 / delta)
