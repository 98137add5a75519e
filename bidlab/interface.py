"""Sweeps and their results, from Python."""

import warnings
from collections.abc import Mapping
from typing import Any

import pandas as pd

from _bidlab.storage import PathLike
from bidlab.reports.frames import runs_frame
from bidlab.reports.results import gather, read_results, scalars
from bidlab.runs.plan import make_plan
from bidlab.runs.records import RunRecord
from bidlab.runs.runner import execute
from bidlab.runs.seeds import Seeds
from bidlab.runs.store import Store


def sweep(
    experiment: str,
    /,
    *compare: Mapping[str, Any],
    seeds: Seeds | None = None,
    out: PathLike | None = None,
    jobs: int = 1,
    scheduler: Any = None,
    lists: bool = False,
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
        A number, a list or range, or text like "101-150". The default is the command's.
    out
        A folder that stores each run as it finishes. Runs that it has are not done again.
    jobs, scheduler
        Processes on this machine, -1 for all cores; or a Dask address, cluster or client.
    lists
        Also return the lists in each record, such as the utilities.
    **settings
        The command's flags. A list stands for each of its values. Wherever a flag takes a name,
        an object of your own will do.

    Examples
    --------
    >>> runs = sweep("auction", domain="gsvm", mechanism="cca", increment=[0.1, 0.2], seeds="1-3")
    >>> runs.groupby("setting").size().to_dict()
    {'CCA, increment 0.1': 3, 'CCA, increment 0.2': 3}
    """
    plan = make_plan(experiment, [{**settings, **each} for each in compare or [{}]], seeds)
    runs = execute(plan, None if out is None else Store(out), jobs=jobs, scheduler=scheduler)
    frame = runs_frame(gather(runs, plan.name, None if lists else scalars))
    if len(errors := frame["error"].dropna()):
        warnings.warn(f"{len(errors)} of {len(frame)} runs failed: {errors.iloc[0]}", stacklevel=2)
    return frame


def load(folder: PathLike) -> pd.DataFrame:
    """Return a row for each run in a folder: its labels, seed, settings and numbers."""
    return runs_frame(read_results(folder, scalars))


def load_records(folder: PathLike) -> list[RunRecord]:
    """Return the whole record of each finished run in a folder, as the plot functions take them."""
    return [record for results in read_results(folder) for record in results.records()]
