"""Reward sequences against which to measure regret. Theorems are those of Bubeck et al. (2019)."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from multiscale.checks import Floats, check_ranges, check_rewards, count, floats
from multiscale.pricing.menu import Menu, check_values

__all__ = [
    "Adaptive",
    "Oblivious",
    "ambush",
    "anti_leader",
    "biased_coin",
    "coin_flips",
    "from_matrix",
    "from_values",
    "losing_coin",
    "oscillator",
    "revival",
    "winning_coin",
]

_COIN_RANGE = 1e3  # a larger one needs more rounds than a quick study has


@dataclass(frozen=True)
class Oblivious:
    """Rewards that ignore the learner. `rows` returns the matrix for a slice of the rounds.

    Examples
    --------
    >>> steady = Oblivious(np.ones(2), False, 9, lambda span: np.ones((span.stop - span.start, 2)))
    >>> steady.rows(slice(0, 1))
    array([[1., 1.]])
    """

    ranges: Floats
    signed: bool
    rounds: int
    rows: Callable[[slice], Floats]


@dataclass(frozen=True)
class Adaptive:
    """Rewards that `respond` to the round, counted from 0, and the learner's distribution.

    Examples
    --------
    >>> contrary = Adaptive(np.ones(2), False, 9, lambda t, p: 1 - p)
    >>> contrary.respond(0, np.array([0.75, 0.25]))
    array([0.25, 0.75])
    """

    ranges: Floats
    signed: bool
    rounds: int
    respond: Callable[[int, Floats], ArrayLike]


Adversary = Oblivious | Adaptive


def from_matrix(rewards: ArrayLike, ranges: ArrayLike | None = None) -> Oblivious:
    """Replay a (rounds, actions) matrix. The ranges default to each column's largest size.

    Examples
    --------
    >>> from_matrix([[1, -20], [0, 5]]).ranges
    array([ 1., 20.])
    """
    matrix = floats(rewards, "rewards")
    if matrix.ndim != 2 or not matrix.size:
        raise ValueError(f"rewards must have rows and columns, got shape {matrix.shape}")
    if ranges is None:
        sizes = np.abs(matrix).max(axis=0, where=np.isfinite(matrix), initial=0)
        ranges = np.where(sizes > 0, sizes, sizes[sizes > 0].min(initial=sizes.max() or 1))
    ranges, signed = check_ranges(ranges), bool((matrix < 0).any())
    return Oblivious(ranges, signed, len(matrix), check_rewards(matrix, ranges, signed).__getitem__)


def from_values(values: ArrayLike, menu: Menu) -> Oblivious:
    """Let each price on the menu earn its margin from the buyers who would pay it.

    Examples
    --------
    >>> from_values([3, 12], Menu(prices=[2, 10])).rows(slice(0, 2)).tolist()
    [[2.0, 0.0], [2.0, 10.0]]
    """
    values = check_values(values)
    return Oblivious(menu.margins, False, values.size, lambda rows: menu.rewards(values[rows]))


def coin_flips(ranges: ArrayLike, rounds: int, rng: Generator, signed: bool = False) -> Oblivious:
    """Pay each action its range with a chance that falls with it, so that small ones matter.

    Examples
    --------
    >>> coins = coin_flips([1, 100], 1000, np.random.default_rng(0))
    >>> (coins.rows(slice(0, 1000)) > 0).mean(axis=0).round(1)
    array([0.6, 0. ])
    """
    c = check_ranges(ranges)
    chance = rng.uniform(0.2, 0.9, c.size) * np.sqrt(c.min() / c)
    chance = (1 + chance * rng.choice([-1, 1], c.size)) / 2 if signed else chance
    uniforms = _uniforms(rng, c.size)

    def rows(span: slice) -> Floats:
        return np.where(uniforms(span) < chance, c, -c * signed)

    return Oblivious(c, signed, count(rounds, "rounds"), rows)


def revival(ranges: ArrayLike, rounds: int) -> Oblivious:
    """Pay only the smallest range for a third of the rounds, and then only the largest.

    Examples
    --------
    >>> revival([1, 100], 3).rows(slice(0, 3)).tolist()
    [[1.0, 0.0], [0.0, 100.0], [0.0, 100.0]]
    """
    c = check_ranges(ranges)
    smallest, largest = np.argsort(c, kind="stable")[[0, -1]]

    def rows(span: slice) -> Floats:
        winners = np.where(3 * np.arange(span.start, span.stop) < rounds, smallest, largest)
        return c * (np.arange(c.size) == winners[:, None])

    return Oblivious(c, False, count(rounds, "rounds"), rows)


def anti_leader(ranges: ArrayLike, rounds: int, signed: bool = False) -> Adaptive:
    """Pay every action its range, except the likeliest, which gets the least that it can.

    Examples
    --------
    >>> anti_leader([1, 100], 9, signed=True).respond(0, np.array([0.2, 0.8]))
    array([   1., -100.])
    """
    c = check_ranges(ranges)

    def respond(t: int, p: Floats) -> Floats:
        return np.where(np.arange(c.size) == p.argmax(), -c * signed, c)

    return Adaptive(c, signed, count(rounds, "rounds"), respond)


def oscillator(high: float, rounds: int) -> Adaptive:
    """Ranges 1 and `high`: the second wins while it is the less likely, and loses otherwise.

    `MSMW`'s regret against the first action, which earns nothing, grows with `high`. `Prod`'s
    does not.

    Examples
    --------
    >>> oscillator(100, 9).respond(0, np.array([0.2, 0.8]))
    [0, -100]
    """

    def respond(t: int, p: Floats) -> list[float]:
        return [0, high if p[1] < 0.5 else -high]

    return Adaptive(check_ranges([1, high]), True, count(rounds, "rounds"), respond)


def ambush(high: float = 2.0**40) -> Adaptive:
    """Theorem 20: the large action wins until the learner warms to it, and then loses.

    It lasts log2(high) / 2 - 1 rounds, and no learner does well against both actions.

    Examples
    --------
    >>> ambush().rounds
    19
    """
    ranges, sprung = check_ranges([1, high]), False
    if high < 16:
        raise ValueError(f"the ambush needs a range of at least 16, got {high:g}")

    def respond(t: int, p: Floats) -> list[float]:
        nonlocal sprung
        sprung = (sprung and t > 0) or p[1] > 2 ** (t + 1) / math.sqrt(high)
        return [0, -high if sprung else high]

    return Adaptive(ranges, True, int(math.log2(high) / 2) - 1, respond)


def biased_coin(high: float, rounds: int, rng: Generator, favourable: bool) -> Oblivious:
    """Theorem 23: the large action wins or loses its range, with a bias too small for a bandit."""
    ranges, rounds = check_ranges([1, high]), count(rounds, "rounds")
    bias = math.sqrt(high / 256 / rounds)
    if bias >= 0.1:
        raise ValueError(f"a range of {high:g} needs more than {high / 2.56:,.0f} rounds")
    chance, uniforms = 0.5 + (2 * bias if favourable else -2 * bias), _uniforms(rng, 1)

    def rows(span: slice) -> Floats:
        return np.where(uniforms(span) < chance, 1.0, -1.0) * [0, high]

    return Oblivious(ranges, True, rounds, rows)


def losing_coin(high: float = _COIN_RANGE, *, rounds: int, rng: Generator) -> Oblivious:
    """The `biased_coin` that is best left alone."""
    return biased_coin(high, rounds, rng, favourable=False)


def winning_coin(high: float = _COIN_RANGE, *, rounds: int, rng: Generator) -> Oblivious:
    """The `biased_coin` that is worth playing."""
    return biased_coin(high, rounds, rng, favourable=True)


def _uniforms(rng: Generator, width: int) -> Callable[[slice], Floats]:
    """Return rows of random numbers that depend on the round alone, so every learner meets them."""
    seed = np.random.SeedSequence(int(rng.integers(2**63)))

    def rows(span: slice) -> Floats:
        bits = np.random.PCG64(seed).advance(int(span.start) * width)
        return Generator(bits).random((span.stop - span.start, width))

    return rows
