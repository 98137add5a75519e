"""Streams of buyers' values for experiments. Each takes a number of rounds and a generator."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from _bidlab.jit import kernel
from multiscale.checks import Floats

__all__ = [
    "equal_revenue",
    "falling",
    "jumps",
    "leader_trap",
    "lognormal",
    "needle",
    "rising",
    "two_point",
    "uniform",
]


def lognormal(rounds: int, rng: Generator) -> Floats:
    """Median 20 and sigma 1, clipped to [1, 1000].

    Examples
    --------
    >>> lognormal(4, np.random.default_rng(0)).round()
    array([23., 18., 38., 22.])
    """
    return rng.lognormal(np.log(20), 1, rounds).clip(1, 1000)


def uniform(rounds: int, rng: Generator) -> Floats:
    """Uniform on [1, 100].

    Examples
    --------
    >>> uniform(4, np.random.default_rng(0)).round()
    array([64., 28.,  5.,  3.])
    """
    return rng.uniform(1, 100, rounds)


def equal_revenue(rounds: int, rng: Generator) -> Floats:
    """Every price from 10 to 1,000 earns 10 a round.

    Examples
    --------
    >>> equal_revenue(4, np.random.default_rng(0)).round()
    array([28., 14., 10., 10.])
    """
    return np.minimum(10 / (1 - rng.random(rounds)), 1000)


def two_point(rounds: int, rng: Generator) -> Floats:
    """1,000 with probability 0.02, and otherwise 10.

    Examples
    --------
    >>> np.unique(two_point(1000, np.random.default_rng(0)), return_counts=True)
    (array([  10., 1000.]), array([976,  24]))
    """
    return np.where(rng.random(rounds) < 0.02, 1000.0, 10.0)


def needle(rounds: int, rng: Generator, high: float = 1000, epsilon: float = 0.5) -> Floats:
    """`high` with probability (1 + epsilon) / high, else 1. It needs h / eps^2 rounds.

    Examples
    --------
    >>> np.unique(needle(1000, np.random.default_rng(0), high=100), return_counts=True)
    (array([  1., 100.]), array([981,  19]))
    """
    return np.where(rng.random(rounds) < (1 + epsilon) / high, float(high), 1.0)


def rising(rounds: int, rng: Generator) -> Floats:
    """Lognormal with sigma 1/2, whose median rises geometrically from 10 to 100.

    Examples
    --------
    >>> rising(4, np.random.default_rng(0)).round()
    array([ 11.,  20.,  64., 105.])
    """
    return (np.geomspace(10, 100, rounds) * rng.lognormal(0, 0.5, rounds)).clip(1, 1000)


def falling(rounds: int, rng: Generator) -> Floats:
    """`rising`, backwards.

    Examples
    --------
    >>> falling(4, np.random.default_rng(0)).round()
    array([105.,  64.,  20.,  11.])
    """
    return rising(rounds, rng)[::-1].copy()


def jumps(rounds: int, rng: Generator, block: int = 1000, factor: float = 30) -> Floats:
    """Lognormal with sigma 1/2, whose median is 10 and 10 `factor` in alternate blocks.

    Examples
    --------
    >>> jumps(4, np.random.default_rng(0), block=2, factor=100).round()
    array([  11.,    9., 1377., 1054.])
    """
    return 10 * float(factor) ** (np.arange(rounds) // block % 2) * rng.lognormal(0, 0.5, rounds)


def leader_trap(rounds: int, rng: Generator) -> Floats:
    """Values just under the leading price on the grid 1.1^j, which so rarely sells.

    Examples
    --------
    >>> leader_trap(4, np.random.default_rng(0)).round()
    array([98., 89., 81., 74.])
    """
    values = np.empty(rounds)
    _undercut(1.1 ** np.arange(49.0), values)
    return values


@kernel()
def _undercut(prices: Floats, values: Floats) -> None:
    revenue = np.zeros(prices.size)
    for t in range(values.size):
        leader = revenue.argmax()
        top = leader - 1 if leader > 25 else prices.size - 1
        values[t] = 1.01 * prices[top]
        for j in range(top + 1):
            revenue[j] += prices[j]


class Stream(NamedTuple):
    """A way to draw values, and a bound on all but a few of them."""

    draw: Callable[[int, Generator], Floats]
    high: float


STREAMS = {
    "lognormal": Stream(lognormal, 1000),
    "uniform": Stream(uniform, 100),
    "equal-revenue": Stream(equal_revenue, 1000),
    "two-point": Stream(two_point, 1000),
    "needle": Stream(needle, 1000),
    "rising": Stream(rising, 1000),
    "falling": Stream(falling, 1000),
    "jumps": Stream(jumps, 3000),
    "leader-trap": Stream(leader_trap, 100),
}
