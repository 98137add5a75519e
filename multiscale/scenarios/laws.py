"""Distributions of buyers' values, each with the exact chance that a price sells."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.random import Generator

from multiscale.checks import Floats


class Law(Protocol):
    """A distribution of values, which a scenario scales."""

    def draw(self, size: int, rng: Generator) -> Floats:
        """Return independent values."""

    def survival(self, prices: Floats) -> Floats:
        """Return the chance that a value is at least each price."""


@dataclass(frozen=True)
class Lognormal:
    """Median 1."""

    sigma: float = 0.3

    def draw(self, size: int, rng: Generator) -> Floats:
        return rng.lognormal(0, self.sigma, size)

    def survival(self, prices: Floats) -> Floats:
        from scipy.special import ndtr  # slow to import

        return ndtr(-np.log(prices) / self.sigma)


@dataclass(frozen=True)
class Weibull:
    """Median 1. With a `shape` of 1, demand falls exponentially."""

    shape: float

    def draw(self, size: int, rng: Generator) -> Floats:
        return rng.weibull(self.shape, size) / np.log(2) ** (1 / self.shape)

    def survival(self, prices: Floats) -> Floats:
        return 0.5 ** (prices**self.shape)


@dataclass(frozen=True)
class Beta:
    """Values from 0 to 1."""

    a: float
    b: float

    def draw(self, size: int, rng: Generator) -> Floats:
        return rng.beta(self.a, self.b, size)

    def survival(self, prices: Floats) -> Floats:
        from scipy.special import betainc

        return 1 - betainc(self.a, self.b, np.minimum(prices, 1))


@dataclass(frozen=True)
class Steps:
    """Rising `prices` that sell with these `chances`; nobody pays more than the last."""

    prices: tuple[float, ...]
    chances: tuple[float, ...]

    def draw(self, size: int, rng: Generator) -> Floats:
        paid = (rng.random((size, 1)) < self.chances).sum(axis=1)
        return np.array([0, *self.prices])[paid]

    def survival(self, prices: Floats) -> Floats:
        return np.array([*self.chances, 0])[np.searchsorted(self.prices, prices)]
