"""Checks of what callers pass in. Each names the cause and the place."""

import operator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from _bidlab.jit import kernel

Floats = NDArray[np.float64]
Indices = NDArray[np.int64]
Seed = int | np.random.SeedSequence | np.random.Generator | None

MAX_ACTIONS = 5_000_000
MIN_RANGE, MAX_RANGE = 1e-100, 1e100  # the projection squares their reciprocals
MIN_RATE, MAX_RATE = 1e-30, 100.0
SLACK = 1 + 1e-12  # a reward computed apart from its range may pass it by rounding


def floats(numbers: ArrayLike, label: str) -> Floats:
    """Return `numbers` as a contiguous array, which may be the caller's own."""
    try:
        return np.asarray(numbers, dtype=np.float64, order="C")
    except (TypeError, ValueError, OverflowError):
        raise ValueError(f"{label} must be numbers, got {numbers!r:.60}") from None


def within(numbers: ArrayLike, label: str, least: float, most: float) -> Floats:
    """Return `numbers` as an array whose entries all lie in [least, most]."""
    array = floats(numbers, label)
    if array.size and not least <= array.min() <= array.max() <= most:
        place = tuple(np.argwhere(~((array >= least) & (array <= most)))[0].tolist())
        raise ValueError(
            f"{label}{list(place) or ''} is {array[place]:g}; expected {least:g} to {most:g}"
        )
    return array


def number(value: Any, label: str, least: float, most: float) -> float:
    """Return one number in [least, most]."""
    if isinstance(value, float) and least <= value <= most:
        return float(value)
    if value is None or isinstance(value, str) or np.ndim(value):
        raise ValueError(f"{label} must be one number, got {value!r:.60}")
    return float(within(value, label, least, most))


def count(value: Any, label: str, most: float = 1e18) -> int:
    """Return a positive whole number, which may be written as a float like 1e6."""
    if not number(value, label, 1, most).is_integer():
        raise ValueError(f"{label} must be a whole number, got {value}")
    return int(value)


def vector(numbers: ArrayLike, label: str, least: float, most: float) -> Floats:
    """Return a new flat array with one entry per action, each in [least, most]."""
    expected = f"{label} must be a flat list of 1 to {MAX_ACTIONS:,} numbers"
    if operator.length_hint(numbers) > MAX_ACTIONS:  # a range or a view can be far too long to copy
        raise ValueError(f"{expected}, got {operator.length_hint(numbers):,}")
    array = floats(numbers, label)
    if array.ndim != 1 or not array.size:
        raise ValueError(f"{expected}, got shape {array.shape}")
    return within(array, label, least, most).copy()


def check_ranges(ranges: ArrayLike) -> Floats:
    """Return the actions' ranges as a new array."""
    return vector(ranges, "ranges", MIN_RANGE, MAX_RANGE)


def distribution(weights: ArrayLike | None, label: str, size: int, least: float = 1e-200) -> Floats:
    """Return `weights` divided by their sum; None stands for the uniform distribution."""
    if weights is None:
        return np.full(size, 1 / size)
    array = vector(weights, label, least, MAX_RANGE)
    if array.size != size:
        raise ValueError(f"{label} has {array.size} entries for {size} actions")
    if not array.any():
        raise ValueError(f"{label} is zero everywhere")
    return array / array.sum()


def one_of(**tunings: Any) -> None:
    """Insist that exactly one of the keyword arguments is not None."""
    given = [name for name, value in tunings.items() if value is not None]
    if len(given) != 1:
        raise ValueError(
            f"give exactly one of {', '.join(tunings)}; got {' and '.join(given) or 'none'}"
        )


def ticket_id(ticket: Any, noun: str) -> int:
    """Return the id of a choice or an offer, given whole or by that id."""
    try:
        return operator.index(getattr(ticket, "id", ticket))
    except TypeError:
        raise ValueError(f"expected the {noun} or its id, got {ticket!r:.60}") from None


def check_arm(arm: Any, size: int) -> int:
    """Return the action that a learner chose. A negative index would wrap around in silence."""
    if isinstance(arm, (int, np.integer)) and 0 <= arm < size:
        return int(arm)
    raise ValueError(f"the learner chose action {arm!r:.60}; expected 0 to {size - 1}")


def check_rewards(
    rewards: ArrayLike, ranges: Floats, signed: bool, label: str = "rewards"
) -> Floats:
    """Return a (rounds, actions) matrix whose entries lie within their actions' ranges."""
    matrix = floats(rewards, label)
    if matrix.ndim != 2 or matrix.shape[1] != ranges.size:
        raise ValueError(
            f"{label} must have one row per round and {ranges.size} columns, "
            f"got shape {matrix.shape}"
        )
    if (row := _first_bad_row(matrix, ranges, signed)) >= 0:
        lowest = -ranges if signed else np.zeros_like(ranges)
        arm = np.argmin((matrix[row] >= lowest * SLACK) & (matrix[row] <= ranges * SLACK))
        raise ValueError(
            f"{label}[{f'{row}, ' if len(matrix) > 1 else ''}{arm}] is {matrix[row, arm]:g}; "
            f"expected {lowest[arm]:g} to {ranges[arm]:g}"
        )
    return matrix


@kernel(allocates=False)
def _first_bad_row(rewards: Floats, ranges: Floats, signed: bool) -> int:
    floor = -SLACK if signed else 0.0
    for t in range(rewards.shape[0]):
        good = 0
        for i in range(ranges.size):
            good += (rewards[t, i] >= floor * ranges[i]) & (rewards[t, i] <= SLACK * ranges[i])
        if good < ranges.size:
            return t
    return -1
