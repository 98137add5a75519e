"""The posterior over demand curves that fall in steps, as when buyers come in a few kinds.

Along the menu, the chance of a sale is a Markov chain that stays or drops. So one backward pass
gives the exact likelihood of the counts, and forward passes draw curves. A smooth curve cannot
express a cliff, or a few buyers who would pay a hundred times the usual price; a staircase can.
"""

import math

import numpy as np

from _bidlab.jit import kernel
from multiscale.checks import Floats
from multiscale.elementary import exp
from multiscale.pricing.menu import Menu
from multiscale.pricing.model.filters import PRICE, RESOLUTION, SALES, VISITORS
from multiscale.state import Stateful

# The heights of the steps: everybody, logits a quarter apart, and nobody.
HEIGHTS = 1 / (1 + np.exp(-np.array([14, *np.arange(5, -8.6, -0.25), -20])))
ENDS = 0.25  # the prior weight of everybody, and that of nobody
DROPS = 0.25  # steps per factor of e in the price
STRIDE = 3.0  # no offer is above this many times the highest price ever paid
PATHS = 32  # curves drawn at a time
LEAST_ODDS, MOST_ODDS = -12.0, 50.0  # log odds against smooth curves: either kind can come back
SCOUTS = 0.04  # after t visitors, the odds in the tail are at least SCOUTS / t^(1/3)
LIKELY = 0.1  # from this weight in the tail, curves are redrawn after every offer there
STALE = 1.05  # while the odds are low, curves are redrawn when the visitors grow by this factor

_UNIFORMS = 16  # for one curve
_PRIOR = np.array([ENDS, *np.full(HEIGHTS.size - 2, (1 - 2 * ENDS) / (HEIGHTS.size - 2)), ENDS])
_LOG_SALE, _LOG_REFUSAL = np.log(HEIGHTS), np.log1p(-HEIGHTS)
_BELOW = np.append(np.cumsum(_PRIOR[::-1])[-2::-1], 0.0)  # the prior weight under each height


class Staircase(Stateful):
    """Counts at each price of a menu, and the odds that they come from a staircase.

    Attributes
    ----------
    weight
        The posterior probability of a staircase, as against a smooth curve.
    tail_weight
        The same, judged only by the offers far above the smooth curves' best price. A smooth bulk
        with a few high values has a low `weight`, and a high `tail_weight`.
    picks
        The best price on each of some drawn curves, within the stride.
    highest
        The highest price ever paid.
    """

    def __init__(self, menu: Menu) -> None:
        logs = np.log(menu.prices)
        first = np.unique(np.floor((logs - logs[0]) / RESOLUTION), return_index=True)[1]
        self.rungs, self._margins = menu.prices[first], menu.margins[first]
        self._stays = np.exp(-DROPS * np.diff(logs[first], append=np.inf))
        self.counts = np.zeros((2, first.size))
        self.weight, self.picks, self.highest = 0.0, self.rungs[:1].copy(), 0.0
        self._odds, self._evidence = LEAST_ODDS / 2, 0.0
        self._visitors = self._due = 0.0
        self.tail_weight, self._tail_odds, self._mean = 0.0, -MOST_ODDS, np.zeros(first.size)

    def learn(self, counts: Floats, visitors: float, smooth: float) -> None:
        """Add counts to which the smooth curves gave the log-likelihood `smooth`."""
        highest = _add(self.rungs, self.counts, counts)
        self._odds -= smooth
        self._visitors += visitors
        if highest > self.highest:
            self.highest, self._due = highest, 0.0

    def judge_tail(self, counts: Floats, smooth: Floats) -> None:
        """Weigh the staircase against the smooth curves' chances of a sale, on counts to come."""
        for (price, visitors, sales), theirs in zip(counts.tolist(), smooth.tolist(), strict=True):
            ours = (self._mean.item(rung(self.rungs, price)) * PATHS + theirs) / (PATHS + 1)
            self._tail_odds += sales * math.log(ours / theirs)
            self._tail_odds += (visitors - sales) * math.log((1 - ours) / (1 - theirs))
            if sales or self.tail_weight > LIKELY:
                self._due = 0.0

    def review(self, rng: np.random.Generator) -> None:
        """Bring the weight and the picks up to date, if they may have changed much."""
        if self._visitors < self._due or not self.highest:
            return
        messages, evidence = _backward(self.counts, self._stays)
        odds = self._odds + evidence - self._evidence
        if odds < LEAST_ODDS:  # it predicts badly, perhaps because the market has moved
            self.counts *= math.exp((odds - LEAST_ODDS) / MOST_ODDS)
            messages, evidence = _backward(self.counts, self._stays)
        self._odds, self._evidence = min(max(odds, LEAST_ODDS), MOST_ODDS), evidence
        self.weight = 1 / (1 + math.exp(-self._odds))
        least = math.log(SCOUTS / (self._visitors + 1) ** (1 / 3))
        self._tail_odds = min(max(self._tail_odds, least), MOST_ODDS)
        self.tail_weight = 1 / (1 + math.exp(-self._tail_odds))
        self._due = self._visitors * (STALE if self._odds < LEAST_ODDS / 2 else 1)
        demand = _forward(messages, self._stays, rng.random((PATHS, _UNIFORMS)))
        self._mean = demand.sum(axis=0) / PATHS
        limit = np.searchsorted(self.rungs, (STRIDE * self.highest, self.highest), side="right")
        top = min(max(limit[0] - 1, limit[1]), self.rungs.size - 1)
        self.picks = self.rungs[np.minimum((demand * self._margins).argmax(axis=1), top)]

    def paths(self, draws: int) -> Floats:
        """Return the (draws, rungs) chances of a sale. They depend on the posterior alone."""
        uniforms = np.random.default_rng(0).random((draws, _UNIFORMS))
        return _forward(_backward(self.counts, self._stays)[0], self._stays, uniforms)

    def inherit(self, other: "Staircase") -> None:
        """Take over another menu's counts at the shared prices, and its odds if all are shared."""
        _, mine, theirs = np.intersect1d(self.rungs, other.rungs, return_indices=True)
        self.counts[:, mine] = other.counts[:, theirs]
        self.highest, self._visitors = other.highest, other._visitors
        if mine.size == self.rungs.size == other.rungs.size:
            self._odds, self._evidence = other._odds, other._evidence
        else:
            self._evidence = _backward(self.counts, self._stays)[1]


@kernel(allocates=False)
def rung(prices: Floats, price: float) -> int:
    """Return the index of the highest of the rising `prices` that is at most `price`, or 0."""
    low, high = 0, prices.size - 1
    while low < high:
        middle = (low + high + 1) // 2
        low, high = (middle, high) if prices[middle] <= price else (low, middle - 1)
    return low


@kernel(allocates=False)
def _add(rungs: Floats, totals: Floats, counts: Floats) -> float:
    highest = 0.0
    for cell in counts:
        j = rung(rungs, cell[PRICE])
        totals[0, j] += cell[SALES]
        totals[1, j] = max(totals[1, j] + cell[VISITORS] - cell[SALES], 0.0)
        highest = max(highest, cell[PRICE] * (cell[SALES] > 0))
    return highest


@kernel(fastmath={"contract"})
def _backward(counts: Floats, stays: Floats) -> tuple[Floats, float]:
    """Return the messages of a backward pass, and the log-likelihood of the counts.

    messages[0, j, h] is in proportion to the likelihood from rung j up, if its height is h.
    messages[1, j, h] is the chance that the next rung is as high.
    """
    size, heights = stays.size, HEIGHTS.size
    messages, fit = np.ones((2, size, heights)), np.empty(heights)
    evidence = 0.0
    for j in range(size - 1, -1, -1):
        here, lower = messages[0, j], 0.0
        for h in range(heights - 1 if j + 1 < size else -1, -1, -1):
            after = messages[0, j + 1, h]
            stay = stays[j] * after if _BELOW[h] else after
            here[h] = stay + ((1 - stays[j]) * lower / _BELOW[h] if _BELOW[h] else 0.0) + 1e-200
            messages[1, j, h] = stay / here[h]
            lower += _PRIOR[h] * after
        if counts[0, j] + counts[1, j] > 0:
            best = -np.inf
            for h in range(heights):
                fit[h] = counts[0, j] * _LOG_SALE[h] + counts[1, j] * _LOG_REFUSAL[h]
                best = max(best, fit[h])
            total = 0.0
            for h in range(heights):
                here[h] *= exp(fit[h] - best)
            for h in range(heights):
                total += here[h]
            for h in range(heights):
                here[h] /= total
            evidence += best + math.log(total)
    total = 0.0
    for h in range(heights):
        total += _PRIOR[h] * messages[0, 0, h]
    return messages, evidence + math.log(total)


@kernel(allocates=False)
def _drop(likelihood: Floats, first: int, uniform: float) -> int:
    total = 0.0
    for h in range(first, HEIGHTS.size):
        total += _PRIOR[h] * likelihood[h]
    total *= uniform
    for h in range(first, HEIGHTS.size):
        total -= _PRIOR[h] * likelihood[h]
        if total < 0:
            return h
    return HEIGHTS.size - 1


@kernel()
def _forward(messages: Floats, stays: Floats, uniforms: Floats) -> Floats:
    """Return a curve for each row of `uniforms`. A step takes two of them, which are reused."""
    demand = np.zeros((len(uniforms), stays.size))
    width = uniforms.shape[1]
    for path in range(len(uniforms)):
        h, used, survival = -1, 0, 0.0
        for j in range(stays.size):
            if survival <= uniforms[path, (used + 1) % width]:
                used, survival = used + 2, 1.0
                h = _drop(messages[0, j], h + 1, uniforms[path, used % width])
            if h == HEIGHTS.size - 1:
                break
            demand[path, j] = HEIGHTS[h]
            survival *= messages[1, j, h]
    return demand
