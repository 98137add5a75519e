"""Regret studies are paired, and take a user's learner for what it is."""

import copy
import math

import numpy as np
import pytest

from multiscale import AnytimeProd, Bandit, Thompson, adversaries, measure_regret

COINS = {
    "flips": lambda rng: adversaries.coin_flips([1, 10, 100], 500, rng, signed=True),
    "losing": lambda rng: adversaries.losing_coin(rounds=500, rng=rng),
    "winning": lambda rng: adversaries.winning_coin(rounds=500, rng=rng),
}


@pytest.mark.parametrize("name", COINS)
def test_a_reused_adversary_deals_the_same_rewards(name):
    rng = np.random.default_rng(0)
    coins, other = COINS[name](rng), COINS[name](rng)
    runs = [measure_regret(AnytimeProd(coins.ranges, signed=True), coins, n) for n in (1, 7)]
    assert runs[0].regret[-1] == pytest.approx(runs[1].regret[-1])
    assert np.array_equal(coins.rows(slice(0, 500))[123:], coins.rows(slice(123, 500)))
    assert not np.array_equal(coins.rows(slice(0, 500)), other.rows(slice(0, 500)))


def test_an_unknown_probability_is_nan_and_its_choice_can_be_answered():
    bandit = Thompson([1, 2], seed=0)
    choice = bandit.choose()
    assert math.isnan(choice.probability)
    restored = copy.copy(bandit)
    restored.update(choice, 1)
    with pytest.raises(ValueError, match="not open"):
        restored.update(choice, 1)


@pytest.mark.parametrize("arm", [-1, 2, 0.5, None])
def test_an_action_that_does_not_exist_is_refused(arm):
    class Plain:
        def choose(self):
            return arm

        def update(self, choice, reward): ...

    class Derived(Bandit):
        probabilities = np.full(2, 0.5)

        def draw(self):
            return arm, 0.5

        def learn(self, round_, arm, probability, reward): ...

    for learner in (Plain(), Derived([1, 9])):
        with pytest.raises(ValueError, match=f"chose action {arm}; expected 0 to 1"):
            measure_regret(learner, [[1, 9]])
    with pytest.raises(ValueError, match="chose action"):
        Derived([1, 9]).choose()


def test_an_optional_argument_makes_no_bandit():
    class Full:
        probabilities = (0.25, 0.75)

        def update(self, rewards, weight=1.0, **others):
            assert len(rewards) == 2

    class Partial:
        def choose(self):
            return 1

        def update(self, choice, reward=0.0):
            assert reward == 9

    assert measure_regret(Full(), [[1, 9]]).earned[-1] == 7
    assert measure_regret(Partial(), [[1, 9]]).earned[-1] == 9
