"""Thompson sampling: each offer is the best price on a curve drawn from the posterior.

Drawing is the costly part, so a few *guesses* are drawn at a time and shared among many buyers. A
guess has three rows: the terms drawn, the mean of the filter that they came from, and two coins.
"""

import math

import numpy as np

from _bidlab.jit import hot, inlined, kernel
from multiscale.checks import Floats, Indices
from multiscale.learners.sampling import draw
from multiscale.pricing.model.curve import CEILING, DRAWN, LEVEL, MEAN, SIZE, SLOPE, chance, sigmoid
from multiscale.pricing.model.filters import dot, value
from multiscale.pricing.model.staircase import rung

SPREAD = 0.5  # of the guesses, as a share of the posterior's: a near miss teaches much
OPTIMISM = 0.4  # deviations taken off the slope: too steep a guess would confirm itself
TAIL = 2.0  # prices this many times the smooth curves' pick are in the tail

COINS = MEAN + 1
# The entries of a plan. A margin is a price less COST, which includes the worth of a unit in stock.
# PACE is the most sales per visitor that the stock allows. No pick has a mean logit under BOLDEST.
# The staircase makes a share STEPS of the picks, and SCOUTS of them if it would pick in the tail.
# A share GAMMA of the offers explores.
PIVOT, COST, PACE, BOLDEST, STEPS, SCOUTS, GAMMA = range(7)


@inlined
def _uniform(normal: float) -> float:
    return math.erfc(normal / math.sqrt(2)) / 2


@kernel()
def guess(means: Floats, covs: Floats, shares: Floats, noise: Floats) -> Floats:
    """Return a guess for each row of `noise`, which has three more normal numbers than terms."""
    size = means.shape[1]
    guesses, root = np.zeros((len(noise), 3, size)), np.empty((size, size))
    k, passed = -1, 0.0
    for t in range(len(noise)):
        # The choices are evenly spaced, so each filter is factored once.
        place, before = (t + _uniform(noise[t, size])) / len(noise), k
        while passed <= place and k + 1 < shares.size:
            k += 1
            passed += shares[k]
        for i in range(size):
            for j in range(i + 1 if k != before else 0):  # Cholesky's method
                rest = covs[k, i, j] - dot(root[i, :j], root[j, :j])
                least = 1e-12 * covs[k, i, i]
                root[i, j] = math.sqrt(max(rest, least)) if i == j else rest / root[j, j]
            step = SPREAD * dot(root[i, : i + 1], noise[t, : i + 1])
            step -= OPTIMISM * root[i, SLOPE] if i >= SLOPE else 0.0
            guesses[t, DRAWN, i], guesses[t, MEAN, i] = means[k, i] + step, means[k, i]
        for coin in range(2):
            guesses[t, COINS, coin] = _uniform(noise[t, size + 1 + coin])
    return guesses


@hot
def _demand(curve: Floats, price: float, plan: Floats) -> float:
    """Return the chance of a sale, as a share of the ceiling."""
    return chance(curve, math.log(price) - plan[PIVOT])


@hot
def _best(
    guessed: Floats,
    roles: Indices,
    terms: Floats,
    row: Floats,
    prices: Floats,
    plan: Floats,
    curves: Floats,
) -> int:
    """Return the most profitable price, by bisection. Under a pace, mix the two that keep it."""
    curve, centre = curves[DRAWN], curves[MEAN]
    for i in range(SIZE):
        curve[i], centre[i] = guessed[DRAWN, i], guessed[MEAN, i]
    for i in range(SIZE, guessed.shape[1]):
        x = value(terms, i, row)
        curve[roles[i]] += x * guessed[DRAWN, i]
        centre[roles[i]] += x * guessed[MEAN, i]
    limit = plan[PIVOT] + (centre[LEVEL] - plan[BOLDEST]) / max(centre[SLOPE], 1e-3)
    low = min(rung(prices, plan[COST]) + (prices[0] <= plan[COST]), prices.size - 1)
    high = min(rung(prices, math.exp(min(limit, 700.0))) + 1, prices.size - 1)
    while low < high:
        j = (low + high) // 2
        here = (prices[j] - plan[COST]) * _demand(curves, prices[j], plan)
        above = (prices[j + 1] - plan[COST]) * _demand(curves, prices[j + 1], plan)
        low, high = (j + 1, high) if above > here else (low, j)
    pace = plan[PACE] / sigmoid(curve[CEILING])
    if pace >= 1 or _demand(curves, prices[low], plan) <= pace:
        return low
    high = prices.size - 1
    while high - low > 1:
        j = (low + high) // 2
        low, high = (j, high) if _demand(curves, prices[j], plan) > pace else (low, j)
    fast, slow = _demand(curves, prices[low], plan), _demand(curves, prices[high], plan)
    return low if guessed[COINS, 0] * (fast - slow) < pace - slow else high


@hot
def _or_step(
    arm: int, coins: Floats, prices: Floats, plan: Floats, steps: Floats, tail: float
) -> int:
    """Return `arm`, or one of the staircase's picks, `steps`, if the coins and prices allow."""
    step = steps[min(int(coins[0] * steps.size), steps.size - 1)]
    taken = coins[1] < plan[STEPS] or (coins[1] < plan[SCOUTS] and step > tail)
    return rung(prices, step) if taken and prices[rung(prices, step)] == step else arm


@kernel()
def survey(
    guesses: Floats, roles: Indices, terms: Floats, prices: Floats, plan: Floats, rows: Floats
) -> float:
    """Return the mean chance that these buyers take the prices picked for them."""
    curves, demand = np.empty((2, SIZE)), 0.0
    for t in range(len(rows)):
        arm = _best(guesses[t % len(guesses)], roles, terms, rows[t], prices, plan, curves)
        demand += sigmoid(curves[DRAWN, CEILING]) * _demand(curves, prices[arm], plan)
    return demand / len(rows)


@kernel()
def deal(
    guesses: Floats,
    roles: Indices,
    terms: Floats,
    prices: Floats,
    plan: Floats,
    steps: Floats,
    exploration: Floats,
    uniforms: Floats,
) -> tuple[Indices, Floats, float]:
    """Make an offer from each uniform number, to buyers without features.

    Return the offers, the distribution that they are drawn from, and where the tail begins.
    """
    size, gamma = len(guesses), plan[GAMMA]
    curves, picks, logs = np.empty((2, SIZE)), np.empty(size, np.int64), 0.0
    for t in range(size):
        picks[t] = _best(guesses[t], roles, terms, plan[:0], prices, plan, curves)
        logs += math.log(prices[picks[t]])
    tail = TAIL * math.exp(logs / size)
    arms, probabilities = np.empty(uniforms.size, np.int64), np.empty(prices.size)
    for j in range(prices.size):
        probabilities[j] = gamma * exploration[j]
    for t in range(size):
        picks[t] = _or_step(picks[t], guesses[t, COINS], prices, plan, steps, tail)
        probabilities[picks[t]] += (1 - gamma) / size
    for t in range(uniforms.size):
        place = (uniforms[t] - gamma) / (1 - gamma) * size
        explores = uniforms[t] < gamma
        arms[t] = draw(exploration, uniforms[t] / gamma) if explores else picks[int(place) % size]
    return arms, probabilities, tail


@kernel()
def offer(
    guesses: Floats,
    roles: Indices,
    terms: Floats,
    prices: Floats,
    plan: Floats,
    steps: Floats,
    exploration: Floats,
    row: Floats,
    uniform: float,
) -> tuple[int, float]:
    """Return an offer for one buyer, and its probability given the guess that fell to her."""
    gamma, place = plan[GAMMA], uniform * len(guesses)
    guessed, left = guesses[int(place) % len(guesses)], place % 1
    best = _best(guessed, roles, terms, row, prices, plan, np.empty((2, SIZE)))
    best = _or_step(best, guessed[COINS], prices, plan, steps, TAIL * prices[best])
    arm = draw(exploration, left / gamma) if left < gamma else best
    return arm, (1 - gamma) * (arm == best) + gamma * exploration[arm]


@kernel()
def offer_each(
    guesses: Floats,
    roles: Indices,
    terms: Floats,
    prices: Floats,
    plan: Floats,
    steps: Floats,
    exploration: Floats,
    rows: Floats,
    uniforms: Floats,
    arms: Indices,
    probabilities: Floats,
) -> None:
    """Write each buyer's `offer` to `arms`, and its probability to `probabilities`."""
    for t in range(arms.size):
        arms[t], probabilities[t] = offer(
            guesses, roles, terms, prices, plan, steps, exploration, rows[t], uniforms[t]
        )
