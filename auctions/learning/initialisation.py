"""The initial weights of Weissteiner et al. (AAAI 2023).

Non-negative weights cannot cancel, so the usual schemes saturate a wide layer or make all its
neurons alike. This one mixes a few large weights with many small ones, which keeps both the mean
and the variance of a neuron's input constant whatever the width.
"""

import numpy as np
from numpy.typing import NDArray

from auctions.networks.lanes import LANES
from auctions.networks.network import Network
from auctions.networks.wiring import Layout

_BIAS, _LEAST_LARGE, _MARGIN = 0.05, 0.05, 0.1  # the paper's beta, B_min and epsilon


def mixture(inputs: int, mean: float = 1.0, variance: float = 0.09) -> tuple[float, float, float]:
    """Return (B, q, A): a weight is uniform below B with probability q, and otherwise below A.

    Examples
    --------
    >>> [round(each, 6) for each in mixture(18)]
    [0.22268, 0.498345, 0.005816]
    """
    total = mean + _BIAS / 2
    if inputs <= total**2 / (3 * variance):
        return 2 * total / inputs, 1.0, 0.0
    large = 3 * (total**2 + inputs * variance) / (2 * total * inputs) + _MARGIN / inputs
    large = max(large, _LEAST_LARGE)
    gap = (2 * total - large * inputs) ** 2
    share = 1 - gap / (gap - total**2 + 3 * inputs * variance)
    return large, share, (2 * total - large * inputs * share) / (inputs * (1 - share))


def initial_network(
    layout: Layout,
    depth: int,
    neurons: int,
    scale: float,
    rng: np.random.Generator,
    mean: float = 1.0,
    variance: float = 0.09,
) -> Network:
    """Draw a network with `neurons` to a layer, and one more block for each item group.

    Examples
    --------
    >>> from auctions.networks.wiring import lay_out
    >>> network = initial_network(lay_out([1] * 18, 20), 2, 20, 1.0, np.random.default_rng(0))
    >>> [np.count_nonzero(layer.cutoffs) for layer in network.layers]
    [20, 20]
    """

    def draw(inputs: int, columns: int) -> NDArray[np.float64]:
        large, share, small = mixture(inputs, mean, variance)
        heights, choices = rng.random((2, inputs, columns))
        return heights * np.where(choices < share, large, small)

    network, wiring = Network.zero(layout, depth, scale), layout.wiring
    shared = np.arange(wiring.width * LANES) < neurons
    live = np.concatenate([shared, np.ones(len(layout.groups) * LANES, dtype=bool)])

    weights, segments = network.views(0)[1], np.diff(wiring.input_start)
    seen = [range(segments.size)] * wiring.width + list(layout.groups)
    for block, (items, used) in enumerate(zip(seen, live.reshape(-1, LANES), strict=True)):
        rows = slice(wiring.block_start[block], wiring.block_start[block + 1])
        weights[rows] = np.repeat(draw(len(items), LANES) * used, segments[list(items)], axis=0)

    for layer in range(depth):
        vectors, weights = network.views(layer)
        if layer:
            weights[live, :neurons] = draw(live.sum(), neurons)
            live = shared
        vectors[:2] = rng.random((2, live.size)) * [[_BIAS], [1.0]] * live
    network.output[live] = draw(live.sum(), 1)[:, 0]
    return network
