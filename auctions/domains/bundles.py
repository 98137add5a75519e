"""Domains whose bidders want a few exact bundles, so that most bundles are worth nothing."""

from collections.abc import Sequence

import numpy as np

from auctions.domains.drawing import XorBids, check_sizes, generator, xor_instance
from auctions.values.instance import Instance

MAX_ITEMS, MAX_BIDDERS, MAX_BUNDLES = 1_000, 1_000, 100
_COMMON_VALUE = 1, 100  # of an item
_TASTE = 0.5, 1.5  # a factor on the common value, for each bidder and item
_SMALLEST, _LARGEST = 2, 6  # items in a bundle
_SYNERGY = 0.2  # a bundle's worth grows with this power of its size
_GIANTS, _GIANT_SCALE = 2, 1_000


def xor(seed: int, *, items: int = 30, bidders: int = 10, bundles: int = 8) -> Instance:
    """Draw bidders who each bid XOR on some random bundles."""
    check_sizes(1, MAX_BIDDERS, bidders=bidders)
    return _draw(seed, items, bundles, [1] * bidders)


def unequal(seed: int, *, items: int = 20, bidders: int = 8, bundles: int = 6) -> Instance:
    """Draw the same, with the first two bidders' values a thousand times larger."""
    check_sizes(_GIANTS, MAX_BIDDERS, bidders=bidders)
    return _draw(seed, items, bundles, [_GIANT_SCALE] * _GIANTS + [1] * (bidders - _GIANTS))


def _draw(seed: int, items: int, bundles: int, scales: Sequence[int]) -> Instance:
    check_sizes(_LARGEST, MAX_ITEMS, items=items)
    check_sizes(1, MAX_BUNDLES, bundles=bundles)
    rng = generator(seed)
    common = rng.uniform(*_COMMON_VALUE, items)
    return xor_instance([1] * items, [_bids(rng, scale * common, bundles) for scale in scales])


def _bids(rng: np.random.Generator, common: np.ndarray, count: int) -> XorBids:
    worth = common * rng.uniform(*_TASTE, common.size)
    sizes = rng.integers(_SMALLEST, _LARGEST, count, endpoint=True)
    bundles = rng.permuted(np.arange(common.size) < sizes[:, None], axis=1)
    return zip(bundles, bundles @ worth * sizes**_SYNERGY, strict=True)
