"""Write all that there is to say about a folder of runs."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from _bidlab.storage import PathLike, write_atomically
from bidlab.reports import figures, frames, page, sheets
from bidlab.reports.latex import to_latex
from bidlab.reports.measures import View
from bidlab.reports.results import Results, read_results
from bidlab.runs.records import Record


@dataclass(frozen=True)
class Report:
    """Where a report's page is, and its tables and remarks for the terminal."""

    page: Path
    tables: list[sheets.Sheet] = field(default_factory=list, repr=False)
    notes: list[str] = field(default_factory=list, repr=False)


def report(folder: PathLike, out: PathLike | None = None, *, baseline: str | None = None) -> Report:
    """Write CSV files, LaTeX tables, PNG and PDF figures and one HTML page for a folder of runs.

    Parameters
    ----------
    out
        Where to write; by default, the subfolder ``report``.
    baseline
        The setting, as the tables name it, against which the others are tested.

    Examples
    --------
    >>> import bidlab
    >>> _ = bidlab.sweep("auction", domain="srvm", mechanism="cca", seeds="1-2", out="runs")
    >>> bidlab.report("runs").page.name
    'report.html'
    """
    all_results = read_results(folder, _trim)
    settings = list(dict.fromkeys(label.setting for each in all_results for label in each.runs))
    if baseline is not None and baseline not in settings:
        raise ValueError(f"no setting is called {baseline!r}; there are {str(settings)[1:-1]:.500}")
    out = Path(folder, "report") if out is None else Path(out)
    out.mkdir(parents=True, exist_ok=True)
    written = Report(out / "report.html")
    parts = [part for each in all_results for part in _section(each, baseline, written)]
    write_atomically(written.page, page.page(f"Results in {Path(folder).resolve().name}", parts))
    return written


def _section(results: Results, baseline: str | None, written: Report) -> Iterator[str]:
    """Write one experiment's files, and yield its parts of the page."""
    view, comparisons = results.view, results.comparisons(baseline)

    def path(name: str) -> Path:
        return written.page.with_name(f"{results.experiment}-{name}")

    write_atomically(path("runs.csv"), frames.to_csv(frames.runs_frame([results])))
    tables = sheets.comparison_sheets(view, comparisons)
    if means := results.means():
        tables = {"means": sheets.means_sheet(view, means)} | tables
        write_atomically(path("means.csv"), frames.to_csv(frames.means_frame(results)))
    if comparisons:
        write_atomically(path("tests.csv"), frames.to_csv(frames.tests_frame(comparisons)))
    for name, sheet in tables.items():
        write_atomically(path(f"{name}.tex"), to_latex(sheet))
    shown = [*tables.values(), *sheets.failure_sheets(results)]
    written.tables.extend(shown)

    yield page.heading(view.title)
    yield from map(page.table, shown)
    written.notes.extend(notes := figures.notes(results))
    yield from map(page.note, notes)
    for name, caption, panels in figures.drawings(results):
        figures.save(path(f"{name}.png"), panels, also=path(f"{name}.pdf"))
        yield page.figure(path(f"{name}.png").read_bytes(), caption, wide=len(panels) > 1)
    yield page.table(sheets.settings_sheet(results))


def _trim(record: Record, view: View, first: bool) -> Record:
    """Keep a setting's first record whole, and of the others what figures average."""
    averaged = {key: record[key] for key in view.averaged if key in record}
    return record if first else frames.scalars(record) | averaged
