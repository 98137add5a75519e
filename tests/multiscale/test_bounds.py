"""The regret bounds, written out here apart from the learners' own `regret_bound`."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from multiscale import (
    MSMW,
    AnytimeBandit,
    AnytimeProd,
    BanditMSMW,
    FollowTheLeader,
    GuardedLeader,
    Hedge,
    MsMwC,
    Prod,
    adversaries,
    measure_regret,
)

ROUNDS = 400


def problem(seed):
    rng = np.random.default_rng(seed)
    k = rng.integers(2, 8)
    ranges = (10.0 ** rng.choice([0, 1, 3, 12])) ** rng.random(k)
    prior = rng.dirichlet(np.full(k, 3))
    return rng, ranges, prior, 1 + np.log(ranges / ranges.min() / prior)


def play(learner, kind, rng):
    """Return the rewards and the distributions of a run against one kind of sequence."""
    c, floor = learner.ranges, -1 if learner.signed else 0
    winner, rewards, played = rng.integers(c.size), [], []
    for t in range(ROUNDS):
        p, arms = learner.probabilities, np.arange(c.size)
        x = {
            "random": lambda: rng.uniform(floor, 1, c.size),
            "one winner": lambda: np.where(arms == winner, 1, floor),  # noqa: B023
            "switching": lambda: np.where(arms == t // 70 % c.size, 1, floor),  # noqa: B023
            "anti-leader": lambda: np.where(arms == p.argmax(), floor, 1),  # noqa: B023
            "underdog": lambda: np.where(arms == p.argmin(), 1, floor),  # noqa: B023
        }[kind]()
        learner.update(x * c)
        rewards.append(x * c)
        played.append(p)
    return np.array(rewards), np.array(played)


def check(learner, g, p, bound):
    regret = g.sum(axis=0) - (g * p).sum()
    own = learner.regret_bound(g.sum(axis=0), (g**2).sum(axis=0))
    rounding = 1e-12 * np.abs(g).sum()
    assert (regret <= own + rounding).all()
    assert (own <= bound * (1 + 1e-9)).all()


KINDS = ["random", "one winner", "switching", "anti-leader", "underdog"]
CASES = pytest.mark.parametrize(("seed", "kind"), list(enumerate(KINDS * 4)))


@CASES
def test_msmw(seed, kind):
    rng, c, prior, _ = problem(seed)
    epsilon = rng.uniform(0.05, 1)
    learner = MSMW(c, epsilon=epsilon, prior=prior)
    g, p = play(learner, kind, rng)
    check(learner, g, p, epsilon * g.sum(axis=0) + 3 * c / epsilon * np.log(3 / epsilon / prior))


@CASES
def test_signed_msmw_on_the_learners_scale(seed, kind):
    rng, c, prior, complexity = problem(seed)
    eta = rng.uniform(0.02, 1)
    learner = MSMW(c, eta=eta, prior=prior, signed=True)
    g, p = play(learner, kind, rng)
    check(learner, g, p, (math.e - 2) * eta * (p * g**2 / c).sum() + c * complexity / eta)


@CASES
def test_prod(seed, kind):
    rng, c, prior, complexity = problem(seed)
    eta = rng.uniform(0.02, 0.5)
    learner = Prod(c, eta=eta, prior=prior)
    g, p = play(learner, kind, rng)
    check(learner, g, p, eta * (g**2).sum(axis=0) / c + c * complexity / eta)


@CASES
@pytest.mark.parametrize("signed", [False, True])
def test_anytime_prod(seed, kind, signed):
    rng, c, prior, complexity = problem(seed)
    alpha = rng.choice([0.5, 1, 2])
    learner = AnytimeProd(c, alpha=alpha, prior=prior, signed=signed)
    g, p = play(learner, kind, rng)
    own = c * np.sqrt(complexity * (1 + ((g / c) ** 2).sum(axis=0)))
    bound = (alpha + 1 / alpha) * own + 2 * c.min() * math.sqrt(1 + ROUNDS) / alpha
    check(learner, g, p, bound + signed * (alpha * own + 2 * c * complexity + 4 * c.min()))


@CASES
def test_guarded_leader(seed, kind):
    rng, c, prior, complexity = problem(seed)
    learner = GuardedLeader(c, prior=prior)
    g, p = play(learner, kind, rng)
    own = c * np.sqrt(complexity * (1 + ((g / c) ** 2).sum(axis=0)))
    check(learner, g, p, c + 3.5 * own + c.min() * math.sqrt(1 + ROUNDS))


@CASES
def test_msmwc_and_hedge(seed, kind):
    rng, c, prior, complexity = problem(seed)
    learner = MsMwC(c, eta=1 / 64, prior=prior, signed=seed % 2)
    g, p = play(learner, kind, rng)
    check(learner, g, p, (g**2).sum(axis=0) / c / 2 + 64 * c * complexity)
    learner = Hedge(c, horizon=ROUNDS)
    g, p = play(learner, kind, rng)
    check(learner, g, p, c.max() * math.sqrt(ROUNDS * math.log(c.size) / 2))


def test_perfect_hints_make_the_regret_constant():
    rng, c, prior, complexity = problem(3)
    g = rng.uniform(-1, 1, (50_000, c.size)) * c
    g[:, 0] = c[0] / 4
    earned = MsMwC(c, eta=1 / 64, prior=prior, signed=True).run(g, hints=g).sum()
    assert (g.sum(axis=0) - earned <= 64 * c * complexity).all()


def test_the_bounds_are_nearly_attained():
    c = np.array([1, 1e6])
    run = measure_regret(Prod(c, eta=0.02), adversaries.from_matrix([[0, 1e6]] * 1000, c))
    assert 0.9 < (run.regret / run.bound).max() <= 1


@given(st.lists(st.lists(st.floats(-1, 1), min_size=3, max_size=3), min_size=1, max_size=60))
def test_prod_on_any_short_sequence(rows):
    c = np.array([1e6, 1, 1e3])
    run = measure_regret(Prod(c, eta=0.5), adversaries.from_matrix(rows * c, c))
    assert (run.regret <= run.bound).all()


@pytest.mark.parametrize(("high", "msmw_ratio"), [(1e3, 179), (1e6, 2.1e5)])
def test_the_additive_signed_bound_fails_for_msmw_and_holds_for_prod(high, msmw_ratio):
    rounds = 10_000
    eta, scale = math.sqrt(math.log(2 * high) / rounds), math.sqrt(rounds * math.log(2 * high))
    adversary = adversaries.oscillator(high, rounds)
    msmw = measure_regret(MSMW([1, high], eta=eta, signed=True), adversary)
    prod = measure_regret(Prod([1, high], eta=eta), adversary)
    assert msmw.regret[-1, 0] / scale == pytest.approx(msmw_ratio, rel=0.05)
    assert prod.regret[-1, 0] < 0
    assert (prod.regret <= prod.bound).all()


@pytest.mark.parametrize("eta", [0.01, 0.5])
def test_no_learner_escapes_the_ambush(eta):
    high = 2.0**40
    for learner in Prod([1, high], eta=eta), MSMW([1, high], eta=eta, signed=True):
        run = measure_regret(learner, adversaries.ambush(high))
        small, large = run.regret[-1]
        assert run.rounds[-1] == 19
        assert small > 19 / 2 + math.sqrt(high) or large > 19 * high / 2 + 8 * high


def test_no_bandit_escapes_the_biased_coin():
    high, rounds = 1000, 20_000
    bias, regrets = math.sqrt(high / 256 / rounds), np.zeros((2, 2))
    for seed in range(20):
        for world in (0, 1):
            coin = adversaries.biased_coin(high, rounds, np.random.default_rng(seed), world)
            bandit = BanditMSMW([1, high], horizon=rounds, signed=True, seed=seed)
            regrets[world] += measure_regret(bandit, coin, 1).regret[-1] / 20
    assert regrets[0, 0] > high / 128 / bias or regrets[1, 1] > high**2 / 128 / bias


def fixed_sequence(seed, signed):
    rng = np.random.default_rng(seed)
    c = np.sort((4 if signed else 10.0 ** rng.choice([1, 6])) ** rng.random(3))
    x = [
        rng.random((20_000, 3)) < rng.random(3) * c[0] / c,
        np.eye(3)[np.full(20_000, seed % 3)],
        np.eye(3)[np.arange(20_000) // 7000],
    ][seed // 3]
    return c, (2.0 * x - 1 if signed else x) * c


def mean_regret(make, g):
    learners = [make(seed) for seed in range(12)]
    regret = g.sum(axis=0) - np.mean([learner.run(g).sum() for learner in learners])
    return regret, learners[0].regret_bound(g.sum(axis=0), (g**2).sum(axis=0))


@pytest.mark.parametrize("seed", range(9))
def test_bandit_bounds_hold_in_the_mean(seed):
    c, g = fixed_sequence(seed, signed=False)
    totals, nu = g.sum(axis=0), np.array([0.6, 0.3, 0.1])
    for options, bound in [
        ({}, 0.1 * totals + c * 60 * math.log(60)),
        ({"tuning": "all-actions"}, 0.1 * totals + c * 1200 * math.log(60)),
        ({"exploration": nu}, 0.1 * totals + c * np.log(20 / nu) * 20 / nu),
    ]:
        regret, own = mean_regret(lambda s, o=options: BanditMSMW(c, epsilon=0.05, seed=s, **o), g)
        assert (regret <= bound).all()
        assert own == pytest.approx(bound)

    gammas = np.minimum(0.5, np.sqrt(3 / np.arange(1, len(g) + 1)))
    bound = gammas @ g + 3 * c * (1 + np.log(3 * c / c[0])) / gammas[-1]
    regret, own = mean_regret(lambda s: AnytimeBandit(c, seed=s), g)
    assert (regret <= bound).all()
    assert (bound <= own * (1 + 1e-9)).all()


@pytest.mark.parametrize("seed", range(9))
def test_the_signed_bandit_bound_holds_in_the_mean(seed):
    c, g = fixed_sequence(seed, signed=True)
    gamma = 0.05 * c[0] / c[-1]
    bound = gamma * len(g) * (2 * c + 2.72 * c.mean()) + 3 * c / gamma * math.log(3 / gamma)
    regret, own = mean_regret(lambda s: BanditMSMW(c, epsilon=0.05, signed=True, seed=s), g)
    assert (regret <= bound).all()
    assert own == pytest.approx(bound, rel=1e-3)


def test_plain_python_learners_can_be_studied():
    class Leader:
        totals = np.zeros(3)

        @property
        def probabilities(self):
            return np.eye(3)[self.totals.argmax()]

        def update(self, rewards):
            self.totals = self.totals + rewards

    class Last:
        def choose(self):
            return 2

        def update(self, choice, reward):
            pass

    c = [1, 2, 3]
    for adversary in adversaries.anti_leader(c, 50), adversaries.revival(c, 50):
        ours = measure_regret(FollowTheLeader(c), adversary)
        assert (measure_regret(Leader(), adversary).regret == ours.regret).all()
    assert measure_regret(Last(), [[1, 2, 0]] * 4).regret[-1].tolist() == [4, 8, 0]
