"""Kalman filters that follow a demand curve through counts of visitors and sales.

A filter is a Gaussian over *terms*. Term i adds x_i times its weight to the entry `roles[i]` of the
curve. The first seven terms are the curve itself, with x = 1, and the rest belong to features.

The filters form a table. A row has one kind of market, since a single Gaussian could not search for
the ceiling. A column has one rate of drift. Within a row they are mixed as in the interacting
multiple model method (Blom and Bar-Shalom 1988), so a market may pass from one rate to another.
"""

import math

import numpy as np

from _bidlab.jit import hot, inlined, kernel, subroutine
from multiscale.checks import Floats, Indices
from multiscale.pricing.model.curve import (
    BENDS,
    CEILING,
    FLATTEST,
    LEVEL,
    SIZE,
    SLOPE,
    bends,
    sigmoid,
)

PRICE, VISITORS, SALES = range(3)  # the columns of a table of counts; the features follow
FEATURE, CATEGORY, CENTRE = range(3)  # the columns of a table of terms; no category is -1
CERTAIN = 1e-9  # no outcome is less likely than this
RESOLUTION = 0.01  # counts at log prices closer than this may be pooled
PORTION = 0.5  # the most that one step adds to the precision of the logit, as a share of it
WILDEST = 4.0  # the most variance that the log price gains at once

vectorised = subroutine(_nrt=False, forceinline=True, fastmath={"contract", "reassoc"})


@inlined
def value(terms: Floats, i: int, row: Floats) -> float:
    """Return the x of a feature's term, for a buyer with these features."""
    feature, category = row[int(terms[i, FEATURE])], terms[i, CATEGORY]
    return feature - terms[i, CENTRE] if category < 0 else 1.0 * (feature == category)


@kernel(allocates=False)
def design(terms: Floats, row: Floats, x: Floats) -> None:
    """Write the x of every term, for a buyer with these features."""
    for i in range(x.size):
        x[i] = 1.0 if i < SIZE else value(terms, i, row)


@vectorised
def _add(target: Floats, factor: float, vector: Floats) -> None:
    for i in range(target.size):
        target[i] += factor * vector[i]


@vectorised
def _add_outer(matrix: Floats, factor: float, vector: Floats) -> None:
    for i in range(vector.size):
        scaled = factor * vector[i]
        for j in range(vector.size):
            matrix[i, j] += scaled * vector[j]


@vectorised
def dot(a: Floats, b: Floats) -> float:
    """Return the inner product."""
    total = 0.0
    for i in range(a.size):
        total += a[i] * b[i]
    return total


@inlined
def _averaged(mean: float, variance: float) -> tuple[float, float]:
    """Return the mean sigmoid of a Gaussian, and its mean slope, by the probit approximation."""
    shrink = 1 / math.sqrt(1 + math.pi / 8 * max(variance, 0.0))
    value = sigmoid(shrink * mean)
    return value, shrink * value * (1 - value)


@hot
def _predict(
    mean: Floats, cov: Floats, roles: Indices, x: Floats, u: float, work: Floats
) -> tuple[float, float]:
    """Return the mean and variance of the chance of a sale; put its covariances in work[0]."""
    gain, logit, ceiling, basis = work[0], work[1], work[2], work[3]
    basis[LEVEL], basis[SLOPE], basis[CEILING] = 1.0, -u, 0.0
    z = 0.0
    for i in range(x.size):
        z += x[i] * mean[i] * basis[roles[i]] if roles[i] >= SLOPE else 0.0
        gain[i] = logit[i] = ceiling[i] = 0.0
    basis[BENDS], basis[BENDS + 1], basis[BENDS + 2], basis[BENDS + 3] = bends(z)
    for i in range(x.size):
        if x[i] != 0 and roles[i] == CEILING:
            _add(ceiling, x[i], cov[i])
        elif x[i] != 0:
            _add(logit, x[i] * basis[roles[i]], cov[i])
    z = z_variance = top = top_variance = shared = 0.0
    for i in range(x.size):
        if roles[i] == CEILING:
            top += x[i] * mean[i]
            top_variance += x[i] * ceiling[i]
            shared += x[i] * logit[i]
        else:
            z += x[i] * basis[roles[i]] * mean[i]
            z_variance += x[i] * basis[roles[i]] * logit[i]
    share, by_z = _averaged(z, z_variance)
    most, by_top = _averaged(top, top_variance)
    by_z, by_top = by_z * most, by_top * share
    _add(gain, by_z, logit)
    _add(gain, by_top, ceiling)
    variance = by_z * (by_z * z_variance + 2 * by_top * shared) + by_top**2 * top_variance
    return share * most, max(variance, 0.0)


@hot
def _update(
    mean: Floats,
    cov: Floats,
    roles: Indices,
    x: Floats,
    u: float,
    visitors: float,
    sales: float,
    heard: float,
    work: Floats,
) -> tuple[float, float]:
    """Learn from counts at one price. Return their log-likelihood, and the first visitor's news.

    The step is the linear regression of the terms on the sales, which for one visitor matches the
    posterior's mean. Larger counts go in portions over which the curve is nearly linear. A sale
    without a visitor turns an earlier refusal into a sale. The news is the share of an outcome's
    variance that is due to the unknown curve.
    """
    evidence, news = 0.0, -1.0
    while visitors > 0 or sales > 0:
        q, variance = _predict(mean, cov, roles, x, u, work)
        q = min(max(heard * q, CERTAIN), 1 - CERTAIN)
        noise = q * (1 - q)
        doubt = min(heard**2 * variance / noise, 0.95)
        news = doubt if news < 0 else news
        if visitors == 0:
            _add(mean, heard * min(sales, 1.0) / noise, work[0])
            evidence += min(sales, 1.0) * math.log(q / (1 - q))
            sales = max(sales - 1, 0.0)
            continue
        rate = sales / visitors
        n = min(visitors, max(1.0, PORTION / (doubt * (1 + abs(rate - q) / noise))))
        surplus, spread = n * (rate - q), 1 + max(n - 1, 0.0) * doubt
        _add(mean, heard * surplus / (noise * spread), work[0])
        _add_outer(cov, -(heard**2) * n / (noise * spread), work[0])
        if rate > 0:
            evidence += n * rate * math.log(q)
        if rate < 1:
            evidence += n * (1 - rate) * math.log(1 - q)
        # The visitors share one unknown curve, so their outcomes are correlated.
        curvature = n * (rate * (1 - q) / q + (1 - rate) * q / (1 - q))
        evidence += doubt * (surplus**2 / noise - curvature) / (2 * spread)
        visitors -= n
        sales = rate * visitors
    if mean[SLOPE] < FLATTEST:
        _add(mean, (FLATTEST - mean[SLOPE]) / cov[SLOPE, SLOPE], cov[SLOPE])
    return evidence, news


@kernel()
def learn(
    means: Floats,
    covs: Floats,
    weights: Floats,
    roles: Indices,
    terms: Floats,
    counts: Floats,
    pivot: float,
    heard: float,
) -> tuple[float, float]:
    """Update the filters and their weights in place, if a share `heard` of sales gets reported.

    Return the log-likelihood of the counts, and the mean news in a visitor.
    """
    x, work = np.empty(roles.size), np.empty((4, roles.size))
    scores = np.zeros(weights.size)
    news = visitors = 0.0
    for cell in counts:
        design(terms, cell[SALES + 1 :], x)
        u, n = math.log(cell[PRICE]) - pivot, cell[VISITORS]
        visitors += n
        for k in range(weights.size):
            evidence, doubt = _update(means[k], covs[k], roles, x, u, n, cell[SALES], heard, work)
            scores[k] += evidence
            news += n * weights[k] * doubt
    best, total = -np.inf, 0.0
    for k in range(weights.size):
        scores[k] += math.log(weights[k])
        best = max(best, scores[k])
    for k in range(weights.size):
        weights[k] = math.exp(max(scores[k] - best, -300.0))
        total += weights[k]
    for k in range(weights.size):
        weights[k] /= total
    return best + math.log(total), news / max(visitors, CERTAIN)


@kernel()
def expect(
    means: Floats,
    covs: Floats,
    weights: Floats,
    roles: Indices,
    terms: Floats,
    counts: Floats,
    pivot: float,
) -> Floats:
    """Return the mean chance of a sale in each row of `counts`."""
    x, work = np.empty(roles.size), np.empty((4, roles.size))
    chances = np.empty(len(counts))
    for t, cell in enumerate(counts):
        design(terms, cell[SALES + 1 :], x)
        u, q = math.log(cell[PRICE]) - pivot, 0.0
        for k in range(weights.size):
            q += weights[k] * _predict(means[k], covs[k], roles, x, u, work)[0]
        chances[t] = min(max(q, CERTAIN), 1 - CERTAIN)
    return chances


@kernel()
def drift(
    means: Floats,
    covs: Floats,
    weights: Floats,
    roles: Indices,
    rates: Floats,
    calming: Floats,
    hazard: float,
    reshaping: float,
    visitors: float,
) -> None:
    """Let time pass, in place.

    `rates` are variances of the log price per visitor. The market changes to each faster rate with
    the chance `hazard` per visitor, and to the next slower one with the chances `calming`.
    """
    size, modes = roles.size, rates.size
    old_means, old_covs, old_weights = means.copy(), covs.copy(), weights.copy()
    gap, flows = np.empty(size), np.empty(modes)
    faster = (1 - math.exp(-hazard * modes * visitors)) / modes
    for k in range(weights.size):
        mode, mean, cov = k % modes, means[k], covs[k]
        row, weight = k - mode, 0.0
        for source in range(modes):
            calm = 1 - faster * (modes - 1 - source)
            slower = calm * (1 - math.exp(-calming[source] * visitors))
            flow = faster if source < mode else calm - slower if source == mode else slower
            flows[source] = flow * old_weights[row + source] if source <= mode + 1 else 0.0
            weight += flows[source]
        if weight > 0:
            weights[k] = weight
            for i in range(size):
                mean[i] = 0.0
                for j in range(size):
                    cov[i, j] = 0.0
            for source in range(modes):
                _add(mean, flows[source] / weight, old_means[row + source])
            for source in range(min(modes, mode + 2)):
                for i in range(size):
                    gap[i] = old_means[row + source, i] - mean[i]
                    _add(cov[i], flows[source] / weight, old_covs[row + source, i])
                _add_outer(cov, flows[source] / weight, gap)
        else:
            weights[k] = 1e-300

        moved = min(rates[mode] * visitors, WILDEST)
        cov[LEVEL, LEVEL] += moved * mean[SLOPE] ** 2
        # The shape changes too, but never becomes much less certain than it was at the start.
        cov[CEILING, CEILING] += reshaping * moved * (cov[CEILING, CEILING] < 1)
        if cov[SLOPE, SLOPE] < mean[SLOPE] ** 2 / 4:
            for i in range(size):  # a steeper or flatter curve about the same middle
                gap[i] = mean[i] * (roles[i] >= SLOPE)
            _add_outer(cov, reshaping * moved, gap)


@kernel()
def sharpen(weights: Floats, modes: int) -> Floats:
    """Return each row's weight, shared out by the squares: unproven drift would blur the draws."""
    shares = np.empty(weights.size)
    for row in range(0, weights.size, modes):
        total = squares = 0.0
        for k in range(row, row + modes):
            total += weights[k]
        for k in range(row, row + modes):
            shares[k] = (weights[k] / total) ** 2
            squares += shares[k]
        for k in range(row, row + modes):
            shares[k] *= total / squares
    return shares
