"""The projection onto the simplex under the multi-scale entropy, which every learner shares.

Weights w go to p_i = w_i exp(-lambda / c_i), with lambda the one root of sum(p) = 1. A learning
rate per action only rescales c_i, so the kernels work with `rates`, eta_i / c_i.
"""

import math

import numpy as np
from numpy.typing import ArrayLike

from _bidlab.jit import compiled
from multiscale.checks import Floats, check_ranges, vector
from multiscale.elementary import exp

TOLERANCE = 1e-13  # on sum(p) - 1, which is exactly the l1 error of p
MAX_LOG_WEIGHT = 1e15  # beyond it, neighbouring doubles are a large factor apart
_MAX_PASSES = 200


def project(log_weights: ArrayLike, ranges: ArrayLike) -> Floats:
    """Return the probabilities exp(log_weights - lambda / ranges) that sum to one.

    Parameters
    ----------
    log_weights
        One per action; -inf stands for a weight of zero.
    ranges
        The actions' ranges. With equal ones this is the softmax.

    Examples
    --------
    The action with the small range absorbs most of the correction.

    >>> project(np.log([1.0, 0.5]), [1, 100]).round(3)
    array([0.503, 0.497])
    """
    rates = 1 / check_ranges(ranges)
    log_p = vector(log_weights, "log_weights", -np.inf, MAX_LOG_WEIGHT)
    if log_p.size != rates.size:
        raise ValueError(f"{log_p.size} log_weights have {rates.size} ranges")
    if log_p.max() < -MAX_LOG_WEIGHT:
        raise ValueError(f"at least one of log_weights must be above {-MAX_LOG_WEIGHT:g}")
    p = np.empty_like(log_p)
    for _ in range(2):  # a large lambda has too few digits; the second solve supplies the rest
        normalise(log_p, p, rates, 0.0)
    return p


@compiled("contract")
def normalise(log_p: Floats, p: Floats, rates: Floats, guess: float) -> float:
    """Project `log_p` in place, write its exponential to `p`, and return lambda.

    Halley's method on ln sum(p), from `guess`. That function is convex and decreasing, so every
    Newton point is a lower bound on the root, and tightens the bracket that guards the steps.
    """
    shift, low, high = guess, -np.inf, np.inf
    for _ in range(_MAX_PASSES):
        total, first, second = _moments(log_p, p, rates, shift)
        if abs(total - 1) <= TOLERANCE:
            break
        if not 0.05 < total < 20 and (low == -np.inf or high == np.inf):
            low, high = _bracket(log_p, rates)
            if not low <= shift <= high:
                shift = low
                continue
        if total < 1:
            high = shift
        if total > 0:
            slope = first / total
            newton = math.log(total) / slope
            low = max(low, shift + newton)
            step = shift + newton / (1 - min(0.75, newton * (second / first - slope) / 2))
        else:
            step = low
        if not low <= step <= high:
            step = low if high == np.inf else (low + high) / 2
        if step == shift or low > high:
            break
        shift = step
    for i in range(log_p.size):
        log_p[i] -= shift * rates[i]
    return shift


@compiled("contract", "reassoc")
def _moments(log_p: Floats, p: Floats, rates: Floats, shift: float) -> tuple[float, float, float]:
    total = first = second = 0.0
    for i in range(log_p.size):
        weight = exp(log_p[i] - shift * rates[i])
        p[i] = weight
        total += weight
        first += weight * rates[i]
        second += weight * rates[i] * rates[i]
    return total, first, second


@compiled()
def _bracket(log_p: Floats, rates: Floats) -> tuple[float, float]:
    """At the root no term exceeds 1, and some term is at least 1/k."""
    low, high, log_size = -np.inf, -np.inf, math.log(log_p.size)
    for i in range(log_p.size):
        low = max(low, log_p[i] / rates[i])
        high = max(high, (log_p[i] + log_size) / rates[i])
    return low, high
