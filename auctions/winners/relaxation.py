"""The linear relaxation, in which a bid can win in part, and its narrowing to open decisions."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from _bidlab.jit import kernel
from auctions.vocabulary.arrays import Values
from auctions.winners.matrix import Mask, Matrix, Rows


class Relaxation(NamedTuple):
    """Maximise ``gained + gains @ shares`` over shares in [0, 1] that use up the supply exactly.

    There is a column for each bid that is still undecided, and then one for each row's slack,
    which is what stays unsold. The last five fields are a basis of the simplex method.
    """

    taken: Rows  # the bids that have been accepted, and have left the program
    gained: float  # by those
    bids: Rows  # of each column but the slacks
    starts: NDArray[np.uint32]  # of each column's entries
    rows: NDArray[np.uint32]  # of each entry
    units: Values  # of each entry
    supply: Values
    gains: Values
    allowed: Mask  # the other columns are held at 0
    basic: Rows  # a column for each row
    inverse: Values  # (rows, basic columns), of the basis
    prices: Values  # of each row
    profits: Values  # of each column: its gain less its cost at the prices
    shares: Values


@kernel()
def relax(matrix: Matrix, gains: Values) -> Relaxation:
    """Return the relaxation at zero prices, where every bid wins and the slacks make up for it."""
    n_bids, n_rows, n_entries = gains.size, matrix.supply.size, matrix.rows.size
    size = n_bids + n_rows
    starts, rows = np.empty(size + 1, np.uint32), np.empty(n_entries + n_rows, np.uint32)
    units, supply, scales = np.empty(rows.size), np.empty(n_rows), np.empty(n_rows)
    bids, basic = np.empty(n_bids, np.int64), np.empty(n_rows, np.int64)
    inverse, padded, allowed = np.zeros((n_rows, n_rows)), np.zeros(size), np.empty(size, np.bool_)
    profits, shares, starts[0] = np.zeros(size), np.zeros(size), 0
    for row in range(n_rows):
        # A power of two scales without rounding. A slack of 1 is more than the whole supply.
        scales[row] = 1.0
        while scales[row] * matrix.supply[row] >= 1:
            scales[row] /= 2
        supply[row], slack, entry = scales[row] * matrix.supply[row], n_bids + row, n_entries + row
        starts[slack + 1], rows[entry], units[entry] = entry + 1, row, 1.0
        basic[row], inverse[row, row], allowed[slack] = slack, 1.0, True
    for bid in range(n_bids):
        bids[bid], starts[bid + 1], allowed[bid] = bid, matrix.starts[bid + 1], gains[bid] > 0
        padded[bid] = profits[bid] = gains[bid]
    for entry in range(n_entries):
        rows[entry] = matrix.rows[entry]
        units[entry] = matrix.units[entry] * scales[rows[entry]]
    basis = basic, inverse, np.zeros(n_rows), profits, shares
    return Relaxation(bids[:0], 0.0, bids, starts, rows, units, supply, padded, allowed, *basis)


@kernel()
def narrow(old: Relaxation, accepted: Rows, refused: Rows, leeway: float) -> Relaxation:
    """Return a copy in which the bids of these columns are decided.

    A bid whose profit or loss is `leeway` or more is decided too. What no longer matters is left
    out, so that the program shrinks as a search goes deeper.
    """
    n_bids, n_rows = old.bids.size, old.supply.size
    allowed, left, gained = old.allowed.copy(), old.supply.copy(), old.gained
    chosen = np.zeros(n_bids, np.bool_)
    for column in accepted:
        chosen[column] = True
    for column in refused:
        allowed[column] = False
    taken, n_taken = np.empty(old.taken.size + n_bids, np.int64), old.taken.size
    for index in range(n_taken):
        taken[index] = old.taken[index]
    for column in range(n_bids):
        if chosen[column] or (allowed[column] and old.profits[column] >= leeway):
            taken[n_taken], allowed[column] = old.bids[column], False
            gained, n_taken = gained + old.gains[column], n_taken + 1
            for entry in range(old.starts[column], old.starts[column + 1]):
                left[old.rows[entry]] -= old.units[entry]
                if left[old.rows[entry]] < 0:
                    gained = -np.inf

    demand, is_basic = np.zeros(n_rows), np.zeros(n_bids + n_rows, np.bool_)
    for column in old.basic:
        is_basic[column] = True
    for column in range(n_bids):
        if allowed[column] and old.profits[column] > -leeway:
            for entry in range(old.starts[column], old.starts[column + 1]):
                if old.units[entry] > left[old.rows[entry]]:
                    allowed[column] = False
                    break
        else:
            allowed[column] = False
        if allowed[column]:
            for entry in range(old.starts[column], old.starts[column + 1]):
                demand[old.rows[entry]] += old.units[entry]

    # A row that cannot run short leaves with its slack, if that is basic: the inverse then only
    # loses a row and a column.
    new_column, new_row = np.empty(allowed.size, np.int64), np.empty(n_rows, np.int64)
    size = height = n_entries = 0
    for column in range(allowed.size):
        row, kept = column - n_bids, allowed[column] or is_basic[column]
        if row >= 0:
            kept = not (is_basic[column] and demand[row] <= left[row])
            new_row[row] = height if kept else -1
            height += kept
        new_column[column] = size if kept else -1
        size += kept
        n_entries += kept * np.int64(old.starts[column + 1] - old.starts[column])

    new = Relaxation(
        taken[:n_taken].copy(),
        gained,
        np.empty(size - height, np.int64),
        np.empty(size + 1, np.uint32),
        np.empty(n_entries, np.uint32),
        np.empty(n_entries),
        np.empty(height),
        np.empty(size),
        np.empty(size, np.bool_),
        np.empty(height, np.int64),
        np.empty((height, height)),
        np.empty(height),
        np.empty(size),
        np.empty(size),
    )
    new.starts[0] = n_entries = 0
    for column in range(allowed.size):
        to = new_column[column]
        if to >= 0:
            for entry in range(old.starts[column], old.starts[column + 1]):
                row = new_row[old.rows[entry]]
                if row >= 0:
                    new.rows[n_entries], new.units[n_entries] = row, old.units[entry]
                    n_entries += 1
            new.starts[to + 1], new.allowed[to] = n_entries, allowed[column]
            new.gains[to], new.profits[to] = old.gains[column], old.profits[column]
            new.shares[to] = old.shares[column]
            if column < n_bids:
                new.bids[to] = old.bids[column]
    places, height = np.empty(height, np.uint32), 0
    for place in range(n_rows):
        to = new_column[old.basic[place]]
        if to >= 0:
            new.basic[height], places[height] = to, place
            height += 1
    for row in range(n_rows):
        to = new_row[row]
        if to >= 0:
            new.supply[to], new.prices[to] = left[row], old.prices[row]
            for place in range(height):
                new.inverse[to, place] = old.inverse[row, places[place]]
    return new


@kernel()
def round_off(lp: Relaxation) -> tuple[Rows, float]:
    """Return bids that fit together, and their gain. Those with the larger shares go first."""
    left, gained, free = lp.supply.copy(), lp.gained, lp.allowed.copy()
    won, n_won = np.empty(lp.taken.size + lp.bids.size, np.int64), lp.taken.size
    for index in range(n_won):
        won[index] = lp.taken[index]
    for least in (0.99, 0.5, 0.01, -np.inf):
        for column in range(lp.bids.size):
            if free[column] and lp.shares[column] > least:
                free[column] = False
                for entry in range(lp.starts[column], lp.starts[column + 1]):
                    if lp.units[entry] > left[lp.rows[entry]]:
                        break
                else:
                    won[n_won], n_won, gained = (
                        lp.bids[column],
                        n_won + 1,
                        gained + lp.gains[column],
                    )
                    for entry in range(lp.starts[column], lp.starts[column + 1]):
                        left[lp.rows[entry]] -= lp.units[entry]
    return won[:n_won], gained


def row_prices(lp: Relaxation, matrix: Matrix) -> Values:
    """Return the price of a unit of each row of the `matrix` that `lp` relaxes. None is below 0."""
    return np.fmax(lp.prices * lp.supply / np.maximum(matrix.supply, 1), 0)
