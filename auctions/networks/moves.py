"""A network evaluated one item at a time, for search.

A table holds what each count of each item adds to the first layer. Given that layer's sums at the
current bundle, changing one count then costs one row for each block that sees the item.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from _bidlab.jit import hot, inlined, subroutine
from auctions.networks.lanes import (
    LANES,
    Blocks,
    lanes,
    load,
    maximum,
    minimum,
    store,
    total,
    zero_blocks,
)
from auctions.networks.passes import head, new_sums
from auctions.networks.wiring import Wiring
from auctions.vocabulary.arrays import Bundle


class Cursor(NamedTuple):
    """A tabulated network that stands at one bundle."""

    parameters: Blocks
    depth: int
    table: Blocks
    skips: NDArray[np.float32]  # what each count of each item adds through the skip connection
    bundle: Bundle
    # The first layer's are those at `bundle`. The last row starts with what `head` makes of them,
    # or with -1 if that is not known. The rest is scratch.
    sums: Blocks


@subroutine()
def new_cursor(wiring: Wiring, parameters: Blocks, depth: int) -> Cursor:
    """Allocate a cursor, to be readied by `tabulate` and `place`."""
    table = zero_blocks(wiring.link_table[-1] + 0)  # the sum is an int64, as elsewhere
    skips = np.zeros(wiring.count_start[-1], np.float32)
    bundle = np.zeros(wiring.capacities.size, np.int64)
    return Cursor(parameters, depth, table, skips, bundle, new_sums(wiring, depth))


@hot
def tabulate(wiring: Wiring, cursor: Cursor) -> None:
    """Bring the tables up to date with the parameters."""
    for item in range(wiring.capacities.size):
        first, last = np.int64(wiring.input_start[item]), np.int64(wiring.input_start[item + 1])
        share = 1 / wiring.capacities[item]
        for link in range(wiring.link_start[item], wiring.link_start[item + 1]):
            row, added = np.int64(wiring.link_table[link]), lanes(0.0)
            for index in range(first, last):
                step = share * load(cursor.parameters, wiring.link_row[link] + index - first)
                for _ in range(wiring.input_span[index]):
                    row, added = row + 1, added + step
                    store(cursor.table, row, added)
        entry = np.int64(wiring.count_start[item])
        for index in range(first, last):
            weight = cursor.parameters[wiring.skip_row + index // LANES, index % LANES]
            for _ in range(wiring.input_span[index]):
                cursor.skips[entry + 1] = cursor.skips[entry] + weight
                entry += 1


@inlined
def _shift(wiring: Wiring, cursor: Cursor, link: int, held: int, count: int) -> Blocks:
    row = wiring.link_table[link]
    return load(cursor.table, row + count) - load(cursor.table, row + held)


@inlined
def move(wiring: Wiring, cursor: Cursor, item: int, count: int) -> None:
    """Set one item's count."""
    for link in range(wiring.link_start[item], wiring.link_start[item + 1]):
        block = wiring.link_block[link]
        shift = _shift(wiring, cursor, link, cursor.bundle[item], count)
        store(cursor.sums, block, load(cursor.sums, block) + shift)
    cursor.bundle[item], cursor.sums[-1, 0] = count, -1


@hot
def place(wiring: Wiring, cursor: Cursor, bundle: Bundle) -> float:
    """Go to a bundle afresh, which sheds the rounding errors of moves, and return the output."""
    for block in range(wiring.blocks):
        store(cursor.sums, block, 0.0 - load(cursor.parameters, wiring.layer_row + block))
    skip = 0.0
    for item in range(bundle.size):
        count, cursor.bundle[item] = bundle[item], 0
        if count:
            move(wiring, cursor, item, count)
            skip += cursor.skips[wiring.count_start[item] + count]
    cursor.sums[-1, 0] = head(wiring, cursor.parameters, cursor.depth, cursor.sums)
    return cursor.sums[-1, 0] + skip


@inlined
def _deep_gain(wiring: Wiring, cursor: Cursor, item: int, count: int) -> float:
    held, before = cursor.bundle[item], cursor.sums[-1, 0]
    if before < 0:
        before = head(wiring, cursor.parameters, cursor.depth, cursor.sums)
    move(wiring, cursor, item, count)
    after = head(wiring, cursor.parameters, cursor.depth, cursor.sums)
    move(wiring, cursor, item, held)
    cursor.sums[-1, 0] = before
    return after - before


@inlined
def gain(wiring: Wiring, cursor: Cursor, item: int, count: int) -> float:
    """Return how the output would change with one item's count."""
    held, entry = cursor.bundle[item], wiring.count_start[item]
    skip = cursor.skips[entry + count] - cursor.skips[entry + held]
    if cursor.depth > 1:
        return _deep_gain(wiring, cursor, item, count) + skip
    change = lanes(0.0)
    for link in range(wiring.link_start[item], wiring.link_start[item + 1]):
        block = wiring.link_block[link]
        cutoffs = load(cursor.parameters, wiring.layer_row + wiring.blocks + block)
        weights = load(cursor.parameters, wiring.layer_row + 2 * wiring.blocks + block)
        before = load(cursor.sums, block)
        after = before + _shift(wiring, cursor, link, held, count)
        clipped = minimum(maximum(after, 0.0), cutoffs) - minimum(maximum(before, 0.0), cutoffs)
        change += weights * clipped
    return total(change) + skip
