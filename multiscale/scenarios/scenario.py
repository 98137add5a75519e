"""A market whose demand is known exactly, so that a pricer can be scored against the best."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from multiscale.checks import Floats, count
from multiscale.pricing.menu import Menu
from multiscale.pricing.posted import PostedPricer
from multiscale.scenarios.laws import Law, Lognormal
from multiscale.scenarios.reporting import Nightly

Scale = Callable[[Floats, Floats, Generator], Floats | float]
_KINDS = 2000  # the scales at which the best seller's choice is worked out


@dataclass(frozen=True)
class Buyers:
    """One draw of a scenario's visitors: what each would pay, her features, and her scale."""

    values: Floats
    features: Floats
    scales: Floats


@dataclass(frozen=True)
class Trial:
    """One pricer's run through a scenario, with an entry for each visitor in each array.

    Attributes
    ----------
    prices, sold
        The offers and their outcomes. The price is infinite where the stock had run out.
    profits
        The expected profit of each offer. With a stock, the profit made.
    best_prices, best_profits
        Those of a seller who knows each visitor's distribution. With a stock, `best_profits` adds
        up to the bound of the linear program that mixes prices under it.
    """

    pricer: PostedPricer
    buyers: Buyers
    prices: Floats
    sold: NDArray[np.bool_]
    profits: Floats
    best_prices: Floats
    best_profits: Floats

    @property
    def share(self) -> float:
        """The pricer's profit over the best seller's."""
        return float(self.profits.sum() / self.best_profits.sum())


@dataclass(frozen=True)
class Scenario:
    """Visitors whose values are a scale times a draw from a law. `dataclasses.replace` varies one.

    Attributes
    ----------
    menu
        The keywords of the `Menu`.
    scale
        A function of the visitors' times (0 to 1), their features and a generator.
    buying
        The share of the visitors who would buy at some price.
    features
        The number of a visitor's features, which are standard normal.
    stock
        The units for sale, per visitor.
    reporting
        When outcomes are reported; by default, at once.

    Examples
    --------
    >>> from multiscale.scenarios import SCENARIOS
    >>> SCENARIOS["drop"].play(seed=0).share > 0.95
    True
    """

    description: str
    menu: Mapping[str, Any] = field(repr=False)
    scale: Scale = field(repr=False)
    law: Law = field(default_factory=Lognormal)
    visitors: int = 10_000
    buying: float = 1.0
    features: int = 0
    stock: float | None = None
    reporting: Nightly | None = None

    def buyers(self, seed: int) -> Buyers:
        """Draw the visitors, apart from the numbers that a pricer draws from the same seed."""
        size, rng = count(self.visitors, "visitors"), _generator(seed, b"buyers")
        features = rng.standard_normal((size, self.features))
        scales = np.full(size, self.scale(np.arange(size) / size, features, rng), dtype=float)
        values = scales * self.law.draw(size, rng) * (rng.random(size) < self.buying)
        return Buyers(values, features, scales)

    def demand(self, prices: Floats, scales: Floats) -> Floats:
        """Return the chance that visitors of these scales buy at these prices."""
        return self.buying * self.law.survival(prices / scales)

    def prices(self) -> Menu:
        """Return the menu."""
        return Menu(**self.menu)

    def settings(self) -> dict[str, Any]:
        """Return the keywords of a `PostedPricer` for this market."""
        stock = None if self.stock is None else round(self.stock * self.visitors)
        return {**self.menu, "features": self.features, "stock": stock, "horizon": self.visitors}

    def play(self, seed: int = 0, **settings: Any) -> Trial:
        """Run a new `PostedPricer`. Its keywords, such as `algorithm`, replace the scenario's."""
        settings = self.settings() | settings
        pricer, buyers = PostedPricer(**settings, seed=seed), self.buyers(seed)
        shown = buyers.features if settings["features"] else None
        if self.reporting is None:
            prices = pricer.run(buyers.values, trace=True, features=shown).prices
        else:
            prices = self.reporting.play(pricer, buyers.values, shown, _generator(seed, b"nights"))
        assert prices is not None
        sold, stock = buyers.values >= prices, settings["stock"]
        menu = Menu(**{key: settings[key] for key in settings.keys() & _MENU})  # never an even grid
        chances = self.demand(prices, buyers.scales) if stock is None else 1.0 * sold
        profits = np.where(np.isinf(prices), 0, prices - menu.cost) * chances
        return Trial(pricer, buyers, prices, sold, profits, *self.best(buyers, menu, stock))

    def best(self, buyers: Buyers, menu: Menu, stock: int | None = None) -> tuple[Floats, Floats]:
        """Return the best seller's price and expected profit for each visitor."""
        scales, kinds = np.unique(buyers.scales, return_inverse=True)
        if scales.size > _KINDS:
            kinds = kinds * _KINDS // scales.size
            scales = np.bincount(kinds, buyers.scales) / np.bincount(kinds)
        demand, sizes = self.demand(menu.prices, scales[:, None]), np.bincount(kinds)
        worth = 0.0 if stock is None else _worth(demand, menu.margins, sizes, stock)
        prices = menu.prices[(demand * (menu.margins - worth)).argmax(axis=1)][kinds]
        gains = np.maximum(prices - menu.cost - worth, 0) * self.demand(prices, buyers.scales)
        return prices, gains + worth * (stock or 0) / kinds.size


_MENU = {"low", "high", "ratio", "prices", "cost"}


def _worth(demand: Floats, margins: Floats, sizes: np.ndarray, stock: int) -> float:
    """Return the dual price of a unit in the linear program, by bisection."""
    low, high = 0.0, margins.item(-1)
    for _ in range(60):
        worth = (low + high) / 2
        units = sizes @ demand[np.arange(sizes.size), (demand * (margins - worth)).argmax(axis=1)]
        low, high = (worth, high) if units > stock else (low, worth)
    return low


def _generator(seed: int, purpose: bytes) -> Generator:
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=[*purpose]))
