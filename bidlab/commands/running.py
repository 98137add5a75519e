"""The flags and the console of every command that runs experiments."""

import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

from cyclopts import Parameter, Token

if TYPE_CHECKING:
    from bidlab.sweeps.plan import Plan

_LISTED_RUNS = 200  # beyond this only means are shown, so that no record need be kept
_LISTED_FAILURES = 10


def _split(_: Any, tokens: Sequence[Token]) -> list[str]:
    """Leave types to the experiment's settings, which also check files' and callers' values."""
    return [part.strip() for token in tokens for part in token.value.split(",")]


Value = TypeVar("Value")
Several = Annotated[list[Value] | None, Parameter(converter=_split)]  # as in --increment 0.05,0.1


@Parameter(name="*", group="Sweeps")
@dataclass(frozen=True, kw_only=True)
class Running:
    """Where and how often to run.

    Parameters
    ----------
    seeds
        One run of each setting for each, like 101-150 or 1,2,7.
    jobs
        Processes on this machine; -1 for one on each core.
    scheduler
        The address of a Dask scheduler, whose workers then do the runs.
    out
        Store each run in this folder as it finishes, and skip those that it has.
    json
        Print one JSON object per run.
    """

    seeds: Annotated[str | None, Parameter(alias="--seed")] = None
    jobs: int = 1
    scheduler: Annotated[str | None, Parameter(metavar="ADDRESS")] = None
    out: Annotated[Path | None, Parameter(metavar="DIR")] = None
    json: bool = False


ONCE = Running()


def plan_flags(
    experiment: Any, flags: dict[str, Any], running: Running, usual_seeds: str = "1"
) -> "Plan":
    """Return the plan for a command's flags, of which None means not given."""
    from bidlab.experiments.seeds import parse_seeds
    from bidlab.sweeps.plan import make_plan

    given = {key: value for key, value in flags.items() if value is not None}
    seeds = parse_seeds(usual_seeds if running.seeds is None else running.seeds)
    try:
        return make_plan(experiment, [given], seeds)
    except ValueError as error:
        setting, _, rule = str(error).partition(" must ")
        if setting in given:  # the libraries spell it as Python does
            raise ValueError(f"--{setting.replace('_', '-')} must {rule}") from None
        raise


def comparable(plan: "Plan", method: str, plot: Path | None) -> bool:
    """Tell whether a command's own table and plot fit the plan: only its `method` may vary."""
    if (others := plan.varied() - {method}) and plot is not None:
        raise ValueError(f"--plot takes one value of {min(others)}; use --out and `bidlab report`")
    return not others


def run_plan(
    plan: "Plan",
    running: Running,
    show: Callable[[list[dict[str, Any]]], object] | None = None,
    draw: Callable[[list[dict[str, Any]]], object] | None = None,
    **options: Any,
) -> int:
    """Run a plan, print its results, and return the exit status: 1 if a run failed.

    `show` presents a few records, in place of a table of means. `draw` gets all of them.
    """
    from contextlib import closing
    from json import dumps

    from bidlab.commands.bars import Bars
    from bidlab.sweeps.runner import execute
    from bidlab.sweeps.store import Store
    from bidlab.tables.sweep import Tally

    store = None if running.out is None else Store(running.out)
    listed = show is not None and not running.json and len(plan) <= _LISTED_RUNS
    records, tally, failures = [], Tally(plan), 0
    with Bars(plan) as bars:
        if len(plan) == 1 and running.scheduler is None:
            options |= bars.follow_one_run()
        where: dict[str, Any] = {"jobs": running.jobs, "scheduler": running.scheduler}
        runs = execute(plan, store, options=options, progress=bars.advance, **where)
        try:
            with closing(runs):
                for run in runs:
                    if run.record is None:
                        if (failures := failures + 1) <= _LISTED_FAILURES:
                            _say(f"{tally.describe(run)} failed: {run.error}")
                        continue
                    if listed or draw is not None:
                        records.append(run.record)
                    if running.json:
                        print(dumps(run.record | {"settings": run.identity.settings}), flush=True)
                    elif not listed:
                        tally.add(run)
        except KeyboardInterrupt:
            kept = f"{bars.done:,} of {len(plan):,} runs; the same command does the rest"
            _say("interrupted" if store is None else f"interrupted after {kept}")
            raise
    for present in filter(None, [show if listed else None, draw]) if records else ():
        present(records)
    tally.show()
    if store is not None:
        stored = f"{len(plan) - failures:,} runs in {running.out}, {bars.reused:,} from before"
        _say(f"{stored}; see `bidlab report {running.out}`")
    if failures and len(plan) > 1:
        _say(f"{failures:,} of {len(plan):,} runs failed")
    return int(failures > 0)


def _say(line: str) -> None:
    print("bidlab:", line, file=sys.stderr)
