"""A seller's limits on offers: a stock to sell in time, and the prices allowed."""

import numpy as np
from numpy.typing import ArrayLike

from multiscale.checks import SLACK, Floats, Indices, count, number, vector
from multiscale.pricing.menu import MAX_PRICE
from multiscale.state import Stateful

REPLANS = 20  # the pace is reviewed at least this often in the time that is left


class OutOfStock(ValueError):
    """No unit is left to offer or to sell. Those in open offers are held for them."""


class Stock(Stateful):
    """The units that are unsold, and the visitors who are still to come."""

    def __init__(self, units: int, horizon: int | None) -> None:
        if horizon is None:
            raise ValueError("stock needs the horizon: the visitors to whom it is to be sold")
        self.units, self.visitors = whole(units, "stock"), count(horizon, "horizon")

    def pace(self, waiting: int) -> float:
        """Return the sales per visitor that would just sell out, with `waiting` open offers."""
        return self.units / (max(self.visitors, 1) + waiting)

    @property
    def patience(self) -> int:
        """The most offers that may be made at one pace."""
        return max(self.visitors // REPLANS, 1)


def whole(value: float, label: str) -> int:
    """Return a whole number that is not negative."""
    return count(value, label) if number(value, label, 0, 1e18) else 0


def check_step(step: float | None, menu: Floats) -> float | None:
    """Return the largest step, if it allows every move between neighbours on the menu."""
    if step is None:
        return None
    step, ratios = number(step, "max_step", 0, MAX_PRICE), menu[1:] / menu[:-1]
    if (wide := ratios > (1 + step) * SLACK).any():
        low, high = menu[wide.argmax() :][:2]
        raise ValueError(f"a max_step of {step:g} could never get from {low:g} to {high:g}")
    return step


def allowed_arms(
    menu: Floats, allowed: ArrayLike | None, last: float | None, step: float | None
) -> Indices:
    """Return the places on the menu of the `allowed` prices within a `step` of the `last`."""
    arms = np.arange(menu.size)
    if allowed is not None:
        wanted = np.unique(vector(allowed, "allowed", 0, MAX_PRICE))
        arms = np.minimum(np.searchsorted(menu, wanted / SLACK), menu.size - 1)
        if (strange := abs(menu[arms] - wanted) > 1e-9 * wanted).any():
            raise ValueError(f"the allowed price {wanted[strange][0]:g} is not on the menu")
    if last is None or step is None:
        return arms
    moves = abs(menu[arms] / last - 1)
    if (near := moves <= step + 1e-9).any():
        return arms[near]
    if allowed is not None:
        raise ValueError(f"no allowed price is within max_step of the last price, {last:g}")
    return arms[[moves.argmin()]]  # the last price is far off the menu, which may be new
