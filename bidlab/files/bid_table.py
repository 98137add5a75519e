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
_NO_BIDDER = "seems to be no bidder; delete or rename it, and give reserves with --reserves"
_TICKS = names.YES_NO | {"x": 1, "-": 0, "": 0}
_QUALIFIERS = names.QUANTITY, names.TERMS, names.OUTCOME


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
    is_supply = np.array([names.fold(name) in _SUPPLY for name in bidders])[owners]
    supply_rows, rows = np.flatnonzero(is_supply).tolist(), np.flatnonzero(~is_supply).tolist()
    values, blank = table.numbers(value, {"": 0}), np.array(table.text(value)) == ""
    table.require(is_supply | ~blank, value, "is empty")
    table.require(~is_supply | blank, value, "must be empty in the row of capacities")
    table.require(values == values.clip(0, MAX_AMOUNT), value, f"must be from 0 to {MAX_AMOUNT:g}")
    is_half = np.isclose(2 * np.bincount(owners, values), values.sum())
    for owner, name in enumerate(map(names.plain, bidders)):
        # 'Total Energies' is a bidder, unless she bids the sum of all others.
        parts = name.split() if is_half[owner] else [name]
        if _SELLER.fullmatch(name) or any(part in names.SUMMARY for part in parts):
            table.require(owners != owner, bidder, _NO_BIDDER)

    if bundle is None:
        bundles, items = _counted_bundles(roles, supply_rows, named_items)
    else:
        roles.refuse_split_numbers(value)
        bundles = spelt_bundles(table, bundle, supply_rows, named_items)
        items = list({item: None for units in bundles for item in units})
    advice = "keep only the bids that stand, each with its whole bundle and amount"
    roles.doubt(lambda j: _may_qualify(roles, j), "change what is bid", advice)

    stated: Units = {}
    for row in supply_rows:
        if not stated.keys().isdisjoint(bundles[row]):
            raise table.error(row, bidder, "repeats an item of an earlier row of capacities")
        stated |= bundles[row]
    bids = []
    for row, id_ in zip(rows, _ids(table, label, rows), strict=True):
        units = {item: count for item, count in bundles[row].items() if count}
        if not units and values[row] > 0:
            raise table.error(row, value, "is bid for no item")
        for item, count in units.items():
            if 0 < stated.get(item, 0) < count and item not in named_items:
                raise table.error(row, value, f"is bid for more of {item!r} than its capacity")
        bids.append(ListedBid((id_,), bidders[owners[row]], units, values[row]))
    several = {item for bid in bids for item, count in bid.units.items() if count > 1}
    capacities = {item: stated.get(item, None if item in several else 1) for item in items}
    kind = f"a table of {table.describe()}"
    kind += f"; ignored {table.listing(roles.free)}" if roles.free else ""
    return Listing(kind, list({bid.bidder: None for bid in bids}), capacities, bids)


def _may_qualify(roles: Roles, column: int) -> bool:
    """Tell whether a column may be a quantity, a second amount, a round or a condition."""
    cells = roles.table.sample(column)
    if roles.says(column, *_QUALIFIERS):
        return bool(cells)
    is_amount = roles.has_answers(column) or any(map(is_number, cells))
    return is_amount and not _is_aside(roles, column) and not roles.says(column, names.TIME)


def _is_aside(roles: Roles, column: int) -> bool:
    """Tell whether a column is a note, a second name of the bidder, or an index without a name."""
    is_index = column == 0 and not roles.table.names[0]
    return is_index or roles.names[column] in (*names.NOTE, *names.BUYER)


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
    """Take each column left as an item, and return the bundles and the items."""
    table = roles.table
    cells = {j: table.text(j) for j in roles.free if not _is_aside(roles, j)}
    if not (columns := list(cells)):
        raise roles.error(f"expected a column 'bundle' or one for each item, not {table.listing()}")
    kinds = {j: {cell.lower() for cell in set(cells[j])} for j in columns}
    counted = {j for j in columns if any(map(is_number, kinds[j]))}

    def may_be_no_item(j: int) -> bool:
        if j not in cells or table.names[j] in named or any(cells[j][n] for n in supply_rows):
            return False
        if supply_rows or not table.names[j] or roles.says(j, *_QUALIFIERS, names.TIME, ["id"]):
            return True
        # Items are all counted or all ticked, and what all bids have alike may be any fact.
        ticks = set() if j in counted else kinds[j] - {""}
        alike = len(kinds[j]) == 1 < len(columns) and not kinds[j] & {"", "0"}
        return alike or bool(ticks and (counted or ticks - _TICKS.keys()))

    advice = "say how many in a row 'capacity' or with --capacities NAME=N"
    roles.doubt(may_be_no_item, "be on sale", advice)
    roles.free = [column for column in roles.free if column not in cells]
    items = [table.names[column] for column in columns]
    uses = Counter(map(names.fold, items))
    table.position(max(items, key=lambda item: uses[names.fold(item)]))  # refuses a repeated name
    counts = table.matrix(columns, _TICKS)
    for row, index in np.argwhere((counts < 0) | (counts > MAX_CAPACITY) | (counts % 1 > 0))[:1]:
        raise table.error(row, columns[index], f"is not a count from 0 to {MAX_CAPACITY:,}")
    bundles = [{items[j]: int(row[j]) for j in row.nonzero()[0].tolist()} for row in counts]
    for row in supply_rows:  # where a 0 is a statement
        bundles[row] = {table.names[j]: 0 for j in columns if cells[j][row]} | bundles[row]
    return bundles, items
