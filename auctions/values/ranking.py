"""The best bundles of a value model, found by walking from good bundles to their neighbours."""

import heapq
from collections.abc import Callable, Iterable
from itertools import count

import numpy as np

from auctions.vocabulary.arrays import Bundle, Bundles, Values

# At a bundle: the utility gained by adding a unit of each item, and by dropping one; -inf bars it.
Margins = Callable[[Bundle], tuple[Values, Values]]


def rank_bundles(
    seeds: Iterable[tuple[float, Bundle]],
    margins: Margins,
    ceilings: Bundle,
    max_units: int,
    k: int,
) -> Bundles:
    """Return the `k` bundles of the highest utility, best first.

    A step adds a unit, drops one, or does both. The result is exact if every bundle has a path from
    a seed on which utility never rises, and margins never overstate a gain.
    """
    order, stay = count(), ceilings.size  # the index that stands for no item
    heap = [(-utility, next(order), bundle, stay, stay) for utility, bundle in seeds]
    heapq.heapify(heap)
    ranked: dict[bytes, Bundle] = {}
    while heap and len(ranked) < k:
        loss, _, origin, added, dropped = heapq.heappop(heap)
        items = np.arange(stay)
        bundle = origin + (items == added) - (items == dropped)
        if ranked.setdefault(bundle.tobytes(), bundle) is not bundle:
            continue
        adding, dropping = margins(bundle)
        adding = np.append(np.where(bundle < ceilings, adding, -np.inf), 0.0)
        dropping = np.append(np.where(bundle > 0, dropping, -np.inf), 0.0)
        # A step outside her k best leads to none of the k best bundles.
        adds, drops = _largest(adding, k + 2), _largest(dropping, k + 2)
        gains = adding[adds, None] + dropping[drops]
        gains[adds[:, None] == drops] = -np.inf
        if bundle.sum() == max_units:
            gains[:, drops == stay] = -np.inf
        for step in _largest(gains.ravel(), k).tolist():
            add, drop = divmod(step, drops.size)
            heapq.heappush(
                heap, (loss - gains[add, drop], next(order), bundle, adds[add], drops[drop])
            )
    return np.array(list(ranked.values()), dtype=np.int64).reshape(-1, stay)


def _largest(gains: Values, k: int) -> Bundle:
    finite = np.flatnonzero(gains > -np.inf)
    return finite[np.argsort(-gains[finite], kind="stable")[:k]]
