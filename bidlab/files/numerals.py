"""Numbers as spreadsheets spell them: with either decimal mark, grouped digits and currencies."""

import re
import unicodedata
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

END = "\0"  # parts the cells of a block: one long string is smaller and faster than many
ASK_FOR_MARK = "say which is the decimal mark, with --decimal . or --decimal ,"

_CURRENCY = (
    r"(?:[A-Z]{1,2})?\$|[€£¥₹₩₽₺₪₫₱฿]|kr\.?|zł|Kč|Ft|Fr\.|"
    "USD|EUR|GBP|JPY|CHF|CNY|CAD|AUD|NZD|INR|SEK|NOK|DKK|PLN|CZK|HUF|BRL|MXN|KRW|ZAR|SGD|HKD|"
    "TRY|RUB|UAH|RON|ILS|AED|SAR|EGP|NGN|KES|THB|IDR|MYR|PHP|VND|TWD|PKR|ARS|CLP|COP"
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
_EXACT = 15  # digits of a whole number that a float holds
_LONGEST = 100  # characters of a number


class NumeralError(ValueError):
    """Has a block's position, a cell's position within it, and what is wrong with the cell."""


def spelling(cell: str) -> tuple[str, str]:
    """Return the decimal marks under which a cell is a number, and its currency.

    Examples
    --------
    >>> spelling("1.234,5 €"), spelling("1,234"), spelling("n/a")
    ((',', '€'), ('.,', ''), ('', ''))
    """
    dressed = _DRESSED.fullmatch(_plain(cell).strip(" \t")) if len(cell) <= _LONGEST else None
    if dressed is None or (dressed[2] and dressed[4]):
        return "", ""
    digits = dressed[1] + dressed[3]
    marks = "".join(mark for mark, grammar in _GRAMMARS.items() if grammar.fullmatch(digits))
    return marks, dressed[2] or dressed[4] or ""


def is_number(cell: str) -> bool:
    """Tell whether a cell is a number under either decimal mark."""
    return bool(spelling(cell)[0])


def parse_numbers(blocks: Sequence[str], marks: str, bare_point: bool) -> NDArray[np.float64]:
    """Read blocks of cells that share one of the decimal `marks` and at most one currency.

    With `bare_point`, a point that could be either mark is decimal.
    """
    currency, undecided = "", None
    for place, shape in _shapes(blocks):
        possible, unit = spelling(shape)
        if not possible:
            raise NumeralError(*place, "is not a number" if shape.strip() else "is empty")
        if not set(marks) & set(possible):
            raise NumeralError(*place, f"is not a number if the decimal mark is {marks!r}")
        if currency and unit not in ("", currency):
            raise NumeralError(*place, f"is in another currency than the {currency} before it")
        marks, currency = min(marks, possible, key=len), currency or unit
        if "," in shape or ("." in shape.replace(unit, "") and not bare_point):
            undecided = undecided or place
    if len(marks) > 1 and undecided:
        raise NumeralError(*undecided, f"has two readings; {ASK_FOR_MARK}")

    table = bytes.maketrans(f"{END}{marks[0]}".encode(), b" .")
    grouping = b" \t'.,".replace(marks[0].encode(), b"")
    parts = []
    for index, block in enumerate(blocks):
        digits = _plain(block.replace(currency, "")).replace(currency, "") if currency else block
        parts.append(_convert(_plain(digits).encode().translate(table, grouping) + b" "))
        if not (finite := np.isfinite(parts[-1])).all():
            raise NumeralError(index, finite.argmin(), "is too large")
    return np.concatenate(parts)


def _convert(text: bytes) -> NDArray[np.float64]:
    """Read numbers as Python spells them, each followed by a space."""
    characters = np.frombuffer(text, np.uint8)
    ends, points = np.flatnonzero(characters == ord(" ")), np.flatnonzero(characters == ord("."))
    if b"e" in text.lower() or np.diff(ends, prepend=0).max() > _EXACT:
        return np.fromstring(text, sep=" ")
    # Whole numbers parse five times as fast, and one division of exact floats rounds correctly.
    decimals, cells = np.zeros_like(ends), np.searchsorted(ends, points)
    decimals[cells] = ends[cells] - points - 1
    return np.fromstring(text.replace(b".", b""), np.int64, sep=" ") / 10**decimals


def _shapes(blocks: Sequence[str]) -> Iterator[tuple[tuple[int, int], str]]:
    """Yield the first cell of each shape. A million numbers have few shapes, such as 11.01."""
    seen: set[bytes] = set()
    for index, block in enumerate(blocks):
        # Only a leading zero matters, so most others can go too.
        shapes = block.encode().translate(_SHAPE).replace(b"10", b"11").split(END.encode())
        if not seen.issuperset(shapes):
            for position, shape in enumerate(shapes):
                if shape not in seen:
                    seen.add(shape)
                    yield (index, position), shape.decode()


def _plain(text: str) -> str:
    """Replace typographic spaces, minus signs and apostrophes, and full-width digits."""
    if text.isascii():
        return text
    for character in set(text.encode().translate(None, bytes(range(128))).decode()):
        kind = unicodedata.decomposition(character)
        if kind.startswith("<wide>") or unicodedata.category(character) == "Zs":
            text = text.replace(character, unicodedata.normalize("NFKC", character))
    return text.replace("\N{MINUS SIGN}", "-").replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
