"""The forward and backward pass over a whole bundle.

`sums` holds the pre-activations of all layers, one after another; `errors` has the same shape.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from _bidlab.jit import hot, inlined, kernel, subroutine
from auctions.networks.lanes import (
    LANES,
    Blocks,
    combine,
    if_less,
    lanes,
    load,
    maximum,
    minimum,
    store,
    total,
    zero_blocks,
)
from auctions.networks.wiring import Wiring
from auctions.vocabulary.arrays import Bundle, Bundles, Values

Inputs = NDArray[np.float32]  # (2, inputs): each segment's units over capacity, and as they are


class _Shape(NamedTuple):
    """What `head` needs of a wiring. Passing the whole one costs more than the arithmetic."""

    width: int
    blocks: int
    layer_row: int


@inlined
def locate(wiring: Wiring | _Shape, layer: int) -> tuple[int, int, int]:
    """Return a layer's first row of parameters, its first row of sums, and its blocks."""
    if layer == 0:
        return wiring.layer_row, 0, wiring.blocks
    earlier = wiring.blocks + (layer - 1) * wiring.width
    inputs = 0 if layer == 1 else earlier - wiring.width
    return wiring.layer_row + 3 * earlier + inputs * LANES * wiring.width, earlier, wiring.width


@inlined
def encode(wiring: Wiring, bundle: Bundle, inputs: Inputs) -> None:
    """Write a bundle's inputs."""
    for item in range(bundle.size):
        share = 1 / wiring.capacities[item]
        for index in range(wiring.input_start[item], wiring.input_start[item + 1]):
            units = min(max(bundle[item] - wiring.input_floor[index], 0), wiring.input_span[index])
            inputs[0, index], inputs[1, index] = units * share, units


@inlined
def head(wiring: Wiring, parameters: Blocks, depth: int, sums: Blocks) -> float:
    """Fill the deeper layers' sums from the first's, and return the output without the skip."""
    return _head(_Shape(wiring.width, wiring.blocks, wiring.layer_row), parameters, depth, sums)


@hot
def _head(wiring: _Shape, parameters: Blocks, depth: int, sums: Blocks) -> float:
    row, at, blocks = locate(wiring, 0)
    for layer in range(1, depth):
        next_row, next_at, width = locate(wiring, layer)
        for block in range(width):
            summed = 0.0 - load(parameters, next_row + block)
            weights = next_row + 3 * width + block
            for below in range(blocks):
                cutoffs = load(parameters, row + blocks + below)
                active = minimum(maximum(load(sums, at + below), 0.0), cutoffs)
                summed += combine(active, parameters, weights + below * LANES * width, width)
            store(sums, next_at + block, summed)
        row, at, blocks = next_row, next_at, width
    output = lanes(0.0)
    for block in range(blocks):
        cutoffs = load(parameters, row + blocks + block)
        active = minimum(maximum(load(sums, at + block), 0.0), cutoffs)
        output += active * load(parameters, row + 2 * blocks + block)
    return total(output)


@inlined
def forward(wiring: Wiring, parameters: Blocks, depth: int, inputs: Inputs, sums: Blocks) -> float:
    """Fill `sums` and return the network's output."""
    for block in range(wiring.blocks):
        summed = 0.0 - load(parameters, wiring.layer_row + block)
        for row in range(wiring.block_start[block], wiring.block_start[block + 1]):
            summed += inputs[0, wiring.row_input[row]] * load(parameters, row)
        store(sums, block, summed)
    skip = lanes(0.0)
    for row in range(wiring.layer_row - wiring.skip_row):
        skip += load(inputs[1], row) * load(parameters, wiring.skip_row + row)
    return head(wiring, parameters, depth, sums) + total(skip)


@inlined
def _add(blocks: Blocks, row: int, value: Blocks) -> None:
    store(blocks, row, load(blocks, row) + value)


@hot
def backward(
    wiring: Wiring,
    parameters: Blocks,
    depth: int,
    inputs: Inputs,
    sums: Blocks,
    slope: float,
    errors: Blocks,
    gradient: Blocks,
) -> None:
    """Add `slope` times the output's gradient to `gradient`, after `forward` on the same inputs."""
    for layer in range(depth - 1, -1, -1):
        row, at, blocks = locate(wiring, layer)
        above_row, above_at, width = locate(wiring, layer + 1)
        for block in range(blocks):
            summed, cutoffs = load(sums, at + block), load(parameters, row + blocks + block)
            active = minimum(maximum(summed, 0.0), cutoffs)
            if layer == depth - 1:
                _add(gradient, row + 2 * blocks + block, slope * active)
                error = slope * load(parameters, row + 2 * blocks + block)
            else:
                store(sums, at + block, active)
                for lane in range(LANES):
                    weights, passed = above_row + (3 + block * LANES + lane) * width, lanes(0.0)
                    for above in range(width):
                        above_error = load(errors, above_at + above)
                        _add(gradient, weights + above, sums[at + block, lane] * above_error)
                        passed += above_error * load(parameters, weights + above)
                    errors[at + block, lane] = total(passed)
                store(sums, at + block, summed)
                error = load(errors, at + block)
            _add(gradient, row + blocks + block, if_less(cutoffs, summed, error))
            error = if_less(0.0, summed, if_less(summed, cutoffs, error))
            _add(gradient, row + block, 0.0 - error)
            store(errors, at + block, error)
    for block in range(wiring.blocks):
        error = load(errors, block)
        for row in range(wiring.block_start[block], wiring.block_start[block + 1]):
            _add(gradient, row, inputs[0, wiring.row_input[row]] * error)
    for row in range(wiring.layer_row - wiring.skip_row):
        _add(gradient, wiring.skip_row + row, slope * load(inputs[1], row))


@subroutine()
def new_inputs(wiring: Wiring, bundles: int) -> Inputs:
    """Allocate the inputs of several bundles."""
    size = (wiring.layer_row - wiring.skip_row) * LANES
    return zero_blocks(2 * bundles * size // LANES).reshape((bundles, 2, size))


@subroutine()
def new_sums(wiring: Wiring, depth: int) -> Blocks:
    """Allocate the pre-activations of all layers, and a last row for a cursor's own use."""
    return zero_blocks(locate(wiring, depth)[1] + 1)


@kernel()
def evaluate(wiring: Wiring, parameters: Blocks, depth: int, bundles: Bundles) -> Values:
    """Return the output at each bundle."""
    inputs, sums = new_inputs(wiring, 1)[0], new_sums(wiring, depth)
    outputs = np.empty(len(bundles))
    for index in range(len(bundles)):
        encode(wiring, bundles[index], inputs)
        outputs[index] = forward(wiring, parameters, depth, inputs, sums)
    return outputs
