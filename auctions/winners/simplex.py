"""The dual simplex method, for small programs that change a little between many solves.

It keeps the basis' inverse as a dense matrix, chooses rows by the steepest edge, and takes long
steps that flip shares between 0 and 1. The bound that it returns is worked out afresh from the
prices, and holds for any prices. So its rounding errors can cost time, but never the optimum.
"""

import numpy as np

from _bidlab.jit import hot, inlined, kernel, subroutine
from auctions.vocabulary.arrays import Values
from auctions.winners.matrix import Mask, Rows
from auctions.winners.relaxation import Relaxation

_ZERO = 1e-9  # a smaller breach of a bound is none, and a smaller pivot is refused
_DUST = 1e-13  # a smaller entry of the inverse is what rounding has left of a zero
_ROUNDING = 1e-15  # of a gain: a smaller profit is none
_vectorised = subroutine(fastmath={"contract", "reassoc"}, _nrt=False, forceinline=False)


@kernel()
def optimise(lp: Relaxation, cutoff: float, budget: int) -> tuple[float, int]:
    """Pivot in place until the optimum, an objective below `cutoff`, or the end of the `budget`.

    Returns a bound on the objective, and the work done, in entries visited.
    """
    size, height = lp.gains.size, lp.supply.size
    norms, edge, change = np.zeros(height), np.empty(height), np.empty(height)
    demand, movable = lp.supply.copy(), lp.allowed.copy()
    slopes, ratios, blocking = np.empty(size), np.empty(size), np.empty(size, np.int64)
    objective, noise = _start(lp, movable, demand, change, norms)
    work = 2 * lp.rows.size + height * height
    while work < budget and objective > cutoff:
        place, breach = _leaving(lp, norms)
        if place < 0:
            break
        leaving, sign = lp.basic[place], 1.0 if breach > 0 else -1.0
        for row in range(height):
            entry = lp.inverse[row, place]
            edge[row] = entry if abs(entry) > _DUST else 0.0
            work += height // 4 if edge[row] else 1

        # Along the edge, each column's profit changes at its slope. Those that reach 0 block.
        n_blocking = 0
        for column in range(size):
            slopes[column] = slope = sign * _cost(lp, column, edge) if movable[column] else 0.0
            side = 1 - 2 * lp.shares[column]
            blocking[n_blocking] = column
            ratios[column] = max(-side * lp.profits[column], noise) / abs(slope)
            n_blocking += side * slope > _ZERO
        work += lp.starts[size] + 4 * size
        n_flips = _long_step(blocking[:n_blocking], ratios, slopes, abs(breach))
        if n_flips == n_blocking:  # only rounding can cause this: selling nothing is feasible
            break

        entering = blocking[n_flips]
        for column in blocking[:n_flips]:
            flip = 1 - 2 * lp.shares[column]
            lp.shares[column] += flip
            objective += flip * lp.profits[column]
            _add(lp, column, flip, demand)
        if n_flips:
            _solve(lp.inverse, demand, change)
            _move(lp, change, 1.0)
        _add(lp, entering, 1.0, demand)
        _solve(lp.inverse, demand, change)
        target = 1.0 if breach > 0 and lp.allowed[leaving] else 0.0
        amount = (lp.shares[leaving] - target) / change[place]
        _move(lp, change, amount)
        lp.shares[entering] += amount
        objective += amount * lp.profits[entering]

        step = -lp.profits[entering] / slopes[entering]
        for column in range(size):
            lp.profits[column] += step * slopes[column]
        for row in range(height):
            lp.prices[row] -= step * sign * edge[row]
        lp.profits[entering], lp.profits[leaving], lp.shares[leaving] = 0.0, step * sign, target
        lp.basic[place], movable[entering], movable[leaving] = entering, False, lp.allowed[leaving]
        _pivot(lp.inverse, norms, edge, change, place)
    _refine(lp, change)
    return _bound(lp), work


def with_gains(lp: Relaxation, gains: Values) -> Relaxation:
    """Return a copy that has the same basis and other gains. Bids that gain nothing are barred."""
    new = Relaxation._make([*lp[:7], *(each.copy() for each in lp[7:])])
    new.gains[: gains.size], new.allowed[: gains.size] = gains, gains > 0
    _reprice(new)
    return new


@kernel()
def _reprice(lp: Relaxation) -> None:
    _refine(lp, np.empty(lp.supply.size))
    _bound(lp)


@hot
def _start(
    lp: Relaxation, movable: Mask, left: Values, change: Values, norms: Values
) -> tuple[float, float]:
    """Give the profitable columns all, and the basic ones what is `left`, which ends as zeros.

    Returns the objective, and the size of a profit that is only noise.
    """
    for column in lp.basic:
        movable[column] = False
    objective, noise = lp.gained, 0.0
    for column in range(lp.gains.size):
        profit = lp.profits[column]
        wins = movable[column] and (profit > 0 or (profit == 0 and lp.shares[column] == 1))
        lp.shares[column], noise = wins, max(noise, _ROUNDING * lp.gains[column])
        if wins:
            objective += lp.gains[column]
            _add(lp, column, -1.0, left)
    _solve(lp.inverse, left, change)
    _move(lp, change, -1.0)
    for place in range(norms.size):
        objective += lp.gains[lp.basic[place]] * change[place]
    for row in range(norms.size):
        for place in range(norms.size):
            norms[place] += lp.inverse[row, place] ** 2
    return objective, noise


@hot
def _leaving(lp: Relaxation, norms: Values) -> tuple[int, float]:
    """Return the place in the basis whose share is furthest out of bounds, and by how much."""
    leaving, worst, steepest = -1, 0.0, 0.0
    for place in range(norms.size):
        share = lp.shares[lp.basic[place]]
        breach = min(share, 0.0) + max(share - lp.allowed[lp.basic[place]], 0.0)
        if abs(breach) > _ZERO and breach * breach > steepest * norms[place]:
            leaving, worst, steepest = place, breach, breach * breach / max(norms[place], _DUST)
    return leaving, worst


@hot
def _long_step(columns: Rows, ratios: Values, slopes: Values, breach: float) -> int:
    """Put first the columns of least ratio that cannot mend the breach together, and count them.

    The next column is the one that can. This is quickselect, by weight. In a tie the later columns
    go first, which leaves the supply to the earlier bids.
    """
    low, high = 0, columns.size
    while low < high:
        # Most steps are short, so the first round looks for the least ratio.
        middle = (low + high) // 2
        for index in range(high if high - low == columns.size else 0):
            if ratios[columns[index]] <= ratios[columns[middle]]:
                middle = index
        pivot, split, weight = columns[middle], low, 0.0
        columns[middle] = columns[high - 1]
        for index in range(low, high - 1):
            column = columns[index]
            if (ratios[column], pivot) < (ratios[pivot], column):
                columns[index], columns[split] = columns[split], column
                split, weight = split + 1, weight + abs(slopes[column])
        columns[high - 1], columns[split] = columns[split], pivot
        if weight >= breach - _ZERO and split > low:
            high = split
        elif weight + abs(slopes[pivot]) >= breach - _ZERO:
            return split
        else:
            low, breach = split + 1, breach - weight - abs(slopes[pivot])
    return low


@_vectorised
def _pivot(inverse: Values, norms: Values, edge: Values, change: Values, place: int) -> None:
    """Update the inverse and its columns' squared norms. `change` is spent."""
    pivot, norm = change[place], 0.0
    change[place] -= 1
    for row in range(edge.size):
        if edge[row] != 0:
            factor = edge[row] / pivot
            norm += factor * factor
            for other in range(edge.size):
                old = inverse[row, other]
                inverse[row, other] = new = old - factor * change[other]
                norms[other] += new * new - old * old
    norms[place] = norm


@_vectorised
def _solve(inverse: Values, demand: Values, change: Values) -> None:
    """Find the `change` of the basic shares that uses `demand`, and reset that to zeros."""
    for place in range(change.size):
        change[place] = 0.0
    for row in range(demand.size):
        units, demand[row] = demand[row], 0.0
        if units != 0:
            for place in range(change.size):
                change[place] += units * inverse[row, place]


@hot
def _refine(lp: Relaxation, errors: Values) -> None:
    """Correct the prices so that the basic columns break even."""
    for place in range(errors.size):
        errors[place] = lp.gains[lp.basic[place]] - _cost(lp, lp.basic[place], lp.prices)
    for row in range(errors.size):
        correction = 0.0
        for place in range(errors.size):
            correction += lp.inverse[row, place] * errors[place]
        lp.prices[row] += correction


@hot
def _bound(lp: Relaxation) -> float:
    """Work out the profits, and return the worth of the supply plus all that are positive."""
    total, lost = lp.gained, 0.0
    for column in range(lp.gains.size):
        profit = lp.gains[column] - _cost(lp, column, lp.prices)
        lp.profits[column] = profit = 0.0 if abs(profit) <= _ROUNDING * lp.gains[column] else profit
        term, row = lp.allowed[column] * max(profit, 0.0) - lost, column - lp.bids.size
        if row >= 0:
            term += lp.prices[row] * lp.supply[row]
        total, lost = total + term, (total + term - total) - term  # Kahan's summation
    return total


@inlined
def _cost(lp: Relaxation, column: int, prices: Values) -> float:
    cost = 0.0
    for entry in range(lp.starts[column], lp.starts[column + 1]):
        cost += lp.units[entry] * prices[lp.rows[entry]]
    return cost


@inlined
def _add(lp: Relaxation, column: int, share: float, demand: Values) -> None:
    for entry in range(lp.starts[column], lp.starts[column + 1]):
        demand[lp.rows[entry]] += share * lp.units[entry]


@inlined
def _move(lp: Relaxation, change: Values, amount: float) -> None:
    for place in range(change.size):
        lp.shares[lp.basic[place]] -= amount * change[place]
