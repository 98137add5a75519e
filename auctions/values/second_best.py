"""What a bidder demands when she may not have the bundle that she wants."""

from collections.abc import Callable, Iterable, Iterator
from math import ceil

import numpy as np

from auctions.values.instance import Bidder
from auctions.values.xor import XorBidder
from auctions.vocabulary.arrays import Bundle, Prices

Allowed = Callable[[Bundle], bool]

_HALVINGS = 12  # of the surcharge, which is then known to 1/4,096 of the bundle's value
_FINE_UNITS = 100  # a bundle up to this size shrinks unit by unit, a larger one by 1% at a time


def second_best(
    bidder: Bidder, prices: Prices, wanted: Bundle, allowed: Allowed, known: Iterable[Bundle] = ()
) -> Bundle | None:
    """Return the allowed bundle of the highest utility that a search finds, or None.

    `allowed` can be any rule, so no exact method exists. The search covers the `known` bundles, the
    empty one, and an XOR bidder's bids. Any other bidder tries parts of the `wanted` bundle, and
    her demands under a surcharge on every unit.
    """
    if isinstance(bidder, XorBidder):
        found = list(bidder.lots().units.toarray())
    else:
        found = [*_parts(bidder, prices, wanted, allowed)]
        found += _surcharged(bidder, prices, wanted, allowed)
    # In lexical order, so that among equals a bundle comes before those that pad it.
    bundles = np.unique(np.vstack([0 * wanted, *found, *known]), axis=0)
    losses = bundles @ prices - bidder.values(bundles)
    return next(filter(allowed, bundles[np.argsort(losses, kind="stable")]), None)


def _parts(bidder: Bidder, prices: Prices, bundle: Bundle, allowed: Allowed) -> Iterator[Bundle]:
    """Give up the units that she misses least, until the rest is allowed."""
    while bundle.any() and not allowed(bundle):
        held = np.flatnonzero(bundle)
        dropped = np.minimum(bundle[held], ceil(bundle.sum() / _FINE_UNITS))
        smaller = np.tile(bundle, (held.size, 1))
        smaller[np.arange(held.size), held] -= dropped
        missed = (bidder.value(bundle) - bidder.values(smaller)) / dropped - prices[held]
        bundle = smaller[missed.argmin()]
    yield bundle


def _surcharged(
    bidder: Bidder, prices: Prices, wanted: Bundle, allowed: Allowed
) -> Iterator[Bundle]:
    """Bisect for the least surcharge on a unit at which her demand is allowed."""
    low, high = 0.0, bidder.value(wanted)
    for _ in range(_HALVINGS):
        middle = (low + high) / 2
        yield (bundle := np.asarray(bidder.demand(prices + middle)))
        low, high = (low, middle) if allowed(bundle) else (middle, high)
