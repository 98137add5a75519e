"""The initial weights of Weissteiner et al. (AAAI 2023).

Non-negative weights cannot cancel, so the usual schemes saturate a wide layer or make all its
neurons alike. This one mixes a few large weights with many small ones, which keeps both the mean
and the variance of a neuron's input constant whatever the width.
"""

from functools import lru_cache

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


@lru_cache(maxsize=64)
def _mixtures(inputs: tuple[int, ...], mean: float, variance: float) -> NDArray[np.float64]:
    return np.array([mixture(each, mean, variance) for each in inputs]).T[:, :, None]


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
    >>> [int((layer.cutoffs > 0).sum()) for layer in network.layers]
    [20, 20]
    """

    def draw(inputs: NDArray[np.int64] | int, rows: int, columns: int) -> NDArray[np.float64]:
        """Draw weights into neurons with so many `inputs`, which may differ by row."""
        large, share, small = _mixtures(tuple(np.ravel(inputs).tolist()), mean, variance)
        heights, choices = rng.random((2, rows, columns))
        return heights * np.where(choices < share, large, small)

    network, wiring = Network.zero(layout, depth, scale), layout.wiring
    shared = np.arange(wiring.width * LANES) < neurons
    live = np.concatenate([shared, np.ones(len(layout.groups) * LANES, dtype=bool)])

    # An item's segments start alike, so the network starts as the published one does.
    by_link = draw(np.bincount(wiring.link_block)[wiring.link_block], wiring.link_row.size, LANES)
    network.views(0)[1][:] = (by_link * live.reshape(-1, LANES)[wiring.link_block])[layout.row_link]

    for layer in range(depth):
        vectors, weights = network.views(layer)
        if layer:
            weights[live, :neurons] = draw(live.sum(), live.sum(), neurons)
            live = shared
        vectors[:2] = rng.random((2, live.size)) * [[_BIAS], [1.0]] * live
    network.output[live] = draw(live.sum(), live.sum(), 1)[:, 0]
    return network
