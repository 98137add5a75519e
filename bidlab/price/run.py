"""One pricer on buyers' values, or the next price after a log of offers."""

import inspect
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from bidlab.catalogue import STREAMS
from bidlab.files.buyers import Buyers, read_buyers
from bidlab.price.settings import ROUNDS, Settings
from bidlab.runs.inputs import once
from bidlab.runs.records import RunRecord
from bidlab.settings import SettingError, UnusedError
from bidlab.slots import part_name
from multiscale import (
    AuctionPricer,
    Menu,
    MultiBuyerAuction,
    PostedPricer,
    Sales,
    best_fixed_price,
    fit_demand,
)
from multiscale.checks import Floats
from multiscale.pricing.algorithms import FULL_INFORMATION, POSTED, SINGLE_SCALE
from multiscale.pricing.experts import ReserveAndCap
from multiscale.pricing.menu import check_values

PATH_POINTS = 200
LOG_ROWS = 40  # a log with more distinct prices is summarised in bins
_CHECKED_ROWS = 100
_FOR_FILES = "column", "group", "bidder", "sold", "ignore", "decimal"
_MENU = "low", "high", "ratio", "prices", "cost"
_SELLER = *_MENU, "algorithm"
_BASELINES = "bandit-msmw", "exp3", "msmw", "hedge"  # the paper's, and their single-scale forms


def expand(settings: Settings) -> list[Settings]:
    """Return the runs that a request stands for. Only a bounded menu suits single-scale pricers."""
    if (asked := settings.algorithm) not in (None, "all", "baselines"):
        return [settings]
    kind = _seller(settings)
    names = [inspect.signature(kind).parameters["algorithm"].default]
    if asked == "all" or (asked and _buyers(settings, 0).sold is None):
        others = POSTED if kind is PostedPricer else FULL_INFORMATION
        unfit = () if settings.given("high", "prices") else SINGLE_SCALE
        wanted = others if asked == "all" else _BASELINES
        names += [each for each in wanted if each in others and each not in unfit]
    return [replace(settings, algorithm=name) for name in names]


def check(settings: Settings, seed: int) -> None:
    """Refuse what would fail on every seed, by reading the file and playing its first rows."""
    data, head = _buyers(settings, seed), slice(_CHECKED_ROWS)
    if data.sold is None:
        groups = None if data.groups is None else data.groups[head]
        data = replace(data, amounts=data.amounts[head], groups=groups)
    run(settings, seed, data)


def run(settings: Settings, seed: int, data: Buyers | None = None) -> RunRecord:
    """Play one run, on the settings' buyers unless others are given."""
    data = data or _buyers(settings, seed)
    mode = _recommend if data.sold is not None else _replay if data.groups is None else _auction
    return {
        "algorithm": part_name(settings.algorithm),
        "feedback": "sales" if _seller(settings) is PostedPricer else "values",
        "seed": seed,
        "cost": settings.cost,
        "read": data.description,
        **mode(data, settings, seed),
    }


def _buyers(settings: Settings, seed: int) -> Buyers:
    """Return the buyers in a file or an array, or those that a stream draws."""
    source, name = STREAMS.find(settings.file), part_name(settings.file)
    if unused := settings.given(*(["rounds"] if isinstance(source, Path) else _FOR_FILES)):
        raise UnusedError(min(unused), name)
    if isinstance(source, Path):
        return once(read_buyers, source, **settings.given(*_FOR_FILES))
    if callable(draw := getattr(source, "draw", source)):
        apart = np.random.SeedSequence(seed, spawn_key=[*b"buyers"])  # from the pricer's numbers
        source = draw(settings.rounds or ROUNDS, np.random.default_rng(apart))
    values = check_values(source)[: settings.rounds]
    return Buyers(f"{values.size:,} values from {name}", values)


def _seller(settings: Settings) -> Any:
    if settings.group is None:
        return AuctionPricer if settings.feedback == "values" else PostedPricer
    if settings.feedback == "sales":
        raise SettingError("feedback", "the multi-buyer auction sees all bids")
    return MultiBuyerAuction


def _replay(data: Buyers, settings: Settings, seed: int) -> RunRecord:
    values, cost = data.amounts, settings.cost
    pricer = _seller(settings)(**settings.given(*_SELLER), horizon=values.size, seed=seed)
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


def _auction(data: Buyers, settings: Settings, seed: int) -> RunRecord:
    bids = data.bids(top_two=settings.experts != "myerson")
    how = settings.given(*_SELLER, "experts")
    auction = MultiBuyerAuction(**how, buyers=bids.shape[1], horizon=len(bids), seed=seed)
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


def _accounts(sales: Sales, menu: Menu, values: Floats, benchmark: Floats) -> RunRecord:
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
            "round": ends,
            "price": [np.median(sales.prices[span]) for span in spans],
            "values": np.transpose([np.quantile(values[span], [0.1, 0.9]) for span in spans]),
            "profit": np.cumsum((sales.prices - menu.cost) * sales.sold)[ends - 1],
            "best_profit": np.cumsum(benchmark)[ends - 1],
        },
    }


def _recommend(data: Buyers, settings: Settings, seed: int) -> RunRecord:
    assert data.sold is not None
    if [settings] != expand(replace(settings, algorithm=None)):
        raise ValueError("a log of offers holds no values, and only the default pricer can use one")
    logged, sold, cost = data.amounts, data.sold, settings.cost
    distinct = np.unique(logged[logged > 0])
    if not distinct.size:
        raise ValueError(f"every price in {settings.file} is 0")
    fit = fit_demand(logged[logged > 0], sold[logged > 0], 1, cost=cost, menu=_menu(settings))
    estimate = fit.estimate()

    edges = (
        distinct if distinct.size <= LOG_ROWS else np.geomspace(distinct[0], distinct[-1], LOG_ROWS)
    )
    bins = np.unique(np.searchsorted(edges, logged, side="right"), return_inverse=True)[1]
    offers, sales = np.bincount(bins), np.bincount(bins, sold).astype(int)
    prices = np.array([float(f"{price:.10g}") for price in np.bincount(bins, logged) / offers])
    return {
        "rounds": logged.size,
        "revenue": float(logged @ sold),
        "market_share": float(sold.mean()),
        "next_price": estimate.next_price,
        "best_price": estimate.best_price,
        "best_revenue": float(
            estimate.best_price * estimate.demand(estimate.best_price).mean * logged.size
        ),
        "log": {"price": prices.tolist(), "offers": offers.tolist(), "sales": sales.tolist()},
    }


def _menu(settings: Settings) -> Floats | None:
    """Return the prices that the user allows, if any were named."""
    named = settings.given("low", "high", "prices")
    return Menu(**settings.given(*_MENU)).prices if named else None
