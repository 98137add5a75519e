"""Spreadsheets with one bid to a row."""

import re
from collections import Counter
from collections.abc import Collection, Sequence

import numpy as np

from auctions.vocabulary.arrays import MAX_AMOUNT, MAX_CAPACITY
from bidlab.files import names
from bidlab.files.bundles import Units, spelt_bundles
from bidlab.files.listing import BidId, ListedBid, Listing
from bidlab.files.numerals import is_number
from bidlab.files.roles import Roles
from bidlab.files.table import Table

_SUPPLY = ("capacity", "capacities", "supply")
_SELLER = re.compile(r"(reserves?|min|minimum|floor|starting)( (price|bid)s?)?|seller|auctioneer")
_TICKS = names.YES_NO | {"": 0}


def read_bid_table(table: Table, named_items: Collection[str], ignore: Sequence[str]) -> Listing:
    """Read bids whose bundles are spelt out in one column, or counted in a column for each item."""
    roles = Roles(table, ignore)
    bidder = roles.take("the bidders", ["bidder"] if "bidder" in roles.names else names.BIDDER)
    value = roles.take("the amounts bid", ("value", "amount", "price", *names.BID))
    bundle, label = roles.take("the bundles", names.BUNDLE), roles.take("the ids", names.ID)
    if bidder is None or value is None:
        found = table.listing()
        raise roles.error(f"expected a header with the columns 'bidder' and 'value', not {found}")
    owners, bidders = table.labels(bidder)
    values = table.numbers(value, {"": 0})
    for owner, name in enumerate(map(names.plain, bidders)):
        summary = set(name.split()) & set(names.SUMMARY)  # but Total is a company too
        if _SELLER.fullmatch(name) or (
            summary
            and (name in summary or np.isclose(2 * values[owners == owner].sum(), values.sum()))
        ):
            problem = "seems to be no bidder; delete the row, and give reserves with --reserves"
            table.require(owners != owner, bidder, problem)
    is_supply = np.array([names.fold(name) in _SUPPLY for name in bidders])[owners]
    supply_rows, rows = np.flatnonzero(is_supply).tolist(), np.flatnonzero(~is_supply).tolist()

    if bundle is None:
        bundles, items = _counted_bundles(roles, supply_rows, named_items)
    else:
        roles.refuse_split_numbers(value)
        bundles = spelt_bundles(table, bundle, supply_rows, named_items)
        items = list({item: None for units in bundles for item in units})
    roles.doubt(
        lambda j: _may_qualify(roles, j),
        "change what is bid",
        "keep only the bids that stand, each with its whole bundle and its whole amount",
    )

    several = {item for units in bundles for item, count in units.items() if count > 1}
    stated: Units = {}
    for row in supply_rows:
        if not stated.keys().isdisjoint(bundles[row]):
            raise table.error(row, bidder, "repeats an item of an earlier row of capacities")
        stated |= bundles[row]
    capacities = {item: stated.get(item, None if item in several else 1) for item in items}
    blank = np.array(table.text(value)) == ""
    table.require(is_supply | ~blank, value, "is empty")
    table.require(~is_supply | blank, value, "must be empty in the row of capacities")
    table.require(
        (values >= 0) & (values <= MAX_AMOUNT), value, f"must lie between 0 and {MAX_AMOUNT:g}"
    )
    bids = []
    for row, id_ in zip(rows, _ids(table, label, rows), strict=True):
        units = {item: count for item, count in bundles[row].items() if count}
        if not units and values[row] > 0:
            raise table.error(row, value, "is bid for no item")
        for item, count in units.items():
            if 0 < stated.get(item, 0) < count and item not in named_items:
                raise table.error(row, value, f"is bid for more of {item!r} than its capacity")
        bids.append(ListedBid((id_,), bidders[owners[row]], units, values[row]))
    kind = f"a table of {table.describe()}"
    kind += f"; ignored {table.listing(roles.free)}" if roles.free else ""
    return Listing(kind, list({bid.bidder: None for bid in bids}), capacities, bids)


def _may_qualify(roles: Roles, column: int) -> bool:
    """Tell whether a column may be a quantity, a second amount, a round or a condition."""
    if roles.says(column, names.QUANTITY, names.TERMS, names.OUTCOME):
        return bool(roles.table.sample(column))
    is_index = column == 0 and not roles.names[0]
    if is_index or roles.names[column] in names.BUYER or roles.has_dates(column):
        return False
    return roles.has_answers(column) or any(map(is_number, roles.table.sample(column)))


def _ids(table: Table, column: int | None, rows: Sequence[int]) -> Sequence[BidId]:
    """Return the bids' ids, or else their positions counted from 0."""
    if column is None:
        return range(len(rows))
    cells, firsts = table.text(column), dict[str, int]()
    for row in rows:
        if not cells[row] or firsts.setdefault(cells[row], row) != row:
            raise table.error(row, column, "must be an id that no earlier bid has")
    whole = all(re.fullmatch("0|[1-9][0-9]{0,17}", id_) for id_ in firsts)
    return [int(id_) if whole else id_ for id_ in firsts]


def _counted_bundles(
    roles: Roles, supply_rows: Sequence[int], named: Collection[str]
) -> tuple[list[Units], list[str]]:
    """Take the columns of counts or ticks, and return the bundles and the items."""
    table = roles.table
    cells = {column: table.text(column) for column in roles.free if table.names[column]}
    stated = {j for j in cells if table.names[j] in named or any(cells[j][n] for n in supply_rows)}
    ticked = {j: any(it.lower() in names.YES_NO for it in set(cells[j])) for j in cells}
    counted = {j: any(map(is_number, set(cells[j]))) for j in cells}
    columns = [j for j in cells if ticked[j] or counted[j] or not any(cells[j])]
    columns = [j for j in columns if roles.names[j] not in names.NOTE]
    if not columns:
        found = table.listing()
        raise roles.error(f"expected a column 'bundle' or one for each item, not {found}")
    mixed = len({ticked[j] for j in columns if any(cells[j])}) > 1

    def may_be_no_item(j: int) -> bool:
        if j in stated or j not in chosen:
            return False
        known = roles.says(j, names.QUANTITY, names.TERMS, names.OUTCOME, names.TIME, ["id"])
        in_all = len(set(cells[j])) == 1 and _TICKS.get(cells[j][0].lower(), cells[j][0]) not in (
            0,
            "0",
        )
        return bool(supply_rows) or known or (mixed and ticked[j]) or (in_all and len(columns) > 1)

    chosen = set(columns)
    roles.doubt(
        may_be_no_item, "be on sale", "say how many in a row 'capacity' or --capacities NAME=N"
    )
    roles.free = sorted({*roles.free} - chosen)
    items = [table.names[column] for column in columns]
    uses = Counter(map(names.fold, items))
    table.position(max(items, key=lambda item: uses[names.fold(item)]))  # refuses a repeated name
    counts = table.matrix(columns, _TICKS)
    for row, index in np.argwhere((counts < 0) | (counts > MAX_CAPACITY) | (counts % 1 > 0))[:1]:
        raise table.error(row, columns[index], f"is not a count from 0 to {MAX_CAPACITY:,}")
    bundles = [{items[j]: int(row[j]) for j in row.nonzero()[0].tolist()} for row in counts]
    for row in supply_rows:  # where a 0 is a statement
        bundles[row] = {
            items[n]: int(counts[row, n]) for n, j in enumerate(columns) if cells[j][row]
        }
    return bundles, items
