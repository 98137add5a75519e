"""The Single-Region Value Model.

Three bands have many units each, with synergies within a band and between bands.
"""

from collections.abc import Sequence
from decimal import ROUND_UP, Context, Decimal

import numpy as np

from _bidlab.jit import kernel
from auctions.optimisers.lattice import Codes, Lattice
from auctions.sats.java import JavaRandom
from auctions.sats.model import Model
from auctions.sats.tabulated import TabulatedBidder, solve
from auctions.vocabulary.arrays import Bundle, Values

# The defaults of SATS.
_BANDS = {"A": 6, "B": 14, "C": 9}
_LATTICE = Lattice(list(_BANDS.values()))
_THRESHOLDS = (4, 2, 2)  # units beyond these add value only logarithmically
_SPREAD = 0.75, 1.25  # a factor on each bidder's values, and another on each of her bands
_INTRA, _PRIMARY_INTRA = (1.75, 2.25), (3.75, 4.25)  # the second for a primary bidder's band A
_INTER = 1.0, 1.2
_MEANS = {  # the base value of each band
    "small": (0, 0, 8),
    "high_frequency": (0, 70, 15),
    "secondary": (200, 70, 15),
    "primary": (300, 70, 15),
}

# SATS rounds (m - 1) / m and ln k up to five digits, which shows in the values.
_FIVE_DIGITS = Context(prec=5, rounding=ROUND_UP)
_CORES, _EXTRAS = range(1, max(_THRESHOLDS) + 1), range(1, max(_BANDS.values()))
_FRACTIONS = np.array([0, *(_FIVE_DIGITS.divide(m - 1, m) for m in _CORES)], dtype=float)
_LOGS = np.array([0, *(_FIVE_DIGITS.plus(Decimal(k).ln()) for k in _EXTRAS)], dtype=float)


class BandBidder(TabulatedBidder):
    """A bidder with a base value and an `intra` synergy per band, and one `inter` synergy."""

    def __init__(self, base_values: Values, intra: Values, inter: float) -> None:
        super().__init__(_LATTICE, _LATTICE.capacities)
        self.base_values, self.intra, self.inter = base_values, intra, inter

    def _values_at(self, codes: Codes) -> Values:
        return _values(codes, self.capacities, self.base_values, self.intra, self.inter)


@kernel()
def _values(
    codes: Codes, capacities: Bundle, base_values: Values, intra: Values, inter: float
) -> Values:
    values = np.empty(codes.size)
    for row in range(codes.size):
        code, total, bands_held = codes[row], 0.0, 0
        for band in range(capacities.size):
            code, units = divmod(code, capacities[band] + 1)
            core = min(units, _THRESHOLDS[band])
            worth = core + _FRACTIONS[core] * intra[band] + _LOGS[units - core + 1]
            total += base_values[band] * worth
            bands_held += units > 0  # even a band that she values at 0
        values[row] = total * inter if bands_held > 1 else total
    return values


def _draw(master: JavaRandom, types: Sequence[str]) -> list[BandBidder]:
    master.child()  # the world's
    return [_bidder(master, kind) for kind in types]


def _bidder(master: JavaRandom, kind: str) -> BandBidder:
    master.child()  # SATS takes one that no default parameter depends on
    strength = master.child().uniform(*_SPREAD)
    random = master.child()
    base_values = [mean * strength * random.uniform(*_SPREAD) for mean in _MEANS[kind]]
    random = master.child()
    ranges = _PRIMARY_INTRA if kind == "primary" else _INTRA, _INTRA, _INTRA
    intra = [random.uniform(*each) for each in ranges]
    return BandBidder(np.array(base_values), np.array(intra), master.child().uniform(*_INTER))


MODEL = Model(
    items=_BANDS,
    bidders={"small": 2, "high_frequency": 1, "secondary": 2, "primary": 2},
    draw=_draw,
    solve=solve,
)
