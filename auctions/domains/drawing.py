"""What the generated domains share."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from auctions.values import XorBidder, make_instance
from auctions.values.instance import Instance
from auctions.vocabulary.arrays import is_whole
from auctions.vocabulary.market import Market

XorBids = Iterable[tuple[ArrayLike, float]]


def generator(seed: int) -> np.random.Generator:
    """Return the generator of an instance, which shares no stream with an auction of that seed."""
    if not is_whole(seed) or seed < 0:
        raise ValueError(f"the seed must be a whole number of at least 0, got {seed!r:.60}")
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=tuple(b"domain")))


def check_sizes(least: int, most: int, **sizes: int) -> None:
    """Refuse sizes that are not whole numbers in a range."""
    for name, size in sizes.items():
        if not is_whole(size) or not least <= size <= most:
            raise ValueError(
                f"{name} must be a whole number from {least} to {most:,}, got {size!r:.60}"
            )


def numbered_market(capacities: Sequence[int], bidders: int) -> Market:
    """Return a market whose bidders and items are numbered from 1."""
    items = [f"item-{item + 1}" for item in range(len(capacities))]
    return Market(capacities, [f"bidder-{bidder + 1}" for bidder in range(bidders)], items=items)


def xor_instance(capacities: Sequence[int], bids: Sequence[XorBids]) -> Instance:
    """Return the instance with one XOR bidder for each list of bids."""
    market = numbered_market(capacities, len(bids))
    named = zip(market.bidders, bids, strict=True)
    return make_instance(XorBidder(market, name, hers) for name, hers in named)
