"""Dates as people save them. One order of day, month and year must fit a whole column."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from bidlab.files.table import Table

ORDERS = "dmy", "mdy", "ymd"
Dates = NDArray[np.datetime64] | NDArray[np.float64]

_YEARS = range(1900, 2200)
_WEEKS = 53  # numbers up to this may be weeks, months, days or hours, which start again
_MONTHS = "january february march april may june july august september october november december"
_COUNTER = re.compile(r"\d{1,5}|\d{5}[.,]\d+|\d{10}(\.\d+)?|\d{13}")  # or a serial or Unix time
_ISO = re.compile(r"(?:19|2[01])\d\d-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d)?)?")  # NumPy reads it fast
_CLOCK = re.compile(
    r"[ ,T]+(\d\d?):(\d\d)(?::(\d\d)(?:[.,]\d+)?)? ?(?:([ap])\.?m\.?)? ?(?:Z|UTC|GMT)?"
    r"(?:([-+]\d\d):?(\d\d)?)?$",
    re.I,
)
_FILLERS = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*|(?<=\d)(st|nd|rd|th)\b")
_EPOCH = date(1970, 1, 1)


def read_dates(table: Table, column: int, order: str | None, series: NDArray[np.int64]) -> Dates:
    """Return a column's times, or its numbers if it counts periods within each of the `series`."""
    cells = table.text(column)
    if order in (None, "ymd") and all(map(_ISO.fullmatch, cells)):
        with suppress(ValueError):  # a day that does not exist is placed below
            return np.array(cells, "datetime64[s]")
    distinct = list(dict.fromkeys(cells))
    if all(map(_COUNTER.fullmatch, distinct)):
        return _periods(table, column, series)

    readings: dict[str, list[float]] = {}
    for each in [order] if order else ORDERS:
        readings[each] = []
        with suppress(ValueError):
            for cell in distinct:
                readings[each].append(_seconds(cell, each, insist=bool(order)))
    first, *others = sorted(readings.values(), key=len, reverse=True)
    if len(first) < len(distinct):
        like = f"the {distinct[0]!r:.40} above" if first else "2024-12-31, 31.12.2024 or 12/31/2024"
        problem = f"is no date like {like}; correct it, or --ignore the column"
        raise table.error(cells.index(distinct[len(first)]), column, problem)
    if rivals := [other for other in others if len(other) == len(first) and other != first]:
        cell = distinct[np.not_equal(first, rivals[0]).argmax()]
        fitting = " or ".join(key for key, each in readings.items() if len(each) == len(first))
        problem = f"has several readings, and no other row settles it; pass --date-order {fitting}"
        raise table.error(cells.index(cell), column, problem)
    seconds = dict(zip(distinct, first, strict=True))
    return np.fromiter(map(seconds.__getitem__, cells), np.int64).astype("datetime64[s]")


def _periods(table: Table, column: int, series: NDArray[np.int64]) -> NDArray[np.float64]:
    numbers, rows = table.numbers(column), np.argsort(series, kind="stable")
    steps = np.sign(np.diff(numbers[rows])) * (np.diff(series[rows]) == 0)
    if numbers.max() <= _WEEKS and (turns := steps * steps[abs(steps).argmax() :][:1].sum()).any():
        problem = "is out of order, so the count may start again; write dates, or sort the rows"
        table.require(np.append(True, turns >= 0)[np.argsort(rows)], column, problem)
    return numbers


def _seconds(cell: str, order: str, insist: bool) -> float:
    """Return a cell's Unix time under an order, or raise ValueError. No zone means UTC."""
    if order == "ymd":
        with suppress(ValueError):
            if (moment := datetime.fromisoformat(cell)).year in _YEARS:
                return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    if (clock := _CLOCK.search(cell)) is None:
        return _day(cell, order, insist)
    hour, minute, second = (int(each or 0) for each in clock.groups()[:3])
    if hour > (12 if clock[4] else 24) or max(minute, second) > 60:
        raise ValueError(cell)
    if clock[4]:
        hour = hour % 12 + 12 * (clock[4] in "pP")
    if clock[5]:
        hour, minute = hour - int(clock[5]), minute - int(clock[5][0] + (clock[6] or "0"))
    return _day(cell[: clock.start()], order, insist) + 3600 * hour + 60 * minute + second


@lru_cache(maxsize=4096)
def _day(text: str, order: str, insist: bool) -> int:
    """Unless the user insists, points and names of months mean that a short year stands last."""
    text = _FILLERS.sub("", re.sub(r"^(\d{4})(\d\d)(\d\d)?$", r"\1-\2-\3", text.lower()))
    parts = re.findall(r"\d+|[^\W\d]+", text)
    if is_month := len(parts) == 2:
        order, parts = order.replace("d", "") + "d", [*parts, "1"]
    fields = dict(zip(order, parts, strict=True))
    year, month, day = fields["y"], fields["m"], fields["d"]
    named = [n for n, it in enumerate(_MONTHS.split(), 1) if it.startswith(month) and month[2:]]
    if len(year) == 2 and not is_month and (insist or order != "ymd" or not named):
        year = ("19" if year > "68" else "20") + year
    pointed = text.count(".") > 1 and not (insist or named or len(parts[0]) == 4)
    if int(year) not in _YEARS or (pointed and order != "dmy"):
        raise ValueError(text)
    return 86_400 * (date(int(year), named[0] if named else int(month), int(day)) - _EPOCH).days
