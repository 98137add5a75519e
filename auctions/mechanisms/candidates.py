"""Bundles that a bidder's own answers point to, and that she has not valued yet."""

import math

import numpy as np

from auctions.vocabulary.arrays import Allocation, Bundle
from auctions.vocabulary.reports import Reports


def unvalued(reports: Reports, bidder: int) -> list[Bundle]:
    """Return the distinct bundles that a bidder demanded and has not valued, oldest first."""
    named = reports.inferred_values(bidder)[0]
    return [bundle for bundle in named if not reports.has_valued(bidder, bundle)]


def between(reports: Reports, bidder: int, anchor: Bundle, most: int) -> list[Bundle]:
    """Return the new bundles on the straight lines from `anchor` to her demands and to nothing.

    Prices pass over these where units are alike, or wanted in fixed proportions. If there are more
    than `most`, they are spread evenly.
    """
    nothing = np.zeros_like(anchor)
    strides = np.vstack([nothing, reports.demand_reports(bidder)[1]]) - anchor
    lengths: dict[tuple[int, ...], int] = {}  # the most steps in each direction
    for stride, steps in zip(strides, np.gcd.reduce(strides, axis=1).tolist(), strict=True):
        if steps > 1:
            direction = tuple(stride // steps)
            lengths[direction] = max(steps, lengths.get(direction, 0))
    named = {bundle.tobytes() for bundle in reports.inferred_values(bidder)[0]}
    points = (
        anchor + step * np.array(direction)
        for direction, steps in lengths.items()
        for step in _spread(steps - 1, most + len(named)) + 1
    )
    new = [bundle for bundle in points if bundle.tobytes() not in named]
    return [new[index] for index in _spread(len(new), most)]


def takeovers(reports: Reports, bidder: int, held: Allocation, most: int) -> list[Bundle]:
    """Return up to `most` new bundles that a bidder might get if one who holds units stayed away.

    In a small market these are all of her bundles. Otherwise they are her own with a rival's added,
    and those between her own and her demands.
    """
    ceilings, limit = reports.market.ceilings[bidder], reports.market.max_units[bidder]
    if math.prod((ceilings + 1).tolist()) <= most:
        bundles = [np.array(each) for each in np.ndindex(*ceilings + 1)]
    else:
        rivals = np.delete(held, bidder, axis=0)
        joined = np.minimum(held[bidder] + rivals[rivals.any(axis=1)][:most], ceilings)
        bundles = [*joined, *between(reports, bidder, held[bidder], most - len(joined))]
    named = {bundle.tobytes() for bundle in reports.inferred_values(bidder)[0]}
    distinct = {x.tobytes(): x for x in bundles if 0 < x.sum() <= limit}
    return [bundle for key, bundle in distinct.items() if key not in named]


def _spread(size: int, most: int) -> np.ndarray:
    """Return up to `most` evenly spaced indices below `size`."""
    count = min(size, most)
    return (2 * np.arange(count) + 1) * size // max(2 * count, 1)
