"""The exact solver behind winners and payments."""

from collections import deque
from collections.abc import Iterator

import numpy as np
from scipy import sparse

from auctions.vocabulary.arrays import Bundle, Values
from auctions.winners.matrix import NO_BIDS, Rows
from auctions.winners.parts import split
from auctions.winners.search import Found, search


class Packing:
    """Bids of which each owner wins at most one, within capacities, for the highest total gain.

    Examples
    --------
    >>> units = sparse.csr_array([[1, 0], [0, 1], [1, 1]])
    >>> Packing(np.arange(3), units, np.array([1, 1]), np.array([4.0, 3, 6])).solve()
    array([0, 1])
    """

    def __init__(
        self,
        owners: Rows,
        units: sparse.csr_array,
        capacities: Bundle,
        gains: Values,
        kept: Rows = NO_BIDS,
    ) -> None:
        self.uncontested, self.parts = split(owners, units, capacities, gains.astype(float), kept)

    def solve(self) -> Rows:
        """Return the winning bids, ascending. The same input gives the same bids."""
        return deque(self.search(), maxlen=1)[0].bids

    def search(self) -> Iterator[Found]:
        """Yield ever better results, the last of which is proven. Hard parts take turns."""
        searches = [search(part, part.gains) for part in self.parts]
        results = [next(each) for each in searches]
        waiting = deque(index for index, each in enumerate(results) if not each.proven)
        while True:
            won = [part.bids[each.bids] for part, each in zip(self.parts, results, strict=True)]
            shortfall = sum(results[index].shortfall for index in waiting)
            yield Found(np.sort(np.concatenate([self.uncontested, *won])), shortfall, not waiting)
            if not waiting:
                return
            results[waiting[0]] = next(searches[waiting[0]])
            if results[waiting[0]].proven:
                waiting.popleft()
            else:
                waiting.rotate(-1)
