"""Simulated bidders, and a market filled with them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

from numpy.typing import ArrayLike

from auctions.vocabulary.arrays import Allocation, Bundle, Bundles, Values
from auctions.vocabulary.market import Market


class Bidder(Protocol):
    """A value function that answers queries. Mechanisms never hold one.

    Examples
    --------
    >>> from auctions import sats
    >>> bidder = sats.load("srvm", seed=1).bidders[0]
    >>> bidder.demand([1e3, 1e3, 1e3])
    array([0, 0, 0])
    """

    def value(self, bundle: ArrayLike) -> float:
        """Return the value of one bundle."""

    def values(self, bundles: ArrayLike) -> Values:
        """Return the value of each row."""

    def demand(self, prices: ArrayLike) -> Bundle:
        """Return a bundle of the highest utility within her allocation limits."""

    def best_bundles(self, prices: ArrayLike, k: int) -> Bundles:
        """Return up to `k` bundles within her limits, best first, even of negative utility."""


@dataclass(frozen=True, eq=False)
class Optimum:
    """An efficient allocation. The true optimum exceeds `welfare` by at most the share `gap`.

    Examples
    --------
    >>> from auctions import sats
    >>> round(sats.load("gsvm", seed=10).optimum().welfare, 4)
    473.6038
    """

    allocation: Allocation
    values: Values  # (bidders,)
    gap: float = 0.0

    @property
    def welfare(self) -> float:
        """The sum of the bidders' values."""
        return float(self.values.sum())


class Instance:
    """A market and its simulated bidders, in the market's order.

    Parameters
    ----------
    solve
        Finds the efficient allocation. Without it, auctions report welfare but no efficiency.

    Examples
    --------
    >>> from auctions import sats
    >>> sats.load("mrvm", seed=101).market
    <Market of 10 bidders and 42 items (98 units)>
    """

    def __init__(
        self,
        market: Market,
        bidders: Sequence[Bidder],
        solve: Callable[[], Optimum] | None = None,
    ) -> None:
        if len(bidders) != market.n_bidders:
            raise ValueError(f"the market names {market.n_bidders} bidders, got {len(bidders)}")
        self.market, self.bidders, self.solve = market, tuple(bidders), solve
        self._optimum: Optimum | None = None

    def optimum(self) -> Optimum:
        """Return the efficient allocation, computed on first use."""
        if self.solve is None:
            raise ValueError("this instance has no way to find its efficient allocation")
        if self._optimum is None:
            self._optimum = self.solve()
        return self._optimum

    def welfare(self, allocation: Allocation) -> float:
        """Return the true value of an allocation."""
        return sum(bidder.value(x) for bidder, x in zip(self.bidders, allocation, strict=True))
