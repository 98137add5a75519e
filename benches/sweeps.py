"""The sweep runner's cost: ``python -m benches.sweeps overhead``, ``memory`` or ``jobs``."""

import resource
import sys
import time
from tempfile import TemporaryDirectory

from bidlab.auction.run import Settings, run
from bidlab.runs.plan import make_plan
from bidlab.runs.runner import execute
from bidlab.runs.store import Store

CCA = {"domain": "gsvm", "mechanism": "cca"}


def overhead(store):
    """CPU time of 1,000 stored runs beside bare calls, taken in turns so that load hits both."""
    settings, bare = Settings(**CCA), 0.0
    run(settings, 0)
    began = time.process_time()
    for each in execute(make_plan("auction", [CCA], range(1, 1001)), store):
        before = time.process_time()
        run(settings, each.seed)
        bare += time.process_time() - before
    swept = time.process_time() - began - bare
    print(f"bare {bare:.2f} s, swept {swept:.2f} s, overhead {swept / bare - 1:.1%}")


def memory(store):
    """Peak memory along a sweep of very short auctions."""
    plan = make_plan("auction", [CCA | {"domain": "srvm", "clock_rounds": 1}], range(1, 5001))
    for each in execute(plan, store):
        if each.seed in (100, 1000, 5000):
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
            print(f"{peak:.1f} MiB after {each.seed} runs")


def jobs(store):
    """Wall time of one job and of two, starting the workers included. Needs two idle cores."""
    run(Settings(**CCA), 0)
    seconds = {}
    for count in (1, 2):
        began = time.perf_counter()
        plan = make_plan("auction", [CCA], range(1, 701))
        for _ in execute(plan, Store(store.folder / str(count)), jobs=count):
            pass
        seconds[count] = time.perf_counter() - began
    print(
        f"one job {seconds[1]:.1f} s, two {seconds[2]:.1f} s: {seconds[1] / seconds[2]:.2f} times"
    )


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        {"overhead": overhead, "memory": memory, "jobs": jobs}[sys.argv[1]](Store(folder))
