"""Files of buyers: their values, their bids in rounds, or a log of offers to them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from _bidlab.storage import PathLike
from bidlab.files import names
from bidlab.files.roles import Roles
from bidlab.files.table import read_table
from multiscale.checks import Floats
from multiscale.pricing.menu import MAX_PRICE

MAX_BID_CELLS = 50_000_000  # rounds times the buyers of the largest
_OUTCOMES = 3  # kinds of answer in a log: yes, no, and none yet


@dataclass(frozen=True)
class Buyers:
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


def read_buyers(
    path: PathLike,
    *,
    column: str | None = None,
    group: str | None = None,
    bidder: str | None = None,
    sold: str | None = None,
    ignore: Sequence[str] = (),
    decimal: str | None = None,
) -> Buyers:
    """Read a file with one buyer to a row. The keywords are the flags of `bidlab price`."""
    if group is not None and sold is not None:
        raise ValueError("give --group for rounds of bids or --sold for a log of offers, not both")
    if group is None and bidder is not None:
        raise ValueError("--bidder names the bidders within the rounds of --group")
    table = read_table(path, decimal)
    roles = Roles(table, ignore)
    rounds, who = roles.take("the rounds", (), group), roles.take("the bidders", (), bidder)
    money, outcomes = _take_money(roles, column, sold, may_be_log=group is None)
    roles.refuse_split_numbers(money)
    amounts = table.numbers(money)
    for row in np.flatnonzero((amounts < 0) | (amounts > MAX_PRICE))[:1].tolist():
        raise table.error(row, money, f"must lie between 0 and {MAX_PRICE:g}")
    roles.refuse_totals([money], amounts[:, None], labels={rounds, who})
    read = (
        f"{table.describe()}; took {'values' if outcomes is None else 'offered prices'} from "
        f"{table.names[money]!r}, {amounts.min():.6g} to {amounts.max():.6g}"
    )
    if rounds is not None:
        return _rounds(roles, rounds, who, amounts, read)
    if outcomes is not None:
        return _log(roles, outcomes, amounts, read)
    stated = roles.names[money] in names.VALUE

    def may_be_outcomes(j: int) -> bool:
        if roles.says(j, names.OUTCOME):
            return True
        if roles.names[j] in names.BUYER or roles.says(j, names.LABEL):
            return False
        return _sorts_rows(roles, j, _OUTCOMES) and (roles.has_answers(j) or not stated)

    roles.doubt(may_be_outcomes, "say whether an offer sold", "name it with --sold")
    return Buyers(read, amounts)


def _take_money(
    roles: Roles, column: str | None, sold: str | None, may_be_log: bool
) -> tuple[int, int | None]:
    """Return the column of amounts and, in a log of offers, that of outcomes."""

    def may_be_money(j: int) -> bool:
        labelled = roles.says(j, names.LABEL, names.TIME, names.QUANTITY)
        labelled |= roles.names[j] in (*names.BUYER, *names.BUNDLE, *names.NOTE, *names.COUNTER)
        return not labelled and (roles.has_digits(j) or len(roles.names) == 1)

    values = (*names.VALUE, *names.BID)
    outcomes = roles.take("the outcomes", (), sold)
    money = roles.take("the amounts", (), column)
    roles.doubt(
        lambda j: roles.says(j, names.QUANTITY),
        "count several buyers to a row",
        "give each her own row",
    )
    # Beside values or bids, a column such as 'accepted' does not prove that they were offers.
    seen = (
        [roles.names[j] for j in roles.free if may_be_money(j)]
        if money is None
        else [roles.names[money]]
    )
    if outcomes is None and may_be_log and {*seen} - {*names.SOLD} and not {*seen} & {*values}:
        outcomes = roles.take("the outcomes", names.SOLD, flag="--sold")
    if money is None:
        known = values if outcomes is None else names.PRICE
        money = roles.take("the amounts", known, flag="--column", candidate=may_be_money)
        if money is not None and roles.names[money] not in known and roles.counts_rows(money):
            money = None
    if money is None:
        raise roles.error(f"no amounts are among {roles.table.listing()}; name them with --column")
    return money, outcomes


def _log(roles: Roles, outcomes: int, prices: Floats, read: str) -> Buyers:
    table = roles.table
    roles.doubt(roles.has_dates, "date the offers", "keep the rows of the present market")
    roles.doubt(
        lambda j: roles.names[j] not in names.PERSON and _sorts_rows(roles, j, len(prices)),
        "tell products or markets apart",
        "give each a file of its own",
    )
    answers = table.numbers(outcomes, names.YES_NO)
    for row in np.flatnonzero((answers != 0) & (answers != 1))[:1].tolist():
        raise table.error(row, outcomes, "is not 1 or 0, yes or no, true or false")
    return Buyers(f"{read}, and outcomes from {table.names[outcomes]!r}", prices, sold=answers == 1)


def _rounds(roles: Roles, rounds: int, who: int | None, bids: Floats, read: str) -> Buyers:
    """Keep each bidder's highest bid in a round, in the place of her first."""
    table = roles.table
    groups, labels = table.labels(rounds)
    read += f", in {len(labels):,} rounds by {table.names[rounds]!r}"

    def may_be_bidders(j: int) -> bool:
        pairs = set(zip(groups.tolist(), table.text(j), strict=True))
        return len(labels) < len(pairs) < bids.size and not roles.has_dates(j)

    if who is None:
        who = roles.take("the bidders", names.BUYER, flag="--bidder")
    if who is None:
        roles.doubt(may_be_bidders, "name the bidders", "pass it to --bidder")
        return Buyers(read, bids, groups)
    pairs = groups * bids.size + table.labels(who)[0]
    _, firsts, owners = np.unique(pairs, return_index=True, return_inverse=True)
    highest = np.zeros(bids.size)
    np.maximum.at(highest, firsts[owners], bids)
    firsts.sort()
    read += f"; kept the highest bid of each {table.names[who]!r} in a round"
    return Buyers(read, highest[firsts], groups[firsts])


def _sorts_rows(roles: Roles, column: int, most: int) -> bool:
    """Tell whether a column sorts the rows into several kinds, but no more than `most`."""
    cells = roles.table.text(column)
    return 1 < len(set(cells)) <= min(most, len(cells) - 1)
