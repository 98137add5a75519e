"""The cache of kernels is never stale, and kernels also run as Python."""

import importlib
import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from numba.core import caching

from _bidlab import jit

CALLEE = "from _bidlab.jit import kernel\n@kernel(inline=True)\ndef number():\n    return {}\n"
CALLER = """from _bidlab.jit import kernel
from jit_callee import number
@kernel()
def twice():
    return 2 * number()
"""


@pytest.fixture
def fresh(tmp_path, monkeypatch):
    """Write the callee with a fixed modification time, and import its caller as a new run would."""
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)  # Python's own cache trusts those times
    (tmp_path / "jit_caller.py").write_text(CALLER)

    def load(number):
        (tmp_path / "jit_callee.py").write_text(CALLEE.format(number))
        os.utime(tmp_path / "jit_callee.py", (1, 1))
        for name in ("jit_caller", "jit_callee"):
            sys.modules.pop(name, None)
        importlib.invalidate_caches()
        jit._digest.cache_clear()
        return importlib.import_module("jit_caller").twice

    return load


def test_an_edited_callee_is_recompiled_and_an_unchanged_one_is_not(fresh):
    for number, hits in [(1, 0), (1, 1), (2, 0), (2, 1)]:
        twice = fresh(number)
        assert twice() == 2 * number
        assert twice.stats.cache_hits.total() == hits


def test_a_numba_that_keeps_its_stamp_elsewhere_caches_nothing(fresh, monkeypatch, tmp_path):
    monkeypatch.setattr(caching.IndexDataCacheFile, "__init__", lambda *_, **__: None)
    assert [fresh(number)() for number in (1, 2)] == [2, 4]
    assert not list(tmp_path.rglob("*.nbi"))


PROGRAM = """
import numpy as np
from auctions import MLCCA, Increment, Market, NextPrice, sats, simulate
from auctions.values import AdditiveBidder, make_instance
from multiscale import AnytimeProd, BanditMSMW, PostedPricer

market = Market([2, 1], ["a", "b"])
instance = make_instance([AdditiveBidder(market, "a", [3, 5]), AdditiveBidder(market, "b", [4, 2])])
mechanism = MLCCA(Increment(1.0), NextPrice(steps=2), clock_rounds=2, ml_rounds=1)
figures = [
    *simulate(mechanism, instance, seed=0).prices[-1],
    sats.load("lsvm", 1).bidders[0].value(np.arange(18) % 2),
    AnytimeProd([1, 10], signed=True).run([[1, -3], [0, 9]] * 5).sum(),
    BanditMSMW([1, 10], horizon=9, seed=0).run([[1, 3]] * 9).sum(),
    PostedPricer(1, 100, seed=0).run([20] * 30).revenue,
]
"""


def test_kernels_give_the_same_figures_as_python():
    report = "import json; print(json.dumps([float(each) for each in figures]))"
    command = [sys.executable, "-W", "error", "-c", PROGRAM + report]
    environment = {**os.environ, "NUMBA_DISABLE_JIT": "1"}
    printed = subprocess.check_output(command, env=environment, cwd=Path(__file__).parents[1])
    exec(PROGRAM, compiled := {})
    np.testing.assert_allclose(json.loads(printed), compiled["figures"], rtol=1e-3)
