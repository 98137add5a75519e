"""One bidder whose values are to be learnt: her answers, her test bundles, and the scores."""

from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.stats import kendalltau

from auctions import Limit, Market, MixedTraining, Network, Recipe, Reports, presets, sats, simulate
from auctions.mechanisms.random_rounds import random_bundle
from bidlab.reports.statistics import Mean

METRICS = "R²", "Kendall tau", "scaled MAE", "centred R²"
TEST_SETS = "random", "demanded"
TYPES = {"gsvm": "national", "lsvm": "national", "srvm": "primary", "mrvm": "national"}
_FIRST_SEEDS = 1, 101  # of the bidders to tune on, and of those to test on
_PRICE_VECTORS = 200


class Sample(NamedTuple):
    bundles: np.ndarray
    values: np.ndarray


class Subject:
    """The first bidder of a type in one instance, with her answers and her two test sets.

    One test set has random bundles, and the other her demands at random prices. A random bundle
    has uniform counts, or with `licences` holds each single licence with probability 1/2.
    """

    def __init__(self, domain: str, kind: str, seed: int, bundles: int, licences: bool) -> None:
        instance, rng = sats.load(domain, seed), np.random.default_rng(seed)
        if kind not in instance.types:
            raise ValueError(f"{domain} has the bidder types {sorted(set(instance.types))}")
        index, market = instance.types.index(kind), instance.market
        self.seed, self.licences = seed, licences
        self.bidder, self.scale = instance.bidders[index], sats.bidder_scales(domain)[index]
        limit = Limit(market.max_units[index], market.ceilings[index])
        self.market = Market(market.capacities, 1, groups=market.groups, limits={"0": limit})
        clock = replace(presets.paper("cca", instance), clock_rounds=60)
        reports = simulate(clock, instance, seed).auction.reports
        self.prices, self.demands = reports.demand_reports(index)

        drawn = np.array([self._draw(rng) for _ in range(bundles)])
        prices = rng.uniform(0, 3 * _item_values(domain, index), (_PRICE_VECTORS, market.n_items))
        demanded = np.array([self.bidder.demand(each) for each in prices])
        self.inferred = (prices * demanded).sum(axis=1)
        self.tests = {
            name: Sample(each, self.bidder.values(each))
            for name, each in zip(TEST_SETS, (drawn, demanded), strict=True)
        }

    def train(self, recipe: Recipe | None, demands: int, values: int) -> Network:
        """Train on the first clock rounds, and on the values of random bundles.

        A recipe gets the published kind of network. None stands for bidlab's default learner.
        """
        reports, rng = Reports(self.market), np.random.default_rng([self.seed, 1])
        for prices, bundle in zip(self.prices[:demands], self.demands, strict=False):
            reports.add_demands(prices, bundle[None])
        for _ in range(values):
            bundle = self._draw(rng)
            reports.add_value(0, bundle, self.bidder.value(bundle))
        learner = MixedTraining(recipe, False, 1, [self.scale]) if recipe else MixedTraining()
        return learner.fit(reports, None, rng)[0]

    def scores(self, network: Network) -> np.ndarray:
        """Return the `METRICS` by test set. Errors are scaled by a random bundle's mean value."""
        typical = self.tests["random"].values.mean()
        return np.array([score(network.values(x), y, typical) for x, y in self.tests.values()])

    def _draw(self, rng: np.random.Generator) -> np.ndarray:
        return random_bundle(self.market, 0, rng, self.licences)


def cohorts(
    domain: str, kind: str, count: int, bundles: int, licences: bool = False
) -> list[list[Subject]]:
    """Return `count` bidders to tune on, and as many others to test on."""
    return [
        [Subject(domain, kind, first + n, bundles, licences) for n in range(count)]
        for first in _FIRST_SEEDS
    ]


@cache
def _item_values(domain: str, index: int) -> np.ndarray:
    """Return what a unit of each item adds to a random bundle, on average, in this position.

    Values of single units would leave out the synergies. At three times those, the national bidders
    of GSVM and LSVM nearly always demand everything, and R² is undefined.
    """
    rng, added = np.random.default_rng(0), []
    for instance in (sats.load(domain, seed) for seed in range(201, 301)):
        capacities, values = instance.market.capacities, instance.bidders[index].values
        bundle, each = rng.integers(capacities + 1), np.eye(capacities.size, dtype=bool)
        gains = values(np.where(each, capacities, bundle)) - values(np.where(each, 0, bundle))
        added.append(gains / capacities)
    return np.maximum(np.mean(added, axis=0), 0)


def r_squared(predicted: np.ndarray, true: np.ndarray) -> float:
    """Return the coefficient of determination, or NaN if all true values are the same."""
    return 1 - np.square(predicted - true).mean() / true.var() if np.ptp(true) else np.nan


def score(predicted: np.ndarray, true: np.ndarray, typical: float) -> list[float]:
    """Return the `METRICS` on one test set."""
    errors = predicted - true
    centred = r_squared(predicted - errors.mean(), true)
    tau = kendalltau(predicted, true).statistic
    return [r_squared(predicted, true), tau, np.abs(errors).mean() / typical, centred]


def mean_scores(subjects: list[Subject], networks: list[Network]) -> dict[str, list[Mean]]:
    """Return each metric's mean over the subjects, by test set."""
    scores = np.moveaxis(list(map(Subject.scores, subjects, networks)), 0, -1)
    return {name: [*map(Mean, each)] for name, each in zip(TEST_SETS, scores, strict=True)}
