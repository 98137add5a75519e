"""A demand curve in seven numbers.

At the log price u, the chance of a sale is sigmoid(ceiling) sigmoid(z + bends(z)), where
z = level - slope u. The first factor is the share of visitors who would buy at some price. The
bends are four bounded polynomials that let the curve depart from the logistic. They are functions
of z, so they move with the curve when the market drifts, or from one buyer to the next.
"""

import math

from _bidlab.jit import hot, inlined, kernel
from multiscale.checks import Floats

BENDS, CEILING, SLOPE, LEVEL, SIZE = 0, 4, 5, 6, 7
DRAWN, MEAN = range(2)  # the rows of a curve that was drawn from a Gaussian
REACH = 3.0  # the bends level off beyond this z, where 5% or 95% buy
FLATTEST = 0.2  # the least slope: demand falls with the price


@inlined
def sigmoid(x: float) -> float:
    """Return the probability whose logit is `x`."""
    return 1 / (1 + math.exp(min(-x, 700.0)))


@inlined
def bends(z: float) -> tuple[float, float, float, float]:
    """Return Chebyshev's polynomials 1 to 4 of z squashed into (-1, 1)."""
    t = z / math.sqrt(z * z + REACH * REACH)
    square = 2 * t * t - 1
    return t, square, 2 * t * square - t, 2 * square * square - 1


@hot
def chance(curve: Floats, u: float) -> float:
    """Return the chance of a sale at the log price `u`, as a share of the ceiling.

    A drawn curve comes with the mean that it was drawn around. That places the bends, as it did
    when they were learned.
    """
    drawn, mean = curve[DRAWN], curve[MEAN]
    a, b, c, d = bends(mean[LEVEL] - mean[SLOPE] * u)
    bent = a * drawn[BENDS] + b * drawn[BENDS + 1] + c * drawn[BENDS + 2] + d * drawn[BENDS + 3]
    return sigmoid(drawn[LEVEL] - drawn[SLOPE] * u + bent)


@kernel(allocates=False)
def tabulate(curves: Floats, logs: Floats, demand: Floats) -> None:
    """Write each curve's chance of a sale at each log price to `demand`."""
    for i in range(len(curves)):
        ceiling = sigmoid(curves[i, DRAWN, CEILING])
        for j in range(logs.size):
            demand[i, j] = ceiling * chance(curves[i], logs[j])
