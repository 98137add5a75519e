"""Selling to one buyer at a time, and the auction in which her value is revealed."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from multiscale.checks import Floats, Seed, number
from multiscale.learners.base import FullInformation
from multiscale.pricing.algorithms import FULL_INFORMATION, Algorithm, Problem, build
from multiscale.pricing.menu import MAX_PRICE, Menu, check_values
from multiscale.pricing.seller import Kind, Sales, Seller


class Offer(NamedTuple):
    """A price for one buyer. Keep it, or its `id`, until the outcome is known.

    The `probability` is that of this price, given all that was drawn before; NaN if unknown.

    Examples
    --------
    >>> from multiscale import PostedPricer
    >>> PostedPricer(prices=[9.99], seed=0).offer().price
    9.99
    """

    id: int
    arm: int
    price: float
    probability: float


class Pricer(Seller[Kind]):
    """A seller who names one price from the menu to each buyer."""

    @property
    def prices(self) -> Floats:
        """The prices on the menu, rising."""
        return self.menu.prices.copy()

    @property
    def probabilities(self) -> Floats:
        """The chance of each price in the next offer."""
        return self.learner.probabilities

    @property
    def open_offers(self) -> list[Offer]:
        """The offers that have not been answered, oldest first."""
        return [Offer(*offer) for offer in self._ledger.open.values()]

    def offer(self) -> Offer:
        """Return a price for the next buyer. Any number of offers may be open at once."""
        arm, probability = self.learner.draw()
        offer = tuple.__new__(Offer, (self._offered, arm, self.menu.prices.item(arm), probability))
        self._ledger.add(offer)
        self._offered += 1
        return offer

    def run(self, values: ArrayLike, trace: bool = False) -> Sales:
        """Make an offer to each buyer in turn, in a compiled loop; return the accounts.

        The learner is told no more than `observe` would tell it. With `trace`, the result also
        holds every price and outcome.
        """
        return self._replay(check_values(values), 1, trace)

    def _play(self, values: Floats, rows: Floats) -> tuple[Floats, NDArray[np.bool_]]:
        reach = self.menu.reach(values)
        arms = self.learner.sell(reach)
        return self.menu.prices[arms], arms < reach


class AuctionPricer(Pricer[FullInformation]):
    """The single-buyer auction: fix a price, then learn the buyer's value.

    The price does not depend on the bid, so bidding her value is best for a buyer who comes once.
    The parameters are as for `PostedPricer`, with an algorithm from `FULL_INFORMATION`.

    Examples
    --------
    >>> pricer = AuctionPricer(prices=[10, 20, 40], seed=0)
    >>> pricer.observe(pricer.offer(), value=25)
    >>> pricer.offer().price
    20.0
    """

    def __init__(
        self,
        low: float | None = None,
        high: float | None = None,
        *,
        ratio: float = 1.1,
        prices: ArrayLike | None = None,
        cost: float = 0.0,
        algorithm: Algorithm = "guarded-leader",
        horizon: int | None = None,
        epsilon: float | None = None,
        seed: Seed = None,
    ) -> None:
        menu = Menu(low, high, ratio=ratio, prices=prices, cost=cost)
        problem = Problem(menu.margins, seed, horizon, epsilon, menu.summable_prior())
        learner = build(algorithm, FULL_INFORMATION, problem)
        super().__init__(menu, learner, FullInformation, menu.prices.size)

    def observe(self, offer: Offer | int, value: float) -> None:
        """Learn the value of the buyer who got an open offer."""
        round_, _, price, _ = self._ledger.find(offer)
        value = number(value, "value", 0, MAX_PRICE)
        self.learner.play_mixed(self.menu.rewards(np.array([value])))
        self._settle(round_, price if value >= price else 0.0)

    def rewards(self, values: ArrayLike) -> Floats:
        """Return the (rounds, prices) matrix of what each price would earn from each value."""
        return self.menu.rewards(check_values(values))
