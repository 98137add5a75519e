"""The multi-unit monotone value network (mMVNN) of Soumalias et al. (AAAI 2024)."""

import inspect
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from auctions.networks.lanes import LANES, Blocks, zero_blocks
from auctions.networks.passes import evaluate, locate
from auctions.networks.wiring import Layout, lay_out
from auctions.vocabulary.arrays import Values, check_bundles

Floats = NDArray[np.floating]
_locate = inspect.unwrap(locate)  # as Python, so that building a network compiles nothing


class Layer(NamedTuple):
    """A layer of bounded ReLUs: ``min(cutoffs, max(0, weights @ inputs + biases))``."""

    weights: Floats  # (neurons, inputs), >= 0
    biases: Floats  # <= 0
    cutoffs: Floats  # >= 0


@dataclass(frozen=True, eq=False)
class Network:
    """A learnt value function: zero at the empty bundle, and never falling as units are added.

    The value of a bundle x is ``scale * (output @ h + skip @ x)``, where h is the last layer,
    applied to ``x / capacities``. Where the layout cuts counts into segments, `inputs` gives what
    stands for x there. `layers`, `output` and `skip` are padded with neurons that are always zero.

    Examples
    --------
    Two licences that are worth something only together:

    >>> both = Layer(np.array([[1.0, 1.0]]), biases=np.array([-1.0]), cutoffs=np.array([1.0]))
    >>> Network.from_layers([1, 1], [both], output=[1.0], scale=8).values([[1, 0], [1, 1]])
    array([0., 8.])
    """

    layout: Layout
    depth: int
    parameters: Blocks
    scale: float = 1.0
    reports: int = 0  # how many it was trained on

    @classmethod
    def zero(cls, layout: Layout, depth: int, scale: float = 1.0) -> "Network":
        """Return a network whose parameters are all zero."""
        return cls(layout, depth, zero_blocks(_locate(layout.wiring, depth)[0]), scale)

    @classmethod
    def from_layers(
        cls,
        capacities: ArrayLike | Layout,
        layers: Sequence[Layer],
        output: ArrayLike,
        skip: ArrayLike = 0.0,
        scale: float = 1.0,
    ) -> "Network":
        """Build a network from dense arrays, for these capacities or in a given layout."""
        if not layers or not 0 < scale < np.inf:
            raise ValueError("a network needs at least one layer and a positive, finite scale")
        neurons = max(len(layer.biases) for layer in layers)
        layout = capacities
        if not isinstance(layout, Layout):
            layout = lay_out(np.asarray(capacities), neurons)
        network = cls.zero(layout, len(layers), scale)
        wiring, inputs = layout.wiring, layout.input_item.size
        network.skip[:] = skip
        for index, (weights, biases, cutoffs) in enumerate(layers):
            size = len(biases)
            if np.shape(weights) != (size, inputs) or len(cutoffs) != size:
                raise ValueError(
                    f"layer {index} needs weights of shape {(size, inputs)} and {size} cut-offs, "
                    f"got {np.shape(weights)} and {len(cutoffs)}"
                )
            vectors, matrix = network.views(index)
            vectors[:2, :size] = np.negative(biases), cutoffs
            if index:
                matrix[:inputs, :size] = np.transpose(weights)
            else:
                dense = np.zeros((wiring.blocks * LANES, inputs))
                dense[:size] = weights
                matrix[:] = dense.reshape(-1, LANES, inputs)[layout.row_block, :, wiring.row_input]
                if np.count_nonzero(matrix) != np.count_nonzero(dense.astype(np.float32)):
                    raise ValueError("a group's neurons have weights on items outside the group")
            inputs = size
        if np.shape(output) != (inputs,):
            raise ValueError(f"the output needs {inputs} weights, got shape {np.shape(output)}")
        network.output[:inputs] = output
        if not (np.isfinite(network.parameters) & (network.parameters >= 0)).all():
            raise ValueError("weights, skips and cut-offs must be finite and >= 0, and biases <= 0")
        return network

    def views(self, layer: int) -> tuple[Blocks, Blocks]:
        """Return a layer's (thresholds, cut-offs, output weights) and its weights, as stored."""
        wiring = self.layout.wiring
        row, _, blocks = _locate(wiring, layer)
        vectors = self.parameters[row : row + 3 * blocks].reshape(3, -1)
        if layer == 0:
            return vectors, self.parameters[: wiring.skip_row]
        weights = self.parameters[row + 3 * blocks : _locate(wiring, layer + 1)[0]]
        return vectors, weights.reshape(-1, blocks * LANES)

    @property
    def layers(self) -> list[Layer]:
        """The hidden layers, as new dense arrays."""
        wiring, inputs = self.layout.wiring, self.layout.input_item.size
        layers = []
        for index in range(self.depth):
            vectors, matrix = self.views(index)
            weights = matrix.T.copy()
            if index == 0:
                dense = np.zeros((wiring.blocks, LANES, inputs), dtype=np.float32)
                dense[self.layout.row_block, :, wiring.row_input] = matrix
                weights = dense.reshape(-1, inputs)
            layers.append(Layer(weights, -vectors[0], vectors[1].copy()))
        return layers

    @property
    def output(self) -> Floats:
        """The weights on the last layer."""
        return self.views(self.depth - 1)[0][2]

    @property
    def skip(self) -> Floats:
        """The weights that lead from the inputs, in units, straight to the output."""
        rows = self.parameters[self.layout.wiring.skip_row : self.layout.wiring.layer_row]
        return rows.reshape(-1)[: self.layout.input_item.size]

    def inputs(self, bundles: ArrayLike) -> NDArray[np.int64]:
        """Return the units in each segment. With one segment to an item, these are the bundles."""
        units = np.asarray(bundles)[..., self.layout.input_item] - self.layout.wiring.input_floor
        return np.clip(units, 0, self.layout.wiring.input_span)

    def values(self, bundles: ArrayLike) -> Values:
        """Return the predicted value of each row."""
        wiring = self.layout.wiring
        units = check_bundles(bundles, wiring.capacities)
        return self.scale * evaluate(wiring, self.parameters, self.depth, units)

    def rescaled(self, scale: float) -> "Network":
        """Return a copy that computes the same values with another scale."""
        network = Network.zero(self.layout, self.depth, scale)
        network.parameters[:] = self.parameters
        network.output[:] *= self.scale / scale
        network.skip[:] *= self.scale / scale
        return network

    def to_dict(self) -> dict[str, Any]:
        """Return the network as arrays and numbers."""
        layout = self.layout
        shape = [layout.capacities, layout.width * LANES, layout.groups, layout.segments]
        numbers = {"depth": self.depth, "scale": self.scale, "reports": self.reports}
        return {"layout": shape, **numbers, "rows": self.parameters}

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> "Network":
        """Invert `to_dict`."""
        network = cls.zero(lay_out(*data["layout"]), data["depth"], data["scale"])
        network.parameters[:] = data["rows"].reshape(network.parameters.shape)
        return replace(network, reports=data.get("reports", 0))
