"""CATS paths, whose bidders want any route between two cities."""

from functools import cache
from math import comb

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import yen

from auctions.domains.cats.book import BIDS, GOODS, Offer, check_size, to_instance
from auctions.domains.drawing import generator
from auctions.values.instance import Instance

# The defaults of the CATS program.
_NEAREST, _EDGES_PER_CITY = 2, 3
_DETOUR = 1.5  # a budget is the distance as the crow flies, times up to this
_ROUTES = 5

_MAPS = 20  # tried before the size is refused; the first or second usually does


def paths(seed: int, *, goods: int = GOODS, bids: int = BIDS) -> Instance:
    """Draw a market of railway links, whose bidders each want to ship between two cities."""
    check_size(goods, bids)
    rng, cities, used = generator(seed), 0, set[int]()
    for _ in range(_MAPS):
        cities += (goods - len(used)) // _EDGES_PER_CITY + 1  # some links always go unused
        bidders, used = _gather(_Railway(cities, rng), goods, bids)
        if len(used) == goods:
            return to_instance(bidders, sorted(used))
    raise ValueError(f"{bids:,} bids are too few to use {goods:,} goods")


def _gather(railway: "_Railway", goods: int, bids: int) -> tuple[list[list[Offer]], set[int]]:
    """Add bidders until there are enough bids. The goods are the first links that they use."""
    bidders: list[list[Offer]] = []
    used: set[int] = set()
    while bids > 0:
        bidders.append([])
        for route, price in railway.bidder():
            if len(used) + len(route - used) <= goods:
                used |= route
                bidders[-1].append((route, price))
        bids -= len(bidders[-1])
    return bidders, used


class _Railway:
    """Cities in the unit square, and the links between them."""

    def __init__(self, cities: int, rng: np.random.Generator) -> None:
        places = rng.random((cities, 2))
        self.rng, self.distances = rng, np.linalg.norm(places[:, None] - places, axis=-1)
        nearest = self.distances.argsort(axis=1)[:, 1 : _NEAREST + 1].tolist()
        links = {(min(a, b), max(a, b)) for a, hers in enumerate(nearest) for b in hers}
        while len(links) < min(_EDGES_PER_CITY * cities, comb(cities, 2)):
            links.add(self._pair())
        self.links = {link: good for good, link in enumerate(sorted(links))}
        ends = tuple(np.array([*self.links], dtype=np.int32).T)
        self.graph = sparse.csr_array((self.distances[ends], ends), shape=self.distances.shape)
        self.routes = cache(self._routes)

    def bidder(self) -> list[Offer]:
        """Draw two cities and a budget, and offer one price for each of her routes."""
        pair = self._pair()
        budget = self.distances[pair] * self.rng.uniform(1, _DETOUR)
        routes = [(goods, length) for goods, length in self.routes(*pair) if length <= budget]
        price = routes[-1][1] if len(routes) == _ROUTES else budget
        return [(goods, price) for goods, _ in routes]

    def _pair(self) -> tuple[int, int]:
        one, other = sorted(self.rng.choice(len(self.distances), 2, replace=False).tolist())
        return one, other

    def _routes(self, source: int, sink: int) -> list[tuple[frozenset[int], float]]:
        """Return the links and the length of the shortest simple paths, shortest first."""
        lengths, trees = yen(
            self.graph, source, sink, _ROUTES, directed=False, return_predecessors=True
        )
        steps = ([(min(s), max(s)) for s in enumerate(t) if s[1] >= 0] for t in trees.tolist())
        routes = (frozenset(self.links[step] for step in each) for each in steps)
        return list(zip(routes, lengths.tolist(), strict=True))
