"""A network's demand, by local search over the count of one item at a time."""

from typing import NamedTuple

import numpy as np

from _bidlab.jit import hot, inlined, subroutine
from auctions.networks.draws import below, branch, uniform
from auctions.networks.moves import Cursor, gain, move, place
from auctions.networks.wiring import Indices, Wiring
from auctions.vocabulary.arrays import Bundle, Prices

MAX_PRICE = 1e6  # in a network's own scale: beyond any value, and still exact in sums
_NOISE = 2e-7  # gains below this are float32's rounding


class Shopper(NamedTuple):
    """A bidder's limits, with room for two bundles."""

    ceilings: Bundle
    max_units: int
    trial: Bundle
    saved: Bundle


@subroutine()
def new_shopper(ceilings: Bundle, max_units: int) -> Shopper:
    """Allocate a shopper."""
    size = ceilings.size
    return Shopper(ceilings, max_units, np.zeros(size, np.int64), np.zeros(size, np.int64))


@inlined
def _profit(wiring: Wiring, cursor: Cursor, prices: Prices, item: int, count: int) -> float:
    return gain(wiring, cursor, item, count) - prices[item] * (count - cursor.bundle[item])


@hot
def _swap(
    wiring: Wiring, cursor: Cursor, shopper: Shopper, prices: Prices, items: Indices
) -> float:
    """Trade one unit for a better one, as a bidder at her limit must, and return the profit."""
    for given in items:
        held = cursor.bundle[given]
        if held:
            loss = _profit(wiring, cursor, prices, given, held - 1)
            move(wiring, cursor, given, held - 1)
            for taken in items:
                count = cursor.bundle[taken] + 1
                if taken != given and count <= shopper.ceilings[taken]:
                    profit = loss + _profit(wiring, cursor, prices, taken, count)
                    if profit > _NOISE:
                        move(wiring, cursor, taken, count)
                        return profit
            move(wiring, cursor, given, held)
    return 0.0


@hot
def _ascend(
    wiring: Wiring, cursor: Cursor, shopper: Shopper, prices: Prices, items: Indices, spare: int
) -> tuple[float, int]:
    """Give `items` their best counts in turn until none moves. Return profit and spare units."""
    earned, settled, position = 0.0, 0, 0
    for _ in range(64 * items.size):  # a bound, lest rounding errors keep two counts alternating
        item = items[position]
        position = position + 1 if position + 1 < items.size else 0
        held = cursor.bundle[item]
        best, most = held, _NOISE
        for other in range(min(shopper.ceilings[item], held + spare)):
            count = other + (other >= held)
            profit = _profit(wiring, cursor, prices, item, count)
            if profit > most:
                best, most = count, profit
        settled += 1
        if best != held:
            move(wiring, cursor, item, best)
            earned, spare, settled = earned + most, spare + held - best, 1
        if settled == items.size:
            swapped = _swap(wiring, cursor, shopper, prices, items) if spare == 0 else 0.0
            if swapped == 0:
                break
            earned, settled = earned + swapped, 0
    return earned, spare


@hot
def _restart(
    wiring: Wiring,
    cursor: Cursor,
    shopper: Shopper,
    prices: Prices,
    items: Indices,
    spare: int,
    start: Bundle,
) -> tuple[float, int]:
    """Ascend with `items` as in `start`, and come back unless that ends higher."""
    earned, left = 0.0, spare
    for item in items:
        shopper.saved[item] = cursor.bundle[item]
        if start[item] != cursor.bundle[item]:
            earned += _profit(wiring, cursor, prices, item, start[item])
            left += cursor.bundle[item] - start[item]
            move(wiring, cursor, item, start[item])
    climbed, left = _ascend(wiring, cursor, shopper, prices, items, left)
    if earned + climbed > _NOISE:
        return earned + climbed, left
    for item in items:
        move(wiring, cursor, item, shopper.saved[item])
    return 0.0, spare


@hot
def _draw(cursor: Cursor, shopper: Shopper, items: Indices, spare: int, seed: int) -> None:
    """Put counts for `items` in the shopper's trial: none, all, or some at random."""
    for item in items:
        spare += cursor.bundle[item]
    density, position = 2 * uniform(seed) - 0.5, below(seed + 1, items.size)
    for index in range(items.size):
        item = items[position]
        position = position + 1 if position + 1 < items.size else 0
        ceiling = shopper.ceilings[item]
        count = int((ceiling + 1) * (density - 0.5 + uniform(seed + 2 + index)))
        shopper.trial[item] = max(min(count, ceiling, spare), 0)
        spare -= shopper.trial[item]


@hot
def search_demand(
    wiring: Wiring,
    cursor: Cursor,
    shopper: Shopper,
    prices: Prices,
    best: Bundle,
    hint: Bundle,
    restarts: int,
    seed: int,
) -> float:
    """Improve `best` in place, and return the network's output there.

    The search ascends from `best` and from `hint`. Each restart then draws new counts for all
    items, and for each group of items on its own.
    """
    output = place(wiring, cursor, best)
    spare, most = shopper.max_units, 0
    for item in range(best.size):
        spare, most = spare - best[item], most + shopper.ceilings[item]
    if shopper.max_units >= most:
        spare += 1  # the limit cannot bind, so no swaps are needed
    everything = wiring.set_item[: best.size]
    earned, spare = _ascend(wiring, cursor, shopper, prices, everything, spare)
    profit, spare = _restart(wiring, cursor, shopper, prices, everything, spare, hint)
    earned += profit
    for _ in range(restarts):
        for index in range(wiring.set_start.size - 1):
            items = wiring.set_item[wiring.set_start[index] : wiring.set_start[index + 1]]
            seed = branch(seed)
            _draw(cursor, shopper, items, spare, seed)
            profit, spare = _restart(wiring, cursor, shopper, prices, items, spare, shopper.trial)
            earned += profit
    for item in range(best.size):
        earned += prices[item] * (cursor.bundle[item] - best[item])
        best[item] = cursor.bundle[item]
    return output + earned
