"""Learners stay on the simplex through long one-sided stretches and the reversals after them."""

from pathlib import Path

import mpmath
import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from multiscale import MSMW, AnytimeProd, BanditMSMW, Hedge, MsMwC, Prod, measure_regret
from multiscale.projection import normalise

SIGNED = {
    "anytime-prod": lambda ranges: AnytimeProd(ranges, signed=True),
    "prod": lambda ranges: Prod(ranges, eta=0.5),
    "msmw": lambda ranges: MSMW(ranges, eta=1, signed=True),
    "msmwc": lambda ranges: MsMwC(ranges, eta=1 / 64, signed=True),
    "hedge": lambda ranges: Hedge(ranges, eta=100, signed=True),
}


@st.composite
def stretches(draw):
    """Ranges anywhere within the limits, and rewards that hold still, reverse and hold again."""
    size, width = draw(st.integers(2, 6)), draw(st.sampled_from([3, 8, 20, 99]))
    ranges = 10.0 ** np.array(
        draw(st.lists(st.floats(-width, width), min_size=size, max_size=size))
    )
    row = st.lists(st.sampled_from([-1, -0.3, 0, 1]), min_size=size, max_size=size).map(np.array)
    spells = draw(st.lists(st.tuples(row, st.integers(1, 1500)), min_size=1, max_size=3))
    shares = [np.tile(sign * row, (length, 1)) for row, length in spells for sign in (1, -1)]
    return ranges, np.vstack(shares) * ranges


@pytest.mark.parametrize("name", SIGNED)
@given(stretches())
@example((np.array([1e77, 1e-54]), np.repeat([[1e77, -3e-55], [-1e77, 3e-55]], 6, axis=0)))
def test_every_round_has_a_distribution_and_the_bound_holds(name, case):
    ranges, rewards = case
    learner = SIGNED[name](ranges)
    played = learner.play_mixed(rewards)
    assert played.min() >= 0
    assert np.abs(played.sum(axis=1) - 1).max() < 1e-12
    bound = learner.regret_bound(rewards.sum(axis=0), (rewards**2).sum(axis=0))
    rounding = 1e-12 * np.abs(played * rewards).sum()
    assert (rewards.sum(axis=0) - (played * rewards).sum() <= bound + rounding).all()


@given(stretches())
def test_a_bandit_keeps_a_distribution(case):
    ranges, rewards = case
    bandit = BanditMSMW(ranges, epsilon=0.5, seed=0)
    for rows in np.array_split(np.maximum(rewards, 0), 20):
        bandit.run(rows)
        assert bandit.probabilities.sum() == pytest.approx(1, abs=1e-12)


@pytest.mark.parametrize("high", [1e6, 1e12, 1e30, 1e100])
def test_prod_after_a_reversal_matches_mpmath(high):
    learner = Prod([1, high], eta=0.5, initial=[0.5, 0.5])
    learner.run([[0, high]] * 36 + [[0, -high]] * 2)
    with mpmath.workdps(150):
        # Mirror descent has a closed form: one projection of the product of all factors.
        large = mpmath.mpf(1.5) ** 36 / 8
        small = mpmath.findroot(
            lambda x: mpmath.exp(-x * high) / 2 + large * mpmath.exp(-x) - 1, 12
        )
        assert learner.probabilities[1] == pytest.approx(float(large * mpmath.exp(-small)))
        learner.run([[0, -high]] * 20)
        large /= 2**20
        shift = mpmath.findroot(lambda x: mpmath.exp(-x) / 2 + large * mpmath.exp(-x / high) - 1, 0)
    assert learner.probabilities[0] == pytest.approx(float(mpmath.exp(-shift) / 2), abs=1e-11)


def test_one_loss_after_a_boom():
    learner = AnytimeProd([1, 1e6], signed=True)
    learner.run([[0, 1e6]] * 36 + [[0, -1e6]])
    # The venture's weight is its prior, times 1.5 for each gain and 0.5 for the loss.
    assert learner.probabilities[1] == pytest.approx(0.5e-6 * 1.5**36 / 2, rel=1e-5)


def test_boom_and_bust_earns_no_more_than_was_there():
    path = Path(__file__).parents[1] / "cases" / "rewards-boom-and-bust.csv"
    run = measure_regret(
        AnytimeProd([1, 1e6], signed=True), np.loadtxt(path, delimiter=",", skiprows=1)
    )
    assert np.abs(run.earned).max() < 8e7
    assert (run.regret <= run.bound).all()


@pytest.mark.parametrize("log_p", [[np.inf, 0], [-np.inf, -np.inf]])
def test_a_projection_that_cannot_converge_says_so(log_p):
    with pytest.raises(FloatingPointError, match="no projection"):
        normalise(np.array(log_p, dtype=float), np.empty(2), np.ones(2), 0.0)
