"""What a file given to `bidlab price` holds: buyers' values, rounds of bids, or a log of offers."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from bidlab.files.table import Table, fold, read_table
from multiscale.checks import Floats
from multiscale.pricing.menu import MAX_PRICE

MAX_BID_CELLS = 50_000_000  # rounds times the buyers of the largest
_VALUES = ("value", "values", "valuation", "wtp", "willingness to pay", "bid", "bids")
_PRICES = ("price", "offer", "offered", "offered price")
_SOLD = ("sold", "sale", "bought", "purchased", "accepted", "converted", "outcome")
_OUTCOMES = {
    **dict.fromkeys(["1", "1.0", "1,0", "1.00", "1,00", "true", "t", "yes", "y", "sold"], True),
    **dict.fromkeys(["0", "0.0", "0,0", "0.00", "0,00", "false", "f", "no", "n", "unsold"], False),
}


@dataclass(frozen=True)
class Data:
    """Amounts of money by row, with each row's round or its outcome if the file has those."""

    description: str
    amounts: Floats
    groups: NDArray[np.int64] | None = None
    sold: NDArray[np.bool_] | None = None

    def bids(self, top_two: bool) -> Floats:
        """Return a row of bids per round, padded with 0: in file order, or the two highest."""
        assert self.groups is not None
        order = np.lexsort((-self.amounts * top_two, self.groups))
        rounds = self.groups[order]
        seats = np.arange(rounds.size) - np.searchsorted(rounds, rounds)
        shape = rounds[-1] + 1, 2 if top_two else seats.max() + 1
        if shape[0] * shape[1] > MAX_BID_CELLS:
            raise ValueError(f"rounds times buyers may be at most {MAX_BID_CELLS:,}")
        bids, kept = np.zeros(shape), seats < shape[1]
        bids[rounds[kept], seats[kept]] = self.amounts[order][kept]
        return bids


def read_data(
    path: Path, column: str | None, group: str | None, sold: str | None, decimal: str | None
) -> Data:
    """Read a file. Columns that are not named are found by their kind and their usual names."""
    table = read_table(path, decimal)
    if group is not None and sold is not None:
        raise ValueError("give --group for rounds of bids or --sold for a log of offers, not both")
    groups = None if group is None else table.position(group)
    outcomes = None if sold is None else table.position(sold)
    money = None if column is None else table.position(column)
    if outcomes is None and groups is None:
        outcomes = _outcome_column(table, money)
    if money is None:
        money = _money_column(table, _VALUES if outcomes is None else _PRICES, {groups, outcomes})
    if money in (groups, outcomes):
        raise ValueError(f"the column {table.names[money]!r} of {path} cannot serve twice")

    amounts = table.numbers(money)
    for row in np.flatnonzero((amounts < 0) | (amounts > MAX_PRICE))[:1].tolist():
        raise table.error(row, money, f"must lie between 0 and {MAX_PRICE:g}")
    read = (
        f"{table.describe()}; took {'values' if outcomes is None else 'offered prices'} from "
        f"{table.names[money]!r}, {amounts.min():.6g} to {amounts.max():.6g}"
    )
    if groups is not None:
        numbers, labels = table.labels(groups)
        return Data(
            f"{read}, in {len(labels):,} rounds by {table.names[groups]!r}", amounts, numbers
        )
    if outcomes is not None:
        read += f", and outcomes from {table.names[outcomes]!r}"
        return Data(read, amounts, sold=_read_outcomes(table, outcomes))
    return Data(read, amounts)


def _outcome_column(table: Table, money: int | None) -> int | None:
    """Return the column that makes the file a log: outcomes beside numbers that are not values."""
    names = table.names if money is None else [table.names[money]]
    outcomes = None if any(fold(name) in _VALUES for name in names) else table.find(*_SOLD)
    others = (j for j in range(len(table.names)) if j != outcomes)
    return outcomes if outcomes != money and any(map(table.is_numeric, others)) else None


def _money_column(table: Table, usual: tuple[str, ...], taken: set[int | None]) -> int:
    if (named := table.find(*usual)) is not None and named not in taken:
        return named
    free = [j for j in range(len(table.names)) if j not in taken]
    numeric = [j for j in free if table.is_numeric(j)] if len(free) > 1 else free
    if len(numeric) == 1:
        return numeric[0]
    names = ", ".join(f"{table.names[j]!r:.40}" for j in (numeric or free)[:8])
    found = "several columns" if numeric else "no column"
    raise ValueError(f"{table.path} has {found} of numbers; name one of {names} with --column")


def _read_outcomes(table: Table, column: int) -> NDArray[np.bool_]:
    cells = table.text(column)
    meanings = {cell: _OUTCOMES.get(fold(cell)) for cell in dict.fromkeys(cells)}
    for cell, meaning in meanings.items():
        if meaning is None:
            raise table.error(cells.index(cell), column, "is not 1 or 0, yes or no, true or false")
    return np.array([meanings[cell] for cell in cells], dtype=bool)
