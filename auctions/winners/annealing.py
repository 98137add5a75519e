"""Simulated annealing over allocations, which finds good ones long before any proof.

A move accepts a bid and evicts winners until it fits. By gains alone nearly every move is a heavy
loss, since the evicted leave units unsold. So a bid is scored by its gain less a part of its cost
at the relaxation's prices: unsold units then count for most of what others would pay for them.
"""

import numpy as np

from _bidlab.jit import kernel
from auctions.networks.draws import below, uniform
from auctions.vocabulary.arrays import Values
from auctions.winners.matrix import Matrix, Rows


@kernel()
def anneal(
    matrix: Matrix,
    gains: Values,
    scores: Values,
    bids: Rows,
    temperatures: Values,
    sweeps: int,
    counter: int,
) -> Rows:
    """Return the allocation of the highest gain among those visited, starting from an empty one.

    Each of the `bids` is proposed `sweeps` times at each temperature. `counter` seeds the draws.
    """
    starts, rows, units, supply = matrix
    # Row r is held by the bids holders[first[r]:last[r]], with so many units each.
    first = np.zeros(supply.size + 1, np.int64)
    for bid in bids:
        for entry in range(starts[bid], starts[bid + 1]):
            first[rows[entry] + 1] += 1
    for row in range(supply.size):
        first[row + 1] = first[row] + min(first[row + 1], supply[row])
    last, left = first.copy(), supply.copy()
    holders, held = np.empty(first[-1], np.int64), np.empty(first[-1], np.int64)
    wins, marks = np.zeros(gains.size, np.bool_), np.zeros(gains.size, np.int64)
    evicted, best, n_best = np.empty(bids.size, np.int64), np.empty(bids.size, np.int64), 0
    gained = record = 0.0
    allowances = np.empty(1024)  # drawn ahead, since a logarithm costs as much as a move

    for temperature in temperatures:
        for index in range(allowances.size):
            counter += 1
            allowances[index] = -temperature * np.log(uniform(counter))
        for _ in range(sweeps):
            for bid in bids:
                if wins[bid]:
                    continue
                counter += 1
                margin, n_evicted = scores[bid] + allowances[below(counter, allowances.size)], 0
                for entry in range(starts[bid], starts[bid + 1]):
                    row = rows[entry]
                    short, count = units[entry] - left[row], last[row] - first[row]
                    if short <= 0:
                        continue
                    for slot in range(first[row], last[row]):
                        short -= held[slot] * (marks[holders[slot]] == counter)
                    slot = first[row] + (below(counter + entry, count) if count > 1 else 0)
                    while short > 0:
                        other = holders[slot]
                        if marks[other] != counter:
                            marks[other], evicted[n_evicted] = counter, other
                            short, n_evicted = short - held[slot], n_evicted + 1
                            margin -= scores[other]
                        slot = slot + 1 if slot + 1 < last[row] else first[row]
                    if margin < 0:
                        break
                if margin < 0:
                    continue

                for index in range(n_evicted):
                    other = evicted[index]
                    wins[other], gained = False, gained - gains[other]
                    for entry in range(starts[other], starts[other + 1]):
                        row = rows[entry]
                        slot, last[row] = first[row], last[row] - 1
                        while holders[slot] != other:
                            slot += 1
                        holders[slot], held[slot] = holders[last[row]], held[last[row]]
                        left[row] += units[entry]
                wins[bid], gained = True, gained + gains[bid]
                for entry in range(starts[bid], starts[bid + 1]):
                    row = rows[entry]
                    holders[last[row]], held[last[row]] = bid, units[entry]
                    last[row], left[row] = last[row] + 1, left[row] - units[entry]
                if gained > record:
                    record, n_best = gained, 0
                    for other in bids:
                        best[n_best] = other
                        n_best += wins[other]
    return best[:n_best]
