"""The columns that make a file a shop's records: what sold, to how many visitors, and when."""

from collections.abc import Iterable
from functools import partial

import numpy as np
from numpy.typing import NDArray

from bidlab.files import names
from bidlab.files.dates import Dates
from bidlab.files.numerals import spelling
from bidlab.files.roles import Roles
from multiscale.checks import Floats
from multiscale.pricing.counts import MAX_COUNT

OUTCOMES = 3  # kinds of answer in a log: yes, no, and none yet


def read_counts(
    roles: Roles, money: int, sold: int, visitors: int | None, named: bool
) -> tuple[Floats, Floats, Floats | None]:
    """Return the prices, the sales and the visitors: 1 in a log, and None if nobody counted them.

    If the user has `named` the sales, her word settles that they are units.
    """
    table, name = roles.table, roles.names[sold]
    counts = [sold] if visitors is None else [sold, visitors]
    for column in counts:
        if any(spelling(cell)[1] for cell in table.sample(column)):
            raise roles.error(f"{table.listing([column])} holds money, where a count is needed")
    few = name not in names.UNITS and not named and roles.kinds(sold) <= OUTCOMES
    if visitors is None and (few or any(it.lower() in names.YES_NO for it in table.sample(sold))):
        answers = table.numbers(sold, names.YES_NO)
        problem = "is not 1 or 0, yes or no; if the column counts units, name it with --sold"
        table.require(np.isin(answers, [0, 1]), sold, problem)
        return table.numbers(money), answers, np.ones(len(table))

    numbers = table.matrix([money, *counts])  # together, so that 19.99 settles what 1,200 is
    prices, sales, seen = numbers[:, 0], numbers[:, 1], numbers[:, -1]
    for column, each in zip(counts, numbers.T[1:], strict=True):
        table.require(each == each.clip(0, MAX_COUNT), column, f"must be from 0 to {MAX_COUNT:g}")
    if visitors is None and np.isin(sales, [0, 1]).all():
        return prices, sales, np.ones(len(table))
    if name == "sales" and not named:
        multiples = abs(sales - prices * np.round(sales / np.where(prices, prices, 1))) < 0.006
        if multiples.all() or names.MONEY.search(table.names[sold]):
            problem = "may be revenue; add the units, or name it with --sold if it counts them"
            raise roles.error(f"{table.listing([sold])} {problem}")
    if visitors is None:
        return prices, sales, None
    table.require(seen % 1 == 0, visitors, "is not a whole number")
    table.require(sales % 1 == 0, sold, "is not a whole number")
    problem = "is more than the visitors; if one may buy several units, --ignore the visitors"
    table.require(sales <= seen, sold, problem)
    return prices, sales, seen


def take_dates(roles: Roles) -> int | None:
    """Take the dates, or else the periods, as in a column 'week'."""
    dated = [j for j in roles.free if roles.has_dates(j)]
    periods = [j for j in roles.free if roles.names[j] in names.TIME]
    return roles.take("the dates", names.DATE, flag="--date", candidates=dated or periods)


def doubt_the_rest(
    roles: Roles, series: NDArray[np.int64], dates: Dates | None, one_buyer: bool, costed: bool
) -> None:
    """Refuse the columns left that may hold costs or dates, or tell one of the `series` apart."""
    costs = [j for j in roles.free if roles.says(j, ["cost"])]
    roles.doubt(lambda j: j in costs and not costed, "hold a unit's cost", "pass it to --cost")
    timed = [j for j in roles.free if roles.says(j, names.TIME, ["weekday"]) or roles.has_dates(j)]
    calendar = dates is not None and dates.dtype.kind == "M"  # which holds the weekday and the year
    roles.free = [j for j in roles.free if j not in costs + timed * calendar]
    roles.doubt(lambda j: j in timed and roles.kinds(j) > 1, "date the rows", "pass it to --date")
    doubtful = partial(_may_be_products, roles, series, one_buyer)
    roles.doubt(doubtful, "tell products or buyers apart", "pass it to --by or --features")


def refuse_orders(
    roles: Roles, column: int, dates: Dates, series: NDArray[np.int64], facts: Iterable[np.ndarray]
) -> None:
    """Refuse rows that are not like periods. A list of orders omits all who did not buy."""
    advice = "without visitors, a row must be the total of a period, such as a day"
    times, firsts = dates.astype(float), dict[tuple, int]()
    keys = zip(*(each.tolist() for each in (times, series, *facts)), strict=True)
    alone = np.array([firsts.setdefault(key, row) == row for row, key in enumerate(keys)])
    roles.table.require(alone, column, f"repeats at the same price; {advice}")
    gaps = np.diff(np.unique(times))
    if gaps.size and np.median(gaps) > 3 * gaps.min():  # a weekend's gap is three days
        raise roles.error(f"the times in {roles.table.listing([column])} are uneven; {advice}")


def _may_be_products(roles: Roles, series: NDArray[np.int64], one_buyer: bool, column: int) -> bool:
    """Tell whether a column may sort the rows of one of the `series` into kinds.

    Conditions, which are yes or no, do not. Nor do ids, where a row is `one_buyer`.
    """
    if len({*zip(series.tolist(), roles.table.text(column), strict=True)}) == series.max() + 1:
        return False
    if roles.says(column, names.PRODUCT):
        return True
    name, is_id = roles.names[column], roles.kinds(column) == series.size
    if name in (*names.REVENUE, *names.COUNTER, "") and (is_id or name in names.REVENUE):
        return False
    return not (roles.has_answers(column) or (one_buyer and (is_id or name in names.PERSON)))
