"""A learner in plain Python, compared with two of the library's on the same rewards."""

import numpy as np

from multiscale import MSMW, AnytimeProd, Menu, adversaries, measure_regret, values


class RecentLeader:
    """Follow the leader of exponentially discounted totals."""

    def __init__(self, actions, discount=0.99):
        self.totals, self.discount = np.zeros(actions), discount

    @property
    def probabilities(self):
        return np.arange(self.totals.size) == self.totals.argmax()

    def update(self, rewards):
        self.totals = self.discount * self.totals + rewards


menu, rounds = Menu(1, 1e6), 10_000
for stream in values.lognormal, values.jumps:
    adversary = adversaries.from_values(stream(rounds, np.random.default_rng(0)), menu)
    c = adversary.ranges
    for learner in RecentLeader(c.size), MSMW(c, horizon=rounds), AnytimeProd(c):
        regret = measure_regret(learner, adversary).regret[-1].max()
        print(f"{stream.__name__:10} {type(learner).__name__:13} regret {regret:10,.0f}")
