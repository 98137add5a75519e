"""Where the table is in a CSV file: its separator, title, header and first row."""

import csv
import io
import re
from contextlib import suppress
from itertools import groupby
from statistics import median_high
from typing import Any, NamedTuple

from bidlab.files.names import KNOWN, MISSING, YES_NO, plain
from bidlab.files.numerals import ASK_FOR_MARK, is_number

SEPARATORS = {"\t": "tabs", ";": "semicolons", ",": "commas", "|": "bars"}
SAMPLE_ROWS = 100
_ONE_COLUMN = "\x1f"  # a control character, which no file may hold

Rows = dict[int, list[str]]  # those that are not empty, by the line on which they end


class TableLayout(NamedTuple):
    """What the first rows of a file say about all of them."""

    separator: str
    width: int
    header: list[str]  # empty if there is none
    above: int  # lines above the data


def csv_rows(text: str, separator: str, strict: bool = False) -> Any:
    """Split `text` into rows."""
    return csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=strict)


def find_layout(text: str, decimal: str | None) -> TableLayout:
    """Find the table in a file's text."""
    head = text[: text.find("\n", 200_000) + 1 or None]
    samples = {separator: _sample(head, separator) for separator in SEPARATORS}
    # The right separator gives the longest run of equally wide rows: it splits the header too.
    runs = {separator: _longest_run(rows) for separator, rows in samples.items()}
    splitting = [separator for separator, (_, width) in runs.items() if width > 1]
    if splitting:
        separator = max(splitting, key=lambda each: runs[each][0])
        layout = _place(samples[separator], separator)
        if separator != "," or layout.header:
            return layout
    column = _place(_sample(head, _ONE_COLUMN), _ONE_COLUMN)
    if not splitting:
        return column

    # Commas that no header shares may be part of the numbers.
    lines = list(filter(str.strip, head.split("\n")[column.above :][:SAMPLE_ROWS]))
    if not lines or not all(map(is_number, lines)):
        return layout
    if decimal == "," or (column.header and "," not in column.header[0]):
        return column
    if decimal is None:
        problem = f"{lines[0]!r} may be one number or several; add a header, or {ASK_FOR_MARK}"
        raise ValueError(f"line {column.above + 1}: {problem}")
    return layout


def _sample(text: str, separator: str) -> Rows:
    reader, rows = csv_rows(text, separator), Rows()
    with suppress(csv.Error):  # reported, with its line, when the whole file is read
        while len(rows) < SAMPLE_ROWS and (cells := next(reader, None)) is not None:
            if "".join(cells).strip():
                rows[reader.line_num] = [cell.strip() for cell in cells]
    return rows


def _longest_run(rows: Rows) -> tuple[int, int]:
    """Return the length and width of the longest run of equally wide rows, the last of equals."""
    runs = [(len(list(run)), width) for width, run in groupby(map(len, rows.values()))]
    return max(reversed(runs), key=lambda run: run[0], default=(0, 1))


def _place(rows: Rows, separator: str) -> TableLayout:
    """Find the header among the rows of names above the first full row of data.

    In doubt it is the first of them. A wrong choice then leaves a name among the numbers, which
    is refused, and does not drop a row of data in silence.
    """
    width = _longest_run(rows)[1]
    usual = median_high([sum(map(bool, cells)) for cells in rows.values()] or [0])
    ranks, first = dict[int, tuple[int, ...]](), None
    for line, cells in rows.items():
        filled = list(filter(None, cells))
        known = sum(plain(cell) in KNOWN for cell in filled)
        if has_entries := any(map(_is_entry, filled)):  # then 'no' is an answer, and 'lot' a label
            known = sum(plain(cell) in KNOWN and cell.lower() not in YES_NO for cell in filled)
            known *= not any(rank[0] and rank[1] >= known for rank in ranks.values())
        spans = len(filled) >= min(usual, 2) or (any(cells[1:]) and not cells[0])
        if known or not has_entries:
            if spans:
                after_gap = bool(ranks) and line - 1 not in rows
                ranks[line] = len(cells) == width, known, len(filled) >= usual, after_gap
        elif any(map(is_number, filled)):
            first = first or line
            if len(cells) == width and len(filled) >= usual:
                break
        elif spans:
            first = first or line
    if header := max(ranks, key=ranks.__getitem__, default=0):
        return TableLayout(separator, width, rows[header], header)
    above = first - 1 - "".join(rows[first]).count("\n") if first else 0
    return TableLayout(separator, width, [], above)


def _is_entry(cell: str) -> bool:
    """Tell a number from a name, even if it is spoilt or missing."""
    return bool(re.match(r"\W*\d", cell) or MISSING.fullmatch(cell)) or is_number(cell)
