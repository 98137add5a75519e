"""Dynamic programming over the supply, for few items in many units, where bounds prune little."""

import numpy as np

from auctions.vocabulary.arrays import Bundle, Bundles, Values
from auctions.winners.matrix import Rows


def tabulate(owners: Rows, bundles: Bundles, supply: Bundle, gains: Values) -> Rows:
    """Return the best of the bids, which are sorted by owner and each fit the supply."""
    shape = tuple(supply + 1)
    best, improved = np.zeros(shape), []  # the most that the bids so far gain from each supply
    for bid, bundle in enumerate(bundles.tolist()):
        if bid == 0 or owners[bid] != owners[bid - 1]:
            without_her = best.copy()
        with_it = without_her[tuple(map(slice, supply + 1 - bundle))] + gains[bid]
        enough = best[tuple(slice(units, None) for units in bundle)]
        improved.append(np.packbits(with_it > enough, axis=None, bitorder="little"))
        np.maximum(enough, with_it, out=enough)

    won: list[int] = []
    left = supply
    for bid in reversed(range(owners.size)):
        rest = left - bundles[bid]
        if rest.min() >= 0 and not (won and owners[won[-1]] == owners[bid]):
            byte, bit = divmod(int(np.ravel_multi_index(rest, supply + 1 - bundles[bid])), 8)
            if improved[bid][byte] >> bit & 1:
                won.append(bid)
                left = rest
    return np.array(won, dtype=np.int64)
