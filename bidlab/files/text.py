"""The text of a user's file."""

import csv
import io
import unicodedata
from pathlib import Path

from _bidlab.storage import PathLike

MAX_BYTES = 100_000_000
MAX_CELLS = 20_000_000
# Invisible in a name, and able to steer a terminal. Tabs and line ends are not among them.
CONTROLS = "".join(map(chr, [*range(9), *range(11, 32), *range(127, 160)]))


def read_bytes(path: PathLike) -> bytes:
    """Return a file's content, or refuse it as too large."""
    with Path(path).open("rb") as file:
        data = file.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise ValueError(f"{path} is larger than the limit of {MAX_BYTES // 10**6} MB")
    return data


def read_text(path: PathLike, sheet: str | None = None) -> str:
    """Return a UTF-8 file's text, with Unix line ends, composed accents and no byte-order mark.

    A workbook's text is that of `sheet` or of its only one, with tabs between the cells.
    """
    data = read_bytes(path)
    if Path(path).suffix.lower() == ".xlsx":
        data = _sheet_as_text(path, data, sheet).encode()
    elif sheet is not None:
        raise ValueError(f"{path} is no .xlsx workbook, and has no use for --sheet")
    if b"\r" in data:
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise ValueError(
            f"{path}, line {line}: this is not UTF-8 text; save the file as UTF-8 "
            "(in a spreadsheet, as 'CSV UTF-8' or .xlsx)"
        ) from None
    if not text or text.isspace():
        raise ValueError(f"{path} is empty")
    for control in filter(text.__contains__, CONTROLS):
        line = text.count("\n", 0, text.index(control)) + 1
        raise ValueError(f"{path}, line {line}: remove the control character {control!r}")
    return unicodedata.normalize("NFC", text)


def _sheet_as_text(path: PathLike, data: bytes, name: str | None) -> str:
    from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetVisibleEnum

    def spell(cell: object) -> object:
        if not isinstance(cell, float):
            return cell.value if isinstance(cell, CellError) else cell
        # A spreadsheet shows 15 digits. With a fourth decimal, 1.2340 cannot be read as 1,234.
        digits = f"{cell:.15g}"
        return digits + "0" * (digits[-4:-3] == ".")

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        shown = [it.name for it in book.sheets_metadata if it.visible == SheetVisibleEnum.Visible]
        # Spreadsheets do not tell the names of sheets apart by letter case.
        named = [it for it in book.sheet_names if name and it.casefold() == name.casefold()]
        if name is not None and not named:
            raise ValueError(f"{path} has no sheet {name!r}; it has {', '.join(map(repr, shown))}")
        loaded = (book.get_sheet_by_name(it, load_merged_cells=False) for it in named or shown)
        sheets = [sheet for sheet in loaded if sheet.height]
    except CalamineError as error:
        raise ValueError(f"{path} is not a workbook that can be read: {error}") from None
    if len(sheets) > 1:
        names = ", ".join(repr(sheet.name) for sheet in sheets)
        raise ValueError(f"{path} has the sheets {names}; name one with --sheet")
    text = io.StringIO()
    for sheet in sheets:
        if (sheet.total_height + 1) * (sheet.total_width + 1) > MAX_CELLS:
            raise ValueError(f"{path} is larger than the limit of {MAX_CELLS:,} cells")
        rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
        csv.writer(text, delimiter="\t").writerows([*map(spell, row), ""] for row in rows)
    return text.getvalue()
