"""Files of buyers: their values, their bids in rounds, a log of offers to them, or daily totals."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from _bidlab.storage import PathLike
from bidlab.files import names, sales
from bidlab.files.dates import Dates, read_dates
from bidlab.files.numerals import is_number
from bidlab.files.roles import Roles
from bidlab.files.table import read_table
from bidlab.files.totals import refuse_totals
from multiscale.checks import Floats
from multiscale.pricing.features import MAX_CATEGORIES
from multiscale.pricing.menu import MAX_PRICE

MAX_BID_CELLS = 50_000_000  # rounds times the buyers of the largest
MAX_PRODUCTS = 10_000
_WORTH = *names.VALUE, *names.BID


@dataclass(frozen=True)
class Buyers:
    """Amounts of money by row, and what else the file says of each row.

    Attributes
    ----------
    amounts
        The buyers' values, or the prices asked if `sold` says how many units they sold.
    groups
        The number of each bid's round.
    visitors
        1 in a log of offers, and None if nobody counted them.
    products, labels
        The number of each row's label in the column of `by`, and those labels.
    terms
        The columns that hold the "cost" and the "stock".
    """

    description: str
    amounts: Floats
    groups: NDArray[np.int64] | None = None
    sold: Floats | None = None
    visitors: Floats | None = None
    dates: Dates | None = None
    products: NDArray[np.int64] | None = None
    labels: Sequence[str] = ()
    features: dict[str, np.ndarray] = field(default_factory=dict)
    terms: dict[str, Floats] = field(default_factory=dict)

    def rows(self, chosen: Any) -> "Buyers":
        """Return some of the rows."""
        cut: dict[str, Any] = {}
        for key, each in vars(self).items():
            if isinstance(each, dict):
                cut[key] = {name: column[chosen] for name, column in each.items()}
            elif isinstance(each, np.ndarray):
                cut[key] = each[chosen]
        return replace(self, **cut)

    def by_product(self) -> Iterator[tuple[str, "Buyers"]]:
        """Yield each label with its rows."""
        assert self.products is not None
        order, ends = np.argsort(self.products, kind="stable"), np.bincount(self.products).cumsum()
        return zip(self.labels, map(self.rows, np.split(order, ends[:-1])), strict=False)

    def bids(self, top_two: bool) -> Floats:
        """Return a row of bids per round, padded with 0: in file order, or the two highest."""
        assert self.groups is not None
        order = np.lexsort((-self.amounts * top_two, self.groups))
        rounds = np.unique(self.groups[order], return_inverse=True)[1]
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
    visitors: str | None = None,
    date: str | None = None,
    date_order: str | None = None,
    by: str | None = None,
    features: Sequence[str] = (),
    cost: str | float | None = None,
    stock: str | int | None = None,
    ignore: Sequence[str] = (),
    decimal: str | None = None,
    sheet: str | None = None,
) -> Buyers:
    """Read buyers' values or a shop's records. The keywords are the flags of `bidlab price`."""
    if group is not None and sold is not None:
        raise ValueError("give --group for rounds of bids or --sold for a log of offers, not both")
    if group is None and bidder is not None:
        raise ValueError("--bidder names the bidders within the rounds of --group")
    table = read_table(path, decimal, sheet=sheet)
    roles = Roles(table, ignore)
    rounds, who, outcomes, money, seen, when, product, *traits = (
        roles.take("", (), name)
        for name in (group, bidder, sold, column, visitors, date, by, *features)
    )
    costs = roles.take("the costs", names.COST * (cost is None), _name(cost), flag="--cost")
    stocks = roles.take("the stock", (), _name(stock))
    terms = {key: j for key, j in {"cost": costs, "stock": stocks}.items() if j is not None}
    amounts = [j for j in roles.free if _may_be_money(roles, j)] if money is None else [money]
    if outcomes is None and rounds is None:
        outcomes = _take_sales(roles, amounts, named=money is not None)
    if outcomes is not None and seen is None:
        seen = roles.take("the visitors", names.VISITORS, flag="--visitors")
    if outcomes is not None and when is None:
        when = sales.take_dates(roles)
    roles.doubt(
        lambda j: roles.says(j, names.QUANTITY),
        "count several buyers to a row",
        "name the units with --sold and the visitors with --visitors, or give each buyer a row",
    )
    if money is None:
        money = _take_amounts(roles, amounts, _WORTH if outcomes is None else names.PRICE)
    if outcomes is None and rounds is None:
        may_be_outcomes = partial(_may_be_outcomes, roles, roles.names[money] in names.VALUE)
        roles.doubt(may_be_outcomes, "say whether an offer sold", "name it with --sold")
    roles.doubt(partial(_has_currencies, roles), "mix currencies", "convert the amounts")
    roles.refuse_split_numbers(money)

    if outcomes is None:
        data = Buyers("", prices := table.numbers(money))
        refuse_totals(roles, [money], prices[:, None], rounds, who)
    else:
        prices, units, visits = sales.read_counts(roles, money, outcomes, seen, sold is not None)
        data = Buyers("", prices, sold=units, visitors=visits)
        # Below totals, the price may be a mean; in a log, 1 or 0 alone would match by chance.
        beside = [] if visits is None else [visits] if seen is not None else [prices]
        refuse_totals(roles, [outcomes], np.column_stack([units, *beside]))
    data.terms.update((key, table.numbers(j)) for key, j in terms.items())
    for j, each in zip((money, *terms.values()), (prices, *data.terms.values()), strict=True):
        table.require(each == each.clip(0, MAX_PRICE), j, f"must be from 0 to {MAX_PRICE:g}")
    data.features.update((table.names[j], _feature(roles, j)) for j in traits if j is not None)
    if product is not None:
        products, labels = _labels(roles, product, MAX_PRODUCTS)
        data = replace(data, products=products, labels=labels)

    read = (
        f"{table.describe()}; took {'values' if outcomes is None else 'prices'} from "
        f"{table.names[money]!r}, {prices.min():.6g} to {prices.max():.6g}"
    )
    taken = {"sales": outcomes, "visitors": seen, **terms, "dates": when}
    read += "".join(f", {key} from {table.names[j]!r}" for key, j in taken.items() if j is not None)
    data = replace(data, description=read)
    if outcomes is not None:
        return _records(roles, data, when, date_order, costed=cost is not None)
    return data if rounds is None else _rounds(roles, data, rounds, who)


def _take_sales(roles: Roles, amounts: Sequence[int], named: bool) -> int | None:
    """Take the sales. Beside values or bids, a column such as 'accepted' proves no offers."""
    found = {roles.names[j] for j in amounts}
    if not found.isdisjoint(_WORTH) or found <= {*names.SOLD}:
        return None
    priced = named or not found.isdisjoint(names.PRICE)
    return roles.take("the sales", names.SOLD + names.UNITS * priced, flag="--sold")


def _take_amounts(roles: Roles, candidates: Sequence[int], known: Sequence[str]) -> int:
    """Take the money. Beside other columns, an only candidate like 101, 102, 103 may be an id."""
    money = roles.take("the amounts", known, flag="--column", candidates=candidates)
    unknown = money is not None and roles.names[money] not in known and roles.free
    if money is None or (unknown and len(roles.table) > 2 and roles.steps(money) == {1}):
        raise roles.error(f"no amounts are among {roles.table.listing()}; name them with --column")
    return money


def _records(
    roles: Roles, data: Buyers, when: int | None, order: str | None, costed: bool
) -> Buyers:
    """Add the dates to a shop's records, and doubt the columns that are left."""
    table, read, dates = roles.table, data.description, None
    series = np.zeros(len(table), np.int64) if data.products is None else data.products
    if when is not None:
        dates = read_dates(table, when, order, series)
        read += f", {table.text(when)[dates.argmin()]} to {table.text(when)[dates.argmax()]}"
    read += f"; did not use {table.listing(roles.free)}" if roles.free else ""
    one_buyer = data.visitors is not None and data.visitors.max() == 1
    sales.doubt_the_rest(roles, series, dates, one_buyer, costed)
    if when is not None and dates is not None and data.visitors is None:
        sales.refuse_orders(roles, when, dates, series, [data.amounts, *data.features.values()])
    return replace(data, description=read, dates=dates)


def _rounds(roles: Roles, data: Buyers, rounds: int, who: int | None) -> Buyers:
    """Keep each bidder's highest bid in a round, in the place of her first."""
    table, bids = roles.table, data.amounts
    groups, labels = table.labels(rounds)
    read = f"{data.description}, in {len(labels):,} rounds by {table.names[rounds]!r}"
    if data.products is not None:
        groups = np.unique(groups * bids.size + data.products, return_inverse=True)[1]

    def may_be_bidders(column: int) -> bool:
        pairs = set(zip(groups.tolist(), table.text(column), strict=True))
        timed = roles.has_dates(column) or roles.says(column, names.TIME)
        return groups.max() + 1 < len(pairs) < bids.size and not timed

    if who is None and (who := roles.take("the bidders", names.BUYER, flag="--bidder")) is None:
        roles.doubt(may_be_bidders, "name the bidders", "pass it to --bidder")
        return replace(data, description=read, groups=groups)
    pairs = groups * bids.size + table.labels(who)[0]
    _, firsts, owners = np.unique(pairs, return_index=True, return_inverse=True)
    highest = np.zeros(bids.size)
    np.maximum.at(highest, firsts[owners], bids)
    read += f"; kept the highest bid of each {table.names[who]!r} in a round"
    return replace(data, description=read, amounts=highest, groups=groups).rows(np.sort(firsts))


def _feature(roles: Roles, column: int) -> np.ndarray:
    """Return numbers, or else categories. The number of a store or a zip code is a category."""
    cells = roles.table.sample(column)
    is_code = roles.names[column].rpartition(" ")[2] in (*names.CODE, *names.PRODUCT)
    if not is_code and 2 * sum(map(is_number, cells)) >= len(cells):
        return roles.table.numbers(column)
    codes, labels = _labels(roles, column, MAX_CATEGORIES)
    return np.array(labels, dtype=object)[codes]


def _labels(roles: Roles, column: int, most: int) -> tuple[NDArray[np.int64], list[str]]:
    codes, labels = roles.table.labels(column)
    roles.table.require(codes < most, column, f"is beyond the limit of {most:,} different labels")
    totals = np.array([{*names.words(it)} - {"grand"} <= {*names.SUMMARY} for it in labels])
    totals &= [any(map(str.isalpha, it)) for it in labels]
    roles.table.require(~totals[codes], column, "is a word for a summary; delete or rename it")
    return codes, labels


def _name(term: str | float | None) -> str | None:
    return term if isinstance(term, str) else None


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
    most = 0 if beside_values else min(sales.OUTCOMES, len(roles.table) - 1)
    return roles.has_answers(column) or (most > 1 and 1 < roles.kinds(column) <= most)


def _has_currencies(roles: Roles, column: int) -> bool:
    return roles.says(column, ["currency"]) and roles.kinds(column) > 1
