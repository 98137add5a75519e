import math

import mpmath
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from multiscale import project
from multiscale.elementary import exp, log1p


def project_by_bisection(log_weights, ranges):
    with mpmath.workdps(50):
        terms = [(mpmath.mpf(a), mpmath.mpf(c)) for a, c in zip(log_weights, ranges, strict=True)]
        low = max(c * a for a, c in terms)
        high = max(c * (a + mpmath.log(len(terms))) for a, c in terms)
        for _ in range(130):
            middle = (low + high) / 2
            if sum(mpmath.exp(a - middle / c) for a, c in terms) > 1:
                low = middle
            else:
                high = middle
        return np.array([float(mpmath.exp(a - low / c)) for a, c in terms])


@pytest.mark.parametrize("ratio", [1, 1e3, 1e6, 1e12])
@pytest.mark.parametrize("spread", [0.1, 3, 300])
def test_projection_matches_mpmath(ratio, spread):
    rng = np.random.default_rng(0)
    for size in (2, 2, 3, 3, 5, 8, 40):
        ranges = ratio ** rng.permutation(np.linspace(0, 1, size))
        log_weights = rng.normal(-np.log(size), spread, size)
        error = project(log_weights, ranges) - project_by_bisection(log_weights, ranges)
        assert np.abs(error).sum() < 1e-12


@given(st.lists(st.tuples(st.floats(-1e9, 1e9), st.floats(-90, 90)), min_size=1, max_size=40))
def test_any_projection_is_a_distribution(actions):
    log_weights, exponents = np.array(actions).T
    p = project(log_weights, 10**exponents)
    assert p.min() >= 0
    assert p.sum() == pytest.approx(1, abs=1e-12)


def test_a_zero_weight_stays_zero():
    assert project([-np.inf, 5, 5], [1, 7, 7]) == pytest.approx([0, 0.5, 0.5], abs=1e-13)


@pytest.mark.parametrize(
    ("log_weights", "ranges", "message"),
    [
        ([0, np.nan], [1, 2], r"log_weights\[1\] is nan"),
        ([0, np.inf], [1, 2], r"log_weights\[1\] is inf"),
        ([-np.inf], [1], "at least one"),
        ([0, 0], [1, 0], r"ranges\[1\] is 0"),
        ([0, 0], [1], "2 log_weights have 1 ranges"),
        ([], [], "flat list"),
    ],
)
def test_bad_projections_are_refused(log_weights, ranges, message):
    with pytest.raises(ValueError, match=message):
        project(log_weights, ranges)


def test_elementary_functions_match_the_library():
    for x in np.linspace(-299, 299, 2001):
        assert exp(x) == pytest.approx(math.exp(x), rel=5e-16, abs=0)
    for x in [*np.linspace(-0.9, 3, 2001), *np.geomspace(1e-300, 1e9, 500)]:
        assert log1p(x) == pytest.approx(math.log1p(x), rel=1e-15, abs=0)
