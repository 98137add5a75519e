"""Branch and bound at fixed prices, which is quickest where few bids can win together.

Bundles are packed into 64-bit words, each count in a field with a spare top bit. Subtracting a
bundle from the supply clears the spare bit of any item that runs short, so one subtraction tests
a whole word of items.
"""

import numpy as np
from numpy.typing import NDArray

from _bidlab.jit import kernel
from auctions.vocabulary.arrays import Bundle, Bundles, Values
from auctions.winners.incumbent import TIE
from auctions.winners.matrix import NO_BIDS, Rows

Words = NDArray[np.int64]


def enumerate_bids(
    owners: Rows,
    bundles: Bundles,
    supply: Bundle,
    gains: Values,
    prices: Values,
    to_beat: float,
    budget: int,
) -> tuple[Rows, bool]:
    """Find the best bids whose gains exceed `to_beat`, if any; say whether the search finished.

    Each bid must fit the supply. The `budget` counts tests of one word of a bid.
    """
    if not owners.size:
        return NO_BIDS, True
    utilities = gains - bundles @ prices
    order = np.lexsort((-utilities, owners))
    won, finished = _search(
        np.unique(owners[order], return_inverse=True)[1],
        *_pack(bundles[order], supply),
        gains[order],
        utilities[order],
        float(prices @ supply),
        to_beat,
        TIE * max(to_beat, gains.max()),
        budget,
    )
    return order[won], finished


def _pack(bundles: Bundles, supply: Bundle) -> tuple[Words, Words, Words]:
    """Return the packed bundles, the packed supply with its spare bits set, and those bits."""
    width = int(supply.max(initial=1)).bit_length() + 1
    fields = 63 // width
    counts = np.vstack([bundles, supply, np.full(supply.size, 1 << width - 1)])
    shifted = counts << np.arange(supply.size) % fields * width
    words = np.ascontiguousarray(np.add.reduceat(shifted, np.arange(0, supply.size, fields), 1))
    return words[:-2], words[-2] + words[-1], words[-1]


@kernel()
def _search(
    owners: Rows,
    bundles: Words,
    supply: Words,
    spare: Words,
    gains: Values,
    utilities: Values,
    supply_cost: float,
    to_beat: float,
    tolerance: float,
    budget: int,
) -> tuple[Rows, bool]:
    """Search depth first, one bidder to a level.

    `utilities` are the gains less the bundles' cost at any non-negative prices, at which the
    supply costs `supply_cost`. Bids are sorted by owner, then by falling utility. No allocation
    gains more than the supply's cost plus each bidder's best utility, nor than each bidder's best
    gain. A node keeps the bids that still fit, and that both bounds leave hope for.
    """
    n_bids, levels = owners.size, owners[-1] + 3
    stack = np.empty(min(n_bids * (levels + 1), 4 * n_bids + 10_000_000), dtype=np.int64)
    # A level's open bids are stack[start:end]; those of its branching bidder are [first:last].
    start, end = np.zeros(levels, dtype=np.int64), np.zeros(levels, dtype=np.int64)
    first, last = np.zeros(levels, dtype=np.int64), np.zeros(levels, dtype=np.int64)
    cursor, taken = np.zeros(levels, dtype=np.int64), np.zeros(levels, dtype=np.int64)
    gained, priced = np.zeros(levels), np.zeros(levels)  # the fixed part of each bound
    gain_rest, priced_rest = np.zeros(levels), np.zeros(levels)  # that of the other open bidders
    top_gain, top_utility = np.zeros(levels), np.zeros(levels)  # by bidder
    left = np.empty((levels, supply.size), dtype=np.int64)
    best, n_best = np.empty(levels, dtype=np.int64), 0

    # Level 0 branches on nobody: its one child is the root.
    for bid in range(n_bids):
        stack[bid] = bid
    for word in range(supply.size):
        left[0, word] = supply[word]
    end[0], priced[0], gain_rest[0], priced_rest[0] = n_bids, supply_cost, np.inf, np.inf
    level = 0
    while level >= 0:
        # The children are her bids, and then her getting nothing.
        position, child = cursor[level], level + 1
        if position > last[level]:
            level -= 1
            continue
        cursor[level] += 1
        bid = taken[level] = stack[position] if position < last[level] else -1
        gained[child] = gained[level] + (gains[bid] if bid >= 0 else 0.0)
        priced[child] = priced[level] + (utilities[bid] if bid >= 0 else 0.0)
        target = to_beat + tolerance
        if min(gained[child] + gain_rest[level], priced[child] + priced_rest[level]) <= target:
            continue
        if gained[child] > target:
            to_beat, target, n_best = gained[child], gained[child] + tolerance, 0
            for above in range(child):
                if taken[above] >= 0:
                    best[n_best] = taken[above]
                    n_best += 1

        budget -= (end[level] - start[level]) * supply.size + 20
        if budget < 0 or 2 * end[level] - start[level] > stack.size:
            return best[:n_best], False
        for word in range(supply.size):
            left[child, word] = left[level, word] - (bundles[bid, word] if bid >= 0 else 0)
        size = end[level]
        for low, high in ((start[level], first[level]), (last[level], end[level])):
            for position in range(low, high):
                other, short = stack[position], 0
                for word in range(supply.size):
                    short |= ~(left[child, word] - bundles[other, word]) & spare[word]
                stack[size] = other
                size += short == 0

        gain_bound, priced_bound, owner = gained[child], priced[child], -1
        for position in range(end[level], size):
            other = stack[position]
            if owners[other] != owner:
                owner = owners[other]
                top_gain[owner], top_utility[owner] = 0.0, max(utilities[other], 0.0)
                priced_bound += top_utility[owner]
            if gains[other] > top_gain[owner]:
                gain_bound += gains[other] - top_gain[owner]
                top_gain[owner] = gains[other]
        if min(gain_bound, priced_bound) <= target:
            continue

        kept, chosen = end[level], -1
        for position in range(end[level], size):
            other = stack[position]
            owner = owners[other]
            if (
                priced_bound - top_utility[owner] + utilities[other] > target
                and gain_bound - top_gain[owner] + gains[other] > target
            ):
                if chosen < 0 or top_gain[owner] > top_gain[chosen]:
                    chosen, first[child] = owner, kept
                stack[kept] = other
                kept += 1
                if owner == chosen:
                    last[child] = kept
        if chosen >= 0:
            start[child], end[child], cursor[child] = end[level], kept, first[child]
            gain_rest[child] = gain_bound - gained[child] - top_gain[chosen]
            priced_rest[child] = priced_bound - priced[child] - top_utility[chosen]
            level = child
    return best[:n_best], True
