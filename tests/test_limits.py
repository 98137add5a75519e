"""Each limit in docs/limits.md is refused by name, in a process that may map only 2 GB."""

import json
import os
import subprocess
import sys

import pytest

SETUP = """
import json, resource, sys
resource.setrlimit(resource.RLIMIT_AS, (2 * 10**9,) * 2)

from pathlib import Path
import numpy as np
import bidlab
from auctions import *
from auctions.values import *
from bidlab.files import *
from bidlab.price.run import Settings, run
from bridges import MultiScaleClock
from multiscale import *

def file(name, text="", size=None):
    Path(name).write_text(text)
    if size:
        with open(name, "r+b") as opened:
            opened.truncate(size)
    return name

def panel(capacities):
    layer = Layer(np.ones((1, len(capacities))), np.zeros(1), np.ones(1))
    return Panel(Market(capacities, 1), [Network.from_layers(capacities, [layer], [1])])

def cats(goods, lines, dummy=0):
    head = f"goods {goods}\\nbids {len(lines)}\\ndummy {dummy}\\n"
    return file("bids.cats", head + "".join(f"{n} 1 {x} #\\n" for n, x in enumerate(lines)))

def refusal(call):
    try:
        eval(call)
    except (ValueError, MemoryError) as error:
        return f"{type(error).__name__}: {error}"

print(json.dumps({call: refusal(call) for call in json.load(sys.stdin)}))
"""
LIMITS = {
    "Market([1], 10**12)": "1 to 100,000 bidders",
    "Market(range(1, 10**12), 1)": "1 to 100,000 items",
    "Market([1] * 10**5, 10**5)": "at most 50,000,000",
    "Market([10**12], 1)": "from 1 to 1,000,000",
    "Market([1], 1, reserves=1e31)": "between 0 and 1e+30",
    "MLHCA(MultiScaleClock()).start(Market([10**6] * 100, 2), 0)": "at most 100,000 units",
    "MLCA().start(Market([10**6], 2), 0)": "at most 100,000 units",
    "CCA(MultiScaleClock(), clock_rounds=10**9)": "to 1,000,000",
    "Recipe(neurons=10**6)": "to 2,048",
    "Recipe(depth=10**6)": "to 32",
    "ProfitMaxBids(10**9)": "to 100,000",
    "sats.load('mrvm', 1).bidders[0].best_bundles(0, 10**9)": "at most 100,000",
    "AdditiveBidder(Market([1] * 99, 1), '0', [1] * 99).best_bundles(0, 10**9)": "at most 100,000",
    "sats.load('gsvm', 1, bidders={'regional': 10**12})": "1 to 1,000 bidders",
    "Enumeration().demand(panel([1] * 60), np.ones(60), None)": "at most 1,048,576 bundles",
    "Enumeration().allocate(panel([10**4]), [0], {}, None)": "at most 4,096 bundles",
    "FunctionBidder(Market([10**6] * 9, 1), '0', sum).demand(1)": "more than 262,144",
    "FunctionBidder(Market([1] * 10**5, 1), '0', sum).demand(1)": "more than 500",
    "XorBidder(Market([1] * 10**5, 1), '0', [({0: 1}, 1)] * 10**5)": "at most 50,000,000",
    "MSMW(np.ones(10**7), eta=0.1)": "1 to 5,000,000",
    "MSMW(np.broadcast_to(1.0, 10**10), eta=0.1)": "1 to 5,000,000",
    "MSMW([1, 1e101], eta=0.1)": "1e-100 to 1e+100",
    "PostedPricer(1, 1e6, ratio=1 + 1e-8)": "at most 100,000 prices",
    "PostedPricer(prices=np.arange(1, 10**6))": "at most 100,000 prices",
    "MultiBuyerAuction(prices=np.arange(1, 10**5))": "at most 2,500,000",
    "MultiBuyerAuction(prices=np.arange(1, 12), experts='myerson', buyers=2)": "at most 2,500,000",
    "MultiBuyerAuction(1, 1e6, experts='myerson', buyers=10**5)": "at most 2,500,000",
    "read_table(file('a.csv', size=10**10))": "limit of 100 MB",
    "read_table(file('a.csv', 'a,b\\n' + '1,2\\n' * 11_000_000))": "limit of 20,000,000 cells",
    "read_table(file('a.csv', '1,' * 10**7))": "limit of 2,500,000 characters",
    "read_market(file('a.json', '[' + '1,' * 16 * 10**6 + '1]'))": "limit of 30 MB",
    "read_bids(cats(10**8, ['0']))": "1 to 100,000 goods",
    "read_bids(cats(10**5, ['0'] * 10**4))": "at most 50,000,000",
    "read_bids(cats(60, [f'{n} {60 + n} {61 + n}' for n in range(60)], 61))": "100,000 ways",
    "bidlab.sweep('auction', domain='gsvm', seeds=range(10**12))": "at most 1,000,000 seeds",
    "bidlab.sweep('auction', domain='gsvm', clock_rounds=range(10**12))": "at most 10,000",
    "bidlab.sweep('auction', domain='gsvm', jobs=10**6)": "1 to 1,024",
    "bidlab.sweep('regret', rounds=10**12)": "100000000",
    "bidlab.sweep('regret', adversary='revival', actions=10**9)": "100000",
    "run(Settings(file=Path(file('a.csv', 'g,value\\n' + '0,1\\n' * 10**4 + ''.join("
    "f'{n},1\\n' for n in range(10**5)))), group='g', experts='myerson'), 0)": "at most 50,000,000",
}


@pytest.fixture(scope="module")
def refusals(tmp_path_factory):
    ran = subprocess.run(
        [sys.executable, "-c", SETUP],
        input=json.dumps(list(LIMITS)),
        capture_output=True,
        text=True,
        cwd=tmp_path_factory.mktemp("limits"),
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},  # each thread maps a buffer
    )
    assert ran.returncode == 0, ran.stderr
    return json.loads(ran.stdout)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")
@pytest.mark.parametrize("call", LIMITS)
def test_a_limit_is_named(refusals, call):
    assert LIMITS[call] in (refusals[call] or "it was accepted")
