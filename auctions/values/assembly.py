"""An instance made of ready value models, with its exact optimum."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import partial

import numpy as np
from scipy import sparse

from auctions.values.instance import Instance, Optimum
from auctions.values.model import ValueModel
from auctions.vocabulary.arrays import Prices
from auctions.winners.packing import Packing


def make_instance(bidders: Iterable[ValueModel]) -> Instance:
    """Return the instance of one value model for each bidder of a market, in any order.

    Its optimum is exact, whichever models are mixed. With reserve prices it is the allocation
    that is best if the seller values each unit at its reserve.

    Examples
    --------
    >>> from auctions import Market
    >>> from auctions.values import AdditiveBidder, XorBidder
    >>> market = Market([1, 1], ["ann", "bob"])
    >>> ann, bob = AdditiveBidder(market, "ann", [5, 1]), XorBidder(market, "bob", [([0, 1], 3)])
    >>> make_instance([ann, bob]).optimum().welfare
    8.0
    """
    models = list(bidders)
    if not models or not all(isinstance(model, ValueModel) for model in models):
        raise ValueError("expected ready value models; for other bidders, use Instance itself")
    market = models[0].market
    if any(model.market is not market and model.market != market for model in models):
        raise ValueError("the bidders belong to different markets")
    counts = Counter(model.name for model in models)
    for name in market.bidders:
        if counts[name] != 1:
            raise ValueError(f"bidder {name!r} needs one value model, got {counts[name]}")
    models.sort(key=lambda model: market.bidder(model.name))
    return Instance(market, models, allocate=partial(_allocate, models))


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
