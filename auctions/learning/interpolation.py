"""The least change to a network that makes it agree with the reported values.

Adam leaves errors of a few tenths of a percent, which is as much as the bundles of a good
allocation differ by. Gauss-Newton steps remove them for less than the cost of two epochs.
"""

import numpy as np

from _bidlab.jit import kernel
from auctions.networks.lanes import LANES, Blocks, zero_blocks
from auctions.networks.network import Network
from auctions.networks.passes import backward, encode, forward, new_inputs, new_sums
from auctions.networks.wiring import Wiring
from auctions.vocabulary.arrays import Bundles, Values

_NEAR = 0.01  # of the scale: over larger errors a network is not linear, and a step distorts it
_RIDGE = 1e-4  # of the kernel's mean diagonal: well above float32's rounding of its entries
_STEPS = 2  # the second mends what the kinks and the bounds at zero did to the first
_LATEST = 200  # reports; the cost is cubic in their number


def nearly_fits(network: Network, bundles: Bundles, values: Values) -> bool:
    """Return whether the errors are small enough to interpolate. Larger ones may be noise."""
    return not len(values) or np.abs(network.values(bundles) - values).max() < _NEAR * network.scale


def interpolate(network: Network, bundles: Bundles, values: Values, paces: Blocks) -> None:
    """Change the network in place. Each parameter moves in proportion to its size and its pace."""
    bundles, targets = bundles[-_LATEST:], values[-_LATEST:] / network.scale
    parameters = network.parameters.reshape(-1)
    for _ in range(_STEPS if len(bundles) else 0):
        outputs, slopes = _linearise(
            network.layout.wiring, network.parameters, network.depth, bundles
        )
        slopes = slopes.reshape(len(bundles), -1)
        directions = slopes * (parameters * paces.reshape(-1))
        gram = (directions @ slopes.T).astype(np.float64)
        if not (ridge := _RIDGE * gram.trace() / len(gram)):
            return
        weights = np.linalg.solve(gram + ridge * np.eye(len(gram)), targets - outputs)
        parameters[:] = np.maximum(parameters + weights.astype(np.float32) @ directions, 0)


@kernel()
def _linearise(
    wiring: Wiring, parameters: Blocks, depth: int, bundles: Bundles
) -> tuple[Values, Blocks]:
    """Return the output at each bundle, and its gradient."""
    inputs, outputs = new_inputs(wiring, 1)[0], np.empty(len(bundles))
    sums, errors = new_sums(wiring, depth), new_sums(wiring, depth)
    rows = len(parameters)
    slopes = zero_blocks(len(bundles) * rows).reshape((len(bundles), rows, LANES))
    for index in range(len(bundles)):
        encode(wiring, bundles[index], inputs)
        outputs[index] = forward(wiring, parameters, depth, inputs, sums)
        backward(wiring, parameters, depth, inputs, sums, 1.0, errors, slopes[index])
    return outputs, slopes
