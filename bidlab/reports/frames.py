"""Results as pandas data frames, and those as CSV that a spreadsheet opens safely."""

from collections.abc import Callable, Iterable
from typing import Any

import pandas as pd

from bidlab.reports.results import Comparison, Results


def runs_frame(all_results: Iterable[Results], trim: Callable[..., Any] = dict) -> pd.DataFrame:
    """Return a row for each run: its labels, settings, record and, if it failed, its `error`."""
    rows = []
    for results in all_results:
        for label, run in results:
            head = {"experiment": results.experiment, **label._asdict(), "seed": run.seed}
            record = trim(run.record) | dict(results.view.measure(run.record)) if run.record else {}
            tail = {"error": run.error, "bidlab": run.identity.bidlab}
            rows.append(head | run.identity.settings | record | tail | head)
    return pd.DataFrame(rows)


def means_frame(results: Results) -> pd.DataFrame:
    """Return a row for each problem, setting and measure, with the ends of its 95% interval."""
    rows = (
        (*label, key, mean.count, mean.value, *mean.interval)
        for label, means in results.means().items()
        for key, mean in means.items()
    )
    columns = "problem", "setting", "measure", "runs", "mean", "low", "high"
    return pd.DataFrame(rows, columns=columns)


def comparisons_frame(comparisons: Iterable[Comparison]) -> pd.DataFrame:
    """Return a row for each paired test."""
    rows = (
        (*names, gap.count, gap.value, *gap.interval, lower, higher, p, adjusted)
        for *names, (gap, p, lower, higher), adjusted in comparisons
    )
    figures = "seeds", "difference", "low", "high", "seeds_lower", "seeds_higher", "p", "p_holm"
    return pd.DataFrame(rows, columns=[*Comparison._fields[:-2], *figures])


def to_csv(frame: pd.DataFrame) -> str:
    """Return CSV text. An apostrophe goes before text that a spreadsheet would run as a formula."""

    def defuse(cell: Any) -> Any:
        risky = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
        return f"'{cell}" if risky else cell

    return frame.map(defuse).to_csv(index=False, lineterminator="\n")
