"""Runs in other processes: on local cores, or on a Dask cluster.

Each pool draws tasks only a little ahead of its workers, and yields runs as they finish.
"""

import itertools
import logging
import os
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Future
from contextlib import ExitStack
from queue import Empty, SimpleQueue
from typing import Any

from _bidlab.extras import import_extra
from _bidlab.notice import NOTICE
from bidlab.runs import worker
from bidlab.runs.records import Run
from bidlab.runs.variant import Variant

Task = tuple[Variant, int]  # and a seed
Runs = Generator[Run, None, None]
Attempt = Generator[Run, None, list[Task]]  # which returns the tasks that a death cut off

_CLUSTER_BACKLOG = 1_000  # tasks that wait for workers yet to join
_PATIENCE = 1.0  # seconds between two looks at whether any worker is left
_THREAD_LIMITS = "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"


def on_cores(jobs: int, tasks: Iterator[Task]) -> Runs:
    """Run the tasks in joblib's worker processes."""
    from joblib.externals import loky  # joblib.Parallel would not say which tasks a death cut off

    context = loky.backend.get_context()
    lock, (lifeline, held) = context.Lock(), context.Pipe(duplex=False)
    if NOTICE.lock.locked():
        lock.acquire()

    def attempt(tasks: Iterator[Task]) -> Attempt:
        env = {name: os.environ.get(name, "1") for name in _THREAD_LIMITS}
        pool = loky.ProcessPoolExecutor(
            jobs, initializer=worker.prepare, initargs=(lifeline, lock), env=env
        )

        def submit(variant: Variant, seed: int) -> Future[Run]:
            try:
                with worker.spawning():
                    return pool.submit(variant.run, seed)
            except BrokenExecutor as error:
                (refused := Future[Run]()).set_exception(error)
                return refused

        try:
            return (yield from _until_a_death(tasks, submit, 2 * jobs, BrokenExecutor))
        finally:
            pool.shutdown(kill_workers=True)

    with lifeline, held:
        yield from _isolating(attempt, tasks)


def on_cluster(scheduler: Any, tasks: Iterator[Task]) -> Runs:
    """Run the tasks on Dask, which hands a lost worker's tasks to the others."""
    distributed, idle = import_extra("distributed", "cluster"), False
    if isinstance(scheduler, str):
        try:  # a client that is given a malformed address hangs on its way out
            distributed.comm.get_address_host_port(scheduler)
        except ValueError:
            raise ValueError(f"write the scheduler like tcp://HOST:8786, not {scheduler}") from None

    def count_threads() -> int:
        nonlocal idle
        if not (threads := sum(client.nthreads().values())) and not idle:
            logging.getLogger("bidlab").warning("bidlab: the scheduler has no workers; waiting")
        idle = not threads
        return threads

    def attempt(tasks: Iterator[Task]) -> Attempt:
        shipped: dict[Variant, Any] = {}

        def submit(variant: Variant, seed: int) -> Any:
            if variant not in shipped:  # as a task, since scattered data would die with its worker
                shipped[variant] = client.submit(_same, variant, pure=False)
            return client.submit(Variant.run, shipped[variant], seed, pure=False)

        ahead, death = 2 * count_threads() + _CLUSTER_BACKLOG, distributed.KilledWorker
        try:
            return (yield from _until_a_death(tasks, submit, ahead, death, count_threads))
        finally:
            if client is scheduler:  # a client of our own takes its tasks along when it closes
                client.cancel(list(shipped.values()))

    with ExitStack() as stack:
        if not isinstance(client := scheduler, distributed.Client):
            client = stack.enter_context(distributed.Client(scheduler, set_as_default=False))
        yield from _isolating(attempt, tasks)


def _isolating(attempt: Callable[[Iterator[Task]], Attempt], tasks: Iterator[Task]) -> Runs:
    """Blame a worker's death, which ends all its runs, only on one that also kills on its own."""
    while suspects := (yield from attempt(tasks)):
        for variant, seed in suspects:
            if (yield from attempt(iter([(variant, seed)]))):
                death = ChildProcessError("the worker died, perhaps for lack of memory")
                yield variant.failure(seed, death)


def _until_a_death(
    tasks: Iterator[Task],
    submit: Callable[[Variant, int], Any],
    ahead: int,
    death: type[Exception],
    waiting: Callable[[], object] = lambda: None,
) -> Attempt:
    """Keep `ahead` tasks under way, and draw no more once one has ended in `death`."""
    done: SimpleQueue[Any] = SimpleQueue()
    under_way, lost = dict[Any, Task](), list[Task]()
    while True:
        for task in itertools.islice(tasks, 0 if lost else ahead - len(under_way)):
            under_way[future := submit(*task)] = task
            future.add_done_callback(done.put)
        if not under_way:
            return lost
        try:
            task = under_way.pop(future := done.get(timeout=_PATIENCE))
            yield future.result()
        except Empty:
            waiting()
        except death:
            lost.append(task)
        except CancelledError:
            raise ConnectionError("the Dask scheduler is gone, or cancelled the sweep") from None


def _same(variant: Variant) -> Variant:
    return variant
