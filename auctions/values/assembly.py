"""An instance made of value models, with its exact optimum."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse

from auctions.values.instance import Instance, Optimum
from auctions.values.model import ValueModel
from auctions.values.own import OwnBidder
from auctions.vocabulary.arrays import Prices
from auctions.vocabulary.market import Market
from auctions.winners.packing import Packing


def make_instance(bidders: Iterable[Any], market: Market | None = None) -> Instance:
    """Return the instance of one value model for each bidder of a market, in any order.

    Its optimum is exact, whichever models are mixed. With reserve prices it is the allocation
    that is best if the seller values each unit at its reserve.

    Parameters
    ----------
    bidders
        Ready value models, or objects of your own with a `value` method and few enough bundles to
        try them all. One of yours is the bidder of her `name`, or without one, of her position.
    market
        Needed only if no bidder has it as her attribute `market`.

    Examples
    --------
    >>> from auctions import Market
    >>> from auctions.values import AdditiveBidder, XorBidder
    >>> market = Market([1, 1], ["ann", "bob"])
    >>> ann, bob = AdditiveBidder(market, "ann", [5, 1]), XorBidder(market, "bob", [([0, 1], 3)])
    >>> make_instance([ann, bob]).optimum().welfare
    8.0
    """
    given = list(bidders)
    market = market or next((each.market for each in given if hasattr(each, "market")), None)
    if not isinstance(market, Market):
        raise ValueError("none of these bidders knows her market; pass it as market=")
    models = [_model(bidder, position, market) for position, bidder in enumerate(given)]
    if any(model.market is not market and model.market != market for model in models):
        raise ValueError("the bidders belong to different markets")
    counts = Counter(model.name for model in models)
    for name in market.bidders:
        if counts[name] != 1:
            raise ValueError(f"bidder {name!r} needs one value model, got {counts[name]}")
    models.sort(key=lambda model: market.bidder(model.name))
    answering = [m.own if isinstance(m, OwnBidder) and m.is_complete else m for m in models]
    return Instance(market, answering, allocate=partial(_allocate, models))


def _model(bidder: Any, position: int, market: Market) -> ValueModel:
    if isinstance(bidder, ValueModel):
        return bidder
    if position >= market.n_bidders:
        raise ValueError(f"the market names only {market.n_bidders} bidders")
    return OwnBidder(market, getattr(bidder, "name", market.bidders[position]), bidder)


def _allocate(everybody: Sequence[ValueModel], members: Sequence[int], reserves: Prices) -> Optimum:
    """Determine the winners among the members' lots."""
    models = [everybody[member] for member in members]
    market, lots = models[0].market, [model.lots() for model in models]
    units = sparse.vstack([each.units for each in lots], format="csr")
    bidders = np.repeat(np.arange(len(lots)), [each.values.size for each in lots])
    gains = np.concatenate([each.values for each in lots]) - units @ reserves
    additive = np.array([not each.exclusive for each in lots])

    def by_bidder(entries: np.ndarray) -> sparse.csr_array:
        return sparse.csr_array(
            (entries, (np.arange(bidders.size), bidders)), shape=(bidders.size, len(lots))
        )

    # Lots that add up each get an owner of their own, and a limit on them becomes one more item.
    owners = np.where(additive[bidders], len(lots) + np.arange(bidders.size), bidders)
    max_units = market.max_units[members]
    limited = np.flatnonzero(additive & (max_units < market.ceilings[members].sum(axis=1)))
    needs = sparse.hstack([units, by_bidder(units.sum(axis=1))[:, limited]], format="csr")
    supply = np.append(market.capacities, max_units[limited])
    won = Packing(owners, needs, supply, gains).solve()

    allocation = (by_bidder(np.ones_like(bidders))[won].T @ units[won]).toarray()
    values = [model.value(bundle) for model, bundle in zip(models, allocation, strict=True)]
    return Optimum(allocation, np.array(values))
