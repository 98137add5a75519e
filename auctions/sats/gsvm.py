"""The Global Synergy Value Model.

Twelve items form a national circle and six a regional one. Each further item of interest raises
the value of all by 20%.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from auctions.sats.java import JavaRandom
from auctions.sats.model import Model
from auctions.sats.synergy import N_ITEMS, SynergyBidder
from auctions.sats.tabulated import solve
from auctions.vocabulary.market import Limit

# The defaults of SATS.
_NATIONAL, _REGIONAL = 12, 6  # items in each circle
_PRIME_ITEMS = range(4, 8)  # worth twice as much
_TOP_VALUE = {"national": 10, "regional": 20}  # of any other item
_NEAR_NATIONAL, _NEAR_REGIONAL = 4, 2  # adjacent items of each circle that a regional bidder wants
_SYNERGY = 0.2
_FACTORS = 1 + _SYNERGY * (np.arange(N_ITEMS + 1) - 1)
_NEIGHBOURS = np.full(N_ITEMS, 2**N_ITEMS - 1)  # synergy is global: every item touches every other
_LIMITS = {
    "regional": Limit(units=4),
    "national": Limit(per_item=(1,) * _NATIONAL + (0,) * _REGIONAL),
}


def _draw(master: JavaRandom, types: Sequence[str], legacy: bool = False) -> list[SynergyBidder]:
    master.child()  # the world's
    return [_bidder(master.child(), kind, position, legacy) for position, kind in enumerate(types)]


def _bidder(random: JavaRandom, kind: str, position: int, legacy: bool) -> SynergyBidder:
    if kind == "national":
        items = list(range(_NATIONAL))
    else:
        start = position * _NATIONAL // _REGIONAL
        items = [(start + step) % _NATIONAL for step in range(_NEAR_NATIONAL)]
        items += [_NATIONAL + (position + step) % _REGIONAL for step in range(_NEAR_REGIONAL)]
    top = _TOP_VALUE[kind]
    interest = {j: random.uniform(0, 2 * top if j in _PRIME_ITEMS else top) for j in sorted(items)}
    max_units = None if legacy else _LIMITS[kind].units
    return SynergyBidder(interest, _FACTORS, _NEIGHBOURS, legacy, max_units)


MODEL = Model(
    items={f"N{j + 1}": 1 for j in range(_NATIONAL)} | {f"R{j + 1}": 1 for j in range(_REGIONAL)},
    bidders={"regional": 6, "national": 1},
    draw=_draw,
    solve=solve,
    limits=_LIMITS,
)
LEGACY_MODEL = replace(MODEL, draw=partial(_draw, legacy=True), limits={})
