"""The dual simplex method on a dense tableau, for small programs that are solved many times.

A variable can only be barred, that is held at 0. That keeps the tableau dual feasible, so a few
pivots restore the optimum, and it drops the variable's column.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from _bidlab.jit import kernel

_ZERO = 1e-9


class Tableau(NamedTuple):
    """A basis of a maximisation over non-negative variables, which are known by number.

    The basic variables equal ``cells[:-1, 0] - cells[:-1, 1:] @ the others``, and the last row
    gives the objective in the same way.
    """

    cells: NDArray[np.float64]
    basic: NDArray[np.int64]  # of each row
    others: NDArray[np.int64]  # of each column after the first

    def reoptimised(self, barred: NDArray[np.bool_], cutoff: float) -> tuple["Tableau", int]:
        """Pivot until the optimum, or an objective below `cutoff`; also count the cells visited."""
        kept = ~barred[self.others]
        cells = self.cells.compress(np.append(True, kept), axis=1)
        child = Tableau(cells, self.basic.copy(), self.others[kept])
        return child, cells.size * (1 + _dual_simplex(*child, barred, cutoff))

    def solution(self, size: int) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """Return the value and the reduced cost of each of `size` variables."""
        values, costs = np.zeros((2, size))
        values[self.basic], costs[self.others] = self.cells[:-1, 0], self.cells[-1, 1:]
        return values, costs


@kernel(fastmath={"contract", "reassoc"})
def _dual_simplex(
    cells: NDArray[np.float64],
    basic: NDArray[np.int64],
    others: NDArray[np.int64],
    barred: NDArray[np.bool_],
    cutoff: float,
) -> int:
    """Pivot in place, by the steepest edge, and return the number of pivots."""
    height, width = cells.shape
    for pivots in range(20 * height):  # a bound, lest it cycle
        leaving, steepest = -1, 0.0
        for row in range(height - 1):
            breach = abs(cells[row, 0]) if barred[basic[row]] else -cells[row, 0]
            if breach > _ZERO:
                norm = 1.0
                for column in range(width):
                    norm += cells[row, column] ** 2
                if breach**2 > steepest * norm:
                    leaving, steepest = row, breach**2 / norm
        if leaving < 0 or cells[-1, 0] < cutoff:
            return pivots

        entering, least, sign = -1, np.inf, np.sign(cells[leaving, 0])
        for column in range(1, width):
            # The floor under the cost breaks ties in favour of the larger pivot.
            slope, cost = sign * cells[leaving, column], max(cells[-1, column], 1e-15)
            if slope > _ZERO and cost < least * slope and not barred[others[column - 1]]:
                entering, least = column, cost / slope
        if entering < 0:
            return pivots

        pivot_row, scale = cells[leaving], 1 / cells[leaving, entering]
        pivot_row[entering] = 1.0
        for column in range(width):
            pivot_row[column] *= scale
        for row in range(height):
            target, factor = cells[row], cells[row, entering]
            if row != leaving and abs(factor) > 1e-15:
                target[entering] = 0.0
                for column in range(width):
                    target[column] -= factor * pivot_row[column]
        basic[leaving], others[entering - 1] = others[entering - 1], basic[leaving]
    return 20 * height
