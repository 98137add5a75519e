"""One whole default auction, with winners and payments, beside the authors' program."""

import resource
import time

import pytest

from auctions import MLHCA, sats, simulate
from bridges import MultiScaleClock

# The authors' routines, timed on this kind of machine and multiplied by their calls per auction.
AUTHORS_CPU_HOURS = {"gsvm": 14, "lsvm": 2.1, "srvm": 2.0, "mrvm": 37}
SEEDS = range(10001, 10011)


def run(domain, seed, threads=1):
    result = simulate(MLHCA(MultiScaleClock()), sats.load(domain, seed), seed, threads=threads)
    return result.auction.outcome


@pytest.mark.parametrize("domain", sats.DOMAINS)
@pytest.mark.benchmark(timer=time.process_time)
def test_default_auction(benchmark, domain):
    run(domain, 1)  # compiles
    seeds = iter(SEEDS)
    benchmark.pedantic(run, setup=lambda: ((domain, next(seeds)), {}), rounds=len(SEEDS))
    ratio = AUTHORS_CPU_HOURS[domain] * 3600 / benchmark.stats["mean"]
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    benchmark.extra_info.update(times_the_authors=ratio, peak_megabytes=peak)
    print(f"\n{domain}: {ratio:,.0f} times the authors' estimated speed, {peak:.0f} MB at the peak")


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.benchmark(group="threads")
def test_threads(benchmark, threads):
    run("gsvm", 1)
    benchmark.pedantic(run, ("mrvm", SEEDS[0], threads), rounds=2)
