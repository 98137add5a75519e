"""The entry point of the `bidlab` command."""

import atexit
import gc
import sys
import warnings
from collections.abc import Sequence

from cyclopts import App, CycloptsError, Parameter

from bidlab.auction.command import auction
from bidlab.commands.report import report
from bidlab.commands.sweep import sweep
from bidlab.price.command import price
from bidlab.regret.command import regret
from bidlab.runs.worker import insisting_on_ctrl_c
from bidlab.solve.command import solve

app = App(
    name="bidlab",
    help="Multi-scale online pricing and ML-powered combinatorial auctions.",
    default_parameter=Parameter(negative=()),
)
app.command(auction)
app.command(price)
app.command(regret)
app.command(report)
app.command(solve)
app.command(sweep)


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status: 1 if work failed, 2 if the input was bad.

    Either gets one line on standard error.
    """
    # Or a short run spends a quarter of its time looking for garbage among numba's objects.
    gc.set_threshold(20_000, 50)
    atexit.register(gc.freeze)
    warnings.formatwarning = lambda message, *_, **__: f"bidlab: warning: {message}\n"
    try:
        command, bound, _ = app.parse_args(arguments, exit_on_error=False, print_error=False)
        with insisting_on_ctrl_c():
            return command(*bound.args, **bound.kwargs) or 0
    except (CycloptsError, ValueError, OSError, ModuleNotFoundError) as error:
        return _fail(_explain(error), status=2)
    except MemoryError:
        return _fail("the memory ran out", status=1)
    except RuntimeError as error:
        from auctions.highs import SolverError

        if not isinstance(error, SolverError):
            raise
        return _fail(f"the solver failed: {error}", status=1)
    except KeyboardInterrupt:
        return 130


def _explain(error: Exception) -> str:
    """Return an error's message, or name the flag whose value pydantic refused."""
    from pydantic import ValidationError

    from bidlab.refusals import first_refusal

    if not isinstance(error, ValidationError):
        return str(error)
    keys, problem = first_refusal(error)
    return f"--{str(keys[0]).replace('_', '-')}: {problem}" if keys else problem


def _fail(message: str, status: int) -> int:
    print("bidlab:", *message.split(), file=sys.stderr)
    return status
