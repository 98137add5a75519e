"""Rows that sum up others, which their label, their lack of one, or their numbers show."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from bidlab.files.names import NOTE, SUMMARY, plain
from bidlab.files.roles import Roles

_DELETE = "so its row may sum up others; delete the row, or --ignore the column"
_LONGEST = 100_000  # rows under one subtotal
_ODDS = 10  # against chance, for each row summed up: 10 + 20 = 30 is no evidence, 21.5 + 18 is


def refuse_totals(
    roles: Roles, columns: Sequence[int], numbers: np.ndarray, *labels: int | None
) -> None:
    """Refuse such a row. Labels are sought in the columns left, and in those of `labels`."""
    table = roles.table
    sought = [j for j in (*roles.free, *labels) if j is not None and roles.names[j] not in NOTE]
    texts = {column: table.text(column) for column in sought}
    for column, cells in texts.items():
        text = "\n".join(cells).lower()
        for word in filter(text.__contains__, SUMMARY):
            if re.search(pattern := rf"\b{word}\b", text):
                row = next(n for n, it in enumerate(cells) if re.search(pattern, it.lower()))
                raise table.error(row, column, f"is a word for a summary, {_DELETE}")
    usual = [j for j, cells in texts.items() if 0 < 2 * cells.count("") < len(cells)]
    for row, beside in enumerate(zip(*texts.values(), strict=True) if usual else ()):
        if not any(beside):
            raise table.error(row, usual[0], f"is empty, {_DELETE}")

    # A summary stands first or last, or just above two more.
    for row in sorted({0, *range(len(numbers))[-3:]}):
        others, own = numbers[:row] if row else numbers[:0:-1], numbers[row]
        for kind in _summaries(others, own) if len(others) > 1 else ():
            problem = f"is the {kind} of the rows {'above' if row else 'below'}; delete the row"
            raise table.error(row, columns[0], f"{problem}, or move it if that is chance")
        for column, cells in texts.items():  # Max is a first name too
            if plain(cells[row]) in ("min", "max") and (own == others).any():
                raise table.error(row, column, f"repeats a number, {_DELETE}")


def _summaries(rows: np.ndarray, own: np.ndarray) -> Iterator[str]:
    """Yield what `own` is of the rows that it follows, if chance is an unlikely cause."""
    # Amounts rounded to cents miss their total by about this much.
    slack = np.minimum(0.01 * len(rows) ** 0.5, 1e-3 * abs(own)) + 1e-12 * abs(own)
    is_sum = (abs(rows.sum(axis=0) - own) <= slack).all()
    if is_sum and (np.count_nonzero(rows, axis=0).max() > 2 or _is_rare(rows, own, 0 * own)):
        yield "sum"
    is_mean = (abs(rows.mean(axis=0) - own) <= np.minimum(slack, 0.005)).all()
    if is_mean and _is_rare(rows, own, own):
        yield "mean"
    # Subtotals: the rows just before add up to it, and those before them to the one between.
    if (size := _block(rows, own)) and size < len(rows) - 1:
        inner = _block(rows[: -size - 1], rows[-size - 1])
        if inner and _is_rare(rows[-size - 1 - inner :], own, 0 * own):
            yield "subtotal"


def _block(rows: np.ndarray, own: np.ndarray) -> int:
    """Return how many of the last rows, two or more, add up to `own`; or 0."""
    sums = rows[::-1][:_LONGEST].cumsum(axis=0)[1:]
    matches = np.isclose(sums, own, rtol=1e-9, atol=0).all(axis=1)
    return int(matches.argmax()) + 2 if matches.any() else 0


def _is_rare(rows: np.ndarray, own: np.ndarray, origin: np.ndarray) -> bool:
    """Tell whether the columns allow so many rows on their own grids that a match is telling."""
    steps = np.round(abs(np.vstack([rows, own]) - origin).clip(max=1e12) * 1e6).astype(np.int64)
    places = steps.max(axis=0) / np.gcd.reduce(steps).clip(1)
    return bool(np.log(places.clip(1)).sum() >= np.log(_ODDS * len(rows)))
