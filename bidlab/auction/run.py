"""One auction on one instance, as a record."""

import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numba.core.event import install_timer

from auctions import Auction, Instance, Result, domains, simulate
from auctions.simulation.run import assign_conducts
from bidlab import files
from bidlab.auction.design import PRICE_SLOTS, build_mechanism, label
from bidlab.auction.settings import Settings
from bidlab.catalogue import CONDUCTS
from bidlab.runs.inputs import once
from bidlab.runs.records import RunRecord
from bidlab.settings import SettingError, UnusedError
from bidlab.slots import part_name

_FOR_DOMAINS, _FOR_FILES = ("legacy", "bidders"), ("capacities", "sheet", "ignore", "decimal")


def expand(settings: Settings) -> list[Settings]:
    """Return the runs that a request stands for: a deviator is also run truthful, to compare."""
    if settings.deviator is None:
        return [settings]
    conducts = CONDUCTS.parts if settings.conduct is None else ["truthful", settings.conduct]
    return [replace(settings, conduct=each) for each in conducts]


def check(settings: Settings, seed: int) -> None:
    """Refuse what would fail on every seed, without running an auction."""
    instance = load_instance(settings, seed)
    _conducts(settings, instance)
    build_mechanism(settings, instance).start(instance.market, seed)


def run(settings: Settings, seed: int, progress: Callable[..., Any] | None = None) -> RunRecord:
    """Run an auction. `seed` draws the instance, and all random numbers of the auction."""

    def watch(auction: Auction) -> None:
        if progress is not None:
            progress("queries", auction.reports.queries.max())

    instance = load_instance(settings, seed)
    mechanism, how = build_mechanism(settings, instance), settings.given("threads")
    how["conduct"] = dict(enumerate(_conducts(settings, instance)))
    # This readies the bidders too, which would else count against an instance's first auction.
    optimum = None if instance.solve is None else instance.optimum()
    began, compiling = time.perf_counter(), list[float]()
    with install_timer("numba:compiler_lock", compiling.append):  # it would distort a sweep's mean
        result = simulate(mechanism, instance, seed, watch=watch, **how)
        outcome = result.auction.outcome
    seconds = time.perf_counter() - began - sum(compiling)
    return {
        "domain": part_name(settings.domain),
        "seed": seed,
        "mechanism": part_name(settings.mechanism),
        **{slot: label(mechanism, slot) for slot in PRICE_SLOTS},
        "bidders": list(instance.market.bidders),
        "items": list(instance.market.items),
        "allocation": outcome.allocation,
        "bids": outcome.values,
        "payments": outcome.payments,
        "revenue": outcome.revenue,
        "demand_queries": result.demand_queries,
        "value_queries": result.value_queries,
        "cleared": result.cleared,
        "seconds": seconds,
        **_scores(result, optimum, settings),
        **({} if settings.measure is None else settings.measure(result)),
    }


def load_instance(settings: Settings, seed: int) -> Instance:
    """Return the market and bidders of one run."""
    domain, options = settings.domain, settings.given(*_FOR_DOMAINS, *_FOR_FILES, "reserves")
    used = _FOR_FILES if isinstance(domain, Path) else _FOR_DOMAINS * isinstance(domain, str)
    if unused := options.keys() - {*used, "reserves"}:
        raise UnusedError(min(unused), part_name(domain))
    if isinstance(domain, Path):
        return once(files.read_instance, domain, **options)
    if isinstance(domain, str):
        return once(domains.load, domain, seed, **options)
    if not isinstance(instance := domain(seed) if callable(domain) else domain, Instance):
        raise SettingError("domain", f"should give an Instance, got {instance!r:.60}")
    return instance if settings.reserves is None else instance.with_reserves(settings.reserves)


def _conducts(settings: Settings, instance: Instance) -> list[Any]:
    conduct = {} if settings.conduct is None else settings.conduct
    if isinstance(conduct, dict):
        conduct = {bidder: CONDUCTS.make(hers) for bidder, hers in conduct.items()}
    else:
        conduct = CONDUCTS.make(conduct)
    if settings.deviator is not None:
        conduct = {settings.deviator: conduct}
    return assign_conducts(conduct, instance.market)


def _scores(result: Result, optimum: Any, settings: Settings) -> RunRecord:
    """Return what takes the true values to know. An own instance may have no optimum."""
    instance, errors = result.instance, result.prediction_errors
    scores: RunRecord = {
        "welfare": result.welfare,
        "optimal_welfare": optimum and optimum.welfare,
        "optimum_gap": optimum and optimum.gap,
        "efficiency": optimum and result.efficiency,
        "utilities": result.utilities,
        "prediction_error": None,
    }
    if errors is not None and (known := errors[np.isfinite(errors)]).size:
        scores["prediction_error"] = known.mean()
    if len(instance.worlds) > 1:
        scores["efficiency_by_world"] = result.efficiency_by_world
    if settings.deviator is not None:
        scores["deviator_utility"] = result.utilities[instance.market.bidder(settings.deviator)]
    if settings.true_vcg:
        scores["true_vcg_revenue"] = result.true_vcg_revenue
    if settings.path:
        scores |= {"prices": result.prices, "excess_demand": result.excess_demand}
        scores["efficiency_path"] = optimum and result.efficiency_path()
    return scores
