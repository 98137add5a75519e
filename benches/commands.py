"""The jobs that users wait for, each in a process of its own, so that start-up counts."""

import os
import re
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import cyclopts
import numpy as np

from benches.output import table

HERE, RNG = Path(__file__).parents[1], np.random.default_rng(0)
FILES = {  # the header, and row n
    "values": ("auction,value", lambda n: f"{n // 3},{RNG.lognormal(3):.2f}"),
    "offers": ("price,sold", lambda n: f"{10 + n % 3},{RNG.integers(2)}"),
    "bids": ("bidder,bundle,value", lambda n: f"b{n // 3},g{n % 97}+h{n % 89},{RNG.random():.4f}"),
}
JOBS = {  # a command, and its sizes N
    "--help": [0],
    "auction --help": [0],
    "auction srvm --mechanism cca --seeds 1-N": [1, 200],
    "auction mrvm --value-rounds N": [2, 60],
    "solve bids-N.csv": [30, 1500],
    "price values-N.csv": [1000, 10**6],
    "price values-N.csv --group auction": [1000, 30_000],
    "price offers-N.csv": [1000, 10**6],
    "regret --rounds N": [1000, 100_000],
    f"report {HERE}/tests/stored/0.2.0/runs --out .": [0],
}


def timed(line, checkouts, repeats):
    """Return the least CPU time of a command in each checkout. They take turns."""
    spent = np.zeros((repeats, len(checkouts)))
    with TemporaryDirectory() as folder:
        for kind, size in re.findall(r"(\w+)-(\d+)\.csv", line):
            rows = FILES[kind][0], *map(FILES[kind][1], range(int(size)))
            Path(folder, f"{kind}-{size}.csv").write_text("\n".join(rows))
        for repeat, each in np.ndindex(spent.shape):
            env, began = os.environ | {"PYTHONPATH": str(checkouts[each])}, sum(os.times()[2:4])
            command = sys.executable, "-m", "bidlab", *line.split()
            subprocess.run(command, check=True, capture_output=True, cwd=folder, env=env)
            spent[repeat, each] = sum(os.times()[2:4]) - began
    return spent.min(axis=0)


def main(only: str = "", /, *, baseline: Path | None = None, repeats: int = 2):
    """Time the commands that match `only`, here and in the checkout `baseline`."""
    checkouts = [HERE] if baseline is None else [HERE, baseline.resolve()]
    lines = [re.sub(r"\bN\b", str(size), job) for job in JOBS for size in JOBS[job]]
    times = ((it, timed(it, checkouts, repeats)) for it in lines if re.search(only, it))
    rows = ([line, f"{spent[0]:.2f}", f"{spent[0] / spent[-1]:.2f}"] for line, spent in times)
    table("CPU time", ["bidlab", "seconds", "over the baseline's"], rows)


if __name__ == "__main__":
    cyclopts.run(main)
