"""Speed of the domains and conducts: ``pytest benches/test_domains.py --benchmark-group-by=func``.

Each conduct stands beside the truthful one, and each domain beside those of SATS.
"""

import pytest

from auctions import CCA, Points, RaisedBids, domains, simulate
from auctions.conduct import CONDUCTS
from bridges import MultiScaleClock


@pytest.mark.parametrize("domain", domains.DOMAINS)
def test_load_and_true_vcg(benchmark, domain):
    benchmark.pedantic(lambda: domains.load(domain, 101).vcg_payments(), rounds=2, warmup_rounds=1)


@pytest.mark.parametrize("rules", [[], [Points()]], ids=["free", "points"])
@pytest.mark.parametrize("conduct", CONDUCTS)
def test_clock_auction(benchmark, conduct, rules):
    mechanism = CCA(MultiScaleClock(), supplementary=RaisedBids(), activity_rules=rules)
    arguments = mechanism, domains.load("gsvm", 101), 0
    benchmark.pedantic(simulate, arguments, {"conduct": conduct}, rounds=2, warmup_rounds=1)
