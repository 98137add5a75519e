"""The Multi-Region Value Model.

Each of 14 regions has three bands, and item ``3 * region + band`` is a band in a region.
"""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import shortest_path

from _bidlab.jit import kernel
from auctions.sats.coverage import solve
from auctions.sats.java import JavaRandom
from auctions.sats.model import Model
from auctions.sats.regions import MAX_GAPS, N_REGIONS, REGION, RegionBidder
from auctions.vocabulary.arrays import Bundle, Values

# The defaults of SATS.
_POPULATIONS = np.array([
    514711, 1061900, 749623, 1668504, 5683127, 2347556, 190271,
    10091045, 773104, 1208253, 2059248, 7297342, 4399805, 104625,
])  # fmt: skip
_BORDERS = np.array([
    (0, 1), (0, 3), (0, 6), (1, 2), (2, 3), (2, 4), (3, 4), (3, 6), (4, 6), (5, 7),
    (5, 8), (6, 8), (7, 8), (8, 9), (9, 10), (10, 11), (10, 13), (11, 12), (11, 13), (12, 13),
])  # fmt: skip
_MAP = coo_array((np.ones(len(_BORDERS)), _BORDERS.T), shape=(N_REGIONS, N_REGIONS))
_DIGITS = 5  # to which SATS rounds weights and discounts
_DECAY = 1.25  # halvings of a regional bidder's values with each border from her home
_DISTANCES = shortest_path(_MAP.toarray(), directed=False)
_REGIONAL_WEIGHTS = np.round(2 ** (-_DECAY * _DISTANCES), _DIGITS)

_ITEMS = np.arange(RegionBidder.capacities.size).reshape(N_REGIONS, -1)
_BANDS = {"unpaired": (0.5, 1), "low": (3, 4), "high": (1.5, 2.5)}  # range of the base capacity
_BLOCK_SYNERGY = np.array([0, 1, 2.4, 3.3])  # base capacities' worth of 0 to 3 units of a band
_LOT_BLOCKS = _BLOCK_SYNERGY[REGION.decode(np.arange(REGION.size))]

# Ranges of alpha, the most that a subscriber is worth, and of beta, the market share in a region.
_ALPHAS = {"local": (60, 100), "regional": (500, 840), "national": (700, 1200)}
_BETAS = {"local": (0.05, 0.12), "regional": (0.04, 0.1), "national": (0.08, 0.22)}
_GAP_AVERSION = 0.1, 0.3  # of a national bidder
_LOCAL_REGIONS = range(3, 8)  # how many a local bidder wants

# A subscriber's worth is piecewise linear in the bandwidth. It is 27% of alpha at 1% of the
# region's bandwidth, and 73% at a share of beta + 30%. SATS rounds slopes up to ten decimals.
_LOW_WORTH, _MIDDLE_RISE, _HIGH_WORTH = 0.27, 0.46, 0.73
_LOW_SHARE, _HIGH_SHARE = 0.01, 0.3
_DECIMALS = 10

# Java's hash of a band: that of its other fields, the weight of its capacity, and the map's size.
_HASH_OFFSETS, _HASH_WEIGHT, _BUCKETS = (856630329, 1760630315, 2676128223), 205379, 16
_HASH_BASE = 31  # of a decimal number's words


def reference_order(seed: int) -> Bundle:
    """Return the item that stands at each position of the MLHCA authors' item vectors.

    Their code lists a region's bands as a Java hash map does, by the drawn base capacities.

    Examples
    --------
    >>> reference_order(1)[:6]
    array([1, 0, 2, 4, 3, 5])
    """
    buckets = []
    for offset, capacity in zip(_HASH_OFFSETS, _draw_world(JavaRandom(seed)), strict=True):
        whole, _, fraction = repr(capacity).partition(".")
        high, low = divmod(int(whole + fraction), 2**32)
        code = (
            offset + _HASH_WEIGHT * (_HASH_BASE * (_HASH_BASE * high + low) + len(fraction))
        ) % 2**32
        buckets.append((code ^ code >> 16) % _BUCKETS)
    return _ITEMS[:, np.argsort(buckets, kind="stable")].ravel()


def _draw_world(master: JavaRandom) -> list[float]:
    """Draw each band's base capacity."""
    master.child()  # the map and its populations are fixed, but SATS still takes their children
    master.child()
    random = master.child()
    capacities = []
    for low, high in _BANDS.values():
        random.below(1)  # the number of units, likewise
        capacities.append(random.uniform(low, high))
    return capacities


def _draw(master: JavaRandom, types: Sequence[str]) -> list[RegionBidder]:
    bandwidths = (_LOT_BLOCKS * _draw_world(master)).sum(axis=1)
    return [_bidder(master.child(), kind, bandwidths) for kind in types]


def _bidder(random: JavaRandom, kind: str, bandwidths: Values) -> RegionBidder:
    alpha = random.uniform(*_ALPHAS[kind])
    low, high = _BETAS[kind]
    betas = np.array([random.uniform(low, high) for _ in range(N_REGIONS)])
    discounts = [1.0] * (MAX_GAPS + 1)
    if kind == "local":
        weights = _draw_local_regions(random)
    elif kind == "regional":
        weights = _REGIONAL_WEIGHTS[random.below(N_REGIONS)]
    else:
        weights, aversion = np.ones(N_REGIONS), random.uniform(*_GAP_AVERSION)
        discounts = [round(1 - (gaps * aversion) ** 2, _DIGITS) for gaps in range(MAX_GAPS + 1)]
    return RegionBidder(_lot_values(alpha, betas, weights, bandwidths), np.array(discounts))


def _draw_local_regions(random: JavaRandom) -> Values:
    """Mark the first few regions of Java's ``Collections.shuffle``."""
    count, shuffler = _LOCAL_REGIONS[random.below(len(_LOCAL_REGIONS))], random.child()
    regions = list(range(N_REGIONS))
    for last in range(N_REGIONS - 1, 0, -1):
        other = shuffler.below(last + 1)
        regions[last], regions[other] = regions[other], regions[last]
    weights = np.zeros(N_REGIONS)
    weights[regions[:count]] = 1
    return weights


@kernel()
def _lot_values(alpha: float, betas: Values, weights: Values, bandwidths: Values) -> Values:
    """Value each lot at the subscribers times a piecewise linear function of its bandwidth.

    Even one unit lies beyond the first corner. The roundings are those of SATS.
    """
    values = np.zeros((N_REGIONS, bandwidths.size))
    full, fine = bandwidths[-1], float(10**_DECIMALS)
    for region in range(N_REGIONS):
        subscribers = betas[region] * _POPULATIONS[region]
        per_subscriber = _LOW_SHARE * full / subscribers
        digits = 10.0 ** (_DECIMALS - 1 - np.floor(np.log10(per_subscriber)))
        first = np.ceil(per_subscriber * digits) / digits * subscribers
        second = (betas[region] + _HIGH_SHARE) * full
        steep = np.ceil(_MIDDLE_RISE * alpha / (second - first) * fine) / fine
        flat = np.ceil(_LOW_WORTH * alpha / (full - second) * fine) / fine
        for lot in range(1, bandwidths.size):
            if bandwidths[lot] <= second:
                worth = _LOW_WORTH * alpha + steep * (bandwidths[lot] - first)
            else:
                worth = _HIGH_WORTH * alpha + flat * (bandwidths[lot] - second)
            values[region, lot] = weights[region] * subscribers * worth
    return values


MODEL = Model(
    items={
        f"r{region + 1}-{band}": units
        for region in range(N_REGIONS)
        for band, units in zip(_BANDS, REGION.capacities.tolist(), strict=True)
    },
    bidders={"local": 3, "regional": 4, "national": 3},
    draw=_draw,
    solve=solve,
    groups=_ITEMS.tolist(),
)
