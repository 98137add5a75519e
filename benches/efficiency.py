"""The default MLHCA's efficiency, revenue and time, and what each of its departures buys."""

import time
from dataclasses import replace
from functools import cache

import cyclopts
import numpy as np

from auctions import (
    MLHCA,
    Instance,
    MixedTraining,
    NextPrice,
    Recipe,
    SampledEconomies,
    sats,
    simulate,
)
from benches.markets import factories, mrvm_worlds
from benches.output import interval, table
from bidlab.reports.statistics import Mean
from bidlab.runs.seeds import parse_seeds
from bridges import MultiScaleClock

DEFAULT = MLHCA(MultiScaleClock())


def with_recipe(**changes):
    return replace(DEFAULT, learner=MixedTraining(Recipe(**changes)))


ABLATIONS = {
    "default": DEFAULT,
    "one-input-per-item": replace(DEFAULT, learner=MixedTraining(segments=1)),
    "one-learning-rate": with_recipe(balanced=False),
    "absolute-error": with_recipe(loss="absolute"),
    "no-renewal": with_recipe(renewal=0),
    "fresh-every-fourth": replace(with_recipe(warm_epochs=0), block=4),
    "wasted-queries": replace(DEFAULT, economies=SampledEconomies(), idle=True),
    "long-nextprice": replace(DEFAULT, ml_price_rule=NextPrice()),
}
DESIGNS = ABLATIONS | {"60-queries": replace(DEFAULT, ml_rounds=10, value_rounds=30)}


@cache
def load(market, seed):
    if market == "factories":
        return factories(seed)
    if market == "mrvm-10-worlds":
        return mrvm_worlds(seed)
    if market == "mrvm-100-bidders":
        return sats.load("mrvm", seed, bidders={"local": 30, "regional": 40, "national": 30})
    if market == "mrvm-no-groups":
        instance = load("mrvm", seed)
        return Instance(instance.market.replace(groups=()), instance.bidders, instance.optimum)
    return sats.load(market, seed)


def measure(mechanism, instance, seed):
    instance.optimum()  # tabulates the bidders, which is no part of the auction
    began = time.process_time()
    result = simulate(mechanism, instance, seed)
    asked = time.process_time()
    revenue = result.revenue / instance.optimum().welfare
    settling = time.process_time() - asked
    return 100 * (1 - result.efficiency), 100 * revenue, result.cleared, asked - began, settling


def rows(designs, markets, seeds):
    for market in markets:
        for design in designs:
            runs = [measure(DESIGNS[design], load(market, seed), seed) for seed in seeds]
            loss, revenue, cleared, asking, settling = np.array(runs).T
            yield [
                *(design, market, interval(Mean(loss), 3), f"{loss.max():.2f}"),
                *(f"{np.mean(loss < 1e-7):.0%}", f"{cleared.mean():.0%}"),
                interval(Mean(revenue[cleared == 0]), 1),
                *(f"{asking.mean():.2f}", f"{settling.mean():.2f}"),
            ]


def main(designs: str, /, *markets: str, seeds: str):
    """Print a row for each design and market.

    Parameters
    ----------
    designs
        "all" ablations, or names from this file's DESIGNS with commas between.
    markets
        SATS domains, mrvm-no-groups, mrvm-100-bidders, mrvm-10-worlds or factories.
    """
    measure(replace(DEFAULT, ml_rounds=1, value_rounds=2), sats.load("mrvm", 1), 0)  # compiles
    chosen = ABLATIONS if designs == "all" else designs.split(",")
    header = "design", "market", "loss %", "worst", "exact", "cleared", "revenue %"
    measured = rows(chosen, markets, parse_seeds(seeds))
    table(f"Seeds {seeds}", [*header, "asking s", "settling s"], measured)


if __name__ == "__main__":
    cyclopts.run(main)
