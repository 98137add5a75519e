"""CATS arbitrary and regions, whose bidders grow bundles from goods that go well together."""

from collections.abc import Callable, Iterator
from itertools import islice
from math import isqrt

import numpy as np
from numpy.typing import NDArray

from auctions.domains.cats.book import BIDS, GOODS, Offer, check_size, to_instance
from auctions.domains.drawing import generator
from auctions.values.instance import Instance
from auctions.vocabulary.arrays import Values

# The defaults of the CATS program.
_COMMON_VALUE = 1, 100
_DEVIATION = 50  # the most by which a uniform private value differs from the common one
_GROWTH = 0.9  # the chance that a bundle grows further
_ADDITIVITY = 0.2  # a bundle of n goods gains n ** (1 + this)
_SUBSTITUTES = 5
_BUDGET = 1.5  # times the first bundle's value: the most that a substitute is worth
_RESALE = 0.5  # times the first bundle's common value: the least that a substitute has
_EDGE, _DIAGONAL = 0.9, 0.2  # the chances of a border between regions
_JUMP = 0.05  # the chance that the next region is any one, and not a neighbour

# CATS states 30 for its normal private values, but the values in its files spread as these do.
_NORMAL_DEVIATION = 45
_FAINT = 1e-9  # her interest in her worst good, so that a bundle can grow to hold all goods
_PATIENCE = 100  # bidders drawn for each bid wanted, before the size is refused


def arbitrary(seed: int, *, goods: int = GOODS, bids: int = BIDS) -> Instance:
    """Draw a market in which any two goods go together to a random degree."""
    check_size(goods, bids)
    rng = generator(seed)
    affinity = np.triu(rng.random((goods, goods)), 1)
    return to_instance(_gather(_World(affinity + affinity.T, 0.0, rng).bidder, bids), range(goods))


def regions(seed: int, *, goods: int = GOODS, bids: int = BIDS) -> Instance:
    """Draw a market of regions on a map, whose bidders want adjacent ones."""
    check_size(goods, bids)
    rng = generator(seed)
    return to_instance(_gather(_World(_map(goods, rng), _JUMP, rng).bidder, bids), range(goods))


def _gather(draw_bidder: Callable[[], list[Offer]], count: int) -> list[list[Offer]]:
    """Add bidders until there are `count` bids that no other dominates.

    A bidder's bundles have one size, so none dominates another of hers. It dominates a rival's only
    if it is her sole bid, since otherwise she might be winning something else.
    """
    bidders: list[list[Offer]] = []
    sole: list[Offer] = []
    for _ in range(_PATIENCE * count):
        offers = draw_bidder()
        kept = _undominated(offers, sole)
        if len(offers) == 1 and kept:
            bidders = [rest for hers in bidders if (rest := _undominated(hers, kept))]
            sole = _undominated(sole, kept) + kept
        bidders += [kept] if kept else []
        if sum(map(len, bidders)) >= count:
            return bidders
    raise ValueError(f"these goods are too few for {count:,} bids of which none dominates another")


def _undominated(offers: list[Offer], rivals: list[Offer]) -> list[Offer]:
    return [(x, v) for x, v in offers if not any(w >= v and y <= x for y, w in rivals)]


def _map(goods: int, rng: np.random.Generator) -> NDArray[np.float64]:
    """Return the borders of the largest square grid. As in CATS, the other goods are islands."""
    grid = np.arange(isqrt(goods) ** 2).reshape(isqrt(goods), -1)
    borders = np.zeros((goods, goods))
    for one, other in (grid[:, :-1], grid[:, 1:]), (grid[:-1], grid[1:]):
        borders[one, other] = rng.random(one.shape) < _EDGE
    crossed, falling = (rng.random(grid[1:, 1:].shape) < chance for chance in (_DIAGONAL, 1 / 2))
    borders[grid[:-1, :-1], grid[1:, 1:]] = crossed & falling
    borders[grid[:-1, 1:], grid[1:, :-1]] = crossed & ~falling
    return borders + borders.T


class _World:
    """The goods of one instance, from which its bidders are drawn."""

    def __init__(
        self, affinity: NDArray[np.float64], jump: float, rng: np.random.Generator
    ) -> None:
        self.affinity, self.jump, self.rng = affinity, jump, rng
        self.common = rng.uniform(*_COMMON_VALUE, len(affinity))
        self.normal = (
            rng.random() < 1 / 2
        )  # CATS has both variants, and uses each for half its runs

    def bidder(self) -> list[Offer]:
        """Draw a first bundle, and her best substitutes for it."""
        if self.normal:
            private = self.rng.normal(0, _NORMAL_DEVIATION, self.common.size)
            interest = private - private.min() + _FAINT
        else:
            private = self.rng.uniform(-_DEVIATION, _DEVIATION, self.common.size)
            interest = private + _DEVIATION

        def offer(goods: list[int]) -> Offer:
            value = (self.common + private)[goods].sum() + len(goods) ** (1 + _ADDITIVITY)
            return frozenset(goods), float(value)

        steps = islice(self._grow(self._pick(interest), interest), self.rng.geometric(1 - _GROWTH))
        first, worth = offer([good for good in steps if good is not None])
        if worth <= 0:
            return []
        growths = (self._grow(start, interest) for start in sorted(first))
        others = (
            islice((good for good in each if good is not None), len(first)) for each in growths
        )
        resale = _RESALE * self.common[[*first]].sum()
        substitutes = {
            goods: value
            for goods, value in (offer([*each]) for each in others)
            if goods != first
            and 0 <= value <= _BUDGET * worth
            and self.common[[*goods]].sum() >= resale
        }
        best = sorted(substitutes.items(), key=lambda offer: -offer[1])
        return [(first, worth), *best[:_SUBSTITUTES]]

    def _grow(self, good: int, interest: Values) -> Iterator[int | None]:
        """Yield a bundle's goods as it grows, and None for each step that finds no neighbour."""
        pull, free = np.zeros_like(interest), np.ones_like(interest)
        for _ in range(interest.size - 1):
            yield good
            pull += self.affinity[good]
            free[good] = 0
            weights = interest * pull * free
            while not (jumps := self.rng.random() < self.jump) and not weights.any():
                yield None
            good = self._pick(free if jumps else weights)
        yield good

    def _pick(self, weights: Values) -> int:
        """Draw a good by weight, several times faster than `Generator.choice` does."""
        totals = weights.cumsum()
        return int(totals.searchsorted(self.rng.random() * totals[-1], side="right"))
