"""One auction on one instance, as a record."""

import time
from collections.abc import Callable
from typing import Any

from pydantic import ConfigDict

from auctions import Auction, Instance, sats, simulate
from bidlab.experiments.designs import Design


class Settings(Design):
    """A market, and the design of the auction that is run on it."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    domain: str
    legacy: bool = False
    bidders: dict[str, int] | None = None
    path: bool = False


def load_instance(settings: Settings, seed: int) -> Instance:
    """Return the market and bidders of one run."""
    return sats.load(settings.domain, seed, legacy=settings.legacy, bidders=settings.bidders)


def run(
    settings: Settings,
    seed: int,
    threads: int = 1,
    watch: Callable[[Auction], object] | None = None,
) -> dict[str, Any]:
    """Run an auction. `seed` draws both the SATS instance and the mechanism's random numbers.

    Examples
    --------
    >>> record = run(Settings(domain="gsvm", mechanism="cca", preset="paper"), seed=101)
    >>> round(record["efficiency"], 4)
    0.9322
    """
    instance = load_instance(settings, seed)
    mechanism = settings.build(instance)
    began = time.perf_counter()
    result = simulate(mechanism, instance, seed, threads=threads, watch=watch)
    outcome, seconds = result.auction.outcome, time.perf_counter() - began
    market, scored = instance.market, instance.solve is not None
    record = {
        "domain": getattr(instance, "domain", settings.domain),
        "seed": seed,
        "mechanism": settings.mechanism,
        **settings.rule_names(instance),
        "bidders": list(market.bidders),
        "items": list(market.items),
        "allocation": outcome.allocation.tolist(),
        "bids": outcome.values.tolist(),
        "payments": outcome.payments.tolist(),
        "revenue": outcome.revenue,
        "welfare": result.welfare,
        "optimal_welfare": instance.optimum().welfare if scored else None,
        "optimum_gap": instance.optimum().gap if scored else None,
        "efficiency": result.efficiency if scored else None,
        "demand_queries": result.demand_queries,
        "value_queries": result.value_queries,
        "cleared": result.cleared,
        "seconds": seconds,
    }
    if settings.path:
        record["prices"] = result.prices.tolist()
        record["excess_demand"] = result.excess_demand.tolist()
        record["efficiency_path"] = result.efficiency_path().tolist() if scored else None
    return record
