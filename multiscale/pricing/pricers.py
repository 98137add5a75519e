"""Selling to one buyer at a time, seeing either her value or only whether she bought."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from multiscale.checks import Floats, Seed, floats, number
from multiscale.learners.base import Bandit, FullInformation
from multiscale.pricing.algorithms import (
    EVEN_GRIDS,
    FULL_INFORMATION,
    POSTED,
    Algorithm,
    Problem,
    build,
    even_menu,
)
from multiscale.pricing.guarded_ucb import GuardedUCB
from multiscale.pricing.menu import MAX_PRICE, Menu, check_values
from multiscale.pricing.seller import Kind, Sales, Seller

_SAME_PRICE = 1.05  # a logged price within this factor of one on the menu counts as that price
_HEARSAY = 20  # offers that the logged prices between two on the menu count for, at most


class Offer(NamedTuple):
    """A price for one buyer. Keep it, or its `id`, until the outcome is known.

    Examples
    --------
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

    def _play(self, values: Floats) -> tuple[Floats, NDArray[np.bool_]]:
        reach = self.menu.reach(values)
        arms = self.learner.sell(reach)
        return self.menu.prices[arms], arms < reach


class PostedPricer(Pricer[Bandit]):
    """Post a price, and learn only whether it sold.

    Parameters
    ----------
    low, high, ratio, prices, cost
        The `Menu`. The pricer maximises its margin over the cost. `high` may be far too high,
        or left out.
    algorithm
        A name from `POSTED`, or a function that makes a `Bandit` from the margins.
    horizon, epsilon
        One of them tunes the algorithms that need it. The default needs neither.
    seed
        Drives the random offers.

    Examples
    --------
    >>> pricer = PostedPricer(low=1, high=1e6, seed=0)
    >>> for value in np.random.default_rng(0).uniform(0, 100, 10_000):
    ...     offer = pricer.offer()
    ...     pricer.observe(offer, sold=value >= offer.price)
    >>> pricer.revenue / pricer.rounds > 22  # the best price, 50, earns 25
    True
    """

    def __init__(
        self,
        low: float | None = None,
        high: float | None = None,
        *,
        ratio: float = 1.1,
        prices: ArrayLike | None = None,
        cost: float = 0.0,
        algorithm: Algorithm = "guarded-ucb",
        horizon: int | None = None,
        epsilon: float | None = None,
        seed: Seed = None,
    ) -> None:
        menu = Menu(low, high, ratio=ratio, prices=prices, cost=cost)
        prior = None if menu.bounded else 1 / np.arange(1.0, menu.prices.size + 1) ** 2
        if isinstance(algorithm, str) and algorithm in EVEN_GRIDS:
            menu = even_menu(menu, algorithm, horizon)
        learner = build(algorithm, POSTED, Problem(menu.margins, seed, horizon, epsilon, prior))
        super().__init__(menu, learner, Bandit, menu.prices.size)

    def observe(self, offer: Offer | int, sold: bool) -> None:
        """Learn whether an open offer sold. Report the refusals too: silence teaches nothing."""
        round_, arm, price, probability = self._ledger.find(offer)
        if sold is not True and sold is not False:
            sold = _outcome(sold)
        self.learner.learn(round_, arm, probability, price - self.menu.cost if sold else 0.0)
        self._settle(round_, price if sold else 0.0)

    def warm_start(self, prices: ArrayLike, sold: ArrayLike) -> None:
        """Learn from a log of earlier offers, in any order, at any prices.

        The log does not enter the accounts. Only the default algorithm can use one: the others
        would need the probabilities with which the prices were drawn.
        """
        if not isinstance(self.learner, GuardedUCB):
            raise ValueError("only the guarded-ucb algorithm can start from a log")
        logged, outcomes = check_log(prices, sold)
        menu = self.menu.prices
        nearest = np.searchsorted(np.sqrt(menu[1:] * menu[:-1]), logged)
        close = (logged <= menu[nearest] * _SAME_PRICE) & (logged * _SAME_PRICE >= menu[nearest])
        offers, sales = _count(nearest[close], outcomes[close], menu.size)
        # Demand at a lower price only bounds that at the next on the menu, so it must be able to
        # give way quickly. Prices above the whole menu say nothing that the learner could use.
        hearsay = _count(np.searchsorted(menu, logged[~close]), outcomes[~close], menu.size)
        hearsay *= (offers == 0) * _HEARSAY / np.maximum(hearsay[0], _HEARSAY)
        self.learner.warm_start(offers + hearsay[0], sales + hearsay[1])


class AuctionPricer(Pricer[FullInformation]):
    """The single-buyer auction: fix a price, then learn the buyer's value.

    The price does not depend on the bid, so bidding her value is best for a buyer who comes once.
    The parameters are those of `PostedPricer`, with an algorithm from `FULL_INFORMATION`.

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


def check_log(prices: ArrayLike, sold: ArrayLike) -> tuple[Floats, Floats]:
    """Return a log's prices, and its outcomes as zeros and ones."""
    logged, outcomes = check_values(prices, label="prices"), floats(sold, "sold")
    if outcomes.shape != logged.shape:
        raise ValueError(f"{logged.size} prices have outcomes of shape {outcomes.shape}")
    if (bad := (outcomes != 0) & (outcomes != 1)).any():
        raise ValueError(f"sold[{bad.argmax()}] is {outcomes[bad][0]:g}; expected True or False")
    return logged, outcomes


def _outcome(sold: object) -> bool:
    if isinstance(sold, np.bool_) or (isinstance(sold, int | float | np.number) and sold in (0, 1)):
        return bool(sold)
    raise ValueError(f"sold must be True or False, got {sold!r:.60}")


def _count(arms: NDArray[np.intp], outcomes: Floats, size: int) -> Floats:
    weights = (np.ones_like(outcomes), outcomes)
    return np.array([np.bincount(arms, each, size)[:size] for each in weights], dtype=np.float64)
