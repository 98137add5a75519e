"""Tables of means and tests, for sweeps and reports."""

from collections import defaultdict

from rich import box
from rich.console import Console, Group
from rich.table import Table
from rich.text import Text

from bidlab.reports.labels import Label, label_all
from bidlab.reports.measures import VIEWS
from bidlab.reports.sheets import Sheet, means_sheet
from bidlab.reports.statistics import Mean
from bidlab.sweeps.plan import Plan
from bidlab.sweeps.runs import Run


class Tally:
    """The means of a sweep under way. It keeps no record."""

    def __init__(self, plan: Plan) -> None:
        self._view = VIEWS[plan.variants[0].identity.experiment]
        self._labels = label_all({each.identity: each.name for each in plan.variants})
        self._means: dict[str, dict[str, Mean]] = defaultdict(lambda: defaultdict(Mean))

    def describe(self, run: Run) -> str:
        """Name a run."""
        return ", ".join([*self._labels[run.identity.key], f"seed {run.seed}"])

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
    """Print a table. Names may wrap, but numbers are never cut, however narrow the terminal."""
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    least = 1
    for number, title in enumerate(sheet.header):
        cells = [row[number] for row in sheet.rows]
        is_name = number < sheet.text_columns
        width = max(map(len, [*title.split(), *cells]))
        width = min(width, 14) if is_name else width
        size = {"min_width": width} if is_name else {"width": width}
        table.add_column(
            Text(title), justify="left" if is_name else "right", overflow="fold", **size
        )
        least += width + 2
    for row in sheet.rows:
        table.add_row(*map(Text, row))
    console = Console()
    console.width = max(console.width, least) if console.is_terminal else 250
    console.print(Group(Text(sheet.title, style="bold"), table))
