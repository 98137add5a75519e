"""The Local Synergy Value Model.

Items lie on a grid, and adjacent ones gain value along a logistic curve in their number.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial

import numpy as np

from auctions.sats.java import JavaRandom
from auctions.sats.model import Model
from auctions.sats.synergy import N_ITEMS, SynergyBidder
from auctions.sats.tabulated import solve

# The defaults of SATS.
_ROWS, _COLUMNS = 3, 6
_BASE_VALUES = {"national": (3, 9), "regional": (3, 20)}
_CURVES = {"national": (320, 10), "regional": (160, 4)}  # top synergy in %, and the size for half
_FACTORS = {
    kind: 1 + percent / (100 * (1 + np.exp(middle - np.arange(N_ITEMS + 1))))
    for kind, (percent, middle) in _CURVES.items()
}


def _adjacent(item: int) -> list[int]:
    """List an item's neighbours clockwise from the top."""
    row, column = divmod(item, _COLUMNS)
    around = (row - 1, column), (row, column + 1), (row + 1, column), (row, column - 1)
    return [r * _COLUMNS + c for r, c in around if 0 <= r < _ROWS and 0 <= c < _COLUMNS]


_NEIGHBOURS = np.array([sum(1 << j for j in _adjacent(item)) for item in range(N_ITEMS)])


@cache
def _vicinity(home: int) -> tuple[int, ...]:
    """List the items within two steps breadth first, the order in which their values are drawn."""
    near = _adjacent(home)
    return tuple(dict.fromkeys([home, *near, *(far for item in near for far in _adjacent(item))]))


def _draw(master: JavaRandom, types: Sequence[str], legacy: bool = False) -> list[SynergyBidder]:
    master.child()  # the world's
    return [_bidder(master, kind, legacy) for kind in types]


def _bidder(master: JavaRandom, kind: str, legacy: bool) -> SynergyBidder:
    place, random = master.child(), master.child()
    if kind == "national":
        items: Sequence[int] = range(N_ITEMS)
    else:
        items = _vicinity(place.below(_ROWS) * _COLUMNS + place.below(_COLUMNS))
    interest = {item: random.uniform(*_BASE_VALUES[kind]) for item in items}
    return SynergyBidder(interest, _FACTORS[kind], _NEIGHBOURS, legacy)


MODEL = Model(
    items={f"{row}{column + 1}": 1 for row in "ABC" for column in range(_COLUMNS)},
    bidders={"national": 1, "regional": 5},
    draw=_draw,
    solve=solve,
)
LEGACY_MODEL = replace(MODEL, draw=partial(_draw, legacy=True))
