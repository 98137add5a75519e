"""Spreadsheets with one bid to a row."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import replace

import numpy as np

from auctions.vocabulary.arrays import MAX_AMOUNT, MAX_CAPACITY
from bidlab.files.offers import BidId, Listing, Offer
from bidlab.files.table import Table, fold

Units = dict[str, int]

_BIDDER = ("bidder", "bidder name", "bidder id", "buyer", "company", "name")
_VALUE = ("value", "bid value", "amount", "bid amount", "price")
_BUNDLE = ("bundle", "package", "items", "item", "goods", "licences", "licenses", "lots", "lot")
_ID = ("id", "bid id", "bid")
_QUANTITY = ("quantity", "qty", "units", "count")
_SUPPLY = ("capacity", "capacities", "supply")
_MARKS = dict.fromkeys(["x", "y", "yes", "true", "\N{CHECK MARK}"], "1")
_MARKS |= dict.fromkeys(["-", "n", "no", "false"], "0")
_JOINT = re.compile(r"[+,;|&\n]")
_COUNTED = re.compile(r"([0-9]{1,9})(?: ?[*\N{MULTIPLICATION SIGN}] ?| x |x )(.+)", re.I)


def read_bid_table(table: Table, known_items: Collection[str] = ()) -> Listing:
    """Read bids whose bundles are spelt out in one column, or counted in a column for each item."""
    # Headers such as Bidder_ID or Value (EUR) are matched by their words.
    plain = replace(table, names=tuple(re.sub(r"_| *[(\[].*", " ", name) for name in table.names))
    bidder, value, bundle = plain.find(*_BIDDER), plain.find(*_VALUE, "bid"), plain.find(*_BUNDLE)
    if bidder is None or value is None:
        raise ValueError(
            f"{table.path}, line {table.layout.title_lines + 1}: expected a header with the "
            f"columns 'bidder' and 'value', but found {table.describe()}"
        )
    amounts = [name for name in _VALUE if plain.find(name) is not None]
    if len(amounts) > 1 and amounts[0] != "value":
        raise ValueError(f"{table.path} has the columns {amounts}; name the bids' one 'value'")
    label = None if plain.find(*_ID) == value else plain.find(*_ID)

    ignored: list[str] = []
    if bundle is None:
        roles = {bidder, value, label, *map(plain.find, _BIDDER + _VALUE + _ID)}
        bundles, items, ignored = _counted_bundles(table, roles)
    elif (quantity := plain.find(*_QUANTITY)) is not None:
        raise table.error(0, quantity, "must be part of the bundle, as in '2 x low + high'")
    else:
        bundles, items = _spelt_bundles(table, bundle, known_items)

    several = {item for units in bundles for item, count in units.items() if count > 1}
    capacities = {item: None if item in several else 1 for item in items}
    stated = np.array([fold(name) in _SUPPLY for name in table.text(bidder)])
    for row in np.flatnonzero(stated).tolist():
        if table.cells[row, value]:
            raise table.error(row, value, "must be empty in the row of capacities")
        capacities |= bundles[row]
    bundles = [units for units, skipped in zip(bundles, stated, strict=True) if not skipped]
    table = replace(table, cells=table.cells[~stated], lines=table.lines[~stated])

    values, (owners, names) = table.numbers(value), table.labels(bidder)
    if (bad := (values < 0) | (values > MAX_AMOUNT)).any():
        raise table.error(int(bad.argmax()), value, f"must lie between 0 and {MAX_AMOUNT:g}")
    offers = []
    for row, (id_, units) in enumerate(zip(_ids(table, label), bundles, strict=True)):
        if not units and values[row] > 0:
            raise table.error(row, value, "is bid for no item")
        for item, count in units.items():
            if stated.any() and count > (capacities[item] or count):
                raise table.error(row, value, f"is bid for more of {item!r} than its capacity")
        offers.append(Offer((id_,), names[owners[row]], units, values[row]))
    kind = f"a table of {table.describe()}"
    kind += f"; ignored: {', '.join(map(repr, ignored))}" if ignored else ""
    return Listing(kind, names, capacities, offers)


def _ids(table: Table, column: int | None) -> list[BidId]:
    """Return the bids' ids, or else their positions counted from 0."""
    if column is None:
        return list(range(len(table)))
    codes, labels = table.labels(column)
    if (repeated := codes != np.arange(codes.size)).any():
        raise table.error(int(repeated.argmax()), column, "is the id of an earlier bid too")
    whole = all(re.fullmatch("0|[1-9][0-9]{0,17}", label) for label in labels)
    return [int(label) if whole else label for label in labels]


def _counted_bundles(
    table: Table, roles: Collection[int | None]
) -> tuple[list[Units], list[str], list[str]]:
    """Return the bundles, the items, and the columns that hold neither counts nor ticks."""
    cells, columns, ignored = table.cells.copy(), [], []
    for column, name in enumerate(table.names):
        if column in roles:
            continue
        text = table.text(column)
        marks = {cell: _MARKS.get(cell.lower(), cell) for cell in set(text)}
        if name and (
            set(text) == {""}
            or any(re.fullmatch(r"[-+\d.,eE]*\d", each) for each in marks.values())
        ):
            cells[:, column] = list(map(marks.__getitem__, text))
            columns.append(table.position(name))  # which refuses a repeated name
        else:
            ignored.append(name)
    if not columns:
        raise ValueError(
            f"{table.path}, line {table.layout.title_lines + 1}: expected a column 'bundle' or "
            f"one of counts for each item, but found {table.describe()}"
        )
    counts = replace(table, cells=cells).matrix(columns, blank=0)
    if (bad := (counts < 0) | (counts > MAX_CAPACITY) | (counts != np.floor(counts))).any():
        row, index = np.argwhere(bad)[0]
        raise table.error(row, columns[index], f"is not a count from 0 to {MAX_CAPACITY:,}")
    items = [table.names[column] for column in columns]
    bundles = [{items[j]: int(row[j]) for j in row.nonzero()[0].tolist()} for row in counts]
    return bundles, items, ignored


def _spelt_bundles(
    table: Table, column: int, known_items: Collection[str]
) -> tuple[list[Units], list[str]]:
    """Return the bundles in cells such as '2 x low + high', and the items."""
    cells = table.text(column)
    parts = {cell: _parts(cell.replace("\N{NO-BREAK SPACE}", " ")) for cell in dict.fromkeys(cells)}
    names = {name for each in parts.values() for name, _ in each}
    joined = any(map(_JOINT.search, parts))
    spellings: dict[str, str] = {}
    bundles: dict[str, Units] = {}
    for cell, each in parts.items():
        units: Counter[str] = Counter()
        for name, count in each:
            words = [name] if name in known_items else name.split()
            # Spaces may part items or be within a name. The rest of the column usually tells.
            listed = all(w in names or re.fullmatch(r"[A-Za-z]?\d*", w) for w in words)
            if len(words) > 1 and (listed == joined or (listed and count > 1)):
                problem = (
                    "may be one item or several; join items with '+', or name it in --capacities"
                )
                raise table.error(cells.index(cell), column, problem)
            for item in words if listed else [name]:
                if (first := spellings.setdefault(fold(item), item)) != item:
                    problem = f"has another spelling of {first!r}; make them equal or distinct"
                    raise table.error(cells.index(cell), column, problem)
                units[item] += count
        bundles[cell] = +units
    return [bundles[cell] for cell in cells], list(spellings.values())


def _parts(cell: str) -> list[tuple[str, int]]:
    """Return the names in a cell, and the units of each. Python's lists and sets are understood."""
    if cell[:1] + cell[-1:] in ("[]", "{}", "()"):
        cell = cell[1:-1]
    parts = filter(None, (part.strip().strip("'\"") for part in _JOINT.split(cell)))
    return [(m[2].strip(), int(m[1])) if (m := _COUNTED.fullmatch(p)) else (p, 1) for p in parts]
