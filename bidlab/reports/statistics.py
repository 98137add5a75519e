"""Means with Student's 95% intervals, and paired tests."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import scipy  # which loads scipy.special on first use, so that a single run need not wait for it


class Mean:
    """A running mean and its interval, in constant memory (Welford 1962)."""

    def __init__(self, values: Iterable[float] = ()) -> None:
        self.count, self.value, self._squares = 0, 0.0, 0.0
        for value in values:
            self.add(value)

    def add(self, value: float) -> None:
        """Take one more value."""
        self.count, step = self.count + 1, value - self.value
        self.value += step / self.count
        self._squares += step * (value - self.value)

    @property
    def error(self) -> float:
        """The standard error, or NaN for a single value."""
        pairs = self.count * (self.count - 1)
        return math.sqrt(self._squares / pairs) if pairs else math.nan

    @property
    def margin(self) -> float:
        """Half the width of the 95% interval."""
        return float(scipy.special.stdtrit(self.count - 1, 0.975)) * self.error

    @property
    def interval(self) -> tuple[float, float]:
        """The ends of the 95% interval."""
        return self.value - self.margin, self.value + self.margin

    def __str__(self) -> str:
        """Show two digits of the margin, and the mean to the same place."""
        if not 1e-9 * abs(self.value) < self.margin < math.inf:
            return f"{self.value:,.0f}" if abs(self.value) >= 1e3 else f"{self.value:.4g}"
        places = max(1 - math.floor(math.log10(self.margin)), 0)
        return f"{self.value:z,.{places}f} ± {self.margin:,.{places}f}"


class Paired(NamedTuple):
    """The differences between two settings on their common seeds. See `paired`."""

    difference: Mean
    p: float  # of the two-sided t-test; NaN with a single seed
    lower: int  # seeds on which the difference is below 0
    higher: int


def paired(first: Mapping[int, float], second: Mapping[int, float]) -> Paired:
    """Test whether `first` less `second`, both by seed, has the mean 0."""
    pairs = [(value, second[seed]) for seed, value in first.items() if seed in second]
    # Rounding errors that all lean one way must not pass for a difference.
    gaps = [0.0 if math.isclose(a, b, rel_tol=1e-9) else a - b for a, b in pairs]
    mean = Mean(gaps)
    if mean.error == 0:
        p = float(mean.value == 0)
    else:
        p = 2 * float(scipy.special.stdtr(mean.count - 1, -abs(mean.value) / mean.error))
    return Paired(mean, p, sum(gap < 0 for gap in gaps), sum(gap > 0 for gap in gaps))


def holm(p_values: Sequence[float]) -> list[float]:
    """Adjust p-values so that they hold for the whole family of tests (Holm 1979)."""
    p = np.array(p_values, dtype=float)
    order = np.argsort(p)[: np.count_nonzero(~np.isnan(p))]
    p[order] = np.maximum.accumulate(p[order] * np.arange(order.size, 0, -1)).clip(max=1)
    return p.tolist()
