"""Files of buyers: their values, their bids in rounds, or a log of offers to them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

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
    outcomes, money = roles.take("the outcomes", (), sold), roles.take("the amounts", (), column)
    roles.doubt(
        lambda j: roles.says(j, names.QUANTITY), "count several buyers to a row", "give each a row"
    )
    candidates = [j for j in roles.free if _may_be_money(roles, j)] if money is None else [money]
    # Beside values or bids, a column such as 'accepted' does not prove that they were offers.
    known, seen = (*names.VALUE, *names.BID), {roles.names[j] for j in candidates}
    if outcomes is None and rounds is None and seen.isdisjoint(known) and seen - {*names.SOLD}:
        outcomes = roles.take("the outcomes", names.SOLD, flag="--sold")
    if money is None:
        known = known if outcomes is None else names.PRICE
        money = roles.take("the amounts", known, flag="--column", candidates=candidates)
        # Beside other columns, an only candidate that runs like 101, 102, 103 may be an id.
        unknown = money is not None and roles.names[money] not in known and roles.free
        if money is None or (unknown and len(table) > 2 and roles.steps(money) == {1}):
            raise roles.error(f"no amounts are among {table.listing()}; name them with --column")

    if outcomes is not None:
        roles.doubt(roles.has_dates, "date the offers", "keep the rows of the present market")
        roles.doubt(partial(_may_be_products, roles), "tell products apart", "give each a file")
    elif rounds is None:
        may_be_outcomes = partial(_may_be_outcomes, roles, roles.names[money] in names.VALUE)
        roles.doubt(may_be_outcomes, "say whether an offer sold", "name it with --sold")
    roles.doubt(partial(_has_currencies, roles), "mix currencies", "convert the amounts")
    roles.refuse_split_numbers(money)
    amounts = table.numbers(money)
    table.require(amounts == amounts.clip(0, MAX_PRICE), money, f"must be from 0 to {MAX_PRICE:g}")
    roles.refuse_totals([money], amounts[:, None], rounds, who)
    read = (
        f"{table.describe()}; took {'values' if outcomes is None else 'offered prices'} from "
        f"{table.names[money]!r}, {amounts.min():.6g} to {amounts.max():.6g}"
    )
    if outcomes is None:
        return (
            Buyers(read, amounts) if rounds is None else _rounds(roles, rounds, who, amounts, read)
        )
    answers = table.numbers(outcomes, names.YES_NO)
    table.require(np.isin(answers, [0, 1]), outcomes, "is not 1 or 0, yes or no, true or false")
    return Buyers(f"{read}, and outcomes from {table.names[outcomes]!r}", amounts, sold=answers > 0)


def _rounds(roles: Roles, rounds: int, who: int | None, bids: Floats, read: str) -> Buyers:
    """Keep each bidder's highest bid in a round, in the place of her first."""
    table = roles.table
    groups, labels = table.labels(rounds)
    read += f", in {len(labels):,} rounds by {table.names[rounds]!r}"

    def may_be_bidders(column: int) -> bool:
        pairs = set(zip(groups.tolist(), table.text(column), strict=True))
        return len(labels) < len(pairs) < bids.size and not roles.has_dates(column)

    if who is None and (who := roles.take("the bidders", names.BUYER, flag="--bidder")) is None:
        roles.doubt(may_be_bidders, "name the bidders", "pass it to --bidder")
        return Buyers(read, bids, groups)
    pairs = groups * bids.size + table.labels(who)[0]
    _, firsts, owners = np.unique(pairs, return_index=True, return_inverse=True)
    highest = np.zeros(bids.size)
    np.maximum.at(highest, firsts[owners], bids)
    firsts.sort()
    read += f"; kept the highest bid of each {table.names[who]!r} in a round"
    return Buyers(read, highest[firsts], groups[firsts])


def _is_label(roles: Roles, column: int) -> bool:
    known = roles.names[column] in (*names.BUYER, *names.NOTE, *names.COUNTER)
    # The last word says what a column holds: 'order id', but 'order value' and 'price per day'.
    last = roles.names[column].partition(" per ")[0].rpartition(" ")[2]
    return known or last in (*names.LABEL, *names.TIME)


def _may_be_money(roles: Roles, column: int) -> bool:
    labelled = _is_label(roles, column) or roles.names[column] in names.BUNDLE
    return not labelled and (roles.has_digits(column) or len(roles.names) == 1)


def _may_be_outcomes(roles: Roles, beside_values: bool, column: int) -> bool:
    if roles.says(column, names.OUTCOME):
        return True
    if _is_label(roles, column) or roles.says(column, names.PRODUCT):
        return False
    most = 0 if beside_values else min(_OUTCOMES, len(roles.table) - 1)
    return roles.has_answers(column) or (most > 1 and 1 < _kinds(roles, column) <= most)


def _may_be_products(roles: Roles, column: int) -> bool:
    """Tell whether a column sorts a log's rows into kinds, and not by who was asked."""
    kinds = _kinds(roles, column)
    is_id = kinds == len(roles.table) and not roles.says(column, names.PRODUCT)
    return kinds > 1 and not is_id and roles.names[column] not in names.PERSON


def _has_currencies(roles: Roles, column: int) -> bool:
    return roles.says(column, ["currency"]) and _kinds(roles, column) > 1


def _kinds(roles: Roles, column: int) -> int:
    return len(set(roles.table.text(column)))
