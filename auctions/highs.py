"""The one adapter to HiGHS, for linear and mixed-integer programs."""

from collections import deque
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass
from threading import Event
from typing import Any

import highspy
import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

Vector = NDArray[np.float64]
_Status = highspy.HighsModelStatus
_GLANCE = 0.1  # seconds between two looks at a running solve


class SolverError(RuntimeError):
    """HiGHS ended without a usable answer."""


class InfeasibleError(SolverError):
    """The program has no solution."""


class TimeLimitError(SolverError):
    """The time ran out before any solution was found."""


@dataclass(frozen=True, eq=False)
class Program:
    """Maximise ``gains.x`` with ``row_lower <= matrix @ x <= row_upper``.

    Bounds and `integer` are broadcast. HiGHS' tolerances are absolute, about 1e-7, so callers
    scale the largest gain to between 1e3 and 1e6, above which HiGHS warns of excessive costs.
    """

    gains: ArrayLike
    matrix: Any  # dense or scipy.sparse
    row_lower: ArrayLike = -np.inf
    row_upper: ArrayLike = np.inf
    lower: ArrayLike = 0.0
    upper: ArrayLike = np.inf
    integer: ArrayLike = False


@dataclass(frozen=True, eq=False)
class Solution:
    """The best point found, with its integer variables rounded."""

    x: Vector
    bound: float  # no point has a higher objective
    optimal: bool  # within the gap that was asked for; False if the time ran out
    row_duals: Vector  # of a continuous program: the gain from relaxing each row by one


def maximise(
    program: Program,
    *,
    gap: float = 0.0,
    time_limit: float = np.inf,
    start: Vector | None = None,
    **options: bool | int | float | str,
) -> Solution:
    """Solve `program` to the relative `gap` on one thread. `options` are HiGHS' own.

    Examples
    --------
    >>> maximise(Program([3, 2, 2], [[2, 1, 1]], row_upper=2, upper=1, integer=True)).x
    array([0., 1., 1.])
    """
    *_, solution = watch(
        program, gap=gap, time_limit=time_limit, start=start, interim=False, **options
    )
    assert solution is not None
    return solution


def watch(
    program: Program,
    *,
    gap: float = 0.0,
    time_limit: float = np.inf,
    start: Vector | None = None,
    interim: bool = True,
    **options: Any,
) -> Iterator[Solution | None]:
    """Yield the `interim` solution, or None, ten times a second; then what `maximise` returns.

    HiGHS stops when the iterator is dropped. It runs in a thread of its own, for two reasons. It
    fixes its number of threads at each calling thread's first solve and refuses another number
    later, so a user's own solves must not share a thread with ours. And Ctrl-C reaches only a main
    thread that is in Python.
    """
    highs = highspy.Highs()
    exact = {"mip_rel_gap": gap, "mip_abs_gap": 0.0, "time_limit": float(time_limit)}
    for name, value in ({"output_flag": False, "threads": 1} | exact | options).items():
        _check(highs.setOptionValue(name, value), f"option {name}={value!r}")
    integer = _load(highs, program)
    if start is not None:
        _check(highs.setSolution(start.size, np.arange(start.size, dtype=np.int32), start), "start")
    stop, points, bounds = Event(), deque[Vector](maxlen=1), deque([np.inf], maxlen=1)

    def check_in(event: Any) -> None:
        bounds.append(-event.data_out.mip_dual_bound)
        event.interrupt(stop.is_set())

    highs.cbMipInterrupt.subscribe(check_in)
    if interim:
        highs.cbSimplexInterrupt.subscribe(lambda event: event.interrupt(stop.is_set()))
        highs.cbMipImprovingSolution.subscribe(
            lambda event: points.append(np.array(event.data_out.mip_solution))
        )
    with ThreadPoolExecutor(1) as pool:
        try:
            run = pool.submit(highs.run)
            while not wait([run], _GLANCE).done:
                if interim:
                    yield Solution(points[0], bounds[0], False, np.empty(0)) if points else None
        finally:
            stop.set()
    if run.result() == highspy.HighsStatus.kError:
        raise SolverError(f"HiGHS failed: {highs.modelStatusToString(highs.getModelStatus())}")
    yield _solution(highs, integer)


def _solution(highs: Any, integer: NDArray[np.bool_]) -> Solution:
    status, info = highs.getModelStatus(), highs.getInfo()
    if status == _Status.kInfeasible:
        raise InfeasibleError("the program is infeasible")
    found = info.primal_solution_status == highspy.kSolutionStatusFeasible
    if not (status == _Status.kOptimal or (status == _Status.kTimeLimit and found)):
        error = TimeLimitError if status == _Status.kTimeLimit else SolverError
        raise error(f"HiGHS found no solution: {highs.modelStatusToString(status)}")
    solution = highs.getSolution()
    if not (solution.value_valid and (integer.any() or solution.dual_valid)):
        raise SolverError("HiGHS reported a solution, but holds none")
    x = np.array(solution.col_value)
    x[integer] = np.round(x[integer]) + 0.0  # the sum turns -0.0 into 0.0
    optimal = status == _Status.kOptimal
    continuous_bound = -info.objective_function_value if optimal else np.inf
    bound = -info.mip_dual_bound if integer.any() else continuous_bound
    return Solution(x, bound, optimal, -np.array(solution.row_dual))


def _load(highs: Any, program: Program) -> NDArray[np.bool_]:
    """Hand the program over as a minimisation, and return its mask of integer variables."""
    matrix = sparse.csc_array(program.matrix, dtype=np.float64)
    rows, columns = matrix.shape
    integer = np.full(columns, program.integer, dtype=bool)
    status = highs.passModel(
        columns,
        rows,
        matrix.nnz,
        int(highspy.MatrixFormat.kColwise),
        int(highspy.ObjSense.kMinimize),
        0.0,
        -np.full(columns, program.gains, dtype=np.float64),
        np.full(columns, program.lower, dtype=np.float64),
        np.full(columns, program.upper, dtype=np.float64),
        np.full(rows, program.row_lower, dtype=np.float64),
        np.full(rows, program.row_upper, dtype=np.float64),
        matrix.indptr.astype(np.int32),
        matrix.indices.astype(np.int32),
        matrix.data,
        integer.astype(np.int32),
    )
    _check(status, "program")
    return integer


def _check(status: Any, what: str) -> None:
    if status == highspy.HighsStatus.kError:
        raise SolverError(f"HiGHS refused the {what}")
