"""Sweeps and their results, from Python."""

import warnings
from collections.abc import Mapping
from typing import Any

import pandas as pd

from _bidlab.storage import PathLike
from bidlab.reports.frames import runs_frame, scalars
from bidlab.reports.results import gather, read_results
from bidlab.runs.plan import make_plan
from bidlab.runs.records import Record
from bidlab.runs.runner import execute
from bidlab.runs.runs import Experiment
from bidlab.runs.seeds import Seeds, list_seeds
from bidlab.runs.store import Store


def sweep(
    experiment: Experiment,
    /,
    *compare: Mapping[str, Any],
    seeds: Seeds = 1,
    out: PathLike | None = None,
    jobs: int = 1,
    scheduler: Any = None,
    **settings: Any,
) -> pd.DataFrame:
    """Run lists of settings times seeds, and return a row for each run, as `load` does.

    A run that fails has its cause in the column `error`, and a warning says so.

    Parameters
    ----------
    experiment
        "auction", "regret" or "price".
    *compare
        Settings that go together, each on top of `settings`, and with a `name` if you like.
    seeds
        A number, a list or range, or text like "101-150".
    out
        A folder that stores each run as it finishes. Runs that it has are not done again.
    jobs
        Processes on this machine; -1 for one on each core.
    scheduler
        A Dask scheduler's address, a cluster or a client.
    **settings
        The command's flags. A list stands for each of its values. An auction's mechanism, price
        rules, supplementary round and payment rule may be objects of your own, and a learner or
        a pricing algorithm may be a class or function that makes one from the ranges.

    Examples
    --------
    >>> runs = sweep("auction", domain="gsvm", mechanism="cca", increment=[0.1, 0.2], seeds="1-3")
    >>> runs.groupby("setting").size().to_dict()
    {'CCA, increment 0.1': 3, 'CCA, increment 0.2': 3}
    """
    grids = [{**settings, **each} for each in compare or [{}]]
    plan = make_plan(experiment, grids, list_seeds(seeds))
    runs = execute(plan, None if out is None else Store(out), jobs=jobs, scheduler=scheduler)
    names = {variant.identity.key: variant.name for variant in plan.variants}
    frame = runs_frame(gather(runs, lambda identity: names[identity.key], scalars))
    if len(errors := frame["error"].dropna()):
        warnings.warn(f"{len(errors)} of {len(frame)} runs failed: {errors.iloc[0]}", stacklevel=2)
    return frame


def load(folder: PathLike) -> pd.DataFrame:
    """Return a row for each run in a folder: its labels, seed, settings and numbers.

    Examples
    --------
    >>> _ = sweep("auction", domain="srvm", mechanism="cca", seeds=7, out="runs")
    >>> load("runs")[["problem", "setting", "seed"]].values.tolist()
    [['SRVM', 'CCA', 7]]
    """
    return runs_frame(read_results(folder, scalars))


def load_records(folder: PathLike) -> list[Record]:
    """Return the whole record of each finished run in a folder, as the plot functions take them.

    Examples
    --------
    >>> _ = sweep("auction", domain="srvm", mechanism="cca", out="runs")
    >>> [(each["setting"], each["items"]) for each in load_records("runs")]
    [('CCA', ['A', 'B', 'C'])]
    """
    return [record for results in read_results(folder) for record in results.records()]
