"""Numbers as spreadsheets spell them: with either decimal mark, grouped digits and currencies."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Cells = np.ndarray  # flat, of numpy's StringDType

ASK_FOR_MARK = "say which is the decimal mark, with --decimal . or --decimal ,"

_CURRENCY = (
    r"(?:[A-Z]{1,2})?\$|[€£¥₹₩₽₺₪₫₱฿]|kr\.?|zł|Kč|Ft|Fr\.|"
    "USD|EUR|GBP|JPY|CHF|CNY|CAD|AUD|NZD|INR|SEK|NOK|DKK|PLN|CZK|HUF|BRL|MXN|KRW|ZAR|SGD|HKD"
)
_DRESSED = re.compile(rf"([-+]?)({_CURRENCY})? ?(.*?) ?({_CURRENCY})?", re.DOTALL)
_EXPONENT = r"(?:[eE][-+]?\d+)?"
_SPACED = r"[1-9]\d{0,2}(?:[ ']\d{3})+"
_GRAMMARS = {
    ".": re.compile(
        rf"[-+]?(?:(?:\d+\.?\d*|\.\d+){_EXPONENT}"
        rf"|(?:{_SPACED}|[1-9]\d{{0,2}}(?:,\d{{3}})+|[1-9]\d?(?:,\d\d)+,\d{{3}})(?:\.\d*)?)",
        re.ASCII,
    ),
    ",": re.compile(
        rf"[-+]?(?:\d+(?:,\d+)?{_EXPONENT}|(?:{_SPACED}|[1-9]\d{{0,2}}(?:\.\d{{3}})+)(?:,\d+)?)",
        re.ASCII,
    ),
}
_SHAPE = bytes.maketrans(b"23456789", b"11111111")
_LONGEST = 100  # characters of a number
_BLOCK = 200_000  # cells that are held as Python strings at a time


@dataclass(frozen=True)
class Spelling:
    """How one number is written."""

    marks: str  # the decimal marks under which it is a number: ".", ",", both or none
    currency: str
    punctuated: bool  # whether the choice of the mark changes its value


class NumeralError(ValueError):
    """The cell at `index` cannot be read."""

    def __init__(self, index: int, problem: str) -> None:
        super().__init__(problem)
        self.index = index


class AmbiguousNumeralError(NumeralError):
    """The cells are numbers under either decimal mark, but not the same ones."""


def spelling(cell: str) -> Spelling:
    """Classify one cell.

    Examples
    --------
    >>> spelling("1.234,5 €").marks, spelling("1,234").marks, spelling("n/a").marks
    (',', '.,', '')
    """
    dressed = _DRESSED.fullmatch(_plain(cell)) if len(cell) <= _LONGEST else None
    if dressed is None or (dressed[2] and dressed[4]):
        return Spelling("", "", False)
    digits = dressed[1] + dressed[3]
    marks = "".join(mark for mark, grammar in _GRAMMARS.items() if grammar.fullmatch(digits))
    return Spelling(marks, dressed[2] or dressed[4] or "", "." in digits or "," in digits)


def parse_numbers(cells: Cells, marks: str = ".,") -> NDArray[np.float64]:
    """Read cells that share one of the decimal `marks` and at most one currency.

    Examples
    --------
    >>> parse_numbers(np.array(["$1,200", "$3.50"], dtype="T"))
    array([1200. ,    3.5])
    """
    currency, undecided = "", None
    for index, written in _spellings(cells):
        if not written.marks:
            raise NumeralError(index, "is not a number")
        if not set(marks) & set(written.marks):
            raise NumeralError(index, f"is not a number if the decimal mark is {marks!r}")
        if currency and written.currency not in ("", currency):
            raise NumeralError(index, f"is in another currency than the {currency} above it")
        marks = min(marks, written.marks, key=len)
        currency = currency or written.currency
        if written.punctuated and undecided is None:
            undecided = index
    if len(marks) > 1 and undecided is not None:
        raise AmbiguousNumeralError(undecided, f"has two readings; {ASK_FOR_MARK}")

    python = str.maketrans({".": None, ",": None, " ": None, "'": None} | {marks[0]: "."})
    numbers = np.empty(cells.size)
    for start, text in _blocks(cells):
        digits = _plain(text.replace(currency, "")).replace(currency, "")
        numbers[start : start + _BLOCK] = np.fromstring(digits.translate(python), sep="\n")
    if not (finite := np.isfinite(numbers)).all():
        raise NumeralError(int(finite.argmin()), "is too large")
    return numbers


def _spellings(cells: Cells) -> Iterator[tuple[int, Spelling]]:
    """Yield the first cell of each shape. A million numbers have few shapes, such as 11.01."""
    seen: set[bytes] = set()
    for start, text in _blocks(cells):
        shaped = text.encode().translate(_SHAPE)
        # Only a leading zero matters, so most others can go too.
        shapes = shaped.replace(b"10", b"11").split(b"\n")
        index = 0
        for shape in dict.fromkeys(shapes):
            if shape not in seen:
                seen.add(shape)
                index = shapes.index(shape, index)
                yield start + index, spelling(shape.decode())


def _blocks(cells: Cells) -> Iterator[tuple[int, str]]:
    """Yield the cells one to a line, for the speed of string methods on long strings."""
    for start in range(0, cells.size, _BLOCK):
        block = cells[start : start + _BLOCK].tolist()
        text = "\n".join(block)
        if text.count("\n") >= len(block):
            broken = next(index for index, cell in enumerate(block) if "\n" in cell)
            raise NumeralError(start + broken, "is not a number")
        yield start, text


def _plain(text: str) -> str:
    """Replace typographic spaces, minus signs and apostrophes, and full-width digits."""
    if text.isascii():
        return text
    for character in set(text.encode().translate(None, bytes(range(128))).decode()):
        kind = unicodedata.decomposition(character)
        if kind.startswith("<wide>") or unicodedata.category(character) == "Zs":
            text = text.replace(character, unicodedata.normalize("NFKC", character))
    return text.replace("\N{MINUS SIGN}", "-").replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
