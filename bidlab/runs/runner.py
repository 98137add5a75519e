"""Do the runs of a plan that a store lacks, and store each as it finishes."""

from collections import deque
from collections.abc import Callable, Iterator
from contextlib import closing
from itertools import chain
from typing import Any

from bidlab.runs import pools
from bidlab.runs.plan import Plan
from bidlab.runs.runs import Run
from bidlab.runs.store import Store

MAX_JOBS = 1_024


def execute(
    plan: Plan,
    store: Store | None = None,
    *,
    jobs: int = 1,
    scheduler: Any = None,
    options: pools.Options | None = None,
    progress: Callable[[bool], object] = lambda stored: None,
) -> pools.Runs:
    """Yield every run of the plan, seed by seed, so that an unfinished sweep can be paired.

    Parameters
    ----------
    jobs
        Local processes; -1 for one on each core.
    scheduler
        A Dask scheduler's address, a cluster or a client.
    options
        Keywords of the experiment's `run` that never change a result, such as `threads`.
    progress
        Called as each run finishes, with whether it came from the store.

    Examples
    --------
    >>> from bidlab.runs.plan import make_plan
    >>> plan = make_plan("auction", [{"domain": "srvm", "mechanism": "cca"}], seeds=[3, 1])
    >>> [run.record["seed"] for run in execute(plan)]
    [3, 1]
    """
    pool = _choose_pool(jobs, scheduler, len(plan))
    if store is not None:
        for variant in plan.variants:
            store.open(variant.identity, variant.name)

    # A run is held only until those before it have been yielded; a stored one is read again then.
    waiting: deque[tuple[pools.Task, bool]] = deque()
    early: dict[tuple[str, int], Run] = {}

    def missing() -> Iterator[pools.Task]:
        for seed in plan.seeds:
            for variant in plan.variants:
                stored = store is not None and store.has(variant.identity, seed)
                waiting.append(((variant, seed), stored))
                if stored:
                    progress(True)
                else:
                    yield variant, seed

    def due() -> Iterator[Run]:
        while waiting:
            (variant, seed), stored = waiting[0]
            if store is not None and stored:
                yield store.read(variant.identity, seed)
            elif (variant.identity.key, seed) in early:
                yield early.pop((variant.identity.key, seed))
            else:
                return
            waiting.popleft()

    tasks = missing()
    first = next(tasks, None)
    yield from due()
    if first is None:
        return  # without starting workers or calling on a cluster
    with closing(pool(chain([first], tasks), options or {})) as runs:
        for run in runs:
            if store is not None:
                store.save(run)
            early[run.identity.key, run.seed] = run
            progress(False)
            yield from due()
    yield from due()


def _choose_pool(
    jobs: int, scheduler: Any, runs: int
) -> Callable[[Iterator[pools.Task], pools.Options], pools.Runs]:
    if not isinstance(jobs, int) or not (1 <= jobs <= MAX_JOBS or jobs == -1):
        raise ValueError(f"jobs must be from 1 to {MAX_JOBS:,}, or -1 for all cores; got {jobs}")
    if scheduler is not None:
        if jobs != 1:
            raise ValueError("give jobs for local cores or a scheduler for a cluster, not both")
        return lambda tasks, options: pools.on_cluster(tasks, options, scheduler)
    if jobs == -1:
        from joblib import cpu_count

        jobs = cpu_count()
    if (jobs := min(jobs, runs)) == 1:
        return pools.in_process
    return lambda tasks, options: pools.on_cores(tasks, options, jobs)
