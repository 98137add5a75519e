"""The search for the scale of prices: one markup for all items, up from the bottom of a range.

It climbs, since a bid at too high a price can crowd out the right bundles when winners are
determined. Its gauge is how much is left of the over-demand that there was at the reserve prices.
"""

import math
import warnings
from dataclasses import dataclass
from numbers import Real

import numpy as np

from auctions import Clock
from auctions.prices.rule import State
from auctions.vocabulary.arrays import Prices
from bridges.levels import HIGHEST, LOWEST

ENOUGH = 1 / 3  # of the first over-demand: with no more left, the markup is of the right size
_TOO_LITTLE = 1 / 9  # with less, it may be far too high
_SHARE_OF_ROUNDS = 1 / 4  # in which the longest strides cross the range
_SHORTEST_STRIDE = 0.5
_NARROW = 3.5  # the ratio at which bisection ends


@dataclass(frozen=True)
class RangedRule:
    """A price rule that is told only a loose range for the markups of prices on the reserves."""

    low: float = 1e-3
    high: float = 1e12

    def __post_init__(self) -> None:
        numbers = isinstance(self.low, Real) and isinstance(self.high, Real)
        if not (numbers and LOWEST <= self.low < self.high <= HIGHEST):
            raise ValueError(
                f"the price range must have {LOWEST:g} <= low < high <= {HIGHEST:g}, "
                f"got low={self.low!r} and high={self.high!r}"
            )

    @property
    def span(self) -> float:
        """The logarithm of high / low."""
        return math.log(self.high / self.low)

    def check_crossed(self, clock: Clock) -> None:
        """Warn, in the last round, if some item has been over-demanded in every round."""
        last = clock.round == clock.rounds - 1
        if last and (clock.excess_demand[-clock.round :] > 0).all(axis=0).any():
            self.warn()

    def warn(self, cause: str = "the rounds ran out before prices reached the values") -> None:
        """Say that the clock has missed the clearing prices."""
        warnings.warn(
            f"the allocation may be poor: {cause}; "
            f"give the clock more rounds, or a better range than {self.low:g} to {self.high:g}",
            RuntimeWarning,
            stacklevel=2,
        )


def start_search(rule: RangedRule, rounds: int) -> State:
    """Return a search whose first markup is `rule.low`. Its strides are logarithms."""
    stride = max(rule.span / (_SHARE_OF_ROUNDS * max(rounds, 1)), math.log(2))
    return {"markup": float(rule.low), "stride": stride, "below": None, "above": None}


def next_probe(rule: RangedRule, search: State, clock: Clock) -> Prices | None:
    """Return the next prices to try, or None once `search["markup"]` is the scale."""
    if clock.round > 1 and _advance(search, over_demand_left(clock), rule.high):
        return None
    if clock.round == clock.rounds - 1 and None in (search["below"], search["above"]):
        rule.warn()
    return clock.market.reserves + (search["markup"] if clock.round else 0.0)


def over_demand_left(clock: Clock) -> float:
    """Return the last round's over-demand, as a share of that in the rule's first round."""
    first, last = np.maximum(clock.excess_demand[[-clock.round, -1]], 0).sum(axis=1)
    return min(float(last / max(first, 1)), 1.0)


def _advance(search: State, left: float, high: float) -> bool:
    """Move the markup on, or tell that it is found. Outside the range the strides double."""
    markup = search["markup"]
    if _TOO_LITTLE < left <= ENOUGH:
        return True
    search["below" if left > ENOUGH else "above"] = markup
    below, above = search["below"], search["above"]
    if below is not None and above is not None:
        found = above < _NARROW * below
        search["markup"] = below if found else math.sqrt(below * above)
        return bool(found)
    stride = -search["stride"] if below is None else max(search["stride"] * left, _SHORTEST_STRIDE)
    if below is None or markup >= high:
        search["stride"] *= 2
    ceiling = high if markup < high else HIGHEST
    search["markup"] = min(max(markup * math.exp(stride), LOWEST), ceiling)
    return bool(search["markup"] == markup)
