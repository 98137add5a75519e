"""What every learner must do. A learner that gets a name joins these tests."""

import copy
import pickle

import mpmath
import numpy as np
import pytest

from multiscale import (
    MSMW,
    AnytimeProd,
    Bandit,
    BanditMSMW,
    Exp3,
    Hedge,
    MsMwC,
    Prod,
    prod_step,
    project,
    scaled_prior,
)
from multiscale import ledger as ledger_module
from multiscale.pricing.algorithms import BANDIT, FULL_INFORMATION, Problem, build

RANGES = np.geomspace(1, 1e4, 40)
ALL = {**FULL_INFORMATION, **BANDIT}


def make(name, seed=1):
    return build(name, ALL, Problem(RANGES, seed, horizon=500))


def sales(rounds, seed=0):
    return RANGES * (np.random.default_rng(seed).lognormal(3, 2, (rounds, 1)) >= RANGES)


def step(learner, row):
    if not isinstance(learner, Bandit):
        earned = learner.probabilities @ row
        learner.update(row)
        return earned
    choice = learner.choose()
    learner.update(choice, row[choice.arm])
    return row[choice.arm]


@pytest.mark.parametrize("name", ALL)
def test_run_is_many_steps(name):
    batch, single, rewards = make(name), make(name), sales(900)
    earned = batch.run(rewards)
    assert earned == pytest.approx([step(single, row) for row in rewards], rel=1e-12)
    np.testing.assert_equal(batch.to_dict(), single.to_dict())


@pytest.mark.parametrize("name", ALL)
def test_copies_and_files_continue_exactly(name, tmp_path):
    learner = make(name)
    learner.run(sales(100))
    learner.save(tmp_path / "state.json")
    twins = [type(learner).load(tmp_path / "state.json"), pickle.loads(pickle.dumps(learner))]
    twins += [copy.copy(learner), copy.deepcopy(learner)]
    expected = learner.run(sales(100, seed=1)).tolist(), learner.choose()
    for twin in twins:
        assert (twin.run(sales(100, seed=1)).tolist(), twin.choose()) == expected


@pytest.mark.parametrize("name", ALL)
@pytest.mark.parametrize("bad", [np.nan, np.inf, -3.0, 2e4])
def test_a_bad_reward_changes_nothing(name, bad):
    learner, rewards = make(name), sales(2000)
    choice = learner.choose()
    before = learner.to_dict()
    rewards[-1, 3] = bad
    with pytest.raises(ValueError, match=r"rewards\[1999, 3\]"):
        learner.run(rewards)
    feedback = (choice, bad) if isinstance(learner, Bandit) else (rewards[-1],)
    with pytest.raises(ValueError, match="expected"):
        learner.update(*feedback)
    np.testing.assert_equal(learner.to_dict(), before)


@pytest.mark.parametrize("name", sorted(ALL.keys() - {"thompson", "discounted-thompson"}))
def test_a_choice_reports_its_probability(name):
    learner = make(name)
    learner.run(sales(300))
    for _ in range(30):
        p = learner.probabilities
        choice = learner.choose()
        assert p.sum() == pytest.approx(1, abs=1e-12)
        assert choice.probability == pytest.approx(p[choice.arm])


@pytest.mark.parametrize("name", ["hedge", "bandit-msmw"])
def test_choices_follow_the_probabilities(name):
    learner = make(name)
    learner.run(sales(300))
    expected = 20_000 * learner.probabilities
    counts = np.bincount([learner.choose().arm for _ in range(20_000)], minlength=RANGES.size)
    assert np.abs((counts - expected) / np.sqrt(expected)).max() < 4


@pytest.mark.parametrize("name", ALL)
def test_one_action_is_enough(name):
    assert build(name, ALL, Problem(np.array([3.0]), 0, 10)).run([[3]] * 5) == pytest.approx(3)


def test_msmw_matches_a_fifty_digit_step():
    learner = MSMW([1, 10, 100], eta=0.3, initial=[0.8, 0.1, 0.1])
    learner.update([1, 10, 0])
    expected = [0.7698437834514759, 0.1304940686516173, 0.09966214789690674]
    assert learner.probabilities == pytest.approx(expected, abs=1e-13)


def test_msmw_stays_on_its_closed_form_and_revives_an_action():
    ranges, eta = np.array([1, 1e6, 1e12]), 0.3
    learner = MSMW(ranges, eta=eta)
    start, totals = learner.probabilities, np.zeros(3)
    for row, rounds in [([0, 0, 1e12], 300_000), ([0, 0, 0], 10), ([1, 0, 0], 1000)]:
        learner.run(np.tile(row, (rounds, 1)))
        totals += np.multiply(row, rounds)
    assert learner.probabilities == pytest.approx([0, 0, 1])
    assert learner.probabilities == pytest.approx(
        project(np.log(start) + eta * totals / ranges, ranges)
    )

    learner = MSMW([1, 2], eta=eta)
    learner.run(np.tile([1, 0], (1_000_000, 1)))
    learner.run(np.tile([0, 2], (500_100, 1)))
    assert learner.probabilities[1] > 0.99


def test_hedge_and_equal_ranges_are_the_softmax():
    rewards = np.random.default_rng(0).uniform(0, 5, (50, 4))
    weights = np.exp(0.2 * rewards.sum(axis=0) / 5)
    for learner in Hedge([5] * 4, eta=0.2), MSMW([5] * 4, eta=0.2, initial=[1] * 4):
        learner.run(rewards)
        assert learner.probabilities == pytest.approx(weights / weights.sum())


def test_exp3_follows_the_textbook():
    bandit, weights = Exp3([1, 2, 4], gamma=0.2, seed=0), np.ones(3)
    for row in np.random.default_rng(0).random((200, 3)) * [1, 2, 4]:
        q = 0.8 * weights / weights.sum() + 0.2 / 3
        assert bandit.probabilities == pytest.approx(q)
        choice = bandit.choose()
        bandit.update(choice, row[choice.arm])
        weights[choice.arm] *= np.exp(0.2 * row[choice.arm] / (4 * 3 * q[choice.arm]))


@pytest.mark.parametrize(("tuning", "eta"), [("best-action", 0.1), ("all-actions", 0.03)])
def test_bandit_msmw_follows_the_paper_with_late_feedback(tuning, eta):
    ranges = np.array([1, 30, 900])
    bandit = BanditMSMW(ranges, epsilon=0.3, tuning=tuning, seed=0)
    p = np.array([0.8, 0.1, 0.1])
    for _ in range(20):
        assert bandit.probabilities == pytest.approx(0.7 * p + 0.1)
        for choice in reversed([bandit.choose() for _ in range(3)]):
            bandit.update(choice.id, ranges[choice.arm] / 2)
            p = project(
                np.log(p + 1e-300) + eta / 2 / choice.probability * np.eye(3)[choice.arm], ranges
            )


def test_anytime_prod_follows_its_definition():
    ranges = np.array([1.0, 20, 400])
    learner, score, squares = AnytimeProd(ranges), np.zeros(3), np.zeros(3)
    complexity = 1 + np.log(3 * ranges)
    for x in np.random.default_rng(0).random((100, 3)):
        eta = 2 * np.sqrt(complexity / (1 + squares))
        expected = project(np.log(scaled_prior(ranges)) + eta * score, ranges / eta)
        assert learner.probabilities == pytest.approx(expected, abs=1e-11)
        learner.update(x * ranges)
        score, squares = score + np.log1p(eta * x) / eta, squares + x**2


def test_prod_matches_mpmath():
    learner = Prod([1, 50], eta=0.5, initial=[0.5, 0.5])
    learner.update([-1, 20])
    root = mpmath.findroot(lambda x: mpmath.exp(-x) / 4 + 0.6 * mpmath.exp(-x / 50) - 1, 0)
    assert learner.probabilities[0] == pytest.approx(float(mpmath.exp(-root) / 4), abs=1e-13)


def test_prod_step_is_many_separate_learners():
    rng, etas = np.random.default_rng(0), [0.5, 0.1, 0.01]
    ranges = np.outer([1, 3, 9], RANGES)
    learners = [Prod(row, eta=eta) for row, eta in zip(ranges, etas, strict=True)]
    log_weights = np.log([scaled_prior(row) for row in ranges])
    for rewards in rng.uniform(-1, 1, (50, *ranges.shape)) * ranges:
        p = prod_step(log_weights, ranges, rewards, etas)
        for learner, row, expected in zip(learners, rewards, p, strict=True):
            learner.update(row)
            assert learner.probabilities == pytest.approx(expected, abs=1e-12)
    before = log_weights.copy()
    for rewards, eta in [(2 * ranges, 0.1), (ranges, 1.0), (ranges[:2], 0.1), (np.nan, 0.1)]:
        with pytest.raises(ValueError, match=r"expected|must fit"):
            prod_step(log_weights, ranges, rewards, eta)
    assert (log_weights == before).all()


def test_hints_in_a_run_are_hints_one_by_one():
    batch, single = (MsMwC(RANGES, eta=0.03, seed=0) for _ in range(2))
    rewards, hints = sales(50), sales(50, seed=1)
    for earned, row, hint in zip(batch.run(rewards, hints), rewards, hints, strict=True):
        single.hint(hint)
        assert step(single, row) == pytest.approx(earned)
    np.testing.assert_equal(batch.to_dict(), single.to_dict())


def test_a_choice_is_answered_once_and_only_here(monkeypatch):
    bandit, other = make("bandit-msmw", seed=1), make("exp3", seed=2)
    choice = bandit.choose()
    with pytest.raises(ValueError, match="differs"):
        bandit.update(other.choose(), 0)
    bandit.update(choice, 1)
    with pytest.raises(ValueError, match="choice 0 is not open"):
        bandit.update(choice, 1)

    monkeypatch.setattr(ledger_module, "MAX_OPEN", 100)
    choices = [bandit.choose() for _ in range(1000)]
    bandit.update(choices[-90], 0)
    with pytest.raises(ValueError, match="expired"):
        bandit.update(choices[-101], 0)


@pytest.mark.parametrize(
    ("make_learner", "message"),
    [
        (lambda: MSMW([1, 2]), "exactly one of eta, epsilon, horizon; got none"),
        (lambda: MSMW([1, 2], eta=0.1, horizon=5), "got eta and horizon"),
        (lambda: MSMW([1, -2], eta=0.1), r"ranges\[1\] is -2"),
        (lambda: MSMW([1, 2], horizon=2.5), "whole number"),
        (lambda: MSMW([1, 2], eta=0.1, prior=[1]), "1 entries for 2 actions"),
        (lambda: Prod([1, 2], eta=0.7), "eta is 0.7"),
        (lambda: BanditMSMW([1, 2], epsilon=0.1, tuning="fast"), "tuning"),
    ],
)
def test_bad_settings_are_named(make_learner, message):
    with pytest.raises(ValueError, match=message):
        make_learner()
