"""A pricer meets buyers one by one: those of a file, a stream or a scenario."""

from dataclasses import replace
from typing import Any

import numpy as np

from bidlab.files.buyers import Buyers
from bidlab.price.settings import MENU, Settings
from bidlab.runs.records import RunRecord
from bidlab.settings import SettingError
from multiscale import AuctionPricer, MultiBuyerAuction, PostedPricer, best_fixed_price
from multiscale.checks import Floats
from multiscale.pricing.algorithms import DEFAULT_POSTED
from multiscale.pricing.experts import ReserveAndCap
from multiscale.scenarios import Scenario

PATH_POINTS = 200
SELLER = *MENU, "algorithm"


def seller(settings: Settings) -> Any:
    """Return the class of the pricer."""
    if settings.group is None:
        return AuctionPricer if settings.feedback == "values" else PostedPricer
    if settings.feedback == "sales":
        raise SettingError("feedback", "the multi-buyer auction sees all bids")
    return MultiBuyerAuction


def values(data: Buyers, settings: Settings, seed: int) -> RunRecord:
    """Replay buyers' values, and compare with the best fixed price in hindsight."""
    amounts, how = data.amounts, settings.given(*SELLER, "stock")
    shown = {"features": data.features} if data.features and _has_model(settings) else {}
    how |= {"features": list(data.features)} if shown else {}
    pricer = seller(settings)(**how, horizon=amounts.size, seed=seed)
    cost, units = pricer.menu.cost, how.get("stock", amounts.size)
    # At any price, a stock of n units sells as many as would sell to the n highest values.
    best = best_fixed_price(_highest(amounts, units), cost=cost)
    buying = amounts >= best.price
    buying &= buying.cumsum() <= units
    record = {
        "best_price": best.price,
        "best_revenue": best.revenue,
        "best_profit": best.profit,
        "best_market_share": best.market_share * min(units / amounts.size, 1),
    }
    if settings.delta:
        guarded = best_fixed_price(amounts, cost=cost, delta=settings.delta)
        record |= {"guarded_price": guarded.price, "guarded_profit": guarded.profit}
    sales, benchmark = pricer.run(amounts, trace=True, **shown), buying * (best.price - cost)
    record |= _accounts(sales.prices, sales.sold, pricer, amounts, benchmark)
    return record | ({"effects": [it._asdict() for it in pricer.effects()]} if shown else {})


def scenario(market: Scenario, settings: Settings, seed: int) -> RunRecord:
    """Play a scenario, and compare with the seller who knows its demand at every moment."""
    count = int(settings.features[0]) if settings.features else market.features
    market = replace(
        market, visitors=settings.rounds or market.visitors, features=count or market.features
    )
    how = settings.given(*SELLER, "stock") | {"features": count * _has_model(settings)}
    if settings.given("low", "high", "prices"):  # a grid and a list replace each other
        how = dict.fromkeys(["low", "high"] if settings.prices else ["prices"]) | how
    trial = market.play(seed, **how)
    record = _accounts(
        trial.prices, trial.sold, trial.pricer, trial.buyers.values, trial.best_profits
    )
    spans = np.split(trial.best_prices, record["path"]["round"][:-1])
    record["path"]["best_price"] = list(map(np.median, spans))
    if how["features"]:
        record["effects"] = [each._asdict() for each in trial.pricer.effects()]
    return record | {
        "read": f"a scenario of {market.visitors:,} visitors: {market.description}",
        "stock": how.get("stock", market.settings()["stock"]),
        "expected_profit": trial.profits.sum(),
        "best_profit": trial.best_profits.sum(),
    }


def auction(data: Buyers, settings: Settings, seed: int) -> RunRecord:
    """Hold an auction for each round of bids."""
    bids = data.bids(top_two=settings.experts != "myerson")
    how = settings.given(*SELLER, "experts")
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
    benchmark = np.maximum(paid - auction.menu.cost, 0)
    sales = auction.run(bids, trace=True)
    return record | _accounts(sales.prices, sales.sold, auction, bids.max(axis=1), benchmark)


def _has_model(settings: Settings) -> bool:
    """Tell whether the pricer can use features. The others are compared without them."""
    return settings.algorithm in (None, DEFAULT_POSTED)


def _highest(values: Floats, count: int) -> Floats:
    return values if count >= values.size else np.sort(values)[-count:] if count else np.zeros(1)


def _accounts(prices: Any, sold: Any, pricer: Any, values: Floats, benchmark: Floats) -> RunRecord:
    rounds, menu = prices.size, pricer.menu
    points, profits = min(PATH_POINTS, -(-rounds // 10)), np.where(sold, prices - menu.cost, 0.0)
    ends = np.arange(1, points + 1) * rounds // points
    spans = [slice(start, end) for start, end in zip([0, *ends], ends, strict=False)]
    medians = [np.median(prices[span]) for span in spans]
    return {
        "rounds": rounds,
        "revenue": pricer.revenue,
        "profit": pricer.profit,
        "market_share": sold.mean(),
        "cost": menu.cost,
        "low": menu.prices.item(0),
        "high": menu.prices.item(-1),
        "bounded": menu.bounded,
        "path": {
            "round": ends,
            "price": [each if each < np.inf else None for each in medians],  # None if sold out
            "values": np.transpose([np.quantile(values[span], [0.1, 0.9]) for span in spans]),
            "profit": np.cumsum(profits)[ends - 1],
            "best_profit": np.cumsum(benchmark)[ends - 1],
        },
    }
