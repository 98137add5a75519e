"""Speed of winners and payments: ``pytest benches/test_winners.py --benchmark-group-by=param``.

The baseline is the textbook program given to HiGHS at zero gap, once and then without each winner.
"""

import time
from functools import cache

import numpy as np
import pytest
from scipy import sparse

from auctions import CCA, Increment, ProfitMaxBids, sats, simulate
from auctions.highs import Program, maximise
from auctions.payments import settle, vcg_nearest

pytestmark = [
    pytest.mark.benchmark(timer=time.process_time),
    pytest.mark.parametrize("case", ["gsvm", "lsvm", "srvm", "mrvm", "mrvm-clock"]),
]


@cache
def auction(case):
    """Return the bids of a clock auction, by default with 100 profit-max bids each."""
    domain, _, clock_only = case.partition("-")
    rule = Increment(0.2 * sats.average_item_values(domain) + 1e-3)
    mechanism = CCA(rule, supplementary=None if clock_only else ProfitMaxBids(100))
    result = simulate(mechanism, sats.load(domain, 101), seed=0)
    return result.instance.market, result.auction.reports.bids()


def plain_winners(market, bids):
    owners = bids.bidders == np.arange(market.n_bidders)[:, None]
    matrix = sparse.csr_array(np.vstack([bids.bundles.T, owners]))
    limits = np.append(market.capacities, np.ones(market.n_bidders))
    gains = bids.values * 1e3 / bids.values.max()
    return bids[maximise(Program(gains, matrix, row_upper=limits, upper=1, integer=True)).x == 1]


def plain_vcg_revenue(market, bids):
    won = plain_winners(market, bids)
    without = [plain_winners(market, bids[bids.bidders != i]).values.sum() for i in won.bidders]
    return (without - (won.values.sum() - won.values)).sum()


def test_vcg(benchmark, case):
    benchmark.pedantic(settle, auction(case), rounds=3, warmup_rounds=1)


def test_vcg_nearest(benchmark, case):
    benchmark.pedantic(settle, (*auction(case), vcg_nearest), rounds=1, warmup_rounds=1)


def test_vcg_baseline(benchmark, case):
    revenue = benchmark.pedantic(plain_vcg_revenue, auction(case))
    assert revenue == pytest.approx(settle(*auction(case)).revenue)
