"""The tables of a report as plain text, for the terminal, LaTeX and HTML to lay out."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from bidlab.reports.labels import Label
from bidlab.reports.measures import View
from bidlab.reports.results import Comparison, Results
from bidlab.reports.statistics import Mean
from bidlab.runs.seeds import spell_seeds


@dataclass(frozen=True)
class Sheet:
    """A table whose first `text_columns` are names, and whose others are numbers."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    text_columns: int


def means_sheet(view: View, means: Mapping[Label, Mapping[str, Mean]]) -> Sheet:
    """Return a row for each problem and setting."""
    keys = [key for key in view.measures if any(key in each for each in means.values())]
    rows = []
    for label, each in means.items():
        runs = max(mean.count for mean in each.values())
        rows.append([*label, f"{runs:,}", *(str(each.get(key, "")) for key in keys)])
    header = [view.problem_title, "setting", "runs", *(view.measures[key].title for key in keys)]
    return Sheet(f"{view.title}: means with 95% intervals", header, _without_repeats(rows), 2)


def comparison_sheets(view: View, comparisons: Sequence[Comparison]) -> dict[str, Sheet]:
    """Return a table of paired tests for each measure that has any, by a name for its file."""
    header = [view.problem_title, "setting", "minus", "seeds", "difference", "lower/higher", "p"]
    sheets = {}
    for key, measure in view.measures.items():
        if rows := [_comparison_row(each) for each in comparisons if each.measure == key]:
            title = f"Paired t-tests on common seeds, with Holm's correction: {measure.title}"
            sheets[f"tests-{key.replace('_', '-')}"] = Sheet(
                title, header, _without_repeats(rows), 3
            )
    return sheets


def failure_sheets(results: Results) -> list[Sheet]:
    """Return a table of the settings with failed runs, if there are any."""
    failed = defaultdict(list)
    for label, run in results:
        if run.record is None:
            failed[label].append(run)
    rows = [
        [*label, f"seed {runs[0].seed}: {runs[0].error:.300}", f"{len(runs):,}"]
        for label, runs in failed.items()
    ]
    header = [results.view.problem_title, "setting", "first cause", "runs"]
    title = "Failed runs, which the means leave out"
    return [Sheet(title, header, _without_repeats(rows), 3)] if rows else []


def settings_sheet(results: Results) -> Sheet:
    """Return what each label stands for, enough to run it again."""
    rows = []
    for label, runs in results.runs.items():
        identity = next(iter(runs.values())).identity
        given = (f"{key}={each}" for key, each in identity.settings.items() if each is not None)
        rows.append([*label, spell_seeds(runs), ", ".join(given), identity.bidlab])
    header = [results.view.problem_title, "setting", "seeds", "in full", "bidlab"]
    return Sheet("Settings", header, _without_repeats(rows), 5)


def _comparison_row(each: Comparison) -> list[str]:
    test, p = each.test, each.adjusted_p
    shown = "" if math.isnan(p) else "<0.001" if p < 0.001 else f"{p:.3f}"
    counts = f"{test.difference.count:,}", str(test.difference), f"{test.lower}/{test.higher}"
    return [each.problem, each.setting, each.against, *counts, shown]


def _without_repeats(rows: Sequence[list[str]]) -> list[list[str]]:
    """Name each problem only in its first row."""
    above = [None, *(row[0] for row in rows)]
    return [
        ["" if row[0] == last else row[0], *row[1:]] for row, last in zip(rows, above, strict=False)
    ]
