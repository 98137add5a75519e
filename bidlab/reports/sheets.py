"""The tables of a report as plain text, for the terminal, LaTeX and HTML to lay out."""

import math
from collections.abc import Iterable, Sequence

from bidlab.reports.results import Comparison, Results
from bidlab.reports.view import Sheet, View
from bidlab.runs.seeds import spell_seeds


def means_sheet(results: Results) -> Sheet:
    """Return a row for each problem and setting."""
    view, means, rows = results.view, results.means(), []
    titles = {k: it.title for k, it in view.measures.items() if any(k in m for m in means.values())}
    for label, each in means.items():
        runs = max(mean.count for mean in each.values())
        rows.append([*label, f"{runs:,}", *(str(each.get(key, "")) for key in titles)])
    return _sheet(view, f"{view.title}: means with 95% intervals", ["runs", *titles.values()], rows)


def comparison_sheets(view: View, comparisons: Iterable[Comparison]) -> dict[str, Sheet]:
    """Return a table of paired tests for each measure that has any."""
    rows: dict[str, list[list[str]]] = {}
    for problem, setting, against, key, test, p in comparisons:
        counts = f"{test.difference.count:,}", str(test.difference), f"{test.lower}/{test.higher}"
        shown = "" if math.isnan(p) else "<0.001" if p < 0.001 else f"{p:.3f}"
        rows.setdefault(key, []).append([problem, setting, against, *counts, shown])
    title = "Paired t-tests on common seeds, with Holm's correction: "
    header = "minus", "seeds", "difference", "lower/higher", "p"
    return {
        key: _sheet(view, title + view.measures[key].title, header, rows[key], 3) for key in rows
    }


def failures_sheet(results: Results) -> Sheet:
    """Return a row for each setting with failed runs."""
    rows = [
        [*label, f"seed {failed[0].seed}: {failed[0].error:.300}", f"{len(failed):,}"]
        for label, runs in results.runs.items()
        if (failed := [run for run in runs.values() if run.record is None])
    ]
    title = "Failed runs, which the means leave out"
    return _sheet(results.view, title, ["first cause", "runs"], rows, 3)


def settings_sheet(results: Results) -> Sheet:
    """Return what each label stands for, enough to run it again."""
    rows = []
    for label, runs in results.runs.items():
        identity = next(iter(runs.values())).identity
        given = (f"{key}={each}" for key, each in identity.settings.items() if each is not None)
        rows.append([*label, spell_seeds(sorted(runs)), ", ".join(given), identity.bidlab])
    return _sheet(results.view, "Settings", ["seeds", "in full", "bidlab"], rows, 5)


def _sheet(
    view: View, title: str, header: Sequence[str], rows: list[list[str]], text_columns: int = 2
) -> Sheet:
    """Return rows that begin with a label. Each problem is named only in its first."""
    above = [None, *(row[0] for row in rows)]
    rows = [[row[0] * (row[0] != last), *row[1:]] for row, last in zip(rows, above, strict=False)]
    return Sheet(title, [view.problem_title, "setting", *header], rows, text_columns)
