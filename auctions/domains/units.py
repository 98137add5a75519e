"""Domains with few items, and many units of each."""

import numpy as np

from auctions.domains.drawing import XorBids, check_sizes, generator, numbered_market, xor_instance
from auctions.values import AdditiveBidder, make_instance
from auctions.values.instance import Instance

MAX_BIDDERS = 1_000
_UNIT_VALUE = 5, 15  # in `complements` and `lumpy`

_INPUTS = (60,) * 4  # the capacities of `complements`
_RECIPE = 1, 5  # units of an item in one batch
_RETURNS = 0.7, 1.1  # worth grows with this power of the number of batches

_LOTS = (50,) * 5  # the capacities of `lumpy`
_LUMPS = 4  # bundles for each bidder
_LUMP_UNITS, _LUMP_CHANCE = (5, 24), 0.7  # how many units of an item a bundle has, if it has any
_LUMP_SPREAD = 0.9, 1.1  # a factor on each bundle's worth

_BLOCKS, _BLOCKS_WANTED = 12, 6  # on sale, and of use to one bidder
_BLOCK_VALUE = 20, 100


def complements(seed: int, *, bidders: int = 6) -> Instance:
    """Draw producers, who each need the items in the fixed proportions of a recipe."""
    check_sizes(1, MAX_BIDDERS, bidders=bidders)
    rng = generator(seed)
    return xor_instance(_INPUTS, [_batches(rng) for _ in range(bidders)])


def lumpy(seed: int, *, bidders: int = 8) -> Instance:
    """Draw bidders who each want one of a few large bundles."""
    check_sizes(1, MAX_BIDDERS, bidders=bidders)
    rng = generator(seed)
    return xor_instance(_LOTS, [_lumps(rng) for _ in range(bidders)])


def blocks(seed: int, *, bidders: int = 4) -> Instance:
    """Draw bidders with falling marginal values for like units, so that some price clears."""
    check_sizes(1, MAX_BIDDERS, bidders=bidders)
    market = numbered_market([_BLOCKS], bidders)
    margins = np.sort(generator(seed).uniform(*_BLOCK_VALUE, (bidders, _BLOCKS_WANTED)))[:, ::-1]
    named = zip(market.bidders, margins, strict=True)
    return make_instance(AdditiveBidder(market, name, [hers]) for name, hers in named)


def _batches(rng: np.random.Generator) -> XorBids:
    recipe = rng.integers(*_RECIPE, len(_INPUTS), endpoint=True)
    batches = np.arange(1, min(_INPUTS // recipe) + 1)
    values = rng.uniform(*_UNIT_VALUE) * recipe.sum() * batches ** rng.uniform(*_RETURNS)
    return zip(np.outer(batches, recipe), values, strict=True)


def _lumps(rng: np.random.Generator) -> XorBids:
    shape = _LUMPS, len(_LOTS)
    bundles = rng.integers(*_LUMP_UNITS, shape, endpoint=True) * (rng.random(shape) < _LUMP_CHANCE)
    values = bundles @ rng.uniform(*_UNIT_VALUE, len(_LOTS)) * rng.uniform(*_LUMP_SPREAD, _LUMPS)
    return zip(bundles, values, strict=True)
