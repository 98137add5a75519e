"""Where each parameter of a network lies, and which items each neuron sees."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from auctions.networks.lanes import LANES

Indices = NDArray[np.uint32]  # unsigned, so that kernels skip the test for negative indices
Groups = tuple[tuple[int, ...], ...]

MAX_UNITS = 100_000  # search tabulates every count of every item


class Wiring(NamedTuple):
    """The layout of a parameter array, in rows of one block of neurons.

    The first layer has `width` blocks that see all items, then one block for each item group;
    deeper layers have `width` blocks. An item's count is cut into segments, and each segment is one
    input. The rows are, in order:

    - first-layer weights, by block and then by input;
    - skip weights, one lane for each input;
    - for each layer, its thresholds (the negated biases), cut-offs and output weights, and past the
      first layer its weights, by input neuron and then by block. Only the last layer's output
      weights are used.

    Every parameter is non-negative. A lane whose parameters are all zero gets no gradient, which
    is how layers are padded to whole blocks.
    """

    width: int
    blocks: int  # of the first layer
    skip_row: int
    layer_row: int  # where the first layer's thresholds start
    capacities: NDArray[np.int64]
    # By input. Those of item j are input_start[j] : input_start[j + 1].
    input_start: Indices
    input_floor: NDArray[np.int64]  # the segment covers units floor + 1 .. floor + span
    input_span: NDArray[np.int64]
    # By row of first-layer weights. Those of block b are block_start[b] : block_start[b + 1].
    block_start: Indices
    row_input: Indices
    # By link between an item and a block. Those of item j are link_start[j] : link_start[j + 1].
    link_start: Indices
    link_block: Indices
    link_row: Indices  # the weights of the item's first input
    link_table: Indices  # search's table row for a count of 0; the last entry is the table's size
    count_start: Indices  # the same for the skip connection's table, by item
    # By set of items: all of them, then each group.
    set_start: Indices
    set_item: Indices


def check_size(units: int) -> None:
    """Refuse a market that is too large for networks."""
    if units > MAX_UNITS:
        raise ValueError(f"networks serve at most {MAX_UNITS:,} units, got {units:,}")


class Layout:
    """A wiring with the arguments that made it. Equal arguments give the same object."""

    def __init__(self, capacities: tuple[int, ...], width: int, groups: Groups, segments: int):
        check_size(sum(capacities))
        self.capacities, self.width, self.groups = capacities, width, groups
        self.segments = segments
        self.wiring = _wire(np.array(capacities), width, groups, segments)
        self.input_item = np.repeat(np.arange(len(capacities)), np.diff(self.wiring.input_start))
        self.row_block = np.repeat(np.arange(self.wiring.blocks), np.diff(self.wiring.block_start))
        links, rows = np.argsort(self.wiring.link_row), np.arange(self.wiring.skip_row)
        self.row_link = links[np.searchsorted(self.wiring.link_row[links], rows, "right") - 1]


@lru_cache(maxsize=64)
def _layout(capacities: tuple[int, ...], width: int, groups: Groups, segments: int) -> Layout:
    return Layout(capacities, width, groups, segments)


def lay_out(
    capacities: Sequence[int] | NDArray[np.int64],
    neurons: int,
    groups: Sequence[Sequence[int]] = (),
    segments: int = 1,
) -> Layout:
    """Return the layout for layers of `neurons`, with up to `segments` inputs for an item."""
    counts = tuple(np.asarray(capacities).tolist())
    return _layout(counts, -(-neurons // LANES), tuple(map(tuple, groups)), segments)


def _wire(capacities: NDArray[np.int64], width: int, groups: Groups, segments: int) -> Wiring:
    knots = [np.linspace(0, c, min(c, segments) + 1).round().astype(np.int64) for c in capacities]
    input_start = _starts([len(each) - 1 for each in knots])
    everything = tuple(range(capacities.size))
    seen = [everything] * width + list(groups)

    links, block_start = [], [0]
    row_input: list[int] = []
    for block, items in enumerate(seen):
        for item in items:
            links.append((item, block, len(row_input)))
            row_input += range(input_start[item], input_start[item + 1])
        block_start.append(len(row_input))
    link_item, link_block, link_row = np.array(sorted(links), dtype=np.uint32).T.copy()

    return Wiring(
        width=width,
        blocks=len(seen),
        skip_row=len(row_input),
        layer_row=len(row_input) + -(-int(input_start[-1]) // LANES),
        capacities=capacities,
        input_start=input_start,
        input_floor=np.concatenate([each[:-1] for each in knots]),
        input_span=np.concatenate([np.diff(each) for each in knots]),
        block_start=np.array(block_start, dtype=np.uint32),
        row_input=np.array(row_input, dtype=np.uint32),
        link_start=_starts(np.bincount(link_item)),
        link_block=link_block,
        link_row=link_row,
        link_table=_starts(capacities[link_item] + 1),
        count_start=_starts(capacities + 1),
        set_start=_starts([len(items) for items in (everything, *groups)]),
        set_item=np.concatenate([everything, *groups]).astype(np.uint32),
    )


def _starts(sizes: Sequence[int] | NDArray[np.int64]) -> Indices:
    return np.concatenate([[0], np.cumsum(sizes)]).astype(np.uint32)
