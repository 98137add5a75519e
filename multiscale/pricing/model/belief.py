"""The posterior over smooth demand curves that may drift, and may depend on features."""

import math
from collections.abc import Callable

import numpy as np

from multiscale.checks import Floats
from multiscale.pricing.model import filters
from multiscale.pricing.model.curve import (
    CEILING,
    DRAWN,
    FLATTEST,
    LEVEL,
    MEAN,
    SIZE,
    SLOPE,
    tabulate,
)
from multiscale.pricing.model.filters import CATEGORY, FEATURE, PRICE, RESOLUTION, SALES, VISITORS
from multiscale.state import Stateful

# The kinds of market, each a row of filters: its prior weight, the logit of its ceiling, and the
# mean and deviation of its slope. Lognormal values have a slope of about 1.7 / sigma.
KINDS = np.array(
    [
        (0.60, 5.0, 1.5, 1.2),  # every visitor would buy at some price, and values vary widely
        (0.15, 5.0, 7.0, 4.0),  # or are much alike
        (0.05, 0.5, 3.5, 2.5),  # only 60% would, and so on down to 0.2%
        (0.05, -1.5, 3.5, 2.5),
        (0.05, -3.0, 3.5, 2.5),
        (0.05, -4.5, 3.5, 2.5),
        (0.05, -6.0, 3.5, 2.5),
    ]
)
UNPROVEN = 0.03  # in a fit, the odds of the first kind against each other
HEADROOM = 0.8  # the deviation of the ceiling's logit: half the way to the next kind
BENDING = np.array([0.3, 0.3, 0.15, 0.05])  # deviations that allow uniform or lognormal values
FEWEST = 0.15  # the least share that is expected to buy at the middle of the menu
STEEPNESS = 2.0  # a usual slope, which turns a move of the log price into one of the logit
EFFECT = 0.3  # on the log price, of one standard deviation of a number
SEGMENTS = 1.5, 0.5  # a category's effect on slope and ceiling; its prices may be anywhere

# Drift is the variance of the log price per visitor: none, four rates ten times apart, and a jump.
RATES = np.array([0, 7e-7, 7e-6, 7e-5, 7e-4, 0.5])
CALMING = RATES / (1 + 3 * RATES)  # the chance of slowing: after a move of 1, or 5 visitors' jump
CHANGES = 0.2  # to each faster rate, while the number of visitors grows by a factor of e
YOUTH = 300  # the visitors that a new market counts as having had
RESHAPING = 0.005  # the drift of slope and ceiling, as a share of that of the log price
# For speed, after a few sales a kind is dropped if its odds are hopeless, or its slope is alike.
FEW_SALES, HOPELESS, ALIKE = 30, 1e-4, 0.2
GROWTH = 1.2  # of the sales, between two such checks

DRAWS = 2000  # curves behind an interval


class Belief(Stateful):
    """A table of filters, and how well each has predicted.

    Parameters
    ----------
    middle, width
        The mean and deviation of the best log price, before any evidence.
    features
        The number of features.
    cost
        The unit cost under which that price is best.

    Attributes
    ----------
    visitors, sales
        What it has learned from.
    cheapest, highest
        The lowest price tried and the highest paid, in the logs among that.
    news
        The share of the latest outcomes' variance that was due to the unknown curve.
    """

    def __init__(self, middle: float, width: float, features: int = 0, cost: float = 0.0) -> None:
        self.pivot, self.width, self._age = middle, width, float(YOUTH)
        self.visitors, self.sales, self.news, self._pruned = 0.0, 0.0, 1.0, float(FEW_SALES)
        rows, ceilings, slopes, doubts = KINDS.T
        means, deviations = np.zeros((2, len(KINDS), SIZE))
        means[:, CEILING], means[:, SLOPE] = ceilings, slopes
        # At the best price, slope (1 - share buying) = price / margin. A flat curve may have none.
        shares = np.maximum(1 - 1 / (slopes * max(1 - cost / math.exp(middle), 1e-9)), FEWEST)
        means[:, LEVEL] = np.log(shares / (1 - shares))
        deviations[:, :CEILING], deviations[:, CEILING] = BENDING, HEADROOM
        deviations[:, SLOPE], deviations[:, LEVEL] = doubts, slopes * width
        self.means = means.repeat(RATES.size, axis=0)
        self.covs = (deviations[:, None] ** 2 * np.eye(SIZE)).repeat(RATES.size, axis=0)
        columns = 0.5 ** np.arange(1.0, RATES.size + 1)
        self.weights = np.outer(rows, columns / columns.sum()).ravel()
        self.roles, self.terms = np.arange(SIZE), np.full((SIZE, 3), -1.0)
        self.cheapest, self.highest = math.inf, 0.0
        self._moments = np.zeros((4, features))  # count, first value, sums of gaps and of squares
        self._precisions = np.zeros(features)  # of the prior on each number's weight

    @property
    def state(self) -> tuple[Floats, Floats, Floats, np.ndarray, Floats]:
        """The arrays that the kernels take."""
        return self.means, self.covs, self.weights, self.roles, self.terms

    def expect_records(self) -> None:
        """Weigh the kinds of market for a fit, where no first offers are at stake.

        They count alike, but for the first. Where few buy, its elasticity is constant, and a little
        noise sends its best price far beyond those tried. So it has to prove itself.
        """
        weights = self.weights.reshape(-1, RATES.size)
        weights /= weights.sum(axis=1, keepdims=True)
        weights[0] *= UNPROVEN
        weights /= weights.sum()

    def wait(self, visitors: float) -> None:
        """Let the market drift for as long as it takes these visitors to come."""
        filters.drift(*self.state[:4], RATES, CALMING, CHANGES / self._age, RESHAPING, visitors)
        self._age += visitors

    def learn(self, counts: Floats, visitors: float, sales: float, heard: float = 1.0) -> float:
        """Learn from rows of price, visitors, sales and features; return their log-likelihood."""
        if self._precisions.size:
            self._standardise(counts[:, SALES + 1 :])
        evidence, news = filters.learn(*self.state, counts, self.pivot, heard)
        self.news = news if visitors else self.news
        self.visitors += visitors
        self.sales += sales
        if self.weights.size > RATES.size and self.sales > GROWTH * self._pruned:
            self._prune()
        return evidence

    def learn_log(self, counts: Floats, heard: float = 1.0) -> float:
        """Like `learn`, for many counts of one period, whatever their order.

        Each filter is linear about what it has seen so far. So it sees a little of every price
        first, not all of the cheapest.
        """
        self.cheapest = counts[counts[:, VISITORS] > 0, PRICE].min(initial=self.cheapest)
        self.highest = counts[counts[:, SALES] > 0, PRICE].max(initial=self.highest)
        if len(counts) > 1:
            counts = pooled(counts)
            counts = counts[np.random.default_rng(0).permutation(len(counts))]
        visitors, sales = counts[:, VISITORS].sum(), counts[:, SALES].sum()
        # Each portion adds half of what is known, and at least one visitor at each price.
        evidence, done = 0.0, 0.0
        while done < visitors:
            step = max(self.visitors / 2, len(counts)) if len(counts) > 1 else visitors
            step = min(step, visitors - done)
            portion = counts.copy()
            portion[:, VISITORS : SALES + 1] *= step / visitors
            evidence += self.learn(portion, step, sales * step / visitors, heard)
            done = visitors if step == visitors - done else done + step
        return evidence

    def shares(self) -> Floats:
        """Return the share of the draws that comes from each filter."""
        return filters.sharpen(self.weights, RATES.size)

    def sample(self) -> Floats:
        """Return `DRAWS` pairs of drawn and mean terms. They depend on the posterior alone."""
        sample = np.empty((DRAWS, 2, self.roles.size))
        noise = np.random.default_rng(0).standard_normal((DRAWS // 2, self.roles.size))
        noise = np.stack([noise, -noise], axis=1).reshape(DRAWS, -1)
        ends = np.round(np.cumsum([0, *self.shares()]) * DRAWS).astype(int)
        for k in np.flatnonzero(np.diff(ends)):
            part, scales = slice(ends[k], ends[k + 1]), np.sqrt(np.diag(self.covs[k]))
            values, vectors = np.linalg.eigh(self.covs[k] / np.outer(scales, scales))
            sample[part] = self.means[k]
            sample[part, DRAWN] += noise[part] @ (vectors * abs(values) ** 0.5) @ vectors.T * scales
        return sample

    def draws(self, row: Floats, sample: Floats | None = None) -> Callable[[Floats], Floats]:
        """Return a function from prices to this buyer's chances of buying, a row for each draw."""
        x = np.empty(self.roles.size)
        filters.design(self.terms, row, x)
        curves = (self.sample() if sample is None else sample) @ (x * np.eye(SIZE)[:, self.roles]).T
        # A curve that is too flat turns about the log price at which it is best known.
        slopes, levels = (curves[:, DRAWN] - curves[:, MEAN]).T[[SLOPE, LEVEL]]
        flat = np.maximum(FLATTEST - curves[:, DRAWN, SLOPE], 0)
        curves[:, DRAWN, LEVEL] += flat * (slopes @ levels) / (slopes @ slopes)
        curves[:, DRAWN, SLOPE] += flat

        def demand(prices: Floats) -> Floats:
            table = np.empty((DRAWS, prices.size))
            tabulate(curves, np.log(prices) - self.pivot, table)
            return table

        return demand

    @property
    def moments(self) -> tuple[Floats, Floats]:
        """The mean and the variance of each feature so far."""
        count, first, gaps, squares = self._moments
        mean = gaps / np.maximum(count, 1)
        return first + mean, np.maximum(squares / np.maximum(count, 1) - mean**2, 0)

    def expect(self, counts: Floats) -> Floats:
        """Return the mean chance of a sale in each row of `counts`."""
        return filters.expect(*self.state, counts, self.pivot)

    def add_category(self, feature: int, category: int) -> None:
        """Give the buyers of a new category a level, a slope and a ceiling of their own."""
        self._precisions[feature] = np.inf
        deviations = STEEPNESS * self.width, *SEGMENTS
        for role, deviation in zip((LEVEL, SLOPE, CEILING), deviations, strict=True):
            self._extend(feature, category, 0.0, role, deviation)

    def _extend(
        self, feature: int, category: int, centre: float, role: int, deviation: float
    ) -> None:
        self.means = np.pad(self.means, ((0, 0), (0, 1)))
        self.covs = np.pad(self.covs, ((0, 0), (0, 1), (0, 1)))
        self.covs[:, -1, -1] = deviation**2
        self.roles = np.append(self.roles, role)
        self.terms = np.vstack([self.terms, [feature, category, centre]])

    def _standardise(self, rows: Floats) -> None:
        """Keep the prior on each number's weight in step with that number's spread so far.

        A number gets its terms when it first varies. Should its variance double, the prior narrows
        to match, which is the same as observing a weight of 0.
        """
        count, first, gaps, squares = self._moments
        if not count[0]:
            first[:] = rows[0]
        centred = rows - first
        count += len(rows)
        gaps += centred.sum(axis=0)
        squares += (centred**2).sum(axis=0)
        means, variances = self.moments
        precisions = variances / EFFECT**2
        for feature in np.flatnonzero(precisions > 2 * self._precisions).tolist():
            gain = precisions[feature] - self._precisions[feature]
            if not self._precisions[feature]:
                centre = means[feature]
                self._extend(feature, -1, centre, LEVEL, STEEPNESS / math.sqrt(gain))
                self._extend(feature, -1, centre, CEILING, 1 / math.sqrt(gain))
            else:
                own = (self.terms[:, FEATURE] == feature) & (self.terms[:, CATEGORY] < 0)
                for term, unit in zip(np.flatnonzero(own).tolist(), (STEEPNESS, 1), strict=True):
                    self._observe_zero(term, unit**2 / gain)
            self._precisions[feature] = precisions[feature]

    def _observe_zero(self, term: int, variance: float) -> None:
        column = self.covs[:, term].copy()
        gain = column / (column[:, term, None] + variance)
        self.means -= gain * self.means[:, term, None]
        self.covs -= gain[:, :, None] * column[:, None, :]

    def _prune(self) -> None:
        """Drop the kinds of market that are out of the race, and merge those that now agree."""
        self._pruned = self.sales
        weights = self.weights.reshape(-1, RATES.size)
        totals = weights.sum(axis=1)
        shapes = np.einsum("km,kmi->ki", weights, self.means.reshape(*weights.shape, -1))
        ceilings, slopes = (shapes / totals[:, None]).T[[CEILING, SLOPE]]
        kept = np.zeros(totals.size, bool)
        for k in np.argsort(-totals):
            alike = abs(ceilings - ceilings[k]) < HEADROOM / 2
            twins = np.flatnonzero(kept & alike & (abs(slopes / slopes[k] - 1) < ALIKE))
            if twins.size:
                weights[twins[0]] += weights[k]
            kept[k] = not twins.size and totals[k] > HOPELESS * totals.max()
        kept = kept.repeat(RATES.size)
        self.means, self.covs = self.means[kept], self.covs[kept]
        self.weights = weights.ravel()[kept] / weights.ravel()[kept].sum()


def pooled(counts: Floats) -> Floats:
    """Add up the rows with the same features and nearly the same price, in a fixed order."""
    counts = counts[counts[:, VISITORS] > 0]
    logs = np.log(counts[:, PRICE])
    keys = np.column_stack([np.round(logs / RESOLUTION), counts[:, SALES + 1 :]])
    if keys.shape[1] == 1:  # far faster than by rows
        groups = np.unique(keys[:, 0], return_inverse=True)[1]
    else:
        groups = np.unique(keys, axis=0, return_inverse=True)[1]
    result = np.empty((groups.max(initial=-1) + 1, counts.shape[1]))
    result[groups] = counts
    for column in VISITORS, SALES:
        result[:, column] = np.bincount(groups, counts[:, column])
    result[:, PRICE] = np.exp(np.bincount(groups, logs * counts[:, VISITORS]) / result[:, VISITORS])
    return result
