"""Exact optima over networks, from their values at every bundle."""

import math
from collections.abc import Mapping, Sequence
from weakref import WeakKeyDictionary

import numpy as np

from auctions.networks.panel import Panel
from auctions.optimisers.lattice import Lattice, Table, bundle_prices
from auctions.optimisers.search import Prediction
from auctions.vocabulary.arrays import Allocation, Bundles, Prices
from auctions.vocabulary.parts import part

MAX_BUNDLES = 2**20
MAX_HALF_BUNDLES = 2**12  # dividing the items takes memory for the square of this
_CHUNK = 2**14

# A price rule asks the same networks for their demand hundreds of times.
_TABLES: WeakKeyDictionary[Panel, tuple[Lattice, list[Table]]] = WeakKeyDictionary()


@part
class Enumeration:
    """Try every bundle for demand, and divide the items by dynamic programming for welfare.

    It serves markets of up to 2**20 bundles, such as GSVM, LSVM and SRVM.

    Examples
    --------
    >>> from auctions import Layer, Market, Network
    >>> any_unit = Layer(np.array([[2.0]]), np.zeros(1), np.ones(1))
    >>> networks = [Network.from_layers([2], [any_unit], [1.0], scale=v) for v in (3, 5)]
    >>> panel, rng = Panel(Market([2], bidders=2), networks), np.random.default_rng(0)
    >>> found = Enumeration().allocate(panel, [0, 1], {}, rng)
    >>> found.values, found.status
    (array([3., 5.]), 'optimal')
    """

    def demand(
        self,
        panel: Panel,
        prices: Prices,
        rng: np.random.Generator,
        start: Allocation | None = None,
    ) -> Prediction:
        lattice, tables = _tabulate(panel)
        costs = bundle_prices(lattice.capacities, np.array(prices, dtype=np.float64))
        bundles = lattice.decode(
            [codes[(values - costs[codes]).argmax()] for codes, values in tables]
        )
        return Prediction(bundles, panel.values(bundles), "optimal")

    def allocate(
        self,
        panel: Panel,
        bidders: Sequence[int],
        forbidden: Mapping[int, Bundles],
        rng: np.random.Generator,
        start: Allocation | None = None,
    ) -> Prediction | None:
        lattice, tables = _tabulate(panel)
        for half in np.array_split(lattice.capacities, 2):
            if (size := Lattice(half).size) > MAX_HALF_BUNDLES:
                raise ValueError(
                    f"enumeration divides items whose halves have at most {MAX_HALF_BUNDLES:,} "
                    f"bundles each, but one has {size:,}; use the MILP"
                )
        reserves = bundle_prices(lattice.capacities, panel.market.reserves.copy())
        barred = {bidder: bundles @ lattice.strides for bidder, bundles in forbidden.items()}
        surpluses = []
        for bidder in bidders:
            codes, values = tables[bidder]
            allowed = ~np.isin(codes, barred.get(bidder, []))
            surpluses.append(Table(codes[allowed], (values - reserves[codes])[allowed]))

        allocation = np.zeros_like(panel.market.ceilings)
        if surpluses:
            allocation[list(bidders)] = lattice.divide(surpluses)
        if any(allocation[i] @ lattice.strides in barred.get(i, []) for i in bidders):
            return None
        return Prediction(allocation, panel.values(allocation), "optimal")


def _tabulate(panel: Panel) -> tuple[Lattice, list[Table]]:
    """Return each network's values for the bundles within its bidder's limits."""
    if panel not in _TABLES:
        market = panel.market
        if math.prod((market.capacities + 1).tolist()) > MAX_BUNDLES:
            raise ValueError(
                f"enumeration serves at most {MAX_BUNDLES:,} bundles, and this market has "
                f"about 1e{np.log10(market.capacities + 1).sum():.0f}; use the MILP"
            )
        lattice, tables = Lattice(market.capacities), []
        units = bundle_prices(lattice.capacities, np.ones(market.n_items))
        for bidder, network in enumerate(panel.networks):
            codes = lattice.codes_within(market.ceilings[bidder].copy())
            codes = codes[units[codes] <= market.max_units[bidder]]
            chunks = np.split(codes, range(_CHUNK, codes.size, _CHUNK))
            values = [network.values(lattice.decode(chunk)) for chunk in chunks]
            tables.append(Table(codes, np.concatenate(values)))
        _TABLES[panel] = lattice, tables
    return _TABLES[panel]
