"""The networks of all bidders, stacked for the kernels that optimise over them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from _bidlab.jit import kernel, subroutine
from auctions.networks.lanes import LANES, Blocks, zero_blocks
from auctions.networks.moves import Cursor, place, tabulate
from auctions.networks.network import Network
from auctions.networks.passes import new_sums
from auctions.networks.wiring import Wiring, lay_out
from auctions.vocabulary.arrays import Allocation, Values, check_bundles
from auctions.vocabulary.market import Market


class Stack(NamedTuple):
    """What cursors hold that no search changes, with the bidder as first index."""

    parameters: Blocks
    depths: NDArray[np.int64]
    tables: Blocks
    skips: NDArray[np.float32]
    scales: Values
    ceilings: Allocation
    max_units: NDArray[np.int64]


class Panel:
    """One network for each bidder of a market.

    Examples
    --------
    >>> from auctions import Layer
    >>> any_unit = Layer(np.array([[2.0]]), np.zeros(1), np.ones(1))
    >>> networks = [Network.from_layers([2], [any_unit], [1.0], scale=v) for v in (3, 5)]
    >>> Panel(Market([2], bidders=2), networks).values(np.array([[1], [1]]))
    array([3., 5.])
    """

    def __init__(self, market: Market, networks: Sequence[Network]) -> None:
        if len(networks) != market.n_bidders:
            raise ValueError(f"{market.n_bidders} bidders have {len(networks)} networks")
        if any(each.layout.capacities != tuple(market.capacities) for each in networks):
            raise ValueError("a network was built for other capacities than the market's")
        self.market, self.networks = market, tuple(networks)
        alike = _in_one_layout(networks)
        self.wiring = alike[0].layout.wiring
        self.stack = Stack(
            parameters=_stacked(len(alike), max(len(each.parameters) for each in alike)),
            depths=np.array([each.depth for each in alike]),
            tables=_stacked(len(alike), int(self.wiring.link_table[-1])),
            skips=np.zeros((len(alike), self.wiring.count_start[-1]), dtype=np.float32),
            scales=np.array([each.scale for each in alike], dtype=np.float64),
            ceilings=market.ceilings.copy(),
            max_units=market.max_units.copy(),
        )
        for rows, network in zip(self.stack.parameters, alike, strict=True):
            rows[: len(network.parameters)] = network.parameters
        _tabulate_all(self.wiring, self.stack)

    def values(self, allocation: Allocation) -> Values:
        """Return each bidder's predicted value for her row."""
        units = check_bundles(allocation, self.market.capacities)
        if len(units) != len(self.networks):
            raise ValueError(f"{len(self.networks)} bidders have {len(units)} bundles")
        return _values(self.wiring, self.stack, units)


def _stacked(bidders: int, rows: int) -> Blocks:
    return zero_blocks(bidders * rows).reshape(bidders, rows, LANES)


def _in_one_layout(networks: Sequence[Network]) -> Sequence[Network]:
    """Return equivalent networks that share a layout, padding them where they differ."""
    layouts = [each.layout for each in networks]
    if len({(each.width, each.groups, each.segments) for each in layouts}) == 1:
        return networks
    if len({each.input_item.size for each in layouts}) > 1:
        raise ValueError("the bidders' networks must cut the items into the same segments")
    neurons = LANES * max(each.wiring.blocks for each in layouts)
    layout = lay_out(layouts[0].capacities, neurons, (), layouts[0].segments)
    return [Network.from_layers(layout, n.layers, n.output, n.skip, n.scale) for n in networks]


@subroutine(inline="always")  # takes on its caller's way with reference counts
def cursor_of(stack: Stack, bidder: int, bundles: Allocation, sums: Blocks) -> Cursor:
    """Return a bidder's cursor, which keeps its place in her rows of `bundles` and `sums`."""
    return Cursor(
        stack.parameters[bidder],
        stack.depths[bidder],
        stack.tables[bidder],
        stack.skips[bidder],
        bundles[bidder],
        sums[bidder],
    )


@subroutine()
def new_places(wiring: Wiring, stack: Stack) -> tuple[Allocation, Blocks]:
    """Allocate the bundles and sums of all cursors."""
    depth = 1
    for each in stack.depths:
        depth = max(depth, each)
    bidders, rows = stack.depths.size, len(new_sums(wiring, depth))
    sums = zero_blocks(bidders * rows).reshape((bidders, rows, LANES))
    return np.zeros((bidders, wiring.capacities.size), np.int64), sums


@kernel()
def _tabulate_all(wiring: Wiring, stack: Stack) -> None:
    bundles, sums = new_places(wiring, stack)
    for bidder in range(len(bundles)):
        tabulate(wiring, cursor_of(stack, bidder, bundles, sums))


@kernel()
def _values(wiring: Wiring, stack: Stack, allocation: Allocation) -> Values:
    bundles, sums = new_places(wiring, stack)
    values = np.zeros(len(bundles))
    for bidder, scale in enumerate(stack.scales):
        cursor = cursor_of(stack, bidder, bundles, sums)
        values[bidder] = scale * place(wiring, cursor, allocation[bidder])
    return values
