"""How well one bidder's values are learnt from demand queries, value queries, or both."""

from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.stats import kendalltau

from auctions import (
    Learner,
    Limit,
    Market,
    MixedTraining,
    Network,
    Recipe,
    Reports,
    presets,
    sats,
    simulate,
)
from auctions.mechanisms.value_auctions import random_bundle
from benches.paper import published
from benches.paper.output import interval, table
from benches.paper.runs import FOLDER, Domain
from bidlab.plots.style import COLOURS, figure
from bidlab.reports.statistics import Mean

METRICS = "R²", "Kendall tau", "scaled MAE", "centred R²"
TRAINING_SETS = (40, 20), (0, 60), (60, 0)  # demand queries and value queries
TEST_SETS = "random", "demanded"
FIRST_TEST_SEED = 101  # tuning uses those from 1
TYPES = {"gsvm": "national", "lsvm": "national", "srvm": "primary", "mrvm": "national"}
_PRICE_VECTORS = 200


class Sample(NamedTuple):
    bundles: np.ndarray
    values: np.ndarray


class Subject:
    """The first bidder of a type in one instance, with her answers and her two test sets.

    One test set has random bundles, and the other her demands at random prices.
    """

    def __init__(self, domain: str, kind: str, seed: int, bundles: int) -> None:
        instance, rng = sats.load(domain, seed), np.random.default_rng(seed)
        if kind not in instance.types:
            raise ValueError(f"{domain} has the bidder types {sorted(set(instance.types))}")
        index, market, self.seed = instance.types.index(kind), instance.market, seed
        self.bidder, self.scale = instance.bidders[index], sats.bidder_scales(domain)[index]
        limit = Limit(market.max_units[index], market.ceilings[index])
        self.market = Market(market.capacities, 1, groups=market.groups, limits={"0": limit})
        clock = replace(presets.paper("cca", instance), clock_rounds=60)
        self.prices, self.demands = simulate(clock, instance, seed).auction.reports.demand_reports(
            index
        )

        drawn = np.array([random_bundle(market, index, rng) for _ in range(bundles)])
        prices = rng.uniform(0, 3 * _item_values(domain, index), (_PRICE_VECTORS, market.n_items))
        demanded = np.array([self.bidder.demand(each) for each in prices])
        self.inferred = (prices * demanded).sum(axis=1)
        self.tests = {
            name: Sample(each, self.bidder.values(each))
            for name, each in zip(TEST_SETS, (drawn, demanded), strict=True)
        }

    def learner(self, recipe: Recipe | None) -> Learner:
        """Return the published kind of network with this recipe, or else the default learner."""
        return MixedTraining(recipe, False, 1, [self.scale]) if recipe else MixedTraining()

    def train(self, recipe: Recipe | None, demands: int, values: int) -> Network:
        """Train on the first clock rounds, and on the values of random bundles."""
        reports, rng = Reports(self.market), np.random.default_rng([self.seed, 1])
        for prices, bundle in zip(self.prices[:demands], self.demands, strict=False):
            reports.add_demands(prices, bundle[None])
        for _ in range(values):
            bundle = random_bundle(self.market, 0, rng)
            reports.add_value(0, bundle, self.bidder.value(bundle))
        return self.learner(recipe).fit(reports, None, rng)[0]

    def scores(self, network: Network) -> np.ndarray:
        """Return the `METRICS` by test set. Errors are scaled by a random bundle's mean value."""
        typical = self.tests["random"].values.mean()
        return np.array([score(network.values(x), y, typical) for x, y in self.tests.values()])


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


def score_rows(scores: list[np.ndarray]) -> list[list[str]]:
    """Return a row for each test set, with each metric's mean over the subjects."""
    means = ([*map(Mean, metrics)] for metrics in np.moveaxis(scores, 0, -1))
    return [
        [name, *(interval(each.value, each.margin) for each in row)]
        for name, row in zip(TEST_SETS, means, strict=True)
    ]


def learning(
    *,
    domains: tuple[Domain, ...] = published.DOMAINS,
    seeds: int = 10,
    bundles: int = 50_000,
    default: bool = False,
    folder: Path = FOLDER,
) -> None:
    """Tables 1 and 3 to 5, and Figure 1: learning from demand, value and mixed queries.

    Parameters
    ----------
    bundles
        The size of the random test set.
    default
        Use bidlab's default learner in place of the published recipe of Table 8.
    """
    folder.mkdir(parents=True, exist_ok=True)
    rows = []
    with figure(folder / "figure-1.png", 3 * len(domains), columns=3) as axes:
        panels = iter(axes)
        for domain in domains:
            kind = TYPES[domain]
            recipe = None if default else presets.paper_recipe(domain, kind, values=True)
            subjects = [Subject(domain, kind, FIRST_TEST_SEED + n, bundles) for n in range(seeds)]
            for demands, values in TRAINING_SETS:
                networks = [each.train(recipe, demands, values) for each in subjects]
                scores = list(map(Subject.scores, subjects, networks))
                rows += ([domain.upper(), demands, values, *row] for row in score_rows(scores))
                title = f"{domain.upper()}, {demands} demand and {values} value queries"
                _scatter(next(panels), subjects[0], networks[0], title)
    title = f"Means over {seeds} bidders"
    table(title, ["domain", "demand queries", "value queries", "test bundles", *METRICS], rows)


def _scatter(axis, subject: Subject, network: Network, title: str) -> None:
    for (name, test), colour, marker in zip(subject.tests.items(), COLOURS, "o^", strict=False):
        bundles, values = test.bundles[:1000], test.values[:1000]
        axis.scatter(
            values, network.values(bundles), 6, colour, marker=marker, label=f"{name} bundles"
        )
    demanded = subject.tests["demanded"].values
    axis.scatter(
        demanded, subject.inferred, 6, COLOURS[2], marker="x", label="their inferred values"
    )
    axis.axline((0, 0), slope=1, color="black", linewidth=1)
    axis.set(title=title, xlabel="true value", ylabel="predicted value")
    axis.legend()
