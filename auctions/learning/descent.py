"""Mixed training on demand and value reports (Algorithm 4 of the MLHCA paper), compiled.

A demand report (p, x) costs the utility by which the network prefers its own demand y, the
*rival*, to x: ``max(0, M(y) - p.y - M(x) + p.x)``. A value report costs its absolute or squared
error. Prices and values are in the network's scale.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from _bidlab.jit import hot, kernel
from auctions.networks.draws import below, branch
from auctions.networks.lanes import Blocks, lanes, load, maximum, sqrt, store, total, zero_blocks
from auctions.networks.moves import Cursor, new_cursor, tabulate
from auctions.networks.passes import Inputs, backward, encode, forward, new_inputs, new_sums
from auctions.networks.wiring import Wiring
from auctions.optimisers.ascent import Shopper, new_shopper, search_demand
from auctions.vocabulary.arrays import Bundle, Bundles, Values


class Examples(NamedTuple):
    """One bidder's reports. The first ``len(prices)`` bundles were demanded, the others valued."""

    bundles: Bundles
    prices: NDArray[np.float64]
    values: Values  # one for each bundle; unused for the demanded ones
    rivals: Bundles  # updated by training
    ceilings: Bundle
    max_units: int


class Schedule(NamedTuple):
    """The settings of one training, as `Recipe` describes them."""

    epochs: int
    rate: float
    l2: float
    demand_batch: int
    value_batch: int
    refresh: int  # 0 leaves the rivals to the caller
    squared: bool
    clip: bool
    skip: bool


class Adam(NamedTuple):
    """The gradient and its moments."""

    gradient: Blocks
    first: Blocks
    second: Blocks
    paces: Blocks  # each parameter's multiple of the learning rate
    decays: Values  # 0.9 and 0.999 to the power of the steps taken


class _Scratch(NamedTuple):
    inputs: Inputs  # of each bundle, then of each rival
    sums: Blocks
    rival_sums: Blocks
    errors: Blocks
    order: NDArray[np.int64]


def new_adam(parameters: Blocks) -> Adam:
    """Return the optimiser's state before its first step."""
    gradient, first, second, paces = (zero_blocks(len(parameters)) for _ in range(4))
    paces[:] = 1
    return Adam(gradient, first, second, paces, np.ones(2))


@hot
def _step(wiring: Wiring, parameters: Blocks, adam: Adam, schedule: Schedule, rate: float) -> None:
    """Take a step of Adam, project on the non-negative parameters, and reset the gradient."""
    if not schedule.skip:
        for row in range(wiring.skip_row, wiring.layer_row):
            store(adam.gradient, row, lanes(0.0))
    shrink = 1.0
    if schedule.clip:
        squares = lanes(0.0)
        for row in range(len(parameters)):
            squares += load(adam.gradient, row) * load(adam.gradient, row)
        shrink = 1 / max(1.0, math.sqrt(total(squares)))
    adam.decays[0] = 0.9 * adam.decays[0] if adam.decays[0] > 1e-30 else 0.0
    adam.decays[1] = 0.999 * adam.decays[1] if adam.decays[1] > 1e-30 else 0.0
    size = rate * math.sqrt(1 - adam.decays[1]) / (1 - adam.decays[0])
    for row in range(len(parameters)):
        weights = load(parameters, row)
        slope = shrink * load(adam.gradient, row) + schedule.l2 * weights
        # The two floors stand for Adam's epsilon, and keep slow subnormals out of the moments.
        first = 0.9 * load(adam.first, row) + (0.1 * slope + 1e-24)
        second = 0.999 * load(adam.second, row) + (0.001 * slope * slope + 1e-19)
        step = size * load(adam.paces, row) * first / sqrt(second)
        store(adam.first, row, first)
        store(adam.second, row, second)
        store(parameters, row, maximum(weights - step, 0.0))
        store(adam.gradient, row, lanes(0.0))


@hot
def _add_gradient(
    wiring: Wiring,
    cursor: Cursor,
    examples: Examples,
    scratch: _Scratch,
    index: int,
    weight: float,
    squared: bool,
    gradient: Blocks,
) -> None:
    """Add `weight` times the gradient of one report's loss."""
    parameters, depth, inputs = cursor.parameters, cursor.depth, scratch.inputs[index]
    if index < len(examples.prices):
        extra_cost, differs = 0.0, False
        for item in range(examples.bundles.shape[1]):
            more = examples.rivals[index, item] - examples.bundles[index, item]
            extra_cost += examples.prices[index, item] * more
            differs |= more != 0
        if not differs:
            return
    output = forward(wiring, parameters, depth, inputs, scratch.sums)
    if index < len(examples.prices):
        rival, sums = scratch.inputs[len(examples.bundles) + index], scratch.rival_sums
        if forward(wiring, parameters, depth, rival, sums) - extra_cost <= output:
            return
        backward(wiring, parameters, depth, rival, sums, weight, scratch.errors, gradient)
        slope = -weight
    else:
        error = output - examples.values[index]
        slope = weight * (2 * error if squared else np.sign(error))
    backward(wiring, parameters, depth, inputs, scratch.sums, slope, scratch.errors, gradient)


@hot
def _epoch(
    wiring: Wiring,
    cursor: Cursor,
    shopper: Shopper,
    examples: Examples,
    scratch: _Scratch,
    adam: Adam,
    schedule: Schedule,
    epoch: int,
    seed: int,
) -> None:
    """Pass over the demand reports and then over the value reports, each in shuffled batches."""
    rate = schedule.rate * (1 + math.cos(math.pi * epoch / schedule.epochs)) / 2
    demands, reports, order = len(examples.prices), len(examples.bundles), scratch.order
    searching = schedule.refresh > 0 and epoch % schedule.refresh == 0
    begin = 0
    while begin < reports:
        last = demands if begin < demands else reports
        end = min(
            begin + (schedule.demand_batch if begin < demands else schedule.value_batch), last
        )
        if searching and begin < demands:
            tabulate(wiring, cursor)
        for position in range(begin, end):
            seed = branch(seed)
            drawn = position + below(seed, last - position)
            index = order[drawn]
            order[drawn], order[position] = order[position], index
            if searching and index < demands:
                rival, chosen = examples.rivals[index], examples.bundles[index]
                prices = examples.prices[index]
                search_demand(wiring, cursor, shopper, prices, rival, chosen, 1, seed)
                encode(wiring, rival, scratch.inputs[reports + index])
            weight, squared = 1 / (end - begin), schedule.squared
            _add_gradient(wiring, cursor, examples, scratch, index, weight, squared, adam.gradient)
        _step(wiring, cursor.parameters, adam, schedule, rate)
        begin = end


@kernel()
def descend(
    wiring: Wiring,
    parameters: Blocks,
    depth: int,
    examples: Examples,
    adam: Adam,
    schedule: Schedule,
    first_epoch: int,
    end_epoch: int,
    seed: int,
) -> None:
    """Run some epochs of the schedule. Changes `parameters`, `adam` and the examples' rivals."""
    reports, demands = len(examples.bundles), len(examples.prices)
    scratch = _Scratch(
        new_inputs(wiring, reports + demands),
        new_sums(wiring, depth),
        new_sums(wiring, depth),
        new_sums(wiring, depth),
        np.zeros(reports, np.int64),
    )
    for index in range(reports):
        scratch.order[index] = index
        encode(wiring, examples.bundles[index], scratch.inputs[index])
        if index < demands:
            encode(wiring, examples.rivals[index], scratch.inputs[reports + index])
    cursor = new_cursor(wiring, parameters, depth)
    shopper = new_shopper(examples.ceilings, examples.max_units)
    for epoch in range(first_epoch, end_epoch):
        seed = branch(seed)
        _epoch(wiring, cursor, shopper, examples, scratch, adam, schedule, epoch, seed)
