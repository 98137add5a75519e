"""Other people's pricers: Vowpal Wabbit's for features, and TS-update for a stock."""

from functools import partial
from itertools import product

import numpy as np
from vowpalwabbit import Workspace

LOW, HIGH = 8, 100  # the range that Vowpal Wabbit is given: 98% of the best prices are within it
PRICES = np.geomspace(LOW, HIGH, 16).tolist()


def _text(row):
    return " ".join(f"x{i}:{x:.4f}" for i, x in enumerate(row.tolist()))


class SquareCB:
    """Foster and Rakhlin's method on 16 prices, with reward linear in the features at each."""

    def __init__(self, seed, gamma=1000, rate=0.05):
        flags = f"--cb_explore_adf --squarecb --gamma_scale {gamma} -l {rate} -q sa --quiet"
        self.model, self.rng = Workspace(flags), np.random.default_rng(seed)
        # Neighbouring prices share coarser features, so that they learn from each other.
        self.actions = [f"|a p{j} h{j // 2} q{j // 4}" for j in range(len(PRICES))]

    def sell(self, row, value):
        lines = [f"shared |s {_text(row)}", *self.actions]
        chances = np.array(self.model.predict(lines))
        arm = min(np.searchsorted(chances.cumsum(), self.rng.random()), len(PRICES) - 1)
        price = PRICES[arm]
        lines[arm + 1] = f"0:{-price * (value >= price) / HIGH}:{chances[arm]} {lines[arm + 1]}"
        self.model.learn(lines)
        return price


class Cats:
    """Majzoubi et al.'s tree of policies, on the logarithm of the price."""

    def __init__(self, seed, leaves=8, epsilon=0.1, rate=0.5):
        low, high = np.log([LOW, HIGH])
        self.model = Workspace(
            f"--cats {leaves} --bandwidth {(high - low) / leaves / 2} --min_value {low} "
            f"--max_value {high} --epsilon {epsilon} -l {rate} --random_seed {seed} --quiet"
        )

    def sell(self, row, value):
        text = _text(row)
        action, density = self.model.predict(f"| {text}")
        price = np.e**action
        self.model.learn(f"ca {action}:{-price * (value >= price) / HIGH}:{density} | {text}")
        return price


GRIDS = {
    "SquareCB": [
        partial(SquareCB, gamma=g, rate=r) for g, r in product((30, 300, 3000), (0.005, 0.02, 0.1))
    ],
    "CATS": [
        partial(Cats, leaves=n, epsilon=e, rate=r)
        for n, e, r in product((4, 8, 16), (0.05, 0.2), (0.1, 0.5, 2))
    ],
}


def vowpal_wabbit(make, scenario, seed):
    """Return the share of the best seller's profit that a learner of `GRIDS` earns."""
    buyers, learner = scenario.buyers(seed), make(seed)
    prices = np.array(list(map(learner.sell, buyers.features, buyers.values.tolist())))
    best = scenario.best(buyers, scenario.prices())[1].sum()
    return prices @ scenario.demand(prices, buyers.scales) / best


def ts_update(scenario, seeds):
    """Return Ferreira, Simchi-Levi and Wang's TS-update's share of the bound, for each seed.

    It draws each price's chance from its Beta posterior, and solves the linear program for the
    stock that is left. With one constraint, the solution mixes two prices, or one and no offer.
    """
    menu, stock = scenario.prices(), scenario.settings()["stock"]
    draws = [scenario.buyers(seed) for seed in seeds]
    values, runs = np.array([each.values for each in draws]), np.arange(len(draws))
    prices, margins = np.append(menu.prices, np.inf), np.append(menu.margins, 0)
    counts, rng = np.ones((2, runs.size, prices.size)), np.random.default_rng(list(seeds))
    left, profit = np.full(runs.size, stock), np.zeros(runs.size)
    for t in range(scenario.visitors):
        chances = rng.beta(*counts) * (margins > 0)
        pace = (left / (scenario.visitors - t))[:, None, None]
        fast, slow = chances[:, :, None], chances[:, None, :]
        share = np.clip((pace - slow) / np.maximum(fast - slow, 1e-12), 0, 1)
        gain = share * fast * margins[:, None] + (1 - share) * slow * margins
        gain = np.where((slow <= pace) & (slow <= fast), gain, -1).reshape(runs.size, -1)
        first, second = np.divmod(gain.argmax(axis=1), prices.size)
        arms = np.where(rng.random(runs.size) < share[runs, first, second], first, second)
        sold = (values[:, t] >= prices[arms]) & (left > 0)
        counts[1 - sold, runs, arms] += 1
        left, profit = left - sold, profit + sold * margins[arms]
    return profit / [scenario.best(each, menu, stock)[1].sum() for each in draws]
