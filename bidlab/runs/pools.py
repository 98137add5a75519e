"""Where runs happen: in this process, on local cores, or on a Dask cluster.

Each pool draws tasks only a little ahead of its workers, and yields runs as they finish.
"""

import itertools
import logging
import os
from collections.abc import Callable, Generator, Iterator, Mapping
from concurrent.futures import BrokenExecutor, CancelledError, Future
from contextlib import ExitStack
from queue import SimpleQueue
from typing import Any

from _bidlab.extras import import_extra
from _bidlab.notice import NOTICE
from bidlab.runs import worker
from bidlab.runs.plan import Variant
from bidlab.runs.runs import Run

Task = tuple[Variant, int]  # and a seed
Options = Mapping[str, Any]  # keywords of the experiment's `run` that never change a result
Runs = Generator[Run, None, None]

_CLUSTER_BACKLOG = 1_000  # tasks that wait for workers yet to join
_THREAD_LIMITS = "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"


def in_process(tasks: Iterator[Task], options: Options) -> Runs:
    """Run the tasks one by one."""
    for variant, seed in tasks:
        yield variant.run(seed, options)


def on_cores(tasks: Iterator[Task], options: Options, jobs: int) -> Runs:
    """Run the tasks in joblib's worker processes. A run that kills its worker fails alone."""
    while suspects := (yield from _until_a_death(tasks, options, jobs)):
        # A death ends all runs under way. The cause is the one that also dies on its own.
        for variant, seed in suspects:
            if (yield from _until_a_death(iter([(variant, seed)]), options, 1)):
                death = ChildProcessError("the worker died, perhaps for lack of memory")
                yield variant.failure(seed, death)


def _until_a_death(
    tasks: Iterator[Task], options: Options, jobs: int
) -> Generator[Run, None, list[Task]]:
    """Yield runs until the tasks end or a worker dies. Return the tasks that its death cut off."""
    from joblib.externals import loky  # joblib.Parallel would not say which tasks those are

    lock = loky.backend.get_context().Lock()
    if NOTICE.lock.locked():
        lock.acquire()
    pool = loky.ProcessPoolExecutor(
        jobs,
        initializer=worker.prepare,
        initargs=(os.getpid(), lock),
        env={name: os.environ.get(name, "1") for name in _THREAD_LIMITS},
    )
    lost: list[Task] = []

    def submit(variant: Variant, seed: int) -> Future[Run]:
        try:
            with worker.spawning():
                return pool.submit(variant.run, seed, options)
        except BrokenExecutor as error:
            (refused := Future[Run]()).set_exception(error)
            return refused

    try:
        while_alive = iter(lambda: None if lost else next(tasks, None), None)
        for task, future in _completed(while_alive, submit, ahead=2 * jobs):
            if isinstance(future.exception(), BrokenExecutor):
                lost.append(task)
            else:
                yield _outcome(task, future)
    finally:
        pool.shutdown(kill_workers=True)
    return lost


def on_cluster(tasks: Iterator[Task], options: Options, scheduler: Any) -> Runs:
    """Run the tasks on Dask, which hands a lost worker's tasks to the others."""
    distributed = import_extra("distributed", "cluster")
    if isinstance(scheduler, str):
        try:  # a client that is given a malformed address hangs on its way out
            distributed.comm.get_address_host_port(scheduler)
        except ValueError:
            raise ValueError(
                f"write the scheduler like tcp://HOST:8786, not {scheduler!r}"
            ) from None
    shipped: dict[Variant, Any] = {}

    def submit(variant: Variant, seed: int) -> Any:
        if variant not in shipped:  # as a task, since scattered data would die with its worker
            shipped[variant] = client.submit(_same, variant, pure=False)
        return client.submit(Variant.run, shipped[variant], seed, options, pure=False)

    with ExitStack() as stack:
        if isinstance(client := scheduler, distributed.Client):
            stack.callback(lambda: client.cancel(list(shipped.values())))  # and all that needs them
        else:
            client = stack.enter_context(distributed.Client(scheduler, set_as_default=False))
        if not (threads := sum(client.nthreads().values())):
            logging.getLogger("bidlab").warning("bidlab: waiting for workers to join the scheduler")
        for task, future in _completed(tasks, submit, ahead=2 * threads + _CLUSTER_BACKLOG):
            yield _outcome(task, future)


def _completed(
    tasks: Iterator[Task], submit: Callable[[Variant, int], Any], ahead: int
) -> Iterator[tuple[Task, Any]]:
    """Yield tasks with their finished futures, keeping at most `ahead` under way."""
    done: SimpleQueue[Any] = SimpleQueue()
    under_way: dict[Any, Task] = {}
    while True:
        for task in itertools.islice(tasks, ahead - len(under_way)):
            under_way[future := submit(*task)] = task
            future.add_done_callback(done.put)
        if not under_way:
            return
        future = done.get()
        yield under_way.pop(future), future


def _outcome(task: Task, future: Any) -> Run:
    try:
        return future.result()
    except CancelledError:
        raise ConnectionError("the Dask scheduler is gone, or has cancelled the sweep") from None
    except Exception as error:  # such as a run that killed one Dask worker after another
        return task[0].failure(task[1], error)


def _same(variant: Variant) -> Variant:
    return variant
