"""What every pricer has: a menu, a learner, open offers and accounts."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from multiscale.checks import Floats
from multiscale.learners.base import Learner, stretches
from multiscale.ledger import Ledger
from multiscale.pricing.menu import Menu
from multiscale.state import Stateful

Kind = TypeVar("Kind", bound=Learner)


@dataclass(frozen=True)
class Sales:
    """The accounts of one `run`.

    Attributes
    ----------
    profit
        Revenue less the cost of the units sold.
    prices, sold
        Each round's price and outcome, if a trace was asked for.

    Examples
    --------
    >>> from multiscale import PostedPricer
    >>> sales = PostedPricer(prices=[10], seed=0).run([12, 3, 10, 8])
    >>> sales.revenue, sales.market_share
    (20.0, 0.5)
    """

    rounds: int
    sales: int
    revenue: float
    profit: float
    prices: Floats | None = None
    sold: NDArray[np.bool_] | None = None

    @property
    def market_share(self) -> float:
        """The share of the rounds that ended in a sale."""
        return self.sales / max(self.rounds, 1)


class Seller(Stateful, ABC, Generic[Kind]):
    """A learner over a menu, and the accounts of all rounds whose outcome is known.

    Attributes
    ----------
    rounds, sales, revenue
        Offers answered, units sold, and money taken.
    """

    def __init__(self, menu: Menu, learner: Kind, kind: type, actions: int) -> None:
        if not isinstance(learner, kind) or learner.ranges.size != actions:
            raise ValueError(
                f"the algorithm must make a {kind.__name__} from the ranges it is given"
            )
        self.menu, self.learner = menu, learner
        self.rounds, self.sales, self.revenue = 0, 0, 0.0
        self._offered = learner.rounds
        self._ledger = Ledger("offer")

    @property
    def profit(self) -> float:
        """Revenue less the cost of the units sold."""
        return self.revenue - self.menu.cost * self.sales

    @property
    def market_share(self) -> float:
        """The share of the answered offers that ended in a sale."""
        return self.sales / max(self.rounds, 1)

    def _settle(self, offer: int, payment: float) -> None:
        """Close an open offer. A payment of 0 is no sale."""
        del self._ledger.open[offer]
        self.rounds += 1
        if payment:
            self.sales += 1
            self.revenue += payment

    def _replay(
        self, values: Floats, width: int, trace: bool, features: Floats | None = None
    ) -> Sales:
        features = np.empty((len(values), 0)) if features is None else features
        rounds, sales, revenue = len(values), 0, 0.0
        all_prices, all_sold = (np.empty(rounds), np.empty(rounds, bool)) if trace else (None, None)
        for rows in stretches(rounds, width):
            prices, sold = self._play(values[rows], features[rows])
            units, taken = int(np.count_nonzero(sold)), float(prices.compress(sold).sum())
            sales, revenue = sales + units, revenue + taken
            self._offered += sold.size
            self.rounds += sold.size
            self.sales += units
            self.revenue += taken
            if all_prices is not None and all_sold is not None:
                all_prices[rows], all_sold[rows] = prices, sold
        profit = revenue - self.menu.cost * sales
        return Sales(rounds, sales, revenue, profit, all_prices, all_sold)

    @abstractmethod
    def _play(self, values: Floats, rows: Floats) -> tuple[Floats, NDArray[np.bool_]]:
        """Play rounds with these values and features; return each price, and if it was paid."""

    def __repr__(self) -> str:
        return (
            f"<{type(self).__name__} ({type(self.learner).__name__}) over {self.menu.prices.size} "
            f"prices: {self.sales} sales in {self.rounds} rounds, revenue {self.revenue:g}>"
        )
