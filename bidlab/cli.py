"""The `bidlab` command. Each subcommand imports the heavy parts late, so that help is quick."""

import atexit
import gc
import io
import os
import sys
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

from cyclopts import App, CycloptsError, Parameter

from bidlab import catalogue
from bidlab.commands.flags import Running, command
from bidlab.runs.worker import insisting_on_ctrl_c
from bidlab.settings import SettingError
from bidlab.slots import Slot
from bidlab.solve.settings import Settings as SolveSettings

ONCE = Running()
app = App(
    name="bidlab",
    help="Multi-scale online pricing and ML-powered combinatorial auctions.",
    default_parameter=Parameter(negative=()),
    help_format="plaintext",  # importing a Markdown parser would take a quarter of the time
)


def _add_experiment(name: str) -> None:
    kind = catalogue.experiment(name, "settings").Settings

    def act(typed: dict[str, Any], *, running: Running = ONCE) -> int:
        from bidlab.commands.running import run_plan
        from bidlab.runs.plan import make_plan

        grid = ({} if running.json else kind.for_people) | (kind.for_plots if running.plot else {})
        return run_plan(make_plan(name, [grid | typed], running.seeds), running)

    app.command(command(kind, act), name=name)


def _solve(
    typed: dict[str, Any], *, json: Annotated[bool, Parameter(help="Print JSON.")] = False
) -> None:
    from bidlab.solve.run import present

    for key, values in typed.items():
        if len(values) > 1 and not SolveSettings.holds_list(key):
            raise SettingError(key, "solve takes one value")
        typed[key] = SolveSettings.check(
            key, values if SolveSettings.holds_list(key) else values[0]
        )
    present(SolveSettings(**typed), json)


for _name in catalogue.EXPERIMENTS:
    _add_experiment(_name)
app.command(command(SolveSettings, _solve), name="solve")


@app.command
def sweep(file: Path, /, *, running: Running = ONCE) -> int:
    """Run every setting in a sweep file on every seed.

    Parameters
    ----------
    file
        A TOML file that names the experiment, its seeds and lists of settings.
    """
    from bidlab.commands.running import run_plan
    from bidlab.runs.sweep_file import read_plan

    return run_plan(read_plan(file, running.seeds), running)


@app.command
def report(folder: Path, /, *, out: Path | None = None, baseline: str | None = None) -> None:
    """Print means and paired tests for stored runs, and write tables, figures and a page.

    Parameters
    ----------
    folder
        Where sweeps have stored their runs with --out.
    out
        Where to write; by default, the subfolder "report".
    baseline
        The setting, as the tables name it, against which the others are tested.
    """
    from bidlab.reports.report import report

    report(folder, out, baseline=baseline).show()


@app.command
def names() -> None:
    """List the names that flags take. MODULE:NAME stands for an object of your own."""
    for title, slot in vars(catalogue).items():
        if isinstance(slot, Slot):
            print(f"{title.lower().replace('_', ' ')}: {', '.join(slot.parts)}")


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status: 1 if work failed, 2 if the input was bad.

    Either gets one line on standard error.
    """
    # Or a short run spends a quarter of its time looking for garbage among numba's objects.
    gc.set_threshold(20_000, 50)
    atexit.register(gc.freeze)
    warnings.formatwarning = lambda message, *_, **__: f"bidlab: warning: {message}\n"
    if isinstance(sys.stdout, io.TextIOWrapper):  # a name that it cannot encode loses no result
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        function, bound, _ = app.parse_args(arguments, exit_on_error=False, print_error=False)
        with insisting_on_ctrl_c():
            return function(*bound.args, **bound.kwargs) or 0
    except BrokenPipeError:  # as after `| head`; Python would try to flush again at exit
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except OSError as error:
        return _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error), 2)
    except (CycloptsError, ValueError, ModuleNotFoundError) as error:
        return _fail(str(error), status=2)
    except MemoryError:
        return _fail("the memory ran out", status=1)
    except RuntimeError as error:
        from auctions.highs import SolverError

        if not isinstance(error, SolverError):
            raise
        return _fail(f"the solver failed: {error}", status=1)
    except KeyboardInterrupt:
        return 130


def _fail(message: str, status: int) -> int:
    print("bidlab:", *message.split(), file=sys.stderr)
    return status
