"""The allocation of highest predicted welfare, by simulated annealing.

Every unit has an owner: a bidder, or the seller, who values it at its reserve price. A step hands
one unit to another owner, and at times takes another unit back in exchange.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from _bidlab.jit import kernel, subroutine
from auctions.networks.draws import below, branch, scramble, uniform
from auctions.networks.lanes import Blocks
from auctions.networks.moves import gain, move, place
from auctions.networks.panel import Stack, cursor_of, new_places
from auctions.networks.passes import hot, inlined
from auctions.networks.wiring import Wiring
from auctions.vocabulary.market import Allocation, Bundles, Prices

Integers = NDArray[np.int64]
_SELLER = -1
_HOTTEST, _COLDEST = 0.3, 1e-3  # temperatures, as shares of the welfare of an average unit
_STAGES = 20


class Problem(NamedTuple):
    """An economy, and the bundles that its bidders may not get."""

    bidders: Integers
    reserves: Prices
    forbidden_to: Integers  # a bidder for each row of `forbidden`
    forbidden: Bundles


class _Walk(NamedTuple):
    """Where the annealing stands."""

    items: Integers  # of each unit, ascending
    owners: Integers  # of each unit
    bundles: Allocation
    sums: Blocks
    units: Integers  # held by each bidder
    hashes: Integers  # of each bidder's bundle: a sum of one random key for each unit
    keys: Integers  # (bidders, items)
    barred: Integers  # open-addressing set of the hashes of forbidden bundles; 0 is a free slot
    watched: NDArray[np.bool_]  # bidders who have forbidden bundles


@inlined
def _slot(barred: Integers, key: int) -> int:
    slot = (key >> 20) & (barred.size - 1)
    while barred[slot] != 0 and barred[slot] != key:
        slot = (slot + 1) & (barred.size - 1)
    return slot


@inlined
def _is_barred(walk: _Walk, bidder: int, key: int) -> int:
    return 1 if walk.watched[bidder] and walk.barred[_slot(walk.barred, key)] != 0 else 0


@inlined
def _effect(
    wiring: Wiring, stack: Stack, problem: Problem, walk: _Walk, owner: int, item: int, step: int
) -> tuple[float, int]:
    """Return how welfare and the number of forbidden bundles change if `owner` gains `step`."""
    if owner == _SELLER:
        return step * problem.reserves[item], 0
    cursor, key = cursor_of(stack, owner, walk.bundles, walk.sums), walk.hashes[owner]
    breaches = _is_barred(walk, owner, key + step * walk.keys[owner, item])
    change = stack.scales[owner] * gain(wiring, cursor, item, cursor.bundle[item] + step)
    return change, breaches - _is_barred(walk, owner, key)


@hot
def _hand(wiring: Wiring, stack: Stack, walk: _Walk, unit: int, taker: int) -> None:
    """Give a unit to a new owner."""
    item = walk.items[unit]
    for owner, step in ((walk.owners[unit], -1), (taker, 1)):
        if owner != _SELLER:
            cursor = cursor_of(stack, owner, walk.bundles, walk.sums)
            move(wiring, cursor, item, cursor.bundle[item] + step)
            walk.units[owner] += step
            walk.hashes[owner] += step * walk.keys[owner, item]
    walk.owners[unit] = taker


@inlined
def _has_room(stack: Stack, walk: _Walk, owner: int, item: int) -> bool:
    return owner == _SELLER or walk.bundles[owner, item] < stack.ceilings[owner, item]


@inlined
def _is_full(stack: Stack, walk: _Walk, owner: int) -> bool:
    return owner != _SELLER and walk.units[owner] >= stack.max_units[owner]


@hot
def _measure(wiring: Wiring, stack: Stack, problem: Problem, walk: _Walk) -> tuple[float, int]:
    """Return the welfare and the number of forbidden bundles, computed afresh."""
    welfare, breaches = 0.0, 0
    for bidder in problem.bidders:
        cursor = cursor_of(stack, bidder, walk.bundles, walk.sums)
        welfare += stack.scales[bidder] * place(wiring, cursor, cursor.bundle)
        breaches += _is_barred(walk, bidder, walk.hashes[bidder])
    for unit in range(walk.owners.size):
        if walk.owners[unit] == _SELLER:
            welfare += problem.reserves[walk.items[unit]]
    return welfare, breaches


@hot
def _deal(
    wiring: Wiring, stack: Stack, problem: Problem, walk: _Walk, start: Allocation, seed: int
) -> None:
    """Hand out `start` if it is given, and the other units at random to a few bidders."""
    for unit in range(walk.owners.size):
        _hand(wiring, stack, walk, unit, _SELLER)
    count = problem.bidders.size
    first, few = below(seed, count), 1 + below(seed + 1, count)
    for unit in range(walk.owners.size):
        item = walk.items[unit]
        taker = problem.bidders[(first + below(seed + 2 + unit, few)) % count]
        for bidder in problem.bidders[: len(start)]:
            if walk.bundles[bidder, item] < start[bidder, item]:
                taker = bidder
        if _has_room(stack, walk, taker, item) and not _is_full(stack, walk, taker):
            _hand(wiring, stack, walk, unit, taker)


@hot
def _cool(
    wiring: Wiring,
    stack: Stack,
    problem: Problem,
    walk: _Walk,
    temperature: float,
    steps: int,
    seed: int,
    best: Integers,
    record: float,
) -> float:
    """Walk at one temperature. Keep the owners of a new record in `best`, and return the record."""
    welfare, breaches = _measure(wiring, stack, problem, walk)
    size, unsaved = walk.owners.size, False
    if breaches == 0 and welfare > record:
        record, unsaved = welfare, True
    for counter in range(seed, seed + 4 * steps, 4):
        unit = below(counter, size)
        item, giver = walk.items[unit], walk.owners[unit]
        other, kind = unit, below(counter + 1, 4)
        if kind < 2:  # any owner
            drawn = below(counter + 2, problem.bidders.size + 1)
            taker = problem.bidders[drawn] if drawn < problem.bidders.size else _SELLER
        else:  # one who owns something, and nearby: neighbouring items tend to be related
            near = (unit + size + below(counter + 2, 13) - 6) % size if size > 13 else -1
            other = near if near >= 0 and counter & 4 else below(counter + 2, size)
            taker = walk.owners[other]
        if taker == giver or not _has_room(stack, walk, taker, item):
            continue
        exchange = kind == 3 or _is_full(stack, walk, taker)
        back = walk.items[other]
        if exchange and (kind < 2 or back == item or not _has_room(stack, walk, giver, back)):
            continue

        change, barred = 0.0, 0
        for leg in range(1 + exchange):
            if leg:
                _hand(wiring, stack, walk, unit, taker)
            moved, step = (back, -1) if leg else (item, 1)
            lost, left = _effect(wiring, stack, problem, walk, giver, moved, -step)
            won, entered = _effect(wiring, stack, problem, walk, taker, moved, step)
            change, barred = change + lost + won, barred + left + entered
        if exchange:
            _hand(wiring, stack, walk, unit, giver)
        if barred > 0 or (
            barred == 0 and breaches == 0 and not _accept(change, temperature, counter)
        ):
            continue

        if unsaved and change < 0:  # a record is copied only when the walk leaves it
            for each in range(size):
                best[each] = walk.owners[each]
            unsaved = False
        _hand(wiring, stack, walk, unit, taker)
        if exchange:
            _hand(wiring, stack, walk, other, giver)
        welfare, breaches = welfare + change, breaches + barred
        if breaches == 0 and welfare > record:
            record, unsaved = welfare, True
    if unsaved:
        for each in range(size):
            best[each] = walk.owners[each]
    return record


@inlined
def _accept(change: float, temperature: float, counter: int) -> bool:
    if change < -12 * temperature:
        return False
    return change >= 0 or change > temperature * np.log(uniform(counter + 3))


@subroutine()
def _new_walk(wiring: Wiring, stack: Stack, problem: Problem, items: Integers) -> _Walk:
    bundles, sums = new_places(wiring, stack)
    bidders, columns = bundles.shape
    keys, hashes = np.zeros((bidders, columns), np.int64), np.zeros(bidders, np.int64)
    for bidder in range(bidders):
        hashes[bidder] = np.int64(scramble(-1 - bidder))
        for item in range(columns):
            keys[bidder, item] = np.int64(scramble(1 + bidder * columns + item))
    slots = 2
    while slots < 8 * len(problem.forbidden):
        slots *= 2
    barred, watched = np.zeros(slots, np.int64), np.zeros(bidders, np.bool_)
    for row, bidder in enumerate(problem.forbidden_to):
        key = hashes[bidder]
        for item in range(columns):
            key += problem.forbidden[row, item] * keys[bidder, item]
        barred[_slot(barred, key)], watched[bidder] = key, True
    owners, units = np.zeros(items.size, np.int64), np.zeros(bidders, np.int64)
    for unit in range(items.size):
        owners[unit] = _SELLER
    return _Walk(items, owners, bundles, sums, units, hashes, keys, barred, watched)


@kernel()
def anneal(
    wiring: Wiring,
    stack: Stack,
    problem: Problem,
    items: Integers,
    start: Allocation,
    steps: int,
    runs: int,
    seed: int,
) -> tuple[Allocation, bool]:
    """Return the best allocation of `runs` runs, and whether any avoided the forbidden bundles.

    `items` gives the item of each unit. The first run sets out from `start`, unless it has no rows.
    """
    walk = _new_walk(wiring, stack, problem, items)
    best, record, unit_value = np.zeros(items.size, np.int64), -np.inf, 0.0
    for run in range(runs):
        seed = branch(seed)
        _deal(wiring, stack, problem, walk, start[: 0 if run else len(start)], seed)
        for stage in range(_STAGES):
            if stage < 2:
                welfare = _measure(wiring, stack, problem, walk)[0]
                unit_value = max(unit_value, welfare / items.size)
            cooled = (_COLDEST / _HOTTEST) ** (stage / (_STAGES - 2))
            temperature = unit_value * _HOTTEST * cooled if stage < _STAGES - 1 else 0.0
            seed = branch(seed)
            record = _cool(
                wiring, stack, problem, walk, temperature, steps // _STAGES, seed, best, record
            )
    allocation = np.zeros(walk.bundles.shape, np.int64)
    for unit in range(items.size):
        if best[unit] != _SELLER:
            allocation[best[unit], items[unit]] += 1
    return allocation, record > -np.inf
