"""Progress on standard error, when that is a terminal."""

import sys
from typing import Any, Self

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from bidlab.runs.plan import Plan


class Bars:
    """A bar that counts a plan's runs, or the queries of its only auction."""

    def __init__(self, plan: Plan) -> None:
        self.done = self.reused = 0
        self._plan, errors = plan, Console(stderr=True, soft_wrap=True)
        self._progress = Progress(
            *Progress.get_default_columns(),
            MofNCompleteColumn(),
            console=errors,
            transient=True,
            refresh_per_second=4,
            redirect_stdout=sys.stdout.isatty(),  # lines on the same screen go above the bar
            disable=not errors.is_terminal,
        )
        self._bar = self._progress.add_task("runs", total=len(plan) if len(plan) > 1 else None)

    def __enter__(self) -> Self:
        self._progress.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._progress.stop()

    def advance(self, stored: bool) -> None:
        """Count a finished run."""
        self.done, self.reused = self.done + 1, self.reused + stored
        if len(self._plan) > 1:
            self._progress.advance(self._bar)

    def follow_one_run(self) -> dict[str, Any]:
        """Return the keywords that make a single run in this process move the bar."""

        def watch(auction: Any) -> None:
            asked = len(auction.reports.prices) + auction.reports.value_queries.max()
            phases = "clock_rounds", "ml_rounds", "value_rounds"
            planned = sum(getattr(auction.mechanism, each, 0) for each in phases)
            total = max(planned, asked)
            self._progress.update(self._bar, description="queries", completed=asked, total=total)

        return {"watch": watch} if self._plan.variants[0].identity.experiment == "auction" else {}
