"""The arrays that auctions deal in, and the checks on those that callers pass."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from _bidlab.jit import kernel

Bundle = NDArray[np.int64]  # (items,) units of each item
Bundles = NDArray[np.int64]  # (any, items)
Allocation = NDArray[np.int64]  # (bidders, items)
Prices = NDArray[np.float64]  # (items,) per unit
Values = NDArray[np.float64]

MAX_CAPACITY = 1_000_000
MAX_AMOUNT = 1e30  # of money


def is_whole(number: object) -> bool:
    """Tell whether `number` is an integer of Python or numpy, and no truth value."""
    return isinstance(number, int | np.integer) and not isinstance(number, bool)


def check_amounts(amounts: ArrayLike, label: str) -> Values:
    """Return amounts of money as a new array, refusing NaN, negative and absurd ones."""
    checked = _numbers(amounts, f"{label} must be numbers")
    if (bad := _first_bad_amount(checked.ravel())) >= 0:
        raise ValueError(f"{label} must lie between 0 and {MAX_AMOUNT:g}, got {checked.flat[bad]}")
    return checked


def check_prices(prices: ArrayLike, items: int, label: str = "prices") -> Prices:
    """Return one price per item as a new array, from as many or from one for all."""
    checked = check_amounts(prices, label)
    if checked.shape not in ((), (items,)):
        raise ValueError(f"{label} must have {items} entries, got shape {checked.shape}")
    return checked if checked.ndim else np.full(items, checked)


def check_units(counts: ArrayLike, label: str, least: int = 0) -> Bundle:
    """Return a flat list of numbers of units as a new array."""
    numbers = _numbers(counts, f"{label} must be numbers")
    if numbers.ndim != 1:
        raise ValueError(f"{label} must be a flat list of counts, got shape {numbers.shape}")
    if (bad := _first_bad_count(numbers[None], least, np.full(numbers.size, MAX_CAPACITY))) >= 0:
        raise ValueError(
            f"{label} must hold whole numbers from {least} to {MAX_CAPACITY:,}, "
            f"got {numbers[bad]:g} at position {bad}"
        )
    return numbers.astype(np.int64)


def check_bundles(
    bundles: ArrayLike, capacities: Bundle, ndim: int = 2, items: Sequence[str] | None = None
) -> Bundles:
    """Return rows of counts within the capacities, from such rows or, with `ndim` 1, from one."""
    size = capacities.size
    expected = f"{'a bundle must be' if ndim == 1 else 'bundles must be rows of'} {size} counts"
    counts = _numbers(bundles, expected)
    if (counts.ndim != ndim or counts.shape[-1] != size) and (ndim, counts.shape) != (2, (0,)):
        raise ValueError(f"{expected}, got shape {counts.shape}")
    counts = counts.reshape(-1, size)
    if (bad := _first_bad_count(counts, 0, capacities.copy())) >= 0:
        row, item = divmod(bad, size)
        raise ValueError(
            f"{'the bundle' if ndim == 1 else f'bundle {row}'} has {counts[row, item]:g} units of "
            f"item {items[item] if items else item!r}; "
            f"expected a whole number from 0 to {capacities[item]}"
        )
    return counts.astype(np.int64)


def _numbers(numbers: ArrayLike, expected: str) -> Values:
    try:
        return np.array(numbers, dtype=np.float64, order="C")
    except (TypeError, ValueError, OverflowError):
        raise ValueError(f"{expected}, got {numbers!r:.60}") from None


# Compiled, since numpy's calls would cost more than most answers to a query do.
@kernel()
def _first_bad_amount(amounts: Values) -> int:
    for index in range(amounts.size):
        if not 0 <= amounts[index] <= MAX_AMOUNT:
            return index
    return -1


@kernel()
def _first_bad_count(counts: Values, least: int, most: Bundle) -> int:
    for row in range(len(counts)):
        for item in range(most.size):
            count = counts[row, item]
            if not (least <= count <= most[item] and count == np.floor(count)):
                return row * most.size + item
    return -1
