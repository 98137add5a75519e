from concurrent.futures import ThreadPoolExecutor

import highspy
import pytest

from auctions.highs import InfeasibleError, Program, SolverError, maximise


def own_solve(threads):
    highs = highspy.Highs()
    highs.silent()
    highs.setOptionValue("threads", threads)
    highs.addVariable(lb=0, ub=3, obj=-1)
    assert highs.run() == highspy.HighsStatus.kOk
    return -highs.getObjectiveValue()


@pytest.mark.parametrize("integer", [False, True])
@pytest.mark.parametrize("ours_first", [False, True])
def test_a_users_own_solves_may_have_other_thread_counts(integer, ours_first):
    def ours():
        return maximise(Program([1], [[1]], row_upper=3, integer=integer)).bound

    def both():
        return [ours() if ours_first else 3, own_solve(threads=2), ours(), own_solve(threads=2)]

    with ThreadPoolExecutor(1) as fresh:  # HiGHS remembers the count for each calling thread
        assert fresh.submit(both).result() == [3, 3, 3, 3]


@pytest.mark.parametrize(
    ("program", "options", "error", "message"),
    [
        (Program([1], [[1]], row_upper=-1), {}, InfeasibleError, "infeasible"),
        (Program([1], [[1]]), {}, SolverError, "nbounded"),
        (Program([1], [[1e20]], row_upper=1), {}, SolverError, "refused the program"),
        (Program([1], [[1]], row_upper=1), {"speed": 3}, SolverError, "refused the option speed"),
    ],
)
def test_failures_are_raised(program, options, error, message):
    with pytest.raises(error, match=message):
        maximise(program, **options)


def test_a_failed_run_is_raised(monkeypatch):
    monkeypatch.setattr(highspy.Highs, "run", lambda _: highspy.HighsStatus.kError)
    with pytest.raises(SolverError, match="HiGHS failed"):
        maximise(Program([1], [[1]], row_upper=1))
