"""The one reader of spreadsheet-style CSV files."""

import csv
import re
import unicodedata
from array import array
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from _bidlab.storage import PathLike
from bidlab.files.layout import SEPARATORS, Layout, csv_rows, find_layout
from bidlab.files.numerals import AmbiguousNumeralError, NumeralError, parse_numbers, spelling
from bidlab.files.text import read_text

MAX_CELLS = 20_000_000
MAX_LINE = 2_500_000
Column = int | str  # a position counted from 0, or a name in any letter case

_TOTAL = re.compile(r"((grand |sub)?totals?|sum|summe|gesamt|average|mean):?", re.I)


@dataclass(frozen=True, eq=False)
class Table:
    """The cells of a CSV file. Errors name the file, line and column. See `read_table`."""

    path: PathLike
    names: tuple[str, ...]  # from the header; "1", "2", ... if there is none
    cells: np.ndarray  # (rows, columns) of text, stripped
    lines: NDArray[np.int64]  # (rows,) in the file, counted from 1
    layout: Layout
    decimal: str | None

    def __len__(self) -> int:
        return self.lines.size

    @property
    def has_header(self) -> bool:
        """Whether the file names its columns."""
        return self.layout.header is not None

    def find(self, *names: str) -> int | None:
        """Return the position of the first of `names` that a column has, or None."""
        for name in names:
            found = self._positions.get(fold(name), [])
            if len(found) > 1:
                raise ValueError(f"{self.path} has {len(found)} columns named {name!r}")
            if found:
                return found[0]
        return None

    def position(self, column: Column) -> int:
        """Return the position of a column that must exist."""
        found = self.find(column) if isinstance(column, str) else column
        if found is None or not 0 <= found < len(self.names):
            raise ValueError(f"{self.path} has no column {column!r}; it has {self._listing()}")
        return found

    def is_numeric(self, column: Column) -> bool:
        """Tell whether most of the column's first filled cells are numbers."""
        cells = self.cells[:, self.position(column)]
        sample = cells[np.flatnonzero(cells != "")[:100]].tolist()
        return 2 * sum(bool(spelling(cell).marks) for cell in sample) >= len(sample) > 0

    def text(self, column: Column) -> list[str]:
        """Return a column as text."""
        return self.cells[:, self.position(column)].tolist()

    def labels(self, column: Column) -> tuple[NDArray[np.int64], list[str]]:
        """Number a column's labels by first appearance; return each row's number, and the labels.

        Empty cells are refused, and so are labels that look like two spellings of one.
        """
        cells = self.text(column)
        known: dict[str, str] = {}
        for cell in dict.fromkeys(cells):
            if not cell:
                raise self.error(cells.index(cell), column, "is empty")
            if (first := known.setdefault(fold(cell), cell)) != cell:
                problem = f"looks like another spelling of {first!r}; make them equal or distinct"
                raise self.error(cells.index(cell), column, problem)
        numbers = {label: number for number, label in enumerate(known.values())}
        codes = np.fromiter(map(numbers.__getitem__, cells), np.int64, len(cells))
        return codes, list(numbers)

    def numbers(self, column: Column, blank: float | None = None) -> NDArray[np.float64]:
        """Return a column as finite numbers. Empty cells are refused, or read as `blank`."""
        return self.matrix([column], blank)[:, 0]

    def matrix(
        self, columns: Sequence[Column] | None = None, blank: float | None = None
    ) -> NDArray[np.float64]:
        """Return several columns, by default all, as `numbers` does one."""
        chosen = range(len(self.names)) if columns is None else list(map(self.position, columns))
        cells = self.cells[:, chosen[0]] if len(chosen) == 1 else self.cells[:, chosen].ravel()
        filled = cells != ""
        numbers = np.full(cells.size, blank, dtype=np.float64)
        if blank is None and not filled.all():
            row, column = divmod(int(filled.argmin()), len(chosen))
            raise self.error(row, chosen[column], "is empty")
        try:
            numbers[filled] = self._parse(cells if filled.all() else cells[filled])
        except NumeralError as error:
            row, column = divmod(int(np.flatnonzero(filled)[error.index]), len(chosen))
            raise self.error(row, chosen[column], str(error)) from None
        return numbers.reshape(len(self), len(chosen))

    def error(self, row: int, column: Column, problem: str) -> ValueError:
        """Return an error that places and quotes a cell, followed by `problem`."""
        position = self.position(column)
        cell = self.cells[row, position]
        quoted = f"{cell!r:.60}" if cell else "the cell"
        place = f"{self.path}, line {self.lines[row]}, column {self.names[position]!r}"
        return ValueError(f"{place}: {quoted} {problem}")

    def describe(self) -> str:
        """Say in one line what was read, so that a user can check it."""
        separator = SEPARATORS.get(self.layout.separator)
        return (
            f"{len(self):,} row{'s' * (len(self) != 1)} from line {self.lines[0]} on, "
            + (f"separated by {separator}, " if separator else "")
            + f"with {self._listing()}"
        )

    @cached_property
    def _positions(self) -> dict[str, list[int]]:
        positions: dict[str, list[int]] = {}
        for position, name in enumerate(self.names):
            positions.setdefault(fold(name), []).append(position)
        return positions

    def _listing(self) -> str:
        count = len(self.names)
        if not self.has_header:
            return f"{count} column{'s' * (count > 1)} and no header"
        shown = ", ".join(f"{name!r:.40}" for name in self.names[:8])
        return f"the column{'s' * (count > 1)} {shown}{', ...' * (count > 8)}"

    def _parse(self, cells: np.ndarray) -> NDArray[np.float64]:
        try:
            return parse_numbers(cells, self.decimal or ".,")
        except AmbiguousNumeralError:
            # The rest of the file may settle it. Where commas separate, a bare point is decimal.
            marks = {spelling(cell).marks for cell in self.cells.flat[:10_000].tolist()}
            if self.layout.separator == "," and not np.strings.count(cells, ",").any():
                marks.add("," if "," in marks else ".")
            if len(marks := marks & {".", ","}) != 1:
                raise
            return parse_numbers(cells, marks.pop())


def read_table(path: PathLike, decimal: str | None = None) -> Table:
    r"""Read a CSV file of up to 100 MB and 20 million cells, as a spreadsheet may have saved it.

    The separator, a title and the header are recognised, and empty rows are passed over. Numbers
    may have thousands separators and a currency.

    Parameters
    ----------
    decimal
        The decimal mark, "." or ",". It is needed only where the file leaves it open, as with
        nothing but numbers like 1,234.

    Examples
    --------
    >>> from pathlib import Path
    >>> path = Path("sales.csv")
    >>> _ = path.write_text("May\n\nItem;Price\npen;1,50 EUR\ndesk;1.200 EUR\n")
    >>> table = read_table(path)
    >>> table.numbers("price").tolist()
    [1.5, 1200.0]
    >>> table.describe()
    "2 rows from line 4 on, separated by semicolons, with the columns 'Item', 'Price'"
    """
    return parse_table(path, read_text(path), decimal)


def parse_table(path: PathLike, text: str, decimal: str | None) -> Table:
    """Do as `read_table`, given the file's text."""
    if decimal not in (None, ".", ","):
        raise ValueError(f"the decimal mark must be '.' or ',', got {decimal!r}")
    text = re.sub(r"\Asep=.(?=\n)", "", text)  # a hint to Excel
    if re.search(f"^.{{{MAX_LINE}}}", text, re.MULTILINE):
        raise ValueError(f"{path} has a line longer than the limit of {MAX_LINE:,} characters")
    try:
        layout = find_layout(text, decimal)
        cells, lines = _read_rows(text, layout)
    except ValueError as error:
        raise ValueError(f"{path}, {error}") from None
    if not lines.size:
        hint = "; a quote is never closed" * (text.count('"') % 2)
        raise ValueError(f"{path} has no rows of data below line {layout.title_lines + 1}{hint}")

    header = [name.removeprefix("# ") for name in layout.header.cells] if layout.header else []
    header += [""] * (cells.shape[1] - len(header))
    kept = np.flatnonzero((cells != "").any(axis=0) | np.array(header[: cells.shape[1]], bool))
    if kept.size < cells.shape[1]:
        cells = cells.take(kept, axis=1)
    names = tuple(header[j] or ("" if layout.header else str(n)) for n, j in enumerate(kept, 1))
    table = Table(path, names, cells, lines, layout, decimal)
    for column, cell in enumerate(cells[-1].tolist()):
        if _TOTAL.fullmatch(cell) and len(table) > 1 and cell not in table.text(column)[:-1]:
            raise table.error(-1, column, "looks like the label of a row of totals; delete the row")
    return table


def fold(name: str) -> str:
    """Return what two spellings of one name have in common."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split()).rstrip(".")


def _read_rows(text: str, layout: Layout) -> tuple[np.ndarray, NDArray[np.int64]]:
    """Return the rows below the header that are not empty, and their lines."""
    header = layout.header.cells if layout.header else []
    width = max(layout.width, len(header))
    needed = max((j for j, name in enumerate(header, 1) if name), default=width)
    allowed = len(header) or width
    if allowed * text.count("\n") > MAX_CELLS:
        raise ValueError(f"the table is larger than the limit of {MAX_CELLS:,} cells")
    skipped = layout.header.line if layout.header else layout.title_lines
    reader = csv_rows((text + "\n").split("\n", skipped)[-1], layout.separator, strict=True)
    blocks, cells, lines = [], [], array("q")
    try:
        for row in reader:
            if len(row) != allowed:
                if not "".join(row).strip():
                    continue
                if not needed <= len(row) <= width or "".join(row[allowed:]).strip():
                    hint = ' (a number with a comma needs "quotes")' * (
                        layout.separator == "," and len(row) > allowed
                    )
                    raise ValueError(
                        f"line {skipped + reader.line_num}: expected {allowed} cells, "
                        f"found {len(row)}{hint}"
                    )
                row = (row + [""] * allowed)[:allowed]
            cells += row
            lines.append(reader.line_num)
            if len(cells) > 100_000:  # numpy's strings take a quarter of the memory
                blocks.append(np.array(list(map(str.strip, cells)), dtype="T"))
                cells = []
    except csv.Error as error:
        line = skipped + (lines[-1] if lines else 0) + 1
        raise ValueError(f"line {line}: a quote is misplaced or never closed ({error})") from None
    blocks.append(np.array(list(map(str.strip, cells)), dtype="T"))
    grid = np.concatenate(blocks).reshape(-1, allowed)
    filled = (grid != "").any(axis=1)
    return grid if filled.all() else grid[filled], skipped + np.array(lines)[filled]
