"""The default MLHCA's efficiency, revenue and time, and what each of its departures buys.

python benches/efficiency.py default gsvm lsvm srvm mrvm --seeds 20001-20100
python benches/efficiency.py all mrvm mrvm-no-groups lsvm factories --seeds 20001-20010
"""

import argparse
import time
from dataclasses import replace
from functools import cache

import numpy as np
from markets import factories, mrvm_worlds
from scipy import stats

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
from bidlab.experiments.seeds import parse_seeds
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


def interval(sample, digits):
    if len(sample) < 2:
        return f"{sample[0]:.{digits}f}" if len(sample) else "-"
    half = stats.t.ppf(0.975, len(sample) - 1) * stats.sem(sample)
    return f"{sample.mean():.{digits}f} ± {half:.{digits}f}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("designs", help=f"all, or some of {','.join(DESIGNS)}")
    parser.add_argument("markets", nargs="+")
    parser.add_argument("--seeds", type=parse_seeds, required=True)
    arguments = parser.parse_args()
    designs = ABLATIONS if arguments.designs == "all" else arguments.designs.split(",")

    measure(replace(DEFAULT, ml_rounds=1, value_rounds=2), sats.load("mrvm", 1), 0)  # compiles
    print(
        "| design | market | loss % | worst | exact | cleared | revenue % | asking s | settling s |"
    )
    for market in arguments.markets:
        for design in designs:
            runs = [measure(DESIGNS[design], load(market, seed), seed) for seed in arguments.seeds]
            loss, revenue, cleared, asking, settling = np.array(runs).T
            cells = [
                *(design, market, interval(loss, 3), f"{loss.max():.2f}"),
                *(f"{np.mean(loss < 1e-7):.0%}", f"{cleared.mean():.0%}"),
                *(
                    interval(revenue[cleared == 0], 1),
                    f"{asking.mean():.2f}",
                    f"{settling.mean():.2f}",
                ),
            ]
            print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
