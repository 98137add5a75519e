"""What the authors of ML-CCA and MLHCA let their auctions know about a domain in advance.

All of it is recomputed, once per process, from the default instances of their sample seeds.
"""

from functools import cache

import numpy as np

from auctions.sats.domains import MODELS, SatsInstance, check_domain, list_types, load
from auctions.sats.java import JavaRandom
from auctions.sats.mrvm import reference_order
from auctions.values.instance import Instance
from auctions.vocabulary.arrays import Values

# The authors' samples.
_ITEM_VALUE_SEEDS = range(201, 1201)
_SCALE_SEEDS = range(1, 101)


def average_item_values(domain: str) -> Values:
    """Return the value of one unit of each item alone, averaged over bidders and seeds 201-1200.

    Examples
    --------
    >>> average_item_values("srvm").round(2)
    array([142.94,  50.23,  13.05])
    """
    return _item_values(check_domain(domain)).mean(axis=0)


def reference_item_values(instance: SatsInstance) -> Values:
    """Return the average item values behind the authors' start prices for this instance.

    They differ from `average_item_values` only in MRVM. There the authors' order of a region's
    bands changes with the seed, so that their averages mix bands. The result is in the
    instance's own item order.
    """
    if instance.domain != "mrvm":
        return average_item_values(instance.domain)
    return _mixed_band_values()[reference_order(instance.seed).argsort()]


def bidder_scales(domain: str) -> Values:
    """Return each default bidder's value for her demand at zero prices, averaged over seeds 1-100.

    Examples
    --------
    >>> bidder_scales("lsvm").round()
    array([454., 241., 246., 246., 244., 235.])
    """
    return _top_values(check_domain(domain)).mean(axis=0)


@cache
def _item_values(domain: str) -> Values:
    """Return the bidders' mean value for each single unit, by seed."""
    model = MODELS[domain]
    types, units = list_types(model.bidders), np.eye(len(model.items), dtype=np.int64)
    samples = (model.draw(JavaRandom(seed), types) for seed in _ITEM_VALUE_SEEDS)
    return np.array([sum(b.values(units) for b in bidders) for bidders in samples]) / len(types)


@cache
def _mixed_band_values() -> Values:
    orders = np.array([reference_order(seed) for seed in _ITEM_VALUE_SEEDS])
    return np.take_along_axis(_item_values("mrvm"), orders, axis=1).mean(axis=0)


@cache
def _top_values(domain: str) -> Values:
    instances = (load(domain, seed) for seed in _SCALE_SEEDS)
    return np.array([[_top_value(each, i) for i in range(len(each.types))] for each in instances])


def _top_value(instance: Instance, index: int) -> float:
    bidder, market = instance.bidders[index], instance.market
    everything = market.ceilings[index]
    # Values are monotone, so most bidders need no table to answer.
    may_take_all = everything.sum() <= market.max_units[index]
    return bidder.value(everything if may_take_all else bidder.demand(0))
