"""Auctions under the paper's settings, each run once and kept, so that all tables share them."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Literal, get_args

import numpy as np

from _bidlab import storage
from auctions import (
    Mechanism,
    ProfitMaxBids,
    Reports,
    determine_winners,
    presets,
    sats,
    simulate,
)

FORMAT, VERSION = "bidlab-paper-run", 1
FOLDER = Path("build/paper")
Domain = Literal["gsvm", "lsvm", "srvm", "mrvm"]
Design = Literal[
    "cca",
    "ml-cca",
    "mlhca",
    "mlca",
    "boca",
    "random",
    "mlca-counts",
    "boca-short",
    "mlca-default",
    "boca-default",
]
DESIGNS = get_args(Design)
QUERIES = 100
CLOCK_ONLY = ("cca", "ml-cca")
NO_BRIDGE = "mlhca-no-bridge"


def mechanism_of(design: str) -> str:
    """Return the published mechanism that a design is set beside."""
    return next(name for name in presets.MECHANISMS if design.startswith(name))


def collect(folder: Path, domain: str, design: str, count: int = 0) -> list[dict]:
    """Make the first `count` runs of a design that `folder` lacks, and return all that it has."""
    folder.mkdir(parents=True, exist_ok=True)
    first = 101 if design in CLOCK_ONLY else 10001  # the authors' seeds
    for seed in range(first, first + count):
        _kept(folder, domain, design, seed)
    paths = sorted(folder.glob(f"{domain}-{design}-[0-9]*.json"))
    return [storage.load(path, FORMAT, VERSION) for path in paths]


def column(runs: Sequence[dict], key: str) -> np.ndarray:
    """Return one entry of every run."""
    return np.array([each[key] for each in runs])


def _kept(folder: Path, domain: str, design: str, seed: int) -> dict:
    path = folder / f"{domain}-{design}-{seed}.json"
    if not path.exists():
        instance = sats.load(domain, seed)
        mechanism = _build(design, instance, folder)
        stride = 1 if design.startswith("mlhca") else 5
        storage.save(path, FORMAT, VERSION, _run(mechanism, instance, stride))
    return storage.load(path, FORMAT, VERSION)


def _build(design: str, instance: sats.SatsInstance, folder: Path) -> Mechanism:
    preset = presets.paper(mechanism_of(design), instance)
    if design.endswith("-default"):
        return type(preset)()
    if design in CLOCK_ONLY:
        return replace(preset, supplementary=ProfitMaxBids(100))
    if design == NO_BRIDGE:
        rule = _Repeat(_kept(folder, instance.domain, "mlhca", instance.seed)["prices"])
        return replace(preset, price_rule=rule, ml_price_rule=rule, bridge_bid=False)
    if design == "mlca-counts":  # an item is one input, and its random counts are uniform
        return replace(preset, licences=False, learner=replace(preset.learner, segments=1))
    if design == "boca-short":  # a tenth of the epochs
        recipes = tuple(replace(each, epochs=each.epochs // 10) for each in preset.learner.recipe)
        return replace(preset, learner=replace(preset.learner, recipe=recipes))
    return preset


@dataclass(frozen=True)
class _Repeat:
    """Posts the prices of an earlier run, which spares a variant the training behind them."""

    prices: np.ndarray

    def start(self, market, rounds, rng):
        return {}

    def next_prices(self, state, clock):
        return self.prices[len(clock.prices)]


def _run(mechanism: Mechanism, instance: sats.SatsInstance, stride: int) -> dict:
    """Run one auction, and score every `stride`-th query. Amounts are shares of the optimum."""
    began = time.process_time()
    result = simulate(mechanism, instance, instance.seed)
    events, market, revenue = result.auction.events, instance.market, result.revenue
    seconds, optimum = time.process_time() - began, instance.optimum().welfare

    def score(reports: Reports) -> tuple[float, float]:
        winners = determine_winners(market, reports.bids())
        return instance.welfare(winners.allocation) / optimum, winners.welfare / optimum

    last = raised = final = score(Reports(market, events))
    asked = QUERIES
    if mechanism.supplementary and not result.cleared:
        raised, last = (score(Reports(market, events[:-dropped])) for dropped in (1, 2))
        asked = result.demand_queries
    queries = np.arange(stride, QUERIES + 1, stride)
    scores = [score(each) for each in islice(result.replay(), stride - 1, asked, stride)]
    path, inferred = np.array(scores + [last] * (queries.size - len(scores))).T
    return {
        "seed": instance.seed,
        "seconds": seconds,
        "cleared": result.cleared,
        "efficiency": last[0],  # before any supplementary round
        "raised": raised[0],
        "profit_max": final[0],
        "revenue": revenue / optimum,
        "prices": result.prices,
        "queries": queries,
        "path": path,
        "inferred": inferred,
    }
