"""Bundles that are spelt out in a column, as in '2 x low + high'."""

import re
from collections import Counter
from collections.abc import Collection, Iterator

from bidlab.files.names import fold
from bidlab.files.table import Table

Units = dict[str, int]

_JOINT = re.compile(r"[+,;|&\n]")
_COUNTED = re.compile(r"([0-9]{1,9})(?: ?[*\N{MULTIPLICATION SIGN}] ?| x |x )(.+)", re.I)
_CODES = re.compile(r"\d+( \d+)+|[A-Z]( [A-Z])+|[A-Z]\d+( [A-Z]\d+)+", re.I)  # as in 'A B'
# What people write for a count or between items, other than in the ways above.
_SYNTAX = re.compile(
    r"[/\\*\N{MULTIPLICATION SIGN}:=(]| (and|or|to|-) |^\d+[ x]| x ?\d+$|\b(\w+) .*\b\2\b"
    r"|^(all|any|both|none|-|\d+-\d+|[a-z]\d*-[a-z]\d*)$",
    re.I,
)
_NUMBERED = re.compile(r"(lot|item|block|licen[cs]e) \w+", re.I)
# Three letters or more, but for a capital that tells items apart, as in 'zoneA'.
_WORD = re.compile(r"(?:(?!(?<=[a-z])[A-Z])[^\W\d_]){3,}")
_ADVICE = (
    "write bundles like '2 x north + south', or list the items in a row 'capacity' or --capacities"
)


def spelt_bundles(
    table: Table, column: int, supply_rows: Collection[int], named: Collection[str]
) -> list[Units]:
    """Return each row's bundle. Items that no capacity vouches for must be beyond doubt."""
    cells = table.text(column)
    parts = {cell: _parts(cell) for cell in dict.fromkeys(cells)}
    alone = {name for each in parts.values() for name, _ in each}
    joined = any(map(_JOINT.search, parts))
    bundles: dict[str, Units] = {}
    for cell, each in parts.items():
        units: Counter[str] = Counter()
        for name, count in each:
            # Spaces part the items where nothing else does, and the words are items or codes.
            listed = alone.issuperset(name.split()) or _CODES.fullmatch(name)
            split = listed and not joined and count == 1 and name not in named
            units.update(name.split() if split else {name: count})
        bundles[cell] = dict(units)

    items = {item: cell for cell, units in reversed(bundles.items()) for item in units}
    stated = {*named, *(item for row in supply_rows for item in bundles[cells[row]])}
    uses = Counter(item for cell in cells for item in bundles[cell])
    for item, problem in _doubts(uses, stated, joined, all_stated=bool(supply_rows)):
        within = "" if item == items[item] else f"has {item!r:.60}, which "
        raise table.error(cells.index(items[item]), column, within + problem)
    return [bundles[cell] for cell in cells]


def _parts(cell: str) -> list[tuple[str, int]]:
    """Return the names in a cell, and the units of each. Python's lists and sets are understood."""
    if cell[:1] + cell[-1:] in ("[]", "{}", "()"):
        cell = cell[1:-1]
    parts = filter(None, (" ".join(part.split()).strip("'\"") for part in _JOINT.split(cell)))
    return [(m[2], int(m[1])) if (m := _COUNTED.fullmatch(p)) else (p, 1) for p in parts]


def _doubts(
    items: Counter[str], stated: Collection[str], joined: bool, all_stated: bool
) -> Iterator[tuple[str, str]]:
    """Yield the names that may not be the one new item that they seem, each with the reason."""
    for item in (item for item in items if item not in stated):
        if all_stated:
            yield item, "is not in the row of capacities; correct the name, or add it there"
        pieces = {*re.split(r"[^\w.]|(?<=\d)(?=[^\W\d])|x(?=\d+$)", item)} - {item}
        spaced = " " in item and (
            _CODES.fullmatch(item) or not (joined or _NUMBERED.fullmatch(item))
        )
        lettered = item.isalpha() and len(item) > 1 and all(letter in items for letter in item)
        if spaced or lettered or _SYNTAX.search(item) or any(it in items for it in pieces):
            yield item, f"may be one item or several; {_ADVICE}"
    keys = {item: re.sub(r" |(?<![\d.])0+(?=\d)|\.0+$", "", fold(item)) for item in reversed(items)}
    owners = {key: item for item, key in keys.items()}
    for item, key in keys.items():
        for slip, is_short in (key, False), *_slips(item):
            twin = owners.setdefault(slip, item) if "?" in slip else owners.get(slip, item)
            # Short names are often alike, so there a second bid vouches for one.
            vouched = (it in stated or (is_short and items[it] > 1) for it in (item, twin))
            if twin != item and not all(vouched):
                item, twin = sorted([item, twin], key=items.__getitem__)
                yield item, f"may be another spelling of {twin!r}; make them equal, or {_ADVICE}"


def _slips(name: str) -> Iterator[tuple[str, bool]]:
    """Yield a name with a letter less, two swapped or one unknown, and if that word is short."""
    for word in _WORD.finditer(name):
        for at in range(*word.span()):
            for middle in (
                name[at + 1 : at + 2],
                name[at : at + 2][::-1],
                f"?{name[at + 1 : at + 2]}",
            ):
                yield fold(name[:at] + middle + name[at + 2 :]).replace(" ", ""), len(word[0]) < 5
