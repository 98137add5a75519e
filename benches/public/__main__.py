import contextlib
import re
import time
import warnings
from tempfile import TemporaryDirectory

import cyclopts

from benches.output import table
from benches.public import commands, learning, markets, mechanisms, pricing, results  # noqa: F401
from benches.public.jobs import JOBS


def seconds(job, size):
    """Return the least wall time of a few calls, each on a fresh input in an empty folder."""
    times, began = [], time.perf_counter()
    while len(times) < 5 and time.perf_counter() - began < 0.5:
        with TemporaryDirectory() as folder, contextlib.chdir(folder):
            call = job.prepare(size)
            start = time.perf_counter()
            call()
            times.append(time.perf_counter() - start)
    return min(times)


def row(job):
    small, large = job.sizes
    seconds(job, small)  # compiles
    fast, slow = seconds(job, small), seconds(job, large)
    growth = slow / large / (fast / small)
    cells = f"{small:,}", f"{1e3 * fast:,.2f}", f"{large:,}", f"{1e3 * slow:,.1f}", f"{growth:.2g}"
    return job.title, job.unit, *cells


def main(pattern: str = "", /):
    """Time the jobs whose titles match a regular expression.

    Growth is the large input's time for each unit over the small one's: 1 is linear.
    """
    warnings.simplefilter("ignore", RuntimeWarning)  # the smallest clocks miss the values
    chosen = (each for each in JOBS if re.search(pattern, each.title))
    table(
        "Public names", ["job", "size in", "small", "ms", "large", "ms", "growth"], map(row, chosen)
    )


if __name__ == "__main__":
    cyclopts.run(main)
