"""Write all that there is to say about a folder of runs."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from _bidlab.storage import PathLike, write_atomically
from bidlab.reports import figures, frames, page, sheets
from bidlab.reports.latex import to_latex
from bidlab.reports.results import Results, read_results, scalars
from bidlab.reports.terminal import show
from bidlab.reports.view import Sheet


@dataclass(frozen=True)
class Report:
    """Where a report's page is, and its tables and remarks for the terminal."""

    page: Path
    tables: list[Sheet] = field(default_factory=list, repr=False)
    notes: list[str] = field(default_factory=list, repr=False)

    def show(self) -> None:
        """Print the tables, and where the rest is."""
        rest = "and beside it CSV files, LaTeX tables, and PNG and PDF figures"
        show([*self.tables, *self.notes, f"Wrote {self.page}, {rest}."])


def report(folder: PathLike, out: PathLike | None = None, *, baseline: str | None = None) -> Report:
    """Write CSV files, LaTeX tables, PNG and PDF figures and one HTML page for a folder of runs.

    They go to `out`, or else to the subfolder ``report``. `baseline` is the setting, as the tables
    name it, against which the others are tested.
    """
    all_results = read_results(  # a setting's first record whole, of the others what is averaged
        folder, lambda record, view, first: record if first else scalars(record, keep=view.averaged)
    )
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
    view, comparisons = results.view, list(results.comparisons(baseline))

    def path(name: str) -> Path:
        return written.page.with_name(f"{results.experiment}-{name}")

    for name, frame in {
        "runs": frames.runs_frame([results], trim=scalars),
        "means": frames.means_frame(results),
        "tests": frames.comparisons_frame(comparisons),
    }.items():
        if len(frame):
            write_atomically(path(f"{name}.csv"), frames.to_csv(frame))
    tables = {"means": sheets.means_sheet(results)} if results.values else {}
    for key, sheet in sheets.comparison_sheets(view, comparisons).items():
        tables[f"tests-{key.replace('_', '-')}"] = sheet
    for name, sheet in tables.items():
        write_atomically(path(f"{name}.tex"), to_latex(sheet))
    shown = [each for each in (*tables.values(), sheets.failures_sheet(results)) if each.rows]
    written.tables.extend(shown)

    yield page.heading(view.title)
    yield from map(page.table, shown)
    for key in view.settings.for_plots:
        if not any(run.identity.settings.get(key) for _, run in results):
            written.notes.append(f"There are more figures for runs with --{key}.")
            yield page.note(written.notes[-1])
    try:
        for name, caption, panels in (
            *figures.across_problems(results),
            *figures.of_problems(results),
        ):
            figures.save(path(f"{name}.png"), panels, also=path(f"{name}.pdf"))
            yield page.figure(path(f"{name}.png").read_bytes(), caption, wide=len(panels) > 1)
    except (KeyError, IndexError, TypeError) as error:  # older files carry no digest
        raise ValueError(f"a stored {results.experiment} run was edited: see {error}") from error
    yield page.table(sheets.settings_sheet(results))
