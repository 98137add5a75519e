"""Lines and tables on the terminal. Names are shown as text, never read as markup."""

from collections.abc import Iterable

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from bidlab.reports.view import Sheet

_FILE_WIDTH = 250  # characters in a line that goes to a file or a pipe
_NAME_WIDTH = 20  # below which a column of names is not squeezed


def show(parts: Iterable[str | Sheet]) -> None:
    """Print lines and tables."""
    if not (console := Console()).is_terminal:
        console.width = _FILE_WIDTH
    for part in parts:
        if isinstance(part, str):
            console.print(Text(part))
        else:
            console.print(Text(part.title, style="bold"), *_tables(part, console.width))


def _tables(sheet: Sheet, width: int) -> Iterable[Table]:
    """Lay out a sheet. Names may wrap, but numbers never do: what does not fit goes on below."""
    columns, names = list(zip(sheet.header, *sheet.rows, strict=True)), range(sheet.text_columns)
    widths = [max(map(len, [*title.split(), *cells])) for title, *cells in columns]
    room = width - sum(min(widths[each], _NAME_WIDTH) + 2 for each in names) - 1
    parts: list[list[int]] = [[]]
    for number in range(len(names), len(columns)):
        if parts[-1] and sum(widths[each] + 2 for each in [*parts[-1], number]) > room:
            parts.append([])
        parts[-1].append(number)
    for part in parts:
        table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
        for each in names:
            table.add_column(Text(sheet.header[each]), overflow="fold")
        for each in part:
            table.add_column(Text(sheet.header[each]), justify="right", width=widths[each])
        for row in sheet.rows:
            table.add_row(*(Text(row[each]) for each in [*names, *part]))
        yield table
