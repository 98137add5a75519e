"""Priors over actions, and the starting distributions that the regret bounds need."""

import numpy as np
from numpy.typing import ArrayLike

from multiscale.checks import Floats, check_ranges, distribution


def scaled_prior(ranges: ArrayLike, prior: ArrayLike | None = None) -> Floats:
    """Return the start for signed rewards: prior_i c_min / c_i, the rest on the smallest range.

    Examples
    --------
    >>> scaled_prior([1, 10, 100], [0.5, 0.25, 0.25])
    array([0.9725, 0.025 , 0.0025])
    """
    ranges = check_ranges(ranges)
    start = distribution(prior, "prior", ranges.size) * (ranges.min() / ranges)
    start[ranges.argmin()] += max(1 - start.sum(), 0)
    return start


def anchored_prior(ranges: Floats, prior: Floats, share: float) -> Floats:
    """Return the start for non-negative rewards: `share` by the prior, the rest on c_min."""
    start = share * prior
    start[ranges.argmin()] += 1 - share
    return start


def complexities(ranges: Floats, prior: Floats) -> Floats:
    """Return L_i = 1 + ln(c_i / (prior_i c_min)), the price of competing with action i."""
    return 1 + np.log(ranges / ranges.min()) - np.log(prior)


def divergences(ranges: Floats, start: Floats) -> Floats:
    """Return the multi-scale divergence of each single action from `start`."""
    return ranges * (-log(start) - 1) + ranges @ start


def log(probabilities: Floats) -> Floats:
    """Return logarithms, with a silent -inf for zero."""
    with np.errstate(divide="ignore"):
        return np.log(probabilities)
