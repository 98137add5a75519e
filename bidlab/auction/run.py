"""One auction on one instance, as a record."""

import time
from collections.abc import Callable
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from numba.core.event import install_timer
from pydantic import ConfigDict, field_validator

from auctions import Auction, Instance, Mechanism, sats, simulate
from bidlab import files
from bidlab.auction.design import Design
from bidlab.catalogue import DecimalMark
from bidlab.files.listing import parse_per_item
from bidlab.runs.inputs import read_once
from bidlab.runs.own_parts import part_name

# From Python, these take an object as well as a name.
_PARTS = "mechanism", "price_rule", "ml_price_rule", "supplementary", "payments"


class Settings(Design):
    """A market, and the design of the auction that is run on it."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    domain: str | Path  # a SATS domain, or a market or bid file
    legacy: bool = False
    bidders: dict[str, int] | None = None
    capacities: float | dict[str, float] | None = None
    reserves: float | dict[str, float] | None = None
    decimal: DecimalMark | None = None
    path: bool = False

    @field_validator("domain")
    @classmethod
    def _name_or_file(cls, domain: str | Path) -> str | Path:
        is_name = isinstance(domain, str) and domain.lower() in sats.DOMAINS
        return str(domain).lower() if is_name else Path(domain)

    @field_validator("capacities", "reserves", mode="before")
    @classmethod
    def _per_item(cls, amounts: Any) -> Any:
        return parse_per_item(amounts, "it") if isinstance(amounts, str) else amounts

    @field_validator(*_PARTS, mode="wrap")
    @classmethod
    def _name_or_object(cls, value: Any, as_name: Callable[[Any], Any]) -> Any:
        return value if _is_object(value) else as_name(value)

    def own_parts(self) -> dict[str, Any]:
        """Return the settings that are objects, not names."""
        return {key: getattr(self, key) for key in _PARTS if _is_object(getattr(self, key))}


def load_instance(settings: Settings, seed: int) -> Instance:
    """Return the market and bidders of one run."""
    domain = settings.domain
    reading = {key: getattr(settings, key) for key in ("capacities", "reserves", "decimal")}
    if isinstance(domain, str):
        reserves = reading.pop("reserves")
        if given := [key for key, value in reading.items() if value is not None]:
            raise ValueError(f"--{given[0]} is for bid files, not for {domain}")
        variant: dict[str, Any] = {"legacy": settings.legacy, "bidders": settings.bidders}
        return sats.load(domain, seed, **variant, reserves=reserves)
    if not domain.exists():
        names = ", ".join(sats.DOMAINS)
        raise ValueError(f"{str(domain)!r:.200} is neither a file nor one of the domains {names}")
    if settings.legacy or settings.bidders:
        raise ValueError(f"--legacy and --bidders are for the SATS domains, not for {domain}")
    return read_once(files.read_instance, domain, **reading)


def build_mechanism(settings: Settings, instance: Instance) -> tuple[Mechanism, dict[str, Any]]:
    """Return the mechanism with the user's own parts in it, and the names of it and its rules."""
    own = settings.own_parts()
    named = settings.model_copy(update={key: Design.model_fields[key].default for key in own})
    names: dict[str, Any] = {key: part_name(part) for key, part in own.items()}
    if "mechanism" in own:
        mechanism = _whole_mechanism(own.pop("mechanism"), named, instance)
        rules = {key: getattr(mechanism, key, None) for key in ("price_rule", "ml_price_rule")}
        names = {key: rule and part_name(rule) for key, rule in rules.items()} | names
    else:
        mechanism = named.build(instance)
        names = named.rule_names(instance) | {"mechanism": named.mechanism} | names
    if lacking := own.keys() - {field.name for field in fields(mechanism)}:
        raise ValueError(f"{names['mechanism']} has no use for your {min(lacking)}")
    shown = {key: names[key] for key in ("mechanism", "price_rule", "ml_price_rule")}
    return replace(mechanism, **own) if own else mechanism, shown


def check(settings: Settings, seed: int) -> None:
    """Refuse what would fail on every seed, without running an auction."""
    instance = load_instance(settings, seed)
    build_mechanism(settings, instance)[0].start(instance.market, seed)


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
    mechanism, names = build_mechanism(settings, instance)
    began, compiling = time.perf_counter(), list[float]()
    with install_timer("numba:compiler_lock", compiling.append):  # it would distort a sweep's mean
        result = simulate(mechanism, instance, seed, threads=threads, watch=watch)
        outcome = result.auction.outcome
    seconds = time.perf_counter() - began - sum(compiling)
    market = instance.market
    record = {
        "domain": Path(settings.domain).name,
        "seed": seed,
        **names,
        "bidders": list(market.bidders),
        "items": list(market.items),
        "allocation": outcome.allocation.tolist(),
        "bids": outcome.values.tolist(),
        "payments": outcome.payments.tolist(),
        "revenue": outcome.revenue,
        "welfare": result.welfare,
        "optimal_welfare": instance.optimum().welfare,
        "optimum_gap": instance.optimum().gap,
        "efficiency": result.efficiency,
        "demand_queries": result.demand_queries,
        "value_queries": result.value_queries,
        "cleared": result.cleared,
        "seconds": seconds,
    }
    if settings.path:
        record["prices"] = result.prices.tolist()
        record["excess_demand"] = result.excess_demand.tolist()
        record["efficiency_path"] = result.efficiency_path().tolist()
    return record


def _is_object(value: Any) -> bool:
    return not isinstance(value, str | int | float | list | dict | None)


def _whole_mechanism(own: Any, others: Design, instance: Instance) -> Mechanism:
    """Return a user's mechanism, given as it is or as a function of the instance."""
    for key, field in Design.model_fields.items():
        if getattr(others, key) != field.default:
            raise ValueError(f"set {key} in your own mechanism, not beside it")
    mechanism = own(instance) if callable(own) and not isinstance(own, type) else own
    if not isinstance(mechanism, Mechanism):
        raise ValueError(f"mechanism must be a name or a Mechanism object, got {mechanism!r:.60}")
    return mechanism
