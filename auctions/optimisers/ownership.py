"""An allocation under search, in which every unit has an owner.

The owner is a bidder, or the seller, who values a unit at its reserve price. Forbidden bundles are
recognised by a hash that follows each move: a sum of one random key for each unit held.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from _bidlab.jit import hot, inlined, subroutine
from auctions.networks.draws import scramble
from auctions.networks.lanes import Blocks
from auctions.networks.moves import gain, move, place
from auctions.networks.panel import Stack, cursor_of, new_places
from auctions.networks.wiring import Wiring
from auctions.vocabulary.arrays import Allocation, Bundles, Prices

Integers = NDArray[np.int64]
SELLER = -1


class Ownership(NamedTuple):
    """Who holds what."""

    items: Integers  # of each unit, ascending
    reserves: Prices
    owners: Integers  # of each unit
    bundles: Allocation
    sums: Blocks  # of each bidder's cursor
    units: Integers  # held by each bidder
    hashes: Integers  # of each bidder's bundle; 0 for a bidder without forbidden ones
    barred: Integers  # open-addressing set of forbidden hashes, in which 0 is a free slot


@inlined
def _key(bidder: int, item: int) -> int:
    return np.int64(scramble((bidder << 32) + item + 2))  # type: ignore[return-value]


@inlined
def _slot(barred: Integers, hashed: int) -> int:
    slot = (hashed >> 20) & (barred.size - 1)
    while barred[slot] != 0 and barred[slot] != hashed:
        slot = (slot + 1) & (barred.size - 1)
    return slot


@inlined
def _breach(state: Ownership, hashed: int) -> int:
    return 1 if state.barred[_slot(state.barred, hashed)] != 0 else 0


@subroutine()
def unsold(
    wiring: Wiring,
    stack: Stack,
    items: Integers,
    reserves: Prices,
    forbidden_to: Integers,
    forbidden: Bundles,
) -> Ownership:
    """Return the state in which the seller holds everything, to be readied by `measure`."""
    bundles, sums = new_places(wiring, stack)
    slots = 2
    while slots < 8 * len(forbidden):
        slots *= 2
    barred, hashes = np.zeros(slots, np.int64), np.zeros(len(bundles), np.int64)
    for row, bidder in enumerate(forbidden_to):
        hashed = hashes[bidder] = _key(bidder, -1)
        for item in range(bundles.shape[1]):
            hashed += forbidden[row, item] * _key(bidder, item)
        barred[_slot(barred, hashed)] = hashed
    owners, units = np.zeros(items.size, np.int64), np.zeros(len(bundles), np.int64)
    for unit in range(items.size):
        owners[unit] = SELLER
    return Ownership(items, reserves, owners, bundles, sums, units, hashes, barred)


@hot
def measure(wiring: Wiring, stack: Stack, state: Ownership) -> tuple[float, int]:
    """Return the welfare and the number of forbidden bundles held, computed afresh."""
    welfare, breaches = 0.0, 0
    for bidder in range(len(state.bundles)):
        cursor = cursor_of(stack, bidder, state.bundles, state.sums)
        welfare += stack.scales[bidder] * place(wiring, cursor, cursor.bundle)
        breaches += _breach(state, state.hashes[bidder])
    for unit in range(state.owners.size):
        if state.owners[unit] == SELLER:
            welfare += state.reserves[state.items[unit]]
    return welfare, breaches


@inlined
def effect(
    wiring: Wiring, stack: Stack, state: Ownership, owner: int, item: int, step: int
) -> tuple[float, int]:
    """Return how those two figures would change if `owner` had `step` more units of `item`."""
    if owner == SELLER:
        return step * state.reserves[item], 0
    cursor, hashed = cursor_of(stack, owner, state.bundles, state.sums), state.hashes[owner]
    change = stack.scales[owner] * gain(wiring, cursor, item, cursor.bundle[item] + step)
    if hashed == 0:
        return change, 0
    return change, _breach(state, hashed + step * _key(owner, item)) - _breach(state, hashed)


@inlined
def shift(wiring: Wiring, stack: Stack, state: Ownership, owner: int, item: int, step: int) -> None:
    """Change an owner's count of an item. The caller keeps `state.owners` in step."""
    if owner != SELLER:
        cursor = cursor_of(stack, owner, state.bundles, state.sums)
        move(wiring, cursor, item, cursor.bundle[item] + step)
        state.units[owner] += step
        if state.hashes[owner] != 0:
            state.hashes[owner] += step * _key(owner, item)


@hot
def hand(
    wiring: Wiring, stack: Stack, state: Ownership, unit: int, taker: int
) -> tuple[float, int]:
    """Give a unit to a new owner, and return the effect."""
    change, breaches, giver = 0.0, 0, state.owners[unit]
    for side in range(2 if taker != giver else 0):
        owner, step = taker if side else giver, 2 * side - 1
        gained, breached = effect(wiring, stack, state, owner, state.items[unit], step)
        shift(wiring, stack, state, owner, state.items[unit], step)
        change, breaches = change + gained, breaches + breached
    state.owners[unit] = taker
    return change, breaches


@inlined
def has_room(stack: Stack, state: Ownership, owner: int, item: int) -> bool:
    """Return whether the owner may hold one more unit of the item."""
    return owner == SELLER or state.bundles[owner, item] < stack.ceilings[owner, item]


@inlined
def is_full(stack: Stack, state: Ownership, owner: int) -> bool:
    """Return whether the owner holds as many units as she may."""
    return owner != SELLER and state.units[owner] >= stack.max_units[owner]
