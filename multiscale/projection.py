"""The projection onto the simplex under the multi-scale entropy, which every learner shares.

Weights w go to p_i = w_i exp(-lambda / c_i), with lambda the one root of sum(p) = 1. A learning
rate per action only rescales c_i, so the kernels work with `rates`, eta_i / c_i.
"""

import math

import numpy as np
from numpy.typing import ArrayLike

from _bidlab.jit import kernel
from multiscale.checks import Floats, check_ranges, vector
from multiscale.elementary import exp

TOLERANCE = 1e-13  # on sum(p) - 1, which is exactly the l1 error of p
MAX_LOG_WEIGHT = 1e15  # beyond it, neighbouring doubles are a large factor apart
_HALLEY_PASSES = 8  # it triples the digits in each, so by then it has stalled
_NEAR = 20.0  # the factor by which sum(p) may be off, for Halley's method to go on
_MOST_NEWTON_STEPS = 4.0  # in one of Halley's, whose denominator can reach zero
# Each quarters the product of ln sum(p) and its slope, which the limits keep within 2^1100.
_NEWTON_PASSES = 550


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
    normalise(log_p, p, rates, 0.0)
    return p


@kernel(fastmath={"contract"}, allocates=False)
def normalise(log_p: Floats, p: Floats, rates: Floats, guess: float) -> float:
    """Project `log_p` in place, write its exponential to `p`, and return lambda.

    Halley's method on ln sum(p) takes about two passes from a good `guess`. Where it strays or
    stalls, a slower method that cannot fail starts afresh.
    """
    shift = guess
    for _ in range(_HALLEY_PASSES):
        total, first, second = _moments(log_p, p, rates, shift)
        if abs(total - 1) <= TOLERANCE:
            for i in range(log_p.size):
                log_p[i] -= shift * rates[i]
            return shift
        if not 1 / _NEAR < total < _NEAR:
            break
        slope = first / total
        newton = math.log(total) / slope
        shift += newton / max(1 - newton * (second / first - slope) / 2, 1 / _MOST_NEWTON_STEPS)
    return _normalise_from_below(log_p, p, rates)


@kernel(fastmath={"contract"}, allocates=False)
def _normalise_from_below(log_p: Floats, p: Floats, rates: Floats) -> float:
    """Do as `normalise`, by Newton's method from the lambda at which the largest weight is 1.

    That lambda is taken off first, so the passes add only terms of one sign, and lose no digits
    however far apart the ranges are. Since ln sum(p) is convex, no step passes the root.
    """
    leader = 0
    for i in range(log_p.size):
        if log_p[i] / rates[i] > log_p[leader] / rates[leader]:
            leader = i
    least, shift = log_p[leader] / rates[leader], 0.0
    for i in range(log_p.size):
        log_p[i] = 0.0 if i == leader else min(log_p[i] - least * rates[i], 0.0)
    for _ in range(_NEWTON_PASSES if math.isfinite(least) else 0):
        total, first, _second = _moments(log_p, p, rates, shift)
        if total <= 1 + TOLERANCE:
            for i in range(log_p.size):
                log_p[i] -= shift * rates[i]
            return least + shift
        shift += math.log(total) * total / first
    raise FloatingPointError("the weights have no projection: one is infinite, or all are 0")


@kernel(fastmath={"contract", "reassoc"}, allocates=False)
def _moments(log_p: Floats, p: Floats, rates: Floats, shift: float) -> tuple[float, float, float]:
    total = first = second = 0.0
    for i in range(log_p.size):
        weight = exp(log_p[i] - shift * rates[i])
        p[i] = weight
        total += weight
        first += weight * rates[i]
        second += weight * rates[i] * rates[i]
    return total, first, second
