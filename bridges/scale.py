"""The search for the scale of prices: one markup for all items, up from the bottom of a range.

It climbs, since a bid at too high a price can crowd out the right bundles when winners are
determined. Its gauge is how much is left of the over-demand that there was at the reserve prices.
"""

import math

from auctions.prices.rule import State
from bridges.levels import HIGHEST, LOWEST

ENOUGH = 1 / 3  # of the first over-demand: with no more left, the markup is of the right size
_TOO_LITTLE = 1 / 9  # with less, it may be far too high
_SHARE_OF_ROUNDS = 1 / 4  # in which the longest strides cross the range
_SHORTEST_STRIDE = 0.5
_NARROW = math.log(3.5)


def start_search(low: float, high: float, rounds: int) -> State:
    """Return a search whose first probe is `low`. Its strides are logarithms."""
    stride = max(math.log(high / low) / (_SHARE_OF_ROUNDS * rounds), math.log(2))
    return {"markup": low, "high": high, "stride": stride, "below": None, "above": None}


def advance_search(search: State, left: float) -> bool:
    """Move `search["markup"]` on, given the share of over-demand left at it; tell if it is found.

    Outside the range the strides double, and after too long a one the search bisects.
    """
    markup = search["markup"]
    if _TOO_LITTLE < left <= ENOUGH:
        return True
    search["below" if left > ENOUGH else "above"] = markup
    below, above = search["below"], search["above"]
    if below is not None and above is not None:
        found = math.log(above / below) < _NARROW
        search["markup"] = below if found else math.sqrt(below * above)
        return found
    if below is None:
        log_step, limit = -search["stride"], HIGHEST
    else:
        log_step = max(search["stride"] * min(left, 1), _SHORTEST_STRIDE)
        limit = search["high"] if markup < search["high"] else HIGHEST
    if below is None or markup >= search["high"]:
        search["stride"] *= 2
    search["markup"] = min(max(markup * math.exp(log_step), LOWEST), limit)
    return bool(search["markup"] == markup)
