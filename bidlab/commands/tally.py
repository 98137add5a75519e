"""Tables of means and tests, for sweeps and reports."""

from collections import defaultdict

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from bidlab.reports.labels import Label, label_all
from bidlab.reports.measures import VIEWS
from bidlab.reports.sheets import Sheet, means_sheet
from bidlab.reports.statistics import Mean
from bidlab.runs.plan import Plan
from bidlab.runs.runs import Run


class Tally:
    """The means of a sweep under way. It keeps no record."""

    def __init__(self, plan: Plan) -> None:
        self._view = VIEWS[plan.variants[0].identity.experiment]
        self._labels = label_all({each.identity: each.name for each in plan.variants})
        self._means: dict[str, dict[str, Mean]] = defaultdict(lambda: defaultdict(Mean))

    def label(self, run: Run) -> Label:
        """Return a run's problem and setting."""
        return self._labels[run.identity.key]

    def add(self, run: Run) -> None:
        """Count a run that has a record."""
        for key, value in self._view.measure(run.record or {}):
            self._means[run.identity.key][key].add(value)

    def show(self) -> None:
        """Print the means, if any run was counted."""
        by_problem: dict[str, dict[Label, dict[str, Mean]]] = defaultdict(dict)
        for key, label in self._labels.items():
            if key in self._means:
                by_problem[label.problem][label] = self._means[key]
        if means := {label: each for rows in by_problem.values() for label, each in rows.items()}:
            print_sheet(means_sheet(self._view, means))


def print_sheet(sheet: Sheet) -> None:
    """Print a table. Names may wrap, but numbers never do: what does not fit goes on below."""
    console, names = Console(), range(sheet.text_columns)
    if not console.is_terminal:
        console.width = 250
    columns = list(zip(sheet.header, *sheet.rows, strict=True))
    widths = [max(map(len, [*title.split(), *cells])) for title, *cells in columns]
    room = console.width - sum(min(widths[each], 20) + 2 for each in names) - 1
    parts: list[list[int]] = [[]]
    for number in range(len(names), len(columns)):
        if parts[-1] and sum(widths[each] + 2 for each in [*parts[-1], number]) > room:
            parts.append([])
        parts[-1].append(number)

    console.print(Text(sheet.title, style="bold"))
    for part in parts:
        table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
        for each in names:
            table.add_column(Text(sheet.header[each]), overflow="fold")
        for each in part:
            table.add_column(
                Text(sheet.header[each]),
                justify="right",
                min_width=widths[each],
                max_width=widths[each],
            )
        for row in sheet.rows:
            table.add_row(*(Text(row[each]) for each in [*names, *part]))
        console.print(table)
