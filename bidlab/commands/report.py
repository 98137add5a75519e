"""`bidlab report`: tables, figures and a page for a folder of runs."""

from pathlib import Path


def report(folder: Path, /, *, out: Path | None = None, baseline: str | None = None) -> None:
    """Print means and paired tests for stored runs, and write tables, figures and a page.

    Parameters
    ----------
    folder
        Where sweeps have stored their runs with --out.
    out
        Where to write; by default, the subfolder "report".
    baseline
        The setting, as the tables name it, against which the others are tested.
    """
    import bidlab
    from bidlab.commands.tally import print_sheet

    written = bidlab.report(folder, out, baseline=baseline)
    for sheet in written.tables:
        print_sheet(sheet)
    for note in written.notes:
        print(note)
    print(f"Wrote {written.page}, and beside it CSV files, LaTeX tables, and PNG and PDF figures.")
