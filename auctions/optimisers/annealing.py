"""The allocation of highest predicted welfare, by short runs of simulated annealing.

Complements give welfare many local optima, which one long run does not escape. So each run frees
some units of the best allocation so far, deals them anew to a few bidders, and anneals them at a
temperature that suits their own worth. A step hands one unit over, or exchanges two.
"""

import math
from typing import NamedTuple

import numpy as np

from _bidlab.jit import hot, inlined, kernel
from auctions.networks.draws import below, branch, uniform
from auctions.networks.panel import Stack
from auctions.networks.wiring import Wiring
from auctions.optimisers.ownership import (
    SELLER,
    Integers,
    Ownership,
    effect,
    hand,
    has_room,
    is_full,
    measure,
    shift,
    unsold,
)
from auctions.vocabulary.arrays import Allocation, Bundles, Prices

# What a run frees: GROUPS stands for one run on each item group; POLISH deals nothing anew.
EVERYTHING, GROUPS, POLISH = range(3)
_HOTTEST, _COLDEST = 0.3, 5e-3  # temperatures, as shares of the worth of an average free unit


class Problem(NamedTuple):
    """An economy, and how to search it."""

    takers: Integers  # its bidders; one who is listed twice is tried twice as often
    items: Integers  # of each unit, ascending
    first_units: Integers  # of each item, and then their number
    reserves: Prices
    forbidden_to: Integers  # a bidder for each row of `forbidden`
    forbidden: Bundles
    start: Allocation
    runs: Integers  # the kind of each
    steps: int  # for each free unit in a run


class _Standing(NamedTuple):
    """The present allocation's figures, and the welfare of the best permitted one."""

    welfare: float
    breaches: int
    record: float


@inlined
def _trial(
    wiring: Wiring, stack: Stack, state: Ownership, giver: int, taker: int, item: int, back: int
) -> tuple[float, int]:
    """Return the effect of handing over a unit of `item`, and one of `back` unless that is -1."""
    change, breaches = 0.0, 0
    for side in range(2):
        owner, step = taker if side else giver, 2 * side - 1
        gained, breached = effect(wiring, stack, state, owner, item, step)
        change, breaches = change + gained, breaches + breached
        if back >= 0:
            shift(wiring, stack, state, owner, item, step)
            gained, breached = effect(wiring, stack, state, owner, back, -step)
            shift(wiring, stack, state, owner, item, -step)
            change, breaches = change + gained, breaches + breached
    return change, breaches


@hot
def _cool(
    wiring: Wiring,
    stack: Stack,
    state: Ownership,
    problem: Problem,
    free: Integers,
    best: Integers,
    standing: _Standing,
    unit_worth: float,
    heat: float,
    seed: int,
) -> _Standing:
    """Anneal the `free` units, and keep the owners of any new record in `best`."""
    welfare, breaches, record = standing
    takers, steps = problem.takers, problem.steps * free.size
    temperature, cooling = heat * unit_worth, (_COLDEST / heat) ** (1 / steps)
    unsaved = breaches == 0 and welfare > record
    record = welfare if unsaved else record
    for counter in range(seed, seed + 4 * steps, 4):
        temperature *= cooling
        unit, other, kind = free[below(counter, free.size)], -1, below(counter + 1, 4)
        if kind < 2:
            drawn = below(counter + 2, takers.size + 1)
            taker = takers[drawn] if drawn < takers.size else SELLER
        else:  # an owner is the likeliest to want more
            other = free[below(counter + 2, free.size)]
            taker = state.owners[other]
        item, giver, back = state.items[unit], state.owners[unit], -1
        if taker == giver or not has_room(stack, state, taker, item):
            continue
        if kind == 3 or is_full(stack, state, taker):
            back = state.items[other]
            if other < 0 or back == item or not has_room(stack, state, giver, back):
                continue

        change, breached = _trial(wiring, stack, state, giver, taker, item, back)
        if breached > 0 or (breached == 0 and not _accept(change, temperature, counter + 3)):
            continue
        if unsaved and change < 0:  # a record is copied only when the walk leaves it
            _copy(state.owners, best)
            unsaved = False
        hand(wiring, stack, state, unit, taker)
        if back >= 0:
            hand(wiring, stack, state, other, giver)
        welfare, breaches = welfare + change, breaches + breached
        if breaches == 0 and welfare > record:
            record, unsaved = welfare, True
    if unsaved:
        _copy(state.owners, best)
    return _Standing(welfare, breaches, record)


@inlined
def _accept(change: float, temperature: float, counter: int) -> bool:
    if change < -12 * temperature:
        return False
    return change >= 0 or change > temperature * math.log(uniform(counter))


@inlined
def _copy(source: Integers, target: Integers) -> None:
    for index in range(source.size):
        target[index] = source[index]


@hot
def _run(
    wiring: Wiring,
    stack: Stack,
    state: Ownership,
    problem: Problem,
    free: Integers,
    best: Integers,
    standing: _Standing,
    deal: bool,
    seed: int,
) -> _Standing:
    """Deal and anneal the `free` units, then return to the best allocation so far."""
    welfare, breaches, record = standing
    takers, worth, heat = problem.takers, welfare, _HOTTEST / 10
    if deal:
        before, bare = welfare, welfare
        few = 1 + below(seed, 1 + below(seed + 1, min(takers.size, 8)))
        for position in range(2 * free.size):  # first to the seller, then on to the bidders
            unit, taker = free[position % free.size], SELLER
            if position >= free.size:
                drawn = takers[below(seed - 1 - below(seed + 3 + position, few), takers.size)]
                fits = has_room(stack, state, drawn, state.items[unit])
                taker = drawn if fits and not is_full(stack, state, drawn) else SELLER
            change, breached = hand(wiring, stack, state, unit, taker)
            welfare, breaches = welfare + change, breaches + breached
            bare = welfare if position < free.size else bare
        worth = max(before - bare, abs(welfare - bare))
        heat = _HOTTEST * 0.1 ** uniform(seed + 2)  # a cool run keeps what the deal put together

    standing, seed = _Standing(welfare, breaches, record), branch(seed)
    welfare, breaches, record = _cool(
        wiring, stack, state, problem, free, best, standing, worth / free.size, heat, seed
    )
    if record == -np.inf:
        return _Standing(welfare, breaches, record)
    for unit in free:
        hand(wiring, stack, state, unit, best[unit])
    return _Standing(record, 0, record)


@inlined
def _list_units(wiring: Wiring, problem: Problem, item_set: int, free: Integers) -> int:
    """Write the units of a set of items, and return their number."""
    size = 0
    for item in wiring.set_item[wiring.set_start[item_set] : wiring.set_start[item_set + 1]]:
        for unit in range(problem.first_units[item], problem.first_units[item + 1]):
            free[size], size = unit, size + 1
    return size


@kernel()
def anneal(wiring: Wiring, stack: Stack, problem: Problem, seed: int) -> tuple[Allocation, bool]:
    """Return the best allocation found, and whether it avoids the forbidden bundles."""
    items = problem.items
    state = unsold(wiring, stack, items, problem.reserves, problem.forbidden_to, problem.forbidden)
    for item in range(problem.start.shape[1]):
        unit = problem.first_units[item]
        for bidder in range(len(problem.start)):
            for _ in range(problem.start[bidder, item]):
                hand(wiring, stack, state, unit, bidder)
                unit += 1
    best, free = np.zeros(items.size, np.int64), np.zeros(items.size, np.int64)
    for kind in problem.runs:
        welfare, breaches = measure(wiring, stack, state)
        standing = _Standing(welfare, breaches, -np.inf if breaches else welfare)
        _copy(state.owners, best)
        for item_set in range(1, wiring.set_start.size - 1) if kind == GROUPS else range(0, 1):
            units = free[: _list_units(wiring, problem, item_set, free)]
            deal, seed = kind != POLISH, branch(seed)
            standing = _run(wiring, stack, state, problem, units, best, standing, deal, seed)
    return state.bundles, measure(wiring, stack, state)[1] == 0
