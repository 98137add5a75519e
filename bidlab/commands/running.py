"""Run a plan for a command, and present its results."""

import sys
from contextlib import closing
from json import dumps
from pathlib import Path
from typing import Any

from rich.console import Console

from bidlab.auction import table as auction
from bidlab.commands.bars import Bars
from bidlab.commands.flags import Running
from bidlab.commands.tally import Tally
from bidlab.price import table as price
from bidlab.regret import table as regret
from bidlab.reports.measures import VIEWS
from bidlab.runs.plan import Plan
from bidlab.runs.records import Record
from bidlab.runs.runner import execute
from bidlab.runs.store import Store

_LISTED_RUNS = 200  # beyond this only means are shown, so that no record need be kept
_LISTED_FAILURES = 10
# Each experiment's own table, and the settings that it can compare.
_TABLES = {
    "auction": (auction.report, set[str]()),
    "price": (price.report, {"algorithm"}),
    "regret": (regret.report, {"learner"}),
}


def run_plan(plan: Plan, running: Running, **options: Any) -> int:
    """Run a plan, print its results, and return the exit status: 1 if a run failed.

    A few runs that differ in little get their experiment's own table, and others one of means.
    """
    experiment = plan.variants[0].identity.experiment
    if running.plot is not None:
        _check_plot(plan, running.plot)
    store = None if running.out is None else Store(running.out)
    show, may_vary = _TABLES[experiment]
    listed = not running.json and len(plan) <= _LISTED_RUNS and plan.varied() <= may_vary
    records: list[Record] = []
    tally, failures = Tally(plan), 0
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
                            problem, setting = tally.label(run)
                            _say(f"{problem}, {setting}, seed {run.seed} failed: {run.error}")
                        continue
                    if listed or running.plot is not None:
                        records.append(run.record | tally.label(run)._asdict())
                    if running.json:
                        print(dumps(run.record | {"settings": run.identity.settings}), flush=True)
                    elif not listed:
                        tally.add(run)
        except KeyboardInterrupt:
            kept = f"{bars.done:,} of {len(plan):,} runs; the same command does the rest"
            _say("interrupted" if store is None else f"interrupted after {kept}")
            raise
    if listed and records:
        Console().print(show(records))
    tally.show()
    if running.plot is not None and records:
        from bidlab.reports.figures import draw_overview

        draw_overview(running.plot, experiment, records)
    if store is not None:
        stored = f"{len(plan) - failures:,} runs in {running.out}, {bars.reused:,} from before"
        _say(f"{stored}; see `bidlab report {running.out}`")
    if failures and len(plan) > 1:
        _say(f"{failures:,} of {len(plan):,} runs failed")
    return int(failures > 0)


def _check_plot(plan: Plan, path: Path) -> None:
    """Refuse a figure that could not be drawn, before the runs and not after them."""
    if path.suffix.lower() not in (".png", ".svg", ".pdf") or not path.parent.is_dir():
        raise ValueError(
            f"--plot needs a .png, .svg or .pdf file in an existing folder, not {path}"
        )
    if problems := plan.varied() & set(VIEWS[plan.variants[0].identity.experiment].problem):
        raise ValueError(
            f"--plot takes one value of {min(problems)}; use --out and `bidlab report`"
        )


def _say(line: str) -> None:
    print("bidlab:", line, file=sys.stderr)
