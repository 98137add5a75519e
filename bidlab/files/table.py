"""The one reader of spreadsheets: their cells as text, labels or numbers."""

import csv
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from _bidlab.storage import PathLike
from bidlab.files.layout import SAMPLE_ROWS, SEPARATORS, TableLayout, csv_rows, find_layout
from bidlab.files.names import fold
from bidlab.files.numerals import END, NumeralError, parse_numbers, spelling
from bidlab.files.text import MAX_CELLS, read_text

MAX_LINE = 2_500_000
Column = int | str  # a position counted from 0, or a name in any letter case

_BLOCK = 65_536  # characters that are split at a time, so that their cells stay in the cache


@dataclass(frozen=True, eq=False, repr=False)
class Table:
    """The cells of a spreadsheet. Errors name the file, line and column. See `read_table`."""

    path: PathLike
    names: tuple[str, ...]  # from the header; "1", "2", ... if there is none
    layout: TableLayout
    decimal: str | None
    _body: str  # the text below the header
    _blocks: Sequence[Sequence[str]]  # for each column, runs of cells joined by END

    def __len__(self) -> int:
        return sum(block.count(END) + 1 for block in self._blocks[0])

    def position(self, column: Column) -> int:
        """Return the position of a column that must exist."""
        if not isinstance(column, str):
            return column
        found = [j for j, name in enumerate(self.names) if fold(name) == fold(column)]
        if len(found) > 1:
            raise ValueError(f"{self.path} has {len(found)} columns named {column!r}")
        if not found:
            raise ValueError(f"{self.path} has no column {column!r}; it has {self.listing()}")
        return found[0]

    def text(self, column: Column) -> list[str]:
        """Return a column as text."""
        return list(map(str.strip, END.join(self._blocks[self.position(column)]).split(END)))

    def sample(self, column: int) -> list[str]:
        """Return a column's first cells that are not empty."""
        cells = (cell.strip() for block in self._blocks[column] for cell in block.split(END))
        return list(islice(filter(None, cells), SAMPLE_ROWS))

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
        return np.fromiter(map(numbers.__getitem__, cells), np.int64, len(cells)), list(numbers)

    def numbers(self, column: Column, words: Mapping[str, int] = {}) -> NDArray[np.float64]:
        """Return a column as finite numbers. `words` stand for numbers, as in {"": 0, "yes": 1}."""
        return self.matrix([column], words)[:, 0]

    def matrix(
        self, columns: Sequence[Column] | None = None, words: Mapping[str, int] = {}
    ) -> NDArray[np.float64]:
        """Return several columns, by default all, as `numbers` does one.

        They alone settle the decimal mark: other columns may hold dates or names like 3.5.
        """
        chosen = range(len(self.names)) if columns is None else list(map(self.position, columns))
        blocks = [block for column in chosen for block in self._blocks[column]]
        step = _BLOCK // (len(blocks[0]) + 1) + 1  # a wide table's blocks are short
        blocks = [END.join(blocks[at : at + step]) for at in range(0, len(blocks), step)]
        for index, block in enumerate(blocks if words else ()):
            cells = block.split(END)
            meanings = {cell: str(words.get(cell.strip().lower(), cell)) for cell in set(cells)}
            blocks[index] = END.join(map(meanings.__getitem__, cells))
        # Where commas separate the cells a point is decimal, unless a quoted 0,5 casts doubt.
        quoted = re.findall(r'"([^"]*)"', self._body[:_BLOCK])
        bare_point = self.layout.separator == "," and all(spelling(it)[0] != "," for it in quoted)
        try:
            numbers = parse_numbers(blocks, self.decimal or ".,", bare_point)
        except NumeralError as error:
            index, position, problem = error.args
            before = sum(block.count(END) + 1 for block in blocks[:index])
            column, row = divmod(before + position, len(self))
            raise self.error(row, chosen[column], problem) from None
        return np.ascontiguousarray(numbers.reshape(len(chosen), -1).T)

    def line(self, row: int) -> int:
        """Return the line of the file on which a row ends."""
        reader = csv_rows(self._body if row else self._body[:MAX_LINE], self.layout.separator)
        next(islice(filter(any, reader), row, None))
        return self.layout.above + reader.line_num

    def error(self, row: int, column: Column, problem: str) -> ValueError:
        """Return an error that places and quotes a cell, followed by `problem`."""
        name, cell = self.names[self.position(column)], self.text(column)[row]
        quoted = f"{cell!r:.60}" if cell else "the cell"
        return ValueError(
            f"{self.path}, line {self.line(row)}, column {name!r}: {quoted} {problem}"
        )

    def require(self, fine: NDArray[np.bool_], column: Column, problem: str) -> None:
        """Refuse the first of a column's cells that is not `fine`."""
        if not fine.all():
            raise self.error(int(fine.argmin()), column, problem)

    def describe(self) -> str:
        """Say in one line what was read, so that a user can check it."""
        is_workbook = str(self.path).lower().endswith(".xlsx")
        separator = None if is_workbook else SEPARATORS.get(self.layout.separator)
        return (
            f"{len(self):,} row{'s' * (len(self) != 1)} from line {self.line(0)} on, "
            + (f"separated by {separator}, " if separator else "")
            + f"with {self.listing()}"
        )

    def listing(self, columns: Sequence[int] | None = None) -> str:
        """Name some columns, by default all."""
        names = self.names if columns is None else [self.names[column] for column in columns]
        shown = ", ".join(f"{name!r:.40}" for name in names[:8]) + ", ..." * (len(names) > 8)
        remark = "" if self.layout.header else " (no header)"
        return f"the column{'s' * (len(names) > 1)} {shown}{remark}"


def read_table(path: PathLike, decimal: str | None = None, *, sheet: str | None = None) -> Table:
    r"""Read a CSV file as a spreadsheet may have saved it, or an .xlsx workbook.

    The separator, a title and the header are recognised, and empty rows are passed over. Numbers
    may have thousands separators and a currency.

    Parameters
    ----------
    decimal
        The decimal mark, "." or ",". It is needed only where a column leaves it open, as with
        nothing but numbers like 1,234.
    sheet
        The sheet of a workbook that has several.

    Examples
    --------
    >>> from pathlib import Path
    >>> _ = Path("sales.csv").write_text("May\n\nItem;Price\npen;1,50 EUR\ndesk;1.200 EUR\n")
    >>> read_table("sales.csv").numbers("price").tolist()
    [1.5, 1200.0]
    """
    return parse_table(path, read_text(path, sheet), decimal)


def parse_table(path: PathLike, text: str, decimal: str | None) -> Table:
    """Do as `read_table`, given the file's text."""
    if decimal not in (None, ".", ","):
        raise ValueError(f"the decimal mark must be '.' or ',', got {decimal!r}")
    starts = range(0, len(text) - MAX_LINE, _BLOCK)
    if any(text.find("\n", at, at + MAX_LINE) < 0 for at in starts):
        raise ValueError(f"{path} has a line longer than the limit of {MAX_LINE:,} characters")
    text = (text[5:] if re.match("sep=.\n", text) else text).rstrip("\n") + "\n"  # Excel's hint
    try:
        layout = find_layout(text, decimal)
        body, width = text.split("\n", layout.above)[-1], len(layout.header) or layout.width
        if width * body.count("\n") > MAX_CELLS:
            raise ValueError(f"the table is larger than the limit of {MAX_CELLS:,} cells")
        runs = ([END.join(cells[j::width]) for j in range(width)] for cells in _split(body, layout))
        columns = list(zip(*runs, strict=True))
    except ValueError as error:
        raise ValueError(f"{path}, {error}") from None
    header = [name.removeprefix("# ") for name in layout.header] or [""] * width
    kept = [j for j, it in enumerate(columns) if header[j] or "".join(it).strip(END + " \t")]
    if not kept:
        hint = "; a quote is never closed" * (text.count('"') % 2)
        raise ValueError(f"{path} has no rows of data below line {layout.above}{hint}")
    names = tuple(header[j] if layout.header else str(n) for n, j in enumerate(kept, 1))
    return Table(path, names, layout, decimal, body, [columns[j] for j in kept])


def _split(body: str, layout: TableLayout) -> Iterator[list[str]]:
    """Yield the cells of the rows that are not empty, row after row, in lists of whole rows."""
    separator, width = layout.separator, len(layout.header) or layout.width
    # Most large files are a regular grid without quotes, which `str.split` cuts far faster.
    empty_row, data = f"{separator * (width - 1)}\n".encode(), body.encode()
    skeleton = data.translate(None, bytes(set(range(256)) - set(f'{separator}\n"'.encode())))
    regular = skeleton == empty_row * body.count("\n")
    if regular and b"\n" + empty_row not in b"\n" + data.translate(None, b" "):
        start = 0
        while start < len(body):
            end = body.find("\n", min(start + max(_BLOCK, 200 * width), len(body) - 1))
            yield body[start:end].replace("\n", separator).split(separator)
            start = end + 1
        return

    named = max((j for j, name in enumerate(layout.header, 1) if name), default=width)
    most = max(_BLOCK // 4, 50 * width)  # cells of a list
    reader, cells, line = csv_rows(body, separator, strict=True), list[str](), 0
    try:
        for row in filter(any, reader):
            line = reader.line_num
            if len(row) != width:  # only empty cells without a name may be added or left out
                if not named <= len(row) <= max(width, layout.width) or any(row[width:]):
                    quote = separator == "," and len(row) > width
                    raise ValueError(
                        f"line {layout.above + line}: expected {width} cells, found {len(row)}"
                        + ' (a number with a comma needs "quotes")' * quote
                    )
                row = (row + [""] * width)[:width]
            if len(cells) > most:
                yield cells
                cells = []
            cells += row
    except csv.Error as error:
        problem = f"a quote is misplaced or never closed ({error})"
        raise ValueError(f"line {layout.above + line + 1}: {problem}") from None
    if cells:
        yield cells
