"""Where the table is in a CSV file: its separator, title, header and first row."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import groupby, islice, takewhile
from typing import Any

from bidlab.files.numerals import ASK_FOR_MARK, spelling

SEPARATORS = {"\t": "tabs", ";": "semicolons", ",": "commas", "|": "bars"}
ONE_COLUMN = "\x1f"  # a separator that no file uses
_SAMPLE_ROWS = 100
_SAMPLE_CELLS = 10_000
_MISSING = re.compile(r"n/?a|nan|null|none|[-+]?inf(inity)?|#(n/a|[a-z/0]+[!?])|[-?]*", re.I)


@dataclass(frozen=True)
class Row:
    """A row that is not empty, and the line on which it ends."""

    line: int
    cells: list[str]


@dataclass(frozen=True)
class Layout:
    """What the first rows of a file say about all of them."""

    separator: str
    width: int
    header: Row | None
    title_lines: int  # above the header, or above the data if there is none


def csv_rows(text: str, separator: str, strict: bool = False) -> Any:
    """Split `text` into rows."""
    return csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=strict)


def find_layout(text: str, decimal: str | None) -> Layout:
    r"""Find the table in a file's text.

    Examples
    --------
    >>> find_layout("Sales, May\n\nitem;price\npen;1,5\n", None)
    Layout(separator=';', width=2, header=Row(line=3, cells=['item', 'price']), title_lines=2)
    """
    head = text[: text.find("\n", 1_000_000) + 1 or None]
    # The right separator gives the longest run of equally wide rows: it splits the header too.
    runs = {separator: _longest_run(_sample(head, separator)) for separator in SEPARATORS}
    splitting = [separator for separator, run in runs.items() if run and len(run[0].cells) > 1]
    separator = max(splitting, key=lambda each: len(runs[each]), default=ONE_COLUMN)
    layout = _layout(head, separator)
    if separator != "," or layout.header is not None:
        return layout

    # Commas that no header shares may be part of the numbers.
    column = _layout(head, ONE_COLUMN)
    above = column.header.line if column.header else column.title_lines
    lines = [line.strip() for line in head.split("\n")[above:][:_SAMPLE_ROWS] if line.strip()]
    if not lines or not all(spelling(line).marks for line in lines):
        return layout
    if decimal == "," or (column.header and "," not in column.header.cells[0]):
        return column
    if decimal is None:
        raise ValueError(
            f"line {above + 1}: {lines[0]!r} may be one number or several; add a header, or "
            + ASK_FOR_MARK
        )
    return layout


def _sample(text: str, separator: str) -> list[Row]:
    def filled() -> Iterator[Row]:
        reader = csv_rows(text, separator)
        with suppress(csv.Error):  # reported, with its line, when the whole file is read
            for cells in reader:
                if "".join(cells).strip():
                    yield Row(reader.line_num, [cell.strip() for cell in cells])

    return list(islice(filled(), _SAMPLE_ROWS))


def _longest_run(rows: list[Row]) -> list[Row]:
    runs = [list(run) for _, run in groupby(rows, key=lambda row: len(row.cells))]
    return max(reversed(runs), key=len, default=[])


def _layout(text: str, separator: str) -> Layout:
    rows = _sample(text, separator)
    run = _longest_run(rows)
    if not run:
        return Layout(separator, 1, None, 0)
    width = len(run[0].cells)
    body = run[len(run) // 2 :][-1 - _SAMPLE_CELLS // width :]
    columns = [[row.cells[j] for row in body if row.cells[j]] for j in range(width)]
    used = [j for j, cells in enumerate(columns) if cells]
    numeric = {j for j in used if 2 * sum(map(_is_number, columns[j])) >= len(columns[j])}

    def is_heading(row: Row) -> bool:
        if any(_is_name(cell) for j, cell in enumerate(row.cells) if j in numeric):
            return True
        if used == [0]:
            return _is_name(row.cells[0])
        return not any(map(_is_number, row.cells)) and not all(map(_MISSING.fullmatch, row.cells))

    top = takewhile(lambda row: len(row.cells) != width or is_heading(row), rows)
    headings = [row for row in top if is_heading(row)]
    if used == [0]:
        # A word with digits below the header is more likely a spoilt value than a column's name.
        likely = [row for row in headings[::-1] if not re.search(r"\d", row.cells[0])]
    else:
        headings = [row for row in headings if any(row.cells[1:])]
        likely = [row for row in headings if all(any(row.cells[j : j + 1]) for j in used if j)]
    if header := next(iter(likely + headings[::-1]), None):
        return Layout(separator, width, header, header.line - 1)
    start = next((row for row in rows if not is_heading(row)), rows[0])
    return Layout(separator, width, None, start.line - 1 - "".join(start.cells).count("\n"))


def _is_number(cell: str) -> bool:
    return bool(spelling(cell).marks)


def _is_name(cell: str) -> bool:
    """Tell a word from a number, even from a spoilt or missing one."""
    wordy = re.match(r"[^\w]*[^\W\d]", cell)
    return bool(wordy) and not _MISSING.fullmatch(cell) and not _is_number(cell)
