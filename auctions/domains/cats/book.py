"""What the distributions of CATS share."""

from collections.abc import Sequence

import numpy as np

from auctions.domains.drawing import check_sizes, xor_instance
from auctions.values.instance import Instance

GOODS, BIDS = 30, 150  # the size at which Lahaie and Lubin (2025) compare iterative auctions
MIN_GOODS, MAX_GOODS, MAX_BIDS = 10, 1_000, 10_000

Offer = tuple[frozenset[int], float]  # goods, and their value


def check_size(goods: int, bids: int) -> None:
    """Refuse sizes that are out of range."""
    check_sizes(MIN_GOODS, MAX_GOODS, goods=goods)
    check_sizes(1, MAX_BIDS, bids=bids)


def to_instance(bidders: Sequence[Sequence[Offer]], goods: Sequence[int]) -> Instance:
    """Return the instance of the bidders who offer anything, with the `goods` as its items."""
    items = {good: item for item, good in enumerate(goods)}

    def bundle(wanted: frozenset[int]) -> np.ndarray:
        return np.bincount([items[good] for good in wanted], minlength=len(items))

    bids = [[(bundle(wanted), value) for wanted, value in hers] for hers in bidders if hers]
    return xor_instance([1] * len(items), bids)
