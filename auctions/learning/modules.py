"""Networks as torch modules, for losses that the compiled training does not know.

Importing this module imports torch, so nothing else in bidlab imports it until it is needed.
"""

from collections.abc import Callable, Sequence
from operator import attrgetter
from typing import TYPE_CHECKING

import numpy as np

from _bidlab.extras import import_extra
from auctions.networks.lanes import LANES
from auctions.networks.network import Layer, Network

if TYPE_CHECKING:
    import torch
else:
    torch = import_extra("torch", "torch")

_SHAPE = attrgetter(
    "depth", "layout.capacities", "layout.width", "layout.groups", "layout.segments"
)


class TorchPanel(torch.nn.Module):
    """Copies of networks of one shape, in one batch. Every parameter is first indexed by network.

    Call `project` after each step of an optimiser.

    Attributes
    ----------
    weights, biases, cutoffs
        One parameter for each layer, as in `Network.layers`.
    output, skip
        As in `Network`.

    Examples
    --------
    >>> any_unit = Layer(np.array([[2.0]]), np.zeros(1), np.ones(1))
    >>> panel = TorchPanel([Network.from_layers([2], [any_unit], [1.0], scale=v) for v in (3, 5)])
    >>> panel(torch.tensor([[[0], [1]], [[1], [2]]])).tolist()
    [[0.0, 3.0], [5.0, 5.0]]
    """

    def __init__(self, networks: Sequence[Network]) -> None:
        super().__init__()
        shapes = set(map(_SHAPE, networks))
        if len(shapes) != 1:
            raise ValueError(f"a batch needs networks of one shape, got {len(shapes)} shapes")
        self.layout, self.scales = networks[0].layout, [each.scale for each in networks]

        def parameter(arrays: Sequence[np.ndarray]) -> torch.nn.Parameter:
            return torch.nn.Parameter(torch.tensor(np.array(arrays)))

        layers = list(zip(*(each.layers for each in networks), strict=True))
        self.weights, self.biases, self.cutoffs = (
            torch.nn.ParameterList(parameter([each[field] for each in layer]) for layer in layers)
            for field in range(len(Layer._fields))
        )
        self.output = parameter([each.output for each in networks])
        self.skip = parameter([each.skip for each in networks])

        wiring, items = self.layout.wiring, self.layout.input_item
        wired = np.zeros((wiring.blocks, items.size))  # a group's neurons see its items alone
        wired[self.layout.row_block, wiring.row_input] = 1
        self.register_buffer("items", torch.tensor(items))
        for name, array in {
            "wired": wired.repeat(LANES, axis=0),
            "floors": wiring.input_floor,
            "spans": wiring.input_span,
            "capacities": wiring.capacities[items],
            "scale": np.array(self.scales)[:, None],
        }.items():
            self.register_buffer(name, torch.tensor(array, dtype=torch.float32))

    def forward(self, bundles: torch.Tensor) -> torch.Tensor:
        """Return the values (networks, rows) of bundles (networks, rows, items), whole or not."""
        return self.scale * self.outputs(self.inputs(bundles))

    def inputs(self, bundles: torch.Tensor) -> torch.Tensor:
        """Return the units in each segment, as `Network.inputs` does."""
        units = torch.as_tensor(bundles).to(self.floors).index_select(-1, self.items)
        return (units - self.floors).clamp(min=0).minimum(self.spans)

    def outputs(
        self, inputs: torch.Tensor, dropout: Callable[[torch.Tensor], torch.Tensor] | None = None
    ) -> torch.Tensor:
        """Return values in each network's own scale. `dropout` is applied after each layer."""
        hidden = inputs
        layers = zip(self.weights, self.biases, self.cutoffs, strict=True)
        for index, (weights, biases, cutoffs) in enumerate(layers):
            if index == 0:
                weights = weights * (self.wired / self.capacities)
            sums = torch.baddbmm(biases[:, None], hidden, weights.mT)
            # The bounded ReLU, in the form whose gradient torch computes fastest.
            hidden = sums.relu() - (sums - cutoffs[:, None]).relu()
            hidden = hidden if dropout is None else dropout(hidden)
        return (self.output[:, None] @ hidden.mT + self.skip[:, None] @ inputs.mT)[:, 0]

    @torch.no_grad()
    def project(self) -> None:
        """Move to the nearest monotone networks: biases at most 0, and all else at least 0."""
        for biases in self.biases:
            biases.clamp_(max=0)
        for each in (*self.weights, *self.cutoffs, self.output, self.skip):
            each.clamp_(min=0)

    @torch.no_grad()
    def networks(self) -> list[Network]:
        """Return copies of the networks. Parameters of the wrong sign are a ValueError."""
        first, *deeper = self.weights
        layers = list(zip([first * self.wired, *deeper], self.biases, self.cutoffs, strict=True))
        return [
            Network.from_layers(
                self.layout,
                [Layer(*(each[index].numpy(force=True) for each in layer)) for layer in layers],
                self.output[index].numpy(force=True),
                self.skip[index].numpy(force=True),
                scale,
            )
            for index, scale in enumerate(self.scales)
        ]


class TorchNetwork(TorchPanel):
    """A copy of one network as a torch module, which takes bundles of any leading shape.

    Examples
    --------
    >>> both = Layer(np.array([[1.0, 1.0]]), biases=np.array([-1.0]), cutoffs=np.array([2.0]))
    >>> module = TorchNetwork(Network.from_layers([1, 1], [both], output=[1.0], scale=8))
    >>> optimiser = torch.optim.SGD(module.parameters(), lr=1e-3)
    >>> for _ in range(20):
    ...     optimiser.zero_grad()
    ...     (module(torch.tensor([1, 1])) - 10).square().backward()
    ...     _ = optimiser.step()
    ...     module.project()
    >>> module.network().values([[1, 1]]).round(2)
    array([10.])
    """

    def __init__(self, network: Network) -> None:
        super().__init__([network])

    def forward(self, bundles: torch.Tensor) -> torch.Tensor:
        """Return the value of each bundle, as `Network.values` does."""
        bundles = torch.as_tensor(bundles)
        values = super().forward(bundles.reshape(1, -1, bundles.shape[-1]))
        return values.reshape(bundles.shape[:-1])

    def network(self) -> Network:
        """Return a copy of the network, for search and the exact optimisers."""
        return self.networks()[0]
