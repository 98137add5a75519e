"""Do the runs of a plan that a store lacks, and store each as it finishes."""

from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from itertools import tee
from typing import Any

from bidlab.runs import pools
from bidlab.runs.plan import Plan
from bidlab.runs.records import Run
from bidlab.runs.store import Store

MAX_JOBS = 1_024


def execute(
    plan: Plan,
    store: Store | None = None,
    jobs: int = 1,
    scheduler: Any = None,
    finished: Callable[[bool], object] = lambda stored: None,
    **offered: Any,
) -> pools.Runs:
    """Yield every run of the plan, seed by seed, so that an unfinished sweep can be paired.

    `finished` is told of each run whether it came from the store. The `offered` keywords go to
    runs in this process that take them.
    """
    pool = _choose_pool(jobs, scheduler, len(plan), offered)
    for variant in plan.variants.values() if store else ():
        store.open(variant.identity, variant.name)  # type: ignore[union-attr]
    tasks = ((variant, seed) for seed in plan.seeds for variant in plan.variants.values())
    due, ahead = tee((v, seed, store and store.has(v.identity, seed)) for v, seed in tasks)
    early: dict[tuple[str, int], Run] = {}  # runs that wait for those before them
    # Being a generator, the pool starts no worker unless a run is missing.
    with closing(pool((variant, seed) for variant, seed, stored in ahead if not stored)) as fresh:
        for variant, seed, stored in due:
            if store and stored:
                finished(True)
                early[variant.identity.key, seed] = store.read(variant.identity, seed)
            while (variant.identity.key, seed) not in early:
                run = next(fresh)
                if store:
                    store.save(run)
                finished(False)
                early[run.identity.key, run.seed] = run
            yield early.pop((variant.identity.key, seed))


def _choose_pool(
    jobs: int, scheduler: Any, runs: int, offered: dict[str, Any]
) -> Callable[[Iterator[pools.Task]], pools.Runs]:
    if not isinstance(jobs, int) or not (1 <= jobs <= MAX_JOBS or jobs == -1):
        raise ValueError(f"jobs must be from 1 to {MAX_JOBS:,}, or -1 for all cores; got {jobs}")
    if scheduler is not None:
        if jobs != 1:
            raise ValueError("give jobs for local cores or a scheduler for a cluster, not both")
        return partial(pools.on_cluster, scheduler)
    if jobs == -1:
        from joblib import cpu_count

        jobs = cpu_count()
    if (jobs := min(jobs, runs)) == 1:
        return lambda tasks: (variant.run(seed, **offered) for variant, seed in tasks)
    return partial(pools.on_cores, jobs)
