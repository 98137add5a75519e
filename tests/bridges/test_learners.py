"""The learners of the items: their prices, their updates and the slot that takes them."""

from functools import partial

import mpmath
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from auctions import CCA, resume, sats, simulate
from bridges import LEARNERS, MultiScaleClock
from multiscale import MSMW, AnytimeProd, Prod
from multiscale.levels import LevelLearners

pytestmark = pytest.mark.filterwarnings("ignore:the allocation may be poor")

LEVELS = np.array([1.0, 2.0, 5.0, 40.0, 1e6])
PRIOR = np.array([0.1, 0.3, 0.3, 0.2, 0.1])
FACTORS = {
    "prod": lambda x: 1 + x,
    "msmw": mpmath.exp,
    "msmwc": lambda x: mpmath.exp(x - x * x),
    "hedge": mpmath.exp,
}


def test_two_equal_weights_balance_at_the_geometric_mean():
    learners = LevelLearners(Prod, np.array([4.0, 9.0]), np.zeros(2), np.full(1, 0.6), 10)
    assert learners.prices == pytest.approx([6])
    learners.update(np.ones(1))  # each level is a third away from the price, on its own range
    assert learners.weights[0] == pytest.approx([0.4, 0.6])


@given(st.lists(st.floats(-400, 0), min_size=1, max_size=30), st.floats(0.01, 4))
def test_the_price_is_where_the_learner_expects_no_gain(log_prior, spacing):
    levels = np.exp(spacing * np.arange(len(log_prior)) - 50)
    learners = LevelLearners(Prod, levels, np.array(log_prior), np.ones(1), 10)
    [price], [weights] = learners.prices, learners.weights
    assert weights @ ((levels - price) / np.maximum(levels, price)) == pytest.approx(0, abs=1e-12)


@pytest.mark.parametrize("name", LEARNERS)
def test_each_learner_reweights_and_projects_on_the_ranges_of_the_round(name):
    learners = LevelLearners(LEARNERS[name], LEVELS, np.log(PRIOR), np.array([0.5, 0.2]), 10)
    for signals in np.random.default_rng(0).uniform(-1, 1, (6, 2)):
        w, p = learners.weights[1], learners.prices[1]
        ranges = np.full(5, 1e6) if name == "hedge" else np.maximum(LEVELS, p)
        gains = 0.2 * signals[1] * (LEVELS - p) / ranges
        w = w * np.array([float(FACTORS[name](gain)) for gain in gains])

        def projected(shift, w=w, ranges=ranges):
            return [a * mpmath.exp(-shift / c) for a, c in zip(w, ranges, strict=True)]

        shift = mpmath.findroot(lambda shift: sum(projected(shift)) - 1, 0)
        learners.update(signals)
        assert learners.weights[1] == pytest.approx(np.array(projected(shift), float), abs=1e-12)


class Multiplying:
    """A learner with the usual verbs alone."""

    def __init__(self, ranges, prior):
        self.probabilities = prior

    def update(self, rewards):
        self.probabilities = self.probabilities * (1 + 0.95 * rewards)


class Batched:
    @staticmethod
    def step_many(log_weights, ranges, rewards, eta):
        log_weights += np.log1p(eta[:, None] * rewards / ranges)
        return np.exp(log_weights)


def prices(learner):
    mechanism = CCA(MultiScaleClock(learner=learner), clock_rounds=20)
    return simulate(mechanism, sats.load("gsvm", 1), seed=0).prices


@pytest.mark.parametrize("own", [Multiplying, Batched])
def test_an_own_prod_sets_the_prices_of_the_default(own):
    assert prices(own) == pytest.approx(prices("prod"), rel=1e-6)


def test_a_class_is_its_name():
    assert MultiScaleClock(learner=MSMW) == MultiScaleClock(learner="msmw")


@pytest.mark.parametrize(
    "own", [AnytimeProd, partial(Prod, epsilon=None)], ids=["anytime", "tuned"]
)
def test_the_other_learners_of_multiscale_serve_too(own):
    result = simulate(CCA(MultiScaleClock(learner=own)), sats.load("gsvm", 1), seed=0)
    assert result.efficiency > 0.9


def test_an_own_learner_is_resumed_by_replay(tmp_path):
    rule, path = MultiScaleClock(learner=Multiplying), tmp_path / "sale.json"

    def save(auction):
        if len(auction.reports.prices) == 9:
            auction.save(path)

    result = simulate(CCA(rule, clock_rounds=20), sats.load("gsvm", 1), seed=0, watch=save)
    assert np.array_equal(resume(path, price_rule=rule).ask().prices, result.prices[9])


def test_an_own_learner_without_a_distribution_is_refused():
    class Broken(Multiplying):
        def update(self, rewards):
            self.probabilities = rewards

    with pytest.raises(ValueError, match="the learner's probabilities"):
        prices(Broken)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"learner": "exp3"}, "one of prod, msmw, msmwc, hedge"),
        ({"learner": Prod([1], eta=0.1)}, "must be a class"),
        ({"rate": 1.0}, "rate is 1"),
        ({"tilt": -1}, "tilt is -1"),
        ({"under_demand": 0.3}, "two numbers"),
        ({"under_demand": (0.3, 0)}, "under_demand is 0"),
        ({"scatter": np.nan}, "scatter is nan"),
    ],
)
def test_bad_settings_are_named(settings, cause):
    with pytest.raises(ValueError, match=cause):
        MultiScaleClock(**settings)
