"""Speed of the SATS models: ``pytest benches/test_sats.py --benchmark-group-by=func``.

Demand stands beside its baseline, the same table of values scanned with numpy.
"""

import numpy as np
import pytest

from auctions import sats

domains = pytest.mark.parametrize("domain", sats.DOMAINS)
tabulated = pytest.mark.parametrize("domain", ["gsvm", "lsvm", "srvm"])


def largest_bidder(domain):
    return sats.load(domain, 101).bidders[0 if domain == "lsvm" else -1]


def random_bundles(bidder, count):
    return np.random.default_rng(0).integers(
        bidder.capacities + 1, size=(count, bidder.capacities.size)
    )


def typical_prices(domain):
    return 1.5 * sats.average_item_values(domain)


def measure(benchmark, function, *arguments):
    function(*arguments)  # compiles, and builds the tables
    return benchmark(function, *arguments)


@domains
def test_load(benchmark, domain):
    measure(benchmark, sats.load, domain, 101)


@domains
def test_value(benchmark, domain):
    bidder = largest_bidder(domain)
    measure(benchmark, bidder.value, random_bundles(bidder, 1)[0])


@domains
def test_10000_values(benchmark, domain):
    bidder = largest_bidder(domain)
    measure(benchmark, bidder.values, random_bundles(bidder, 10_000))


@domains
def test_demand(benchmark, domain):
    measure(benchmark, largest_bidder(domain).demand, typical_prices(domain))


@tabulated
def test_demand_by_numpy(benchmark, domain):
    bidder, prices = largest_bidder(domain), typical_prices(domain)
    codes, values = bidder.table
    bundles = bidder.lattice.decode(codes).astype(float)
    demand = benchmark(lambda: bundles[np.argmax(values - bundles @ prices)])
    assert (demand == bidder.demand(prices)).all()


@domains
def test_100_best_bundles(benchmark, domain):
    measure(benchmark, largest_bidder(domain).best_bundles, typical_prices(domain), 100)


@pytest.mark.parametrize(
    ("domain", "options"),
    [
        *(pytest.param(domain, {}, id=domain) for domain in sats.DOMAINS),
        pytest.param("lsvm", {"legacy": True}, id="lsvm-legacy"),
        pytest.param(
            "mrvm", {"bidders": {"local": 30, "regional": 40, "national": 30}}, id="mrvm-100"
        ),
    ],
)
def test_load_and_optimum(benchmark, domain, options):
    benchmark.pedantic(
        lambda: sats.load(domain, 101, **options).optimum(), rounds=2, warmup_rounds=1
    )
