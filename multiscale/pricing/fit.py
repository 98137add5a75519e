"""A demand curve from a shop's records: a log of offers, or totals for each day."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from multiscale.checks import Floats, number
from multiscale.pricing.controls import Stock
from multiscale.pricing.counts import MAX_COUNT, check_counts
from multiscale.pricing.estimate import Effect, Estimate, effects, typical
from multiscale.pricing.features import Features
from multiscale.pricing.menu import MAX_PRICE, MIN_PRICE, Menu
from multiscale.pricing.model.belief import Belief
from multiscale.pricing.model.filters import PRICE, SALES, VISITORS

BEYOND = 1.5  # the best price is sought up to this factor outside the prices tried
STRIDE = 1.2  # the next price is at most this factor above the highest paid
UNSEEN = 0.01  # where visitors were not counted, this share of them is taken to have bought
SPAN = 5000  # the records' time span, in the visitors by which the model measures drift
PERIODS = 500  # the most that the span is cut into
VAGUEST = 0.5  # the standard error of the elasticity beyond which the prices vary too little


@dataclass(frozen=True)
class DemandFit:
    """What a shop's records say about its demand, as of their last date.

    Attributes
    ----------
    per_visitor
        Whether demand is the chance that a visitor buys. If not, it is the units sold in a row.
    prices_vary
        Whether the prices vary enough to tell how demand responds. If not, the best price and its
        interval are mostly the prior's.
    tried
        The lowest and highest price in the records.
    dispersion
        How many times as much the sales vary as chance alone would make them.
    """

    per_visitor: bool
    prices_vary: bool
    tried: tuple[float, float]
    dispersion: float
    _belief: Belief = field(repr=False)
    _features: Features = field(repr=False)
    _menu: Menu = field(repr=False)
    _scale: float = field(repr=False)

    def estimate(
        self, features: Any = None, *, stock: int | None = None, horizon: int | None = None
    ) -> Estimate:
        """Return the demand and the best price for these features, or for each `Effect`'s base.

        With `stock`, the price is the best for selling at most so many units to `horizon` such
        visitors, or in so many rows' time if the visitors were not counted.
        """
        belief, coder = self._belief, self._features
        row = typical(belief, coder) if features is None else coder.known_row(features)
        return self._judge(belief.draws(row), stock, horizon)

    def effects(self, *, stock: int | None = None, horizon: int | None = None) -> list[Effect]:
        """Return what each feature does to the best price, with an interval."""
        judge = partial(self._judge, stock=stock, horizon=horizon)
        return effects(self._belief, self._features, judge)

    def _judge(
        self, draws: Callable[[Floats], Floats], stock: int | None, horizon: int | None
    ) -> Estimate:
        menu, belief = self._menu, self._belief
        return Estimate(
            lambda prices: self._scale * draws(prices),
            menu.prices,
            menu.cost,
            pace=np.inf if stock is None else Stock(stock, horizon).pace(0),
            boldest=belief.highest * STRIDE or belief.cheapest / STRIDE,
        )


def fit_demand(
    prices: ArrayLike,
    sales: ArrayLike,
    visitors: ArrayLike | None = None,
    *,
    dates: ArrayLike | None = None,
    features: Any = None,
    cost: float = 0.0,
    menu: ArrayLike | None = None,
    low: float | None = None,
    high: float | None = None,
) -> DemandFit:
    """Fit the default pricer's smooth model of demand to records.

    Prices that were not set at random can mislead: a shop that raises them when demand is high
    makes buyers seem not to mind.

    Parameters
    ----------
    prices, sales
        Each row's price, and the units sold at it.
    visitors
        Each row's visitors; 1 for a log of single offers. Without them, rows must cover like spans
        of time, and the sales may be in any unit.
    dates
        Each row's time, as a number, a date or ISO text, in any order. With them demand may drift.
    features
        A data frame, or a mapping of names to columns, of numbers or text.
    cost
        What a sale costs the seller.
    menu
        The prices to choose from. By default, all with three digits that are near those tried.
    low, high
        Other ends for that default range.

    Examples
    --------
    >>> fit = fit_demand(prices=[10, 20, 30, 40], sales=[905, 590, 290, 128], visitors=1000)
    >>> round(fit.estimate().best_price), fit.prices_vary
    (18, True)
    """
    counts = check_counts(prices, MAX_COUNT if visitors is None else visitors, sales)
    if not counts[:, VISITORS].any():
        raise ValueError("there are no visitors to learn from")
    if visitors is None:
        if not counts[:, SALES].any():
            raise ValueError("nothing was sold, and without visitors that says nothing of demand")
        counts[:, VISITORS] = max(counts[:, SALES].mean() / UNSEEN, counts[:, SALES].max())
    scale = counts.item(0, VISITORS) if visitors is None else 1.0
    if features is not None and not hasattr(features, "keys"):
        raise ValueError("features must be a data frame, or a mapping of names to columns")
    table = None if features is None else {str(name): features[name] for name in features}
    coder = Features(list(table or ()))
    rows, codes = coder.rows(table or None, len(counts))
    _commonest_first(rows, codes)
    times = _times(dates, len(counts))
    order = np.argsort(times, kind="stable")
    order = order[counts[order, VISITORS] > 0]
    counts, times = np.hstack([counts, rows])[order], times[order]

    least, most = float(counts[:, PRICE].min()), float(counts[:, PRICE].max())
    if menu is None:
        menu = _choices(least, most, number(cost, "cost", 0, MAX_PRICE), low, high)
    elif low is not None or high is not None:
        raise ValueError("give either a menu, or low and high")
    whole = visitors is not None or not (counts[:, SALES] % 1).any()
    dispersion, error = _regress(counts, codes, dates is not None, whole)
    counts[:, VISITORS : SALES + 1] /= dispersion

    belief = Belief(np.log(least * most) / 2, max(np.log(most / least), 2.0), rows.shape[1])
    belief.expect_records()
    for feature, category in coder.adopt(codes):
        belief.add_category(feature, category)
    periods = np.round(times * PERIODS)
    starts = np.unique(periods, return_index=True)[1]
    gaps = np.diff(periods[starts], prepend=0) * SPAN / PERIODS
    for gap, period in zip(gaps, np.split(counts, starts[1:]), strict=True):
        belief.wait(gap)
        belief.learn_log(period)
    facts = visitors is not None, error < VAGUEST, (least, most), dispersion
    return DemandFit(*facts, belief, coder, Menu(prices=menu, cost=cost), scale)


def _commonest_first(rows: Floats, codes: list[dict[str, int] | None]) -> None:
    """Renumber the categories in place, so that the base does not depend on the rows' order."""
    for j, known in enumerate(codes):
        if known:
            old = rows[:, j].astype(int)
            names = [name for _, name in sorted(zip(-np.bincount(old), known, strict=True))]
            codes[j] = {name: code for code, name in enumerate(names)}
            rows[:, j] = np.array([names.index(name) for name in known])[old]


def _times(dates: ArrayLike | None, size: int) -> Floats:
    """Return the dates as shares of their span."""
    if dates is None:
        return np.zeros(size)
    times = np.asarray(dates)
    if times.dtype.kind not in "iuf":
        try:
            times = times.astype("datetime64[s]")
        except (TypeError, ValueError) as error:
            raise ValueError(f"dates must be numbers, dates or ISO text: {error}") from None
        times = (times - np.datetime64("2000-01-01")) / np.timedelta64(1, "s")
    if times.shape != (size,):
        raise ValueError(f"{size} rows have dates of shape {times.shape}")
    if not np.isfinite(times).all():
        raise ValueError(f"dates[{np.isfinite(times).argmin()}] is missing")
    return (times - times.min()) / (np.ptp(times) or 1)


def _choices(
    least: float, most: float, cost: float, low: float | None, high: float | None
) -> Floats:
    """Return the prices of three digits around those tried, or from `low` to `high`."""
    bottom = None if low is None else number(low, "low", MIN_PRICE, MAX_PRICE)
    top = None if high is None else number(high, "high", MIN_PRICE, MAX_PRICE)
    bottom = bottom or min(least, top or least) / BEYOND
    top = top or max(most, cost, bottom) * BEYOND
    if bottom > top:
        raise ValueError(f"low, {bottom:g}, is above high, {top:g}")
    grid = np.geomspace(np.clip(cost, bottom, top), top, 5000)
    return np.clip([float(f"{price:.3g}") for price in grid], low or 0, high or np.inf)


def _regress(
    counts: Floats, codes: list[dict[str, int] | None], dated: bool, whole: bool
) -> tuple[float, float]:
    """Return the dispersion about a logistic regression, and the elasticity's standard error.

    Real totals vary with the weather and the weekday. Counts divided by the dispersion carry the
    information that they really hold (Wedderburn's quasi-likelihood).
    """
    visitors, sales, logs = counts[:, VISITORS], counts[:, SALES], np.log(counts[:, PRICE])
    columns = [np.ones(len(counts))]
    for column, known in zip(counts[:, SALES + 1 :].T, codes, strict=True):
        spread = [(column - column.mean()) / (column.std() or 1)]
        columns += [column == code for code in range(1, len(known))] if known else spread
    others, rate = np.column_stack(columns), (sales.sum() + 0.5) / (visitors.sum() + 1)
    # The part of the log prices that the features do not explain is all that shows the elasticity.
    root = np.sqrt(visitors)
    logs = logs - others @ np.linalg.lstsq(others * root[:, None], logs * root)[0]
    information = visitors @ logs**2 * rate / (1 - rate)

    dispersion = 1.0
    if visitors.max() > 1 or not whole:
        design = np.column_stack([others, logs, logs**2])
        chance = (sales + rate) / (visitors + 1)
        for _ in range(10):  # iteratively reweighted least squares
            root = np.sqrt(visitors * chance * (1 - chance))
            target = root * np.log(chance / (1 - chance)) + (sales - visitors * chance) / root
            weights, _, rank, _ = np.linalg.lstsq(design * root[:, None], target, rcond=1e-9)
            chance = 1 / (1 + np.exp(-np.clip(design @ weights, -25, 25)))
        residuals = (sales - visitors * chance) / np.sqrt(visitors * chance * (1 - chance))
        if (freedom := len(counts) - rank) > 0:
            # Drift leaves the differences from one date to the next almost as they are.
            squares = np.diff(residuals) ** 2 / 2 if dated else residuals**2
            dispersion = max(float(squares.sum() / freedom), 1.0 if whole else 1e-4 * sales.mean())
    return dispersion, float(np.sqrt(dispersion / max(information, 1e-300)))
