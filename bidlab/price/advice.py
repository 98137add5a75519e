"""The best price, and the demand behind it, from a shop's records."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from bidlab.files.buyers import Buyers
from bidlab.price.settings import MENU, Settings
from bidlab.runs.records import RunRecord
from multiscale import DemandFit, Estimate, Menu, fit_demand
from multiscale.checks import Floats
from multiscale.pricing.counts import MAX_COUNT, check_counts

POINTS = 25  # records with more different prices are shown in so many bins
CURVE = 60  # prices at which a curve is kept
RECENT = 0.25  # the last part of the records' time, which a plot marks
MARGIN = 1.15  # a curve is kept this factor beyond the prices that matter
_UNKNOWN = dict.fromkeys(["best_price", "best_price_low", "best_price_high"])


def advise(data: Buyers, settings: Settings) -> RunRecord:
    """Fit demand to one product's rows. What they cannot tell is None, and `doubt` says why."""
    assert data.sold is not None
    cost, seen = float(settings.cost or 0), data.visitors
    rounds = data.amounts.size if seen is None else int(seen.sum())
    record: RunRecord = {
        "rounds": rounds,
        "units": data.sold.sum(),
        "revenue": data.amounts @ data.sold,
        "market_share": data.sold.sum() / rounds if seen is not None and rounds else None,
        "per_visitor": seen is not None,
        "cost": cost,
        "stock": settings.stock,
        "next_price": None,
        "prices_vary": None,
        **_UNKNOWN,
    }
    data = data.rows((data.amounts > 0) & (True if seen is None else seen > 0))
    assert data.sold is not None
    if settings.stock == 0:
        return record | {"doubt": "no stock"}
    if not data.amounts.size or (seen is None and not data.sold.any()):
        return record | {"doubt": "no sales"}

    features = {name: it for name, it in data.features.items() if (it != it[0]).any()}
    fit = fit_demand(
        data.amounts,
        data.sold,
        data.visitors,
        dates=data.dates,
        features=features or None,
        cost=cost,
        **_menu(settings),
    )
    limits: dict[str, Any] = {}
    if settings.stock is not None:
        limits = {"stock": settings.stock, "horizon": settings.horizon or rounds}
    estimate = fit.estimate(**limits)
    record |= limits | describe(estimate, data.amounts, data.sold, data.visitors, data.dates)
    record |= {
        "prices_vary": fit.prices_vary,
        "tried": fit.tried,
        "next_price": estimate.next_price,
    }
    doubts = {
        "no sales": not data.sold.any(),
        "no refusals": np.array_equal(data.sold, data.visitors),  # type: ignore[arg-type]
        "one price": not fit.prices_vary,
    }
    if doubt := next(filter(doubts.get, doubts), None):
        return record | _UNKNOWN | {"doubt": doubt}

    best = estimate.best_price
    units = float(estimate.demand(best).mean) * limits.get("horizon", rounds)
    record["best_revenue"] = best * min(units, limits.get("stock", units))
    untried = not fit.tried[0] <= best <= fit.tried[1]
    ends = zip(("low", "high"), estimate.best_price_interval, estimate.prices[[0, -1]], strict=True)
    at_edge = any(end == edge and not settings.given(key, "prices") for key, end, edge in ends)
    record["doubt"] = "edge" if at_edge else "untried" if untried else None
    return record | ({"effects": _effects(fit, limits)} if features else {})


def _effects(fit: DemandFit, limits: dict[str, Any]) -> list[RunRecord]:
    """Return each effect, with the best price once its feature has changed."""
    effects = fit.effects(**limits)
    bases = {each.feature: each.base for each in effects}
    changed = (fit.estimate(bases | {it.feature: it.value}, **limits) for it in effects)
    return [
        each._asdict() | {"best_price": estimate.best_price}
        for each, estimate in zip(effects, changed, strict=True)
    ]


def describe(
    estimate: Estimate,
    prices: ArrayLike = (),
    sales: ArrayLike = (),
    visitors: ArrayLike | None = None,
    dates: Any = None,
) -> RunRecord:
    """Return an estimate and the records behind it, as plain data for tables and plots."""
    counts = check_counts(prices, MAX_COUNT if visitors is None else visitors, sales)
    if visitors is None:
        counts[:, 1] = 1
    low, high = estimate.best_price_interval
    ends, margin = [low, high, *counts[:, 0]], MARGIN if len(counts) else 2
    curve = estimate.demand(np.geomspace(min(ends) / margin, max(ends) * margin, CURVE))
    record = {
        "cost": estimate.cost,
        "per_visitor": visitors is not None or not len(counts),
        "best_price": estimate.best_price,
        "best_price_low": low,
        "best_price_high": high,
        "curve": dict(zip(["price", "mean", "low", "high"], curve, strict=True)),
        "log": _tally(counts),
    }
    if dates is not None and np.ptp(times := dates.astype(float)):
        record["recent"] = _tally(counts[times >= times.max() - RECENT * np.ptp(times)])
    return record


def _tally(counts: Floats) -> dict[str, Floats]:
    """Add up the visitors and the sales at each price, or in bins of like prices."""
    prices, visitors, sales = counts[counts[:, 1] > 0].T
    if (edges := np.unique(prices)).size > POINTS:
        edges = np.geomspace(edges[0], edges[-1], POINTS + 1)[:-1]
    bins = np.unique(np.searchsorted(edges, prices, side="right"), return_inverse=True)[1]
    offers = np.bincount(bins, visitors)
    means = np.array([float(f"{it:.10g}") for it in np.bincount(bins, prices * visitors) / offers])
    return {"price": means, "offers": offers, "sales": np.bincount(bins, sales)}


def _menu(settings: Settings) -> dict[str, Any]:
    """Return the keywords for the prices that the user allows."""
    if settings.given("prices", "ratio"):
        return {"menu": Menu(**settings.given(*MENU)).prices}
    return settings.given("low", "high")
