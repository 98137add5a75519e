"""What counts of offers and sales say about a demand curve, which falls with the price."""

import math
from typing import Any

import numpy as np

from _bidlab.jit import kernel

# One record per price. `demand` is the fitted chance of a sale, `bound` an upper bound on it.
TALLY = np.dtype([(name, "f8") for name in ("margin", "offers", "sales", "demand", "bound")])
Records = Any  # a structured array


@kernel()
def fit_demand(tally: Records, doubt: float) -> None:
    """Set `demand` to the best falling fit, by pooling adjacent violators.

    Each pool gets `doubt` imaginary offers, half of them sold.
    """
    pools = np.empty((tally.size, 4))  # offers, sales, first price, last price
    n = 0
    for j in range(tally.size):
        offers, sales, first = tally[j].offers, tally[j].sales, float(j)
        if offers == 0:
            continue
        while n and pools[n - 1, 1] * offers <= sales * pools[n - 1, 0]:
            n -= 1
            offers, sales, first = offers + pools[n, 0], sales + pools[n, 1], pools[n, 2]
        pools[n, 0], pools[n, 1], pools[n, 2], pools[n, 3] = offers, sales, first, j
        n += 1
    above, done = 1.0, -1
    for pool in range(n):
        level = min(above, (pools[pool, 1] + doubt / 2) / (pools[pool, 0] + doubt))
        last = int(pools[pool, 3])
        for j in range(done + 1, last + 1):  # untried prices get the line between two pools
            along = min(1.0, (j - done) / (pools[pool, 2] - done))
            tally[j].demand = above + (level - above) * along
        above, done = level, last
    for j in range(done + 1, tally.size):
        tally[j].demand = 0.0


@kernel()
def bound_demand(tally: Records, top: int, near: float, z2_near: float, z2_far: float) -> None:
    """Set `bound` for the prices up to index `top`.

    Counts pooled over cheaper prices bound the demand from above, so each price takes the least
    Wilson bound at or below it, over pools of 1, 2, 4, ... tried prices. The bounds allow
    `z2_near` squared deviations up to the margin `near`, and `z2_far` beyond.
    """
    sums = np.zeros((top + 2, 2))
    tried, bound = 0, 1.0
    for j in range(top + 1):
        if tally[j].offers > 0:
            tried += 1
            sums[tried, 0] = sums[tried - 1, 0] + tally[j].offers
            sums[tried, 1] = sums[tried - 1, 1] + tally[j].sales
            z2, width = z2_near if tally[j].margin <= near else z2_far, 1
            while width <= tried:
                offers = sums[tried, 0] - sums[tried - width, 0]
                sales = sums[tried, 1] - sums[tried - width, 1]
                if sales < bound * offers:
                    spread = math.sqrt(z2 * (sales * (offers - sales) / offers + z2 / 4))
                    bound = min(bound, (sales + z2 / 2 + spread) / (offers + z2))
                width *= 2
        tally[j].bound = bound
