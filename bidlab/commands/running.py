"""Run a plan for a command, and present its results."""

import json
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from bidlab import catalogue
from bidlab.commands.flags import Running
from bidlab.reports import sheets
from bidlab.reports.labels import label_all
from bidlab.reports.results import Results, gather, scalars
from bidlab.reports.terminal import show
from bidlab.reports.view import View
from bidlab.runs.plan import Plan
from bidlab.runs.records import Run
from bidlab.runs.runner import execute
from bidlab.runs.store import Store

_LISTED_RUNS = 200  # beyond this only means are shown, so that no whole record need be kept
_LISTED_FAILURES = 10
_MOST_PANELS = 24


def run_plan(plan: Plan, running: Running) -> int:
    """Run a plan, print its results, and return the exit status: 1 if a run failed.

    A few runs that differ in little get their experiment's own table, and others one of means.
    """
    view, counts = catalogue.experiment(plan.experiment, "view").VIEW, Counter[str]()
    if running.plot is not None:
        _check_plot(plan, view, running.plot)
    listed = not running.json and len(plan) <= _LISTED_RUNS and plan.varied() <= {*view.compared}
    try:
        with closing(_follow(plan, view, running, counts)) as runs:  # type: ignore[type-var]
            kept = (run for run in runs if run.record and (running.plot or not running.json))
            found = gather(kept, plan.name, None if listed or running.plot else scalars, sort=False)
    except KeyboardInterrupt:
        done = f"{counts['done']:,} of {len(plan):,} runs; the same command does the rest"
        _say("interrupted" if running.out is None else f"interrupted after {done}")
        raise
    for results in found:
        if listed:
            show(view.show(results.records()))
        elif not running.json:  # and the tests that were the point of the runs, if any
            tests = (it for it in results.comparisons() if view.measures[it.measure].control)
            show([sheets.means_sheet(results), *sheets.comparison_sheets(view, tests).values()])
        if running.plot is not None:
            _plot(results, running.plot)
    if running.out is not None:
        stored = f"{len(plan) - counts['failed']:,} runs in {running.out}"
        _say(f"{stored}, {counts['reused']:,} from before; see `bidlab report {running.out}`")
    if counts["failed"] and len(plan) > 1:
        _say(f"{counts['failed']:,} of {len(plan):,} runs failed")
    return int(counts["failed"] > 0)


def _follow(plan: Plan, view: View, running: Running, counts: Counter[str]) -> Iterator[Run]:
    """Yield the runs, and tell of each. A bar counts them, or the steps of an only run."""
    labels = label_all({each.identity: each.name for each in plan.variants.values()}, view)
    errors, only = Console(stderr=True, soft_wrap=True), len(plan) == 1
    bars = Progress(
        *Progress.get_default_columns(),
        MofNCompleteColumn(),
        console=errors,
        transient=True,
        refresh_per_second=4,
        redirect_stdout=sys.stdout.isatty(),  # lines on the same screen go above the bar
        disable=not errors.is_terminal,
    )
    bar = bars.add_task("runs", total=None if only else len(plan))

    def finished(stored: bool) -> None:
        counts.update(done=1, reused=stored)
        bars.advance(bar)

    def progress(unit: str, done: int) -> None:
        if only:
            bars.update(bar, description=unit, completed=done)

    store = None if running.out is None else Store(running.out)
    runs = execute(plan, store, running.jobs, running.scheduler, finished, progress=progress)
    with bars, closing(runs):
        for run in runs:
            counts["failed"] += run.record is None
            if run.record is None and counts["failed"] <= _LISTED_FAILURES:
                (problem, setting), _ = labels[run.identity.key]
                _say(f"{problem}, {setting}, seed {run.seed} failed: {run.error}")
            elif run.record is not None and running.json:
                for record in (part.record or {} for part in run.parts()):
                    print(json.dumps(record | {"settings": run.identity.settings}), flush=True)
            yield run


def _check_plot(plan: Plan, view: View, path: Path) -> None:
    """Refuse a figure that could not be drawn, before the runs and not after them."""
    if path.suffix.lower() not in (".png", ".svg", ".pdf") or not path.parent.is_dir():
        raise ValueError(f"--plot needs a .png, .svg or .pdf in an existing folder, not {path}")
    if others := plan.varied() & {*view.keys("problem")} - {*view.axes}:
        raise ValueError(f"--plot takes one value of {min(others)}; use --out and `bidlab report`")


def _plot(results: Results, path: Path) -> None:
    from bidlab.reports import figures

    drawings = list(figures.across_problems(results)) or list(figures.of_problems(results))
    drawings.sort(key=lambda each: len(each.panels) % 2)  # pairs stay side by side
    panels = [panel for each in drawings for panel in each.panels]
    if not panels:
        raise ValueError("there is nothing to plot")
    figures.save(path, panels[:_MOST_PANELS])
    if len(panels) > _MOST_PANELS:
        _say(f"{path} has {_MOST_PANELS} of {len(panels):,} panels; `bidlab report` draws all")


def _say(line: str) -> None:
    print("bidlab:", line, file=sys.stderr)
