"""Weights and learning rates in proportion to what each parameter has to carry.

Adam moves every parameter at the same speed. That is far too fast for one output weight among
hundreds, or for an item that is worth a hundredth of the next, and the noise drowns what they
should learn. The clock's prices say what the items are worth, and they are public.
"""

import numpy as np
from numpy.typing import NDArray

from auctions.networks.lanes import LANES, Blocks
from auctions.networks.network import Network
from auctions.networks.wiring import Layout
from auctions.vocabulary.reports import Reports

_RECENT_ROUNDS = 10  # whose median passes over a clock's swings
_LEAST_WORTH = 0.01  # of the average item's, so that one whose price is 0 can still be learnt
# Adam moves each of the n weights of a sum by about the rate, and so the sum by n times the rate.
# Beyond these sizes, which were tuned with the default rate, the paces fall as 1 / n.
_FULL_PACE_ITEMS = 42  # into a neuron that sees all items
_FULL_PACE_UNITS = 3  # into the skip connection, whose inputs are whole units and not shares
_FULL_PACE_NEURONS = 24  # into the output


def item_worth(reports: Reports) -> NDArray[np.float64]:
    """Return the recent median cost of each item's supply, relative to the average item's."""
    recent = np.sort(reports.prices[-_RECENT_ROUNDS:], axis=0)
    costs = recent[len(recent) // 2] * reports.market.capacities if len(recent) else np.zeros(1)
    if not costs.any():
        return np.ones(reports.market.n_items)
    return np.maximum(costs / costs.mean(), _LEAST_WORTH)


def balance(layout: Layout, depth: int, worth: NDArray[np.float64]) -> tuple[Blocks, Blocks]:
    """Return factors on each parameter's initial value, and on its learning rate."""
    sizes, wiring = Network.zero(layout, depth), layout.wiring
    sizes.parameters[:] = 1
    by_input, shared = worth[layout.input_item], slice(wiring.block_start[wiring.width])
    sizes.parameters[shared] = by_input[wiring.row_input[shared], None]
    sizes.skip[:] = by_input
    if depth == 1 and layout.groups:
        totals = np.add.reduceat(worth[wiring.set_item], wiring.set_start[1:-1].astype(np.int64))
        sizes.output[wiring.width * LANES :] = (totals / np.diff(wiring.set_start[1:])).repeat(
            LANES
        )

    paces = Network(layout, depth, sizes.parameters.copy())
    paces.parameters[shared] *= min(1, _FULL_PACE_ITEMS / worth.size)
    paces.skip[:] *= min(1, _FULL_PACE_UNITS / wiring.capacities.sum())
    paces.output[:] *= min(1, _FULL_PACE_NEURONS / paces.output.size)
    return sizes.parameters, paces.parameters
