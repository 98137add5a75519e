"""Speed of learners and pricers: ``pytest benches/test_learners.py``.

Each test times a peer in turn with ours, and prints the ratio. The peers are numpy with scipy's
brentq for MSMW, river's Exp3 for single steps, and Vowpal Wabbit for steps with features.
"""

import time
from dataclasses import replace

import numpy as np
import pytest
from river.bandit import Exp3
from scipy.optimize import brentq

from benches.pricing_peers import Cats, SquareCB
from multiscale import MSMW, AuctionPricer, BanditMSMW, PostedPricer, values
from multiscale.scenarios import SCENARIOS

pytestmark = pytest.mark.benchmark(timer=time.process_time)
ARMS = pytest.mark.parametrize("arms", [16, 128, 1024])
ETA = 0.03


def problem(arms, rounds):
    prices = np.geomspace(1, 1e6, arms)
    buyers = values.lognormal(rounds, np.random.default_rng(0))
    return prices, buyers, prices * (buyers[:, None] >= prices)


@pytest.fixture
def race(benchmark, capsys, request):
    """Time two functions that return how many units of work they did, best of nine each."""

    def run(ours, peer, unit):
        peers = []

        def time_peer():
            start = time.process_time()
            work = peer()
            peers.append((time.process_time() - start) / work)

        work = benchmark.pedantic(ours, setup=time_peer, rounds=9, warmup_rounds=1)
        ns, peer_ns = 1e9 * benchmark.stats.stats.min / work, 1e9 * min(peers)
        benchmark.extra_info.update(ns=ns, peer_ns=peer_ns, speedup=peer_ns / ns)
        with capsys.disabled():
            print(f"\n{request.node.name}: {ns:,.1f} ns per {unit}, peer {peer_ns:,.0f}", end=", ")
            print(f"ratio {peer_ns / ns:.1f}", end=" ")

    return run


def msmw_with_brentq(ranges, rewards):
    log_p = np.log(MSMW(ranges, eta=ETA).probabilities)
    for row in rewards:
        log_w = log_p + ETA * row / ranges
        low, high = (ranges * log_w).max(), ETA * row.max() + 1e-9
        root = brentq(lambda x, w=log_w: np.exp(w - x / ranges).sum() - 1, low - 1e-9, high)
        log_p = log_w - root / ranges
    return np.exp(log_p)


@ARMS
def test_compiled_msmw(race, arms):
    prices, _, rewards = problem(arms, 2_000_000 // arms)
    learner = MSMW(prices, eta=ETA)
    learner.run(rewards[:300])
    assert learner.probabilities == pytest.approx(msmw_with_brentq(prices, rewards[:300]), abs=1e-8)

    def ours():
        MSMW(prices, eta=ETA).run(rewards)
        return rewards.size

    race(ours, lambda: msmw_with_brentq(prices, rewards[:300]).size * 300, "arm-round")


def rivers_steps(rewards):
    bandit, arms = Exp3(gamma=0.1, seed=0), list(range(rewards.shape[1]))
    rows = (rewards[: 50_000 // len(arms)] / 1e6).tolist()

    def steps():
        for row in rows:
            arm = bandit.pull(arms)
            bandit.update(arm, row[arm])
        return len(rows)

    return steps


@ARMS
def test_bandit_step(race, arms):
    prices, _, rewards = problem(arms, 5000)
    bandit, rows = BanditMSMW(prices, epsilon=0.1, seed=0), rewards.tolist()

    def ours():
        for row in rows:
            choice = bandit.choose()
            bandit.update(choice, row[choice.arm])
        return len(rows)

    race(ours, rivers_steps(rewards), "step")


@ARMS
def test_posted_step(race, arms):
    prices, buyers, rewards = problem(arms, 5000)
    pricer, buyers = PostedPricer(prices=prices, seed=0), buyers.tolist()

    def ours():
        for value in buyers:
            offer = pricer.offer()
            pricer.observe(offer, value >= offer.price)
        return len(buyers)

    race(ours, rivers_steps(rewards), "step")


@pytest.mark.parametrize("peer", [Cats, SquareCB])
def test_posted_step_with_ten_features(race, peer):
    buyers = replace(SCENARIOS["features-5"], features=10, visitors=3000).buyers(0)
    pairs = list(zip(buyers.features, buyers.values.tolist(), strict=True))
    pricer, learner = PostedPricer(1, 1e6, features=10, seed=0), peer(0)

    def ours():
        for row, value in pairs:
            offer = pricer.offer(row)
            pricer.observe(offer, value >= offer.price)
        return len(pairs)

    race(ours, lambda: len([learner.sell(*pair) for pair in pairs[:1000]]), "step")


@pytest.mark.parametrize("kind", [PostedPricer, AuctionPricer])
def test_ten_million_rounds(benchmark, kind):
    buyers = values.lognormal(10_000_000, np.random.default_rng(0))
    kind(1, 1e6).run(buyers[:10])
    benchmark.pedantic(lambda: kind(1, 1e6, seed=0).run(buyers), rounds=3)
