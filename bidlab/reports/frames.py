"""Results as pandas data frames, and those as CSV that a spreadsheet opens safely."""

from collections.abc import Iterable, Sequence
from typing import Any

import pandas as pd

from bidlab.reports.labels import Label
from bidlab.reports.measures import View
from bidlab.reports.results import Comparison, Results
from bidlab.runs.records import Record


def scalars(record: Record, *_: Any) -> Record:
    """Return a record without its lists."""
    return {key: each for key, each in record.items() if not isinstance(each, list | dict)}


def runs_frame(all_results: Iterable[Results]) -> pd.DataFrame:
    """Return a row for each run: its labels, settings, numbers and, if it failed, its `error`."""
    rows = []
    for results in all_results:
        for label, run in results:
            head = {"experiment": results.experiment, **label._asdict(), "seed": run.seed}
            numbers = _numbers(results.view, run.record)
            tail = {"error": run.error, "bidlab": run.identity.bidlab}
            rows.append(head | run.identity.settings | numbers | tail | head)
    return pd.DataFrame(rows)


def means_frame(results: Results) -> pd.DataFrame:
    """Return a row for each problem, setting and measure, with the ends of its 95% interval."""
    rows = (
        (*label, key, mean.count, mean.value, *mean.interval)
        for label, means in results.means().items()
        for key, mean in means.items()
    )
    return pd.DataFrame(rows, columns=[*Label._fields, "measure", "runs", "mean", "low", "high"])


def tests_frame(comparisons: Sequence[Comparison]) -> pd.DataFrame:
    """Return a row for each paired test."""
    rows = (
        {
            **{key: getattr(each, key) for key in ("problem", "setting", "against", "measure")},
            "seeds": each.test.difference.count,
            "difference": each.test.difference.value,
            **dict(zip(("low", "high"), each.test.difference.interval, strict=True)),
            "seeds_lower": each.test.lower,
            "seeds_higher": each.test.higher,
            "p": each.test.p,
            "p_holm": each.adjusted_p,
        }
        for each in comparisons
    )
    return pd.DataFrame(rows)


def to_csv(frame: pd.DataFrame) -> str:
    """Return CSV text. An apostrophe goes before text that a spreadsheet would run as a formula.

    Examples
    --------
    >>> to_csv(pd.DataFrame({"name": ["=1+1"], "gain": [-2]})).split()
    ['name,gain', "'=1+1,-2"]
    """

    def defuse(cell: Any) -> Any:
        risky = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
        return f"'{cell}" if risky else cell

    return frame.map(defuse).to_csv(index=False, lineterminator="\n")


def _numbers(view: View, record: Record | None) -> Record:
    return {} if record is None else scalars(record) | dict(view.measure(record))
