"""Online learners, adversaries and regret."""

from functools import partial

import numpy as np

import multiscale as ms
from benches.public.jobs import job
from multiscale import adversaries, values
from multiscale.pricing.algorithms import BANDIT, FULL_INFORMATION, Problem

RANGES = np.geomspace(1, 1e6, 128)
_LEARNERS = {
    **{"MSMW": "msmw", "Prod": "prod", "AnytimeProd": "anytime-prod", "MsMwC": "msmwc"},
    **{"GuardedLeader": "guarded-leader", "FollowTheLeader": "leader", "Hedge": "hedge"},
    **{"BlumHartline": "blum-hartline", "BanditMSMW": "bandit-msmw", "Exp3": "exp3"},
    **{"AnytimeBandit": "anytime-bandit", "GuardedUCB": "guarded-ucb", "UCB1": "ucb1"},
    "Thompson": "thompson",
}


def rng():
    return np.random.default_rng(0)


def rewards(rounds, ranges=RANGES):
    return ranges * (values.lognormal(rounds, rng())[:, None] >= ranges)


def _learner(name, ranges, rounds):
    return (FULL_INFORMATION | BANDIT)[name](Problem(ranges, 0, rounds))


def _run(name, rounds):
    return partial(_learner(name, RANGES, rounds).run, rewards(rounds))


def _steps(name, actions):
    ranges = np.geomspace(1, 1e6, actions)
    learner, rows = _learner(name, ranges, 100), rewards(100, ranges)

    def steps():
        for row in rows:
            choice = learner.choose()
            learner.update(*((choice, row[choice.arm]) if name in BANDIT else (row,)))

    return steps


for title, name in _LEARNERS.items():
    job(f"{title}.run, 128 actions", "rounds", 100, 100_000)(partial(_run, name))
    steps = job(
        f"{title}.update, 100 steps", "actions", 16, 16_384, "Bandit Choice FullInformation"
    )
    steps(partial(_steps, name))


@job("project", "actions", 100, 1_000_000)
def _(n):
    return partial(ms.project, rng().normal(size=n), np.geomspace(1, 1e6, n))


@job("scaled_prior", "actions", 100, 1_000_000)
def _(n):
    return partial(ms.scaled_prior, np.geomspace(1, 1e6, n))


@job("prod_step, 128 actions", "learners", 10, 10_000)
def _(n):
    return partial(ms.prod_step, np.log(np.tile(ms.scaled_prior(RANGES), (n, 1))), RANGES, 1, 0.5)


@job("MSMW.save and load", "actions", 100, 100_000)
def _(n):
    learner = ms.MSMW(np.geomspace(1, 1e6, n), eta=0.1)
    return lambda: (learner.save("learner.json"), ms.MSMW.load("learner.json"))


_ADVERSARIES = {
    "from_matrix": lambda n: adversaries.from_matrix(rewards(n), RANGES),
    "from_values": lambda n: adversaries.from_values(values.lognormal(n, rng()), ms.Menu(1, 1e6)),
    "coin_flips": lambda n: adversaries.coin_flips(RANGES, n, rng()),
    "revival": lambda n: adversaries.revival(RANGES, n),
    "biased_coin": lambda n: adversaries.biased_coin(100, n, rng(), favourable=True),
    "anti_leader": lambda n: adversaries.anti_leader(RANGES, n),
    "oscillator": lambda n: adversaries.oscillator(1e6, n),
}


def _study(make, size):
    def study():
        adversary = make(size)
        ms.measure_regret(ms.AnytimeProd(adversary.ranges, signed=adversary.signed), adversary)

    return study


for title, make in _ADVERSARIES.items():
    also = "measure_regret Regret Oblivious Adaptive"
    job(f"{title}, against AnytimeProd", "rounds", 100, 100_000, also)(partial(_study, make))
job("ambush, against AnytimeProd", "rounds", 10, 150)(
    partial(_study, lambda n: adversaries.ambush(4.0 ** (n + 1)))
)

for stream in values.STREAMS.values():
    job(stream.draw.__name__, "buyers", 1000, 1_000_000)(
        lambda n, draw=stream.draw: partial(draw, n, rng())
    )
