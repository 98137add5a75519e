"""A monotone network as the rows of a mixed-integer program.

The variables are a binary for each unit that the bidder may win, which says that she has at least
so many of its item, and then, layer by layer, each neuron's output y and a binary a for being on:

    y <= W h + b a        y <= u a

Here u is the neuron's output at the largest bundle. These rows only bound y from above. That is
enough, because every weight on y is non-negative and the value is maximised, and it saves the
second binary that Weissteiner et al. (AAAI 2023) spend on the cut-off.
"""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from auctions.highs import Program, Vector
from auctions.networks.network import Layer, Network
from auctions.vocabulary.arrays import Bundle, Bundles, Prices


class Formulation:
    """One bidder's network, within her limits and without her `forbidden` bundles."""

    def __init__(
        self, network: Network, ceilings: Bundle, max_units: int, forbidden: Bundles
    ) -> None:
        self.ceilings, self.max_units, self.forbidden = ceilings, max_units, forbidden
        self.items = np.repeat(np.arange(ceilings.size), ceilings)  # of each unit
        self.ranks = 1 + np.arange(self.items.size) - (ceilings.cumsum() - ceilings)[self.items]

        layout, wiring = network.layout, network.layout.wiring
        segments = np.repeat(np.arange(layout.input_item.size), wiring.input_span)
        before = wiring.capacities.cumsum() - wiring.capacities
        inputs = segments[before[self.items] + self.ranks - 1]
        self.skip = network.scale * network.skip[inputs].astype(np.float64)

        # Keep the neurons that can fire, with cut-offs no higher than they can reach.
        self.layers: list[Layer] = []
        for weights, biases, cutoffs in network.layers:
            weights = weights[:, inputs].astype(np.float64)
            if self.layers:
                most = weights @ self.layers[-1].cutoffs
            else:
                weights /= wiring.capacities[self.items]
                most = -np.sort(-weights, axis=1)[:, :max_units].sum(axis=1)
            reach = np.minimum(most + biases, cutoffs)
            inputs = np.flatnonzero(reach > 0)
            self.layers.append(Layer(weights[inputs], biases[inputs].astype(float), reach[inputs]))
        self.output = network.scale * network.output[inputs].astype(np.float64)
        self.top = float(self.output @ self.layers[-1].cutoffs + self.skip.sum())  # of any value
        self.size = self.items.size + 2 * sum(len(layer.biases) for layer in self.layers)

    def program(self, prices: Prices) -> Program:
        """Return the program that maximises her value less these prices."""
        units = self.items.size
        gains, upper = np.zeros(self.size), np.ones(self.size)
        integer = np.ones(self.size, dtype=bool)
        rows, limits = self._unit_rows()
        blocks = [self._placed(rows, 0)]
        below, first = 0, units
        for weights, biases, cutoffs in self.layers:
            count = len(biases)
            rises, stops = (_beside_outputs(-each) for each in (biases, cutoffs))
            blocks.append(self._placed(rises, first) - self._placed(weights, below))
            blocks.append(self._placed(stops, first))
            upper[first : first + count], integer[first : first + count] = cutoffs, False
            below, first = first, first + 2 * count
        gains[:units] = self.skip - prices[self.items]
        gains[below : below + self.output.size] = self.output
        matrix = sparse.vstack(blocks)
        limits = np.pad(limits, (0, matrix.shape[0] - limits.size))
        return Program(gains, matrix, row_upper=limits, upper=upper, integer=integer)

    def counts(self) -> sparse.coo_array:
        """Return the matrix that takes the variables to her bundle."""
        entries = np.ones(self.items.size), (self.items, np.arange(self.items.size))
        return sparse.coo_array(entries, shape=(self.ceilings.size, self.size))

    def point(self, bundle: Bundle) -> Vector:
        """Return the variables' values at a bundle."""
        outputs = (self.ranks <= bundle[self.items]).astype(np.float64)
        parts: list[NDArray] = [outputs]
        for weights, biases, cutoffs in self.layers:
            outputs = np.clip(weights @ outputs + biases, 0, cutoffs)
            parts += [outputs, outputs > 0]
        return np.concatenate(parts)

    def _unit_rows(self) -> tuple[sparse.coo_array, Vector]:
        """Return the rows that order an item's units, limit their number and forbid bundles."""
        identity, later = sparse.eye_array(self.items.size, format="csr"), self.ranks > 1
        in_order = identity[later] - identity[np.roll(later, -1)]
        # She must give up the last unit of some item, or take the next one.
        held = self.forbidden[(self.forbidden <= self.ceilings).all(axis=1)][:, self.items]
        last, following = self.ranks == held, self.ranks == held + 1
        rows = sparse.vstack([in_order, np.ones((1, later.size)), 1.0 * last - following])
        return rows, np.concatenate([np.zeros(later.sum()), [self.max_units], last.sum(axis=1) - 1])

    def _placed(self, block: sparse.coo_array | NDArray, column: int) -> sparse.coo_array:
        """Return `block` as rows over all variables, starting at `column`."""
        entries = sparse.coo_array(block)
        where = entries.row, entries.col + column
        return sparse.coo_array((entries.data, where), shape=(entries.shape[0], self.size))


def _beside_outputs(factors: NDArray) -> sparse.coo_array:
    """Return the rows y + factor * a of a layer's neurons."""
    neurons = np.arange(factors.size)
    where = np.tile(neurons, 2), np.arange(2 * factors.size)
    entries = np.concatenate([np.ones(factors.size), factors])
    return sparse.coo_array((entries, where), shape=(factors.size, 2 * factors.size))
