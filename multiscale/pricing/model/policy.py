"""Thompson sampling: each offer is the best price on a curve drawn from the posterior."""

import math

import numpy as np

from _bidlab.jit import hot, inlined, kernel
from multiscale.checks import Floats, Indices
from multiscale.learners.sampling import draw
from multiscale.pricing.model.curve import CEILING, LEVEL, SIZE, SLOPE, chance, sigmoid
from multiscale.pricing.model.filters import design, sample
from multiscale.pricing.model.staircase import rung

SPREAD = 0.5  # of the drawn curves, as a share of the posterior's: a near miss teaches much
OPTIMISM = 0.3  # deviations taken off the slope: too steep a guess would confirm itself
NOISE = SIZE + 3  # normal numbers for one pick: the curve, its filter, the stock and the staircase
# A plan's numbers. An offer's margin is its price less COST, which includes the worth of a unit in
# stock. PACE is the most sales per visitor that the stock allows. No offer has a mean logit under
# BOLDEST. A share STEPS of the picks are the staircase's, and SCOUTS of those in the tail.
PIVOT, COST, PACE, BOLDEST, STEPS, SCOUTS = range(6)
TAIL = 2.0  # prices this many times the smooth curves' pick are in the tail


@inlined
def _uniform(normal: float) -> float:
    """Turn a standard normal number into a uniform one."""
    return math.erfc(normal / math.sqrt(2)) / 2


@hot
def _profit(curve: Floats, prices: Floats, j: int, plan: Floats) -> float:
    return (prices[j] - plan[COST]) * chance(curve, math.log(prices[j]) - plan[PIVOT])


@hot
def _demand(curve: Floats, prices: Floats, j: int, plan: Floats) -> float:
    return sigmoid(curve[CEILING]) * chance(curve, math.log(prices[j]) - plan[PIVOT])


@hot
def _best(curve: Floats, centre: Floats, prices: Floats, plan: Floats, coin: float) -> int:
    """Return the most profitable price, by bisection. Under a pace, mix the two that keep it."""
    limit = math.exp(plan[PIVOT] + (centre[LEVEL] - plan[BOLDEST]) / max(centre[SLOPE], 1e-3))
    low = min(rung(prices, plan[COST]) + (prices[0] <= plan[COST]), prices.size - 1)
    high = min(rung(prices, limit) + 1, prices.size - 1)
    while low < high:
        j = (low + high) // 2
        rising = _profit(curve, prices, j + 1, plan) > _profit(curve, prices, j, plan)
        low, high = (j + 1, high) if rising else (low, j)
    if plan[PACE] >= 1 or _demand(curve, prices, low, plan) <= plan[PACE]:
        return low
    high = prices.size - 1
    while high - low > 1:
        j = (low + high) // 2
        low, high = (j, high) if _demand(curve, prices, j, plan) > plan[PACE] else (low, j)
    fast, slow = _demand(curve, prices, low, plan), _demand(curve, prices, high, plan)
    return low if coin * (fast - slow) < plan[PACE] - slow else high


@kernel()
def pick(
    means: Floats,
    covs: Floats,
    weights: Floats,
    roles: Indices,
    terms: Floats,
    rows: Floats,
    noise: Floats,
    prices: Floats,
    plan: Floats,
    stair_picks: Floats,
) -> tuple[Indices, float, float]:
    """Return a price's index for each buyer in `rows`.

    Also return the mean chance of a sale at the smooth curves' picks, and where the tail begins.
    """
    x, normals, work = np.empty(roles.size), np.empty(SIZE), np.empty((SIZE + 2, SIZE))
    picks, demand, logs = np.empty(len(rows), np.int64), 0.0, 0.0
    for t in range(len(rows)):
        design(terms, rows[t], x)
        for i in range(SIZE):
            normals[i] = SPREAD * noise[t, i] - OPTIMISM * (i == SLOPE)
        sample(means, covs, weights, roles, x, _uniform(noise[t, SIZE]), normals, work)
        picks[t] = _best(work[SIZE], work[SIZE + 1], prices, plan, _uniform(noise[t, SIZE + 1]))
        demand += _demand(work[SIZE], prices, picks[t], plan)
        logs += math.log(prices[picks[t]])
    tail = TAIL * math.exp(logs / len(rows))
    for t in range(len(rows)):
        coin, other = _uniform(noise[t, SIZE + 1]), _uniform(noise[t, SIZE + 2])
        step = stair_picks[min(int(coin * stair_picks.size), stair_picks.size - 1)]
        if other < plan[STEPS] or (other < plan[SCOUTS] and step > tail):
            picks[t] = rung(prices, step)
    return picks, demand / len(rows), tail


@kernel()
def deal(
    picks: Indices, personal: bool, exploration: Floats, gamma: float, uniforms: Floats
) -> tuple[Indices, Floats]:
    """Return an offer for each uniform number, and its probability, given the picks.

    With probability `gamma` an offer is drawn from `exploration`. Otherwise it is the buyer's own
    pick if they are `personal`, and any of them if not.
    """
    arms, probabilities = np.empty(uniforms.size, np.int64), np.empty(uniforms.size)
    for t in range(uniforms.size):
        first, size = (t, 1) if personal else (0, picks.size)
        if uniforms[t] < gamma:
            arms[t] = draw(exploration, uniforms[t] / gamma)
        else:
            arms[t] = picks[first + min(int((uniforms[t] - gamma) / (1 - gamma) * size), size - 1)]
        same = 0
        for i in range(first, first + size):
            same += picks[i] == arms[t]
        probabilities[t] = (1 - gamma) * same / size + gamma * exploration[arms[t]]
    return arms, probabilities
