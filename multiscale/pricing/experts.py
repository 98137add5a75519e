"""Families of truthful single-item auctions, each of which is one action for a learner."""

import math
from abc import ABC, abstractmethod
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from _bidlab.jit import kernel
from multiscale.checks import Floats, Indices
from multiscale.learners.base import stretches

MAX_EXPERTS = 2_500_000
MAX_RANKS = 100_000_000  # experts times buyers times prices
_NEVER = np.iinfo(np.int16).max  # the rank of a negative virtual value
Ranks = NDArray[np.int16]  # (experts, buyers, prices)


class Experts(ABC):
    """Auctions whose prices come from a menu.

    Attributes
    ----------
    tops : ndarray
        For each auction, the index of the highest price that it can charge.
    """

    tops: Indices

    @abstractmethod
    def payments(self, bids: Floats) -> Floats:
        """Return the (rounds, experts) payments from (rounds, buyers) bids; 0 is no sale."""

    @abstractmethod
    def winner(self, expert: int, bids: Floats) -> tuple[int, float]:
        """Return who wins one auction, or -1, and what she pays."""

    @abstractmethod
    def describe(self, expert: int) -> str:
        """Spell an auction's rule out."""

    def totals(self, bids: Floats) -> tuple[Floats, Indices]:
        """Return each auction's revenue and sales over all rounds of `bids`."""
        revenue, sales = np.zeros(self.tops.size), np.zeros_like(self.tops)
        for rows in stretches(len(bids), revenue.size):
            payments = self.payments(bids[rows])
            revenue += payments.sum(axis=0)
            sales += (payments > 0).sum(axis=0)
        return revenue, sales


class ReserveAndCap(Experts):
    """Second-price auctions with a reserve, and a cap at which bids are clipped.

    Ties go to the first buyer. The cap keeps an auction's range below the top of the menu.
    """

    def __init__(self, prices: Floats) -> None:
        _check_count(prices.size * (prices.size + 1) // 2, "reserve-and-cap")
        caps, reserves = np.tril_indices(prices.size)
        order = np.lexsort((reserves, -caps))  # the leader's ties then go to the highest cap
        self.tops = caps[order]
        self.reserves, self.caps = prices[reserves[order]], prices[self.tops]

    def payments(self, bids: Floats) -> Floats:
        payments = np.empty((len(bids), self.caps.size))
        _second_prices(self.reserves, self.caps, bids, payments)
        return payments

    def winner(self, expert: int, bids: Floats) -> tuple[int, float]:
        one, paid = slice(expert, expert + 1), np.empty((1, 1))
        _second_prices(self.reserves[one], self.caps[one], bids[None], paid)
        return int(np.minimum(bids, self.caps[expert]).argmax()) if paid else -1, paid.item()

    def describe(self, expert: int) -> str:
        return f"second price, reserve {self.reserves[expert]:.4g}, cap {self.caps[expert]:.4g}"

    def totals(self, bids: Floats) -> tuple[Floats, Indices]:
        # A sale brings the reserve, and the part of the second bid between reserve and cap.
        ranked = np.column_stack([np.zeros(len(bids)), bids])
        ranked.partition(-2, axis=1)
        seconds, firsts = np.sort(ranked[:, -2:].T, axis=1)
        sums = np.append(0, seconds.cumsum())

        def seconds_up_to(limits: Floats) -> Floats:
            below = np.searchsorted(seconds, limits)
            return sums[below] + limits * (seconds.size - below)

        sales = firsts.size - np.searchsorted(firsts, self.reserves)
        # Exactly 0 for a reserve that never binds, so that rounding does not break such ties.
        from_reserve = self.reserves * sales - seconds_up_to(self.reserves)
        return seconds_up_to(self.caps) + from_reserve, sales


class MyersonType(Experts):
    """All auctions in which the highest non-negative virtual value wins, at its threshold price.

    Bids are rounded down to the menu, so only the order of the virtual values matters.
    """

    def __init__(self, prices: Floats, buyers: int) -> None:
        self.prices = prices
        self.ranks, self.tops = _orders(buyers, prices.size)

    def payments(self, bids: Floats) -> Floats:
        payments = np.empty((len(bids), len(self.ranks)))
        _threshold_prices(self.ranks, self.prices, self._levels(bids), payments)
        return payments

    def winner(self, expert: int, bids: Floats) -> tuple[int, float]:
        return _myerson(self.ranks, expert, self.prices, self._levels(bids))

    def describe(self, expert: int) -> str:
        ranks = self.ranks[expert]
        order = sorted(zip(*np.nonzero(ranks < _NEVER), strict=True), key=ranks.__getitem__)
        bids = (f"buyer {buyer} at {self.prices[level]:.4g}" for buyer, level in order)
        return " > ".join(bids) or "no sale"

    def _levels(self, bids: Floats) -> Indices:
        return np.searchsorted(self.prices, bids, side="right") - 1


def count_myerson(buyers: int, levels: int) -> int:
    """Return the number of Myerson-type auctions: the ways to interleave the buyers' top levels.

    Examples
    --------
    >>> count_myerson(2, 4), count_myerson(3, 5)
    (251, 2435200)
    """
    by_length = [1]
    for _ in range(buyers):
        longer = [0] * (len(by_length) + levels)
        for length, ways in enumerate(by_length):
            for added in range(levels + 1):
                longer[length + added] += ways * math.comb(length + added, added)
        by_length = longer
    return sum(by_length)


def _check_count(count: int, family: str, exact: bool = True) -> None:
    if count > MAX_EXPERTS:
        shown = f"{count:,}" if count < 10**15 else f"10^{math.floor(math.log10(count))}"
        raise ValueError(
            f"there are {'' if exact and count < 10**15 else 'over '}{shown} {family} auctions, "
            f"and at most {MAX_EXPERTS:,} can be held; use fewer prices"
        )


@lru_cache(maxsize=2)
def _orders(buyers: int, levels: int) -> tuple[Ranks, Indices]:
    """Grow every order from its highest virtual value down, one entry at a time."""
    exact = buyers * levels <= 300
    count = count_myerson(buyers, levels) if exact else (levels + 1) ** buyers
    _check_count(count, "Myerson-type", exact)
    if count * buyers * levels > MAX_RANKS or (buyers > 1 and not exact):
        raise ValueError(f"{levels} prices are too many for Myerson-type auctions of {buyers}")
    ranks = np.full((1, buyers, levels), _NEVER, dtype=np.int16)
    layers = [ranks]
    for rank in range(buyers * levels):
        unranked = (ranks == _NEVER).sum(axis=2)
        parents, bidders = np.nonzero(unranked)
        ranks = ranks[parents]
        ranks[np.arange(parents.size), bidders, unranked[parents, bidders] - 1] = rank
        layers.append(ranks)
    ranks = np.concatenate(layers)
    # A price can be charged unless the same buyer's next lower level follows it directly.
    chargeable = ranks < _NEVER
    chargeable[..., 1:] &= ranks[..., :-1] != ranks[..., 1:] + 1
    return ranks, (chargeable.any(axis=1) * np.arange(levels, dtype=np.int16)).max(axis=1).astype(
        np.int64
    )


@kernel(allocates=False)
def _second_prices(reserves: Floats, caps: Floats, bids: Floats, payments: Floats) -> None:
    for t in range(bids.shape[0]):
        first = second = 0.0
        for bid in bids[t]:
            first, second = max(first, bid), max(second, min(first, bid))
        for expert in range(caps.size):
            price = max(reserves[expert], min(second, caps[expert]))
            payments[t, expert] = price if first >= reserves[expert] else 0.0


@kernel(inline=True, allocates=False)
def _myerson(ranks: Ranks, expert: int, prices: Floats, levels: Indices) -> tuple[int, float]:
    winner, first, second = -1, _NEVER, _NEVER
    for buyer in range(levels.size):
        rank = ranks[expert, buyer, levels[buyer]] if levels[buyer] >= 0 else _NEVER
        if rank < first:
            winner, first, second = buyer, rank, first
        else:
            second = min(second, rank)
    if winner < 0:
        return -1, 0.0
    level = levels[winner]
    while level > 0 and ranks[expert, winner, level - 1] < second:
        level -= 1
    return winner, prices[level]


@kernel(allocates=False)
def _threshold_prices(ranks: Ranks, prices: Floats, levels: Indices, payments: Floats) -> None:
    for t in range(levels.shape[0]):
        row = levels[t]
        for expert in range(ranks.shape[0]):
            payments[t, expert] = _myerson(ranks, expert, prices, row)[1]
