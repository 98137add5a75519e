"""One pricer on a file of buyers' values, or the next price after a log of offers."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from bidlab.catalogue import DecimalMark, ExpertsName, Feedback
from bidlab.files.buyers import Buyers, read_buyers
from bidlab.runs.inputs import read_once
from bidlab.runs.own_parts import part_name
from multiscale import AuctionPricer, Menu, MultiBuyerAuction, PostedPricer, Sales, best_fixed_price
from multiscale.checks import Floats
from multiscale.pricing.algorithms import Algorithm
from multiscale.pricing.experts import ReserveAndCap

LOW, HIGH = 1e-6, 1e12  # the same for every file: bounds taken from the values would be peeking
PATH_POINTS = 200
LOG_ROWS = 40  # a log with more distinct prices is summarised in bins
_CHECKED_ROWS = 100


class Settings(BaseModel):
    """What `bidlab price` takes. None leaves a choice to the file, or to the feedback."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    file: Path
    column: str | None = None
    group: str | None = None
    sold: str | None = None
    bidder: str | None = None
    ignore: tuple[str, ...] = ()
    decimal: DecimalMark | None = None
    feedback: Feedback | None = None
    algorithm: Algorithm | None = None  # from Python, also what makes a learner from the margins
    experts: ExpertsName = "reserve-and-cap"
    low: float | None = None
    high: float | None = None
    ratio: float | None = None
    prices: tuple[float, ...] | None = None
    cost: float = 0.0
    delta: float = Field(0.0, ge=0, le=1)

    def read(self) -> Buyers:
        """Return what the file holds."""
        how = self.model_dump(include={"column", "group", "bidder", "sold", "ignore", "decimal"})
        return read_once(read_buyers, self.file, **how)

    def menu(self, low: float = LOW, high: float = HIGH, ratio: float = 1.1) -> dict[str, Any]:
        """Return a pricer's keywords, with these defaults for the grid."""
        grid = {"low": self.low, "high": self.high, "ratio": self.ratio}
        given = {name: value for name, value in grid.items() if value is not None}
        listed = {"low": low, "high": high, "ratio": ratio} if self.prices is None else {}
        return {**listed, **given, "prices": self.prices, "cost": self.cost}

    def reveals_values(self) -> bool:
        return self.group is not None or self.feedback == "values"


def check(settings: Settings, seed: int) -> None:
    """Refuse what would fail on every seed, by reading the file and playing its first rows."""
    data, head = settings.read(), slice(_CHECKED_ROWS)
    if data.sold is None:
        groups = None if data.groups is None else data.groups[head]
        data = replace(data, amounts=data.amounts[head], groups=groups)
    run_on(data, settings, seed)


def run(settings: Settings, seed: int) -> dict[str, Any]:
    """Read the file and play one run."""
    return run_on(settings.read(), settings, seed)


def run_on(data: Buyers, settings: Settings, seed: int) -> dict[str, Any]:
    """Play one run on a file that has been read already."""
    if settings.group is not None and settings.feedback == "sales":
        raise ValueError(
            "the multi-buyer auction sees all bids, so it cannot have --feedback sales"
        )
    default = "guarded-leader" if settings.reveals_values() else "guarded-ucb"
    algorithm = settings.algorithm or default
    mode = _recommend if data.sold is not None else _replay if data.groups is None else _auction
    return {
        "algorithm": part_name(algorithm),
        "feedback": "values" if settings.reveals_values() else "sales",
        "seed": seed,
        "cost": settings.cost,
        "read": data.description,
        **mode(data, settings, algorithm, seed),
    }


def _replay(data: Buyers, settings: Settings, algorithm: Algorithm, seed: int) -> dict[str, Any]:
    values, cost = data.amounts, settings.cost
    kind = AuctionPricer if settings.reveals_values() else PostedPricer
    pricer = kind(**settings.menu(), algorithm=algorithm, horizon=values.size, seed=seed)
    best = best_fixed_price(values, cost=cost)
    record = {
        "best_price": best.price,
        "best_revenue": best.revenue,
        "best_profit": best.profit,
        "best_market_share": best.market_share,
    }
    if settings.delta:
        guarded = best_fixed_price(values, cost=cost, delta=settings.delta)
        record |= {"guarded_price": guarded.price, "guarded_profit": guarded.profit}
    benchmark = np.where(values >= best.price, best.price - cost, 0.0)
    return record | _accounts(pricer.run(values, trace=True), pricer.menu, values, benchmark)


def _auction(data: Buyers, settings: Settings, algorithm: Algorithm, seed: int) -> dict[str, Any]:
    bids = data.bids(top_two=settings.experts == "reserve-and-cap")
    auction = MultiBuyerAuction(
        **settings.menu(ratio=1.2),  # the auctions grow with the square of the prices
        experts=settings.experts,
        buyers=bids.shape[1],
        algorithm=algorithm,
        horizon=len(bids),
        seed=seed,
    )
    best, experts = auction.best_in_hindsight(bids), auction.experts
    paid = np.array([experts.winner(best.expert, row)[1] for row in bids])
    reserve = (
        experts.reserves[best.expert]
        if isinstance(experts, ReserveAndCap)
        else paid[paid > 0].min(initial=paid.max())
    )
    record = {
        "best_auction": experts.describe(best.expert),
        "best_price": float(reserve),
        "best_revenue": best.revenue,
        "best_profit": best.profit,
        "best_market_share": best.market_share,
    }
    if settings.delta:
        record["guarded_profit"] = auction.best_in_hindsight(bids, settings.delta).profit
    benchmark = np.maximum(paid - settings.cost, 0)
    return record | _accounts(
        auction.run(bids, trace=True), auction.menu, bids.max(axis=1), benchmark
    )


def _accounts(sales: Sales, menu: Menu, values: Floats, benchmark: Floats) -> dict[str, Any]:
    assert sales.prices is not None
    assert sales.sold is not None
    points = min(PATH_POINTS, -(-sales.rounds // 10))
    ends = np.arange(1, points + 1) * sales.rounds // points
    spans = [slice(start, end) for start, end in zip([0, *ends], ends, strict=False)]
    return {
        "rounds": sales.rounds,
        "revenue": sales.revenue,
        "profit": sales.profit,
        "market_share": sales.market_share,
        "low": menu.prices.item(0),
        "high": menu.prices.item(-1),
        "path": {
            "round": ends.tolist(),
            "price": [float(np.median(sales.prices[span])) for span in spans],
            "values": np.array(
                [np.quantile(values[span], [0.1, 0.9]) for span in spans]
            ).T.tolist(),
            "profit": np.cumsum((sales.prices - menu.cost) * sales.sold)[ends - 1].tolist(),
            "best_profit": np.cumsum(benchmark)[ends - 1].tolist(),
        },
    }


def _recommend(data: Buyers, settings: Settings, algorithm: Algorithm, seed: int) -> dict[str, Any]:
    assert data.sold is not None
    if algorithm != "guarded-ucb":
        raise ValueError("a log of offers holds no values, and only guarded-ucb can start from one")
    logged, sold, cost = data.amounts, data.sold, settings.cost
    distinct = np.unique(logged[logged > 0])
    if not distinct.size:
        raise ValueError(f"every price in {settings.file} is 0")
    pricer = PostedPricer(prices=_menu_around(distinct, settings), cost=cost, seed=seed)
    pricer.warm_start(logged, sold)

    edges = (
        distinct if distinct.size <= LOG_ROWS else np.geomspace(distinct[0], distinct[-1], LOG_ROWS)
    )
    bins = np.unique(np.searchsorted(edges, logged, side="right"), return_inverse=True)[1]
    offers, sales = np.bincount(bins), np.bincount(bins, sold).astype(int)
    prices = np.array([float(f"{price:.10g}") for price in np.bincount(bins, logged) / offers])
    # One lucky sale must not make a price the best: rank by a lower bound on the demand.
    lower = (sales + 1 - np.sqrt(2 * sales * (offers - sales) / offers + 1)) / (offers + 2)
    best = ((prices - cost) * lower).argmax()
    return {
        "rounds": logged.size,
        "revenue": float(logged @ sold),
        "market_share": float(sold.mean()),
        "next_price": pricer.prices.item(pricer.probabilities.argmax()),
        "best_price": prices.item(best),
        "best_revenue": float(prices[best] * sales[best] / offers[best] * logged.size),
        "log": {"price": prices.tolist(), "offers": offers.tolist(), "sales": sales.tolist()},
    }


def _menu_around(logged: Floats, settings: Settings) -> Floats:
    """Return the user's menu, or a few logged prices as they are with a grid around them."""
    low = max(logged[0] / 4, settings.cost * 1.01)
    grid = Menu(**settings.menu(low, 4 * max(logged[-1], low))).prices
    if settings.prices is not None:
        return grid
    bounds = settings.low or 0, settings.high or np.inf
    grid = np.clip([float(f"{price:.3g}") for price in grid], *bounds)
    if logged.size > LOG_ROWS:
        return grid
    kept = logged[(logged >= bounds[0]) & (logged <= bounds[1])]
    return np.append(kept, grid[(np.abs(np.log(grid[:, None] / kept)) > 0.05).all(axis=1)])
