"""Families of markets with simulated bidders, each with exact demand and an exact optimum."""

from collections.abc import Callable
from functools import partial
from inspect import signature
from typing import Any

from auctions import sats
from auctions.domains import bundles, cats, scales, units
from auctions.values.instance import Instance, Reserves

# A domain is a function from a seed, and any options, to an instance.
DOMAINS: dict[str, Callable[..., Instance]] = {
    **{name: partial(sats.load, name) for name in sats.DOMAINS},
    "cats-arbitrary": cats.arbitrary,
    "cats-regions": cats.regions,
    "cats-paths": cats.paths,
    "xor": bundles.xor,
    "unequal": bundles.unequal,
    "complements": units.complements,
    "lumpy": units.lumpy,
    "blocks": units.blocks,
    "three-scales": scales.three_scales,
}


def load(name: str, seed: int, *, reserves: Reserves | None = None, **options: Any) -> Instance:
    """Return the instance that a domain draws from `seed`.

    Parameters
    ----------
    name
        A key of `DOMAINS`, in any letter case.
    reserves
        The least price of a unit: one for all items, one each, or {item: price}.
    **options
        The domain's own, such as its size.

    Examples
    --------
    >>> load("xor", seed=1, bidders=25).market
    <Market of 25 bidders and 30 items (30 units)>
    """
    if not isinstance(name, str) or name.lower() not in DOMAINS:
        raise ValueError(f"unknown domain {name!r:.60}; choose one of {', '.join(DOMAINS)}")
    draw = DOMAINS[name.lower()]
    known = dict.fromkeys([*signature(draw).parameters, "reserves"][1:])
    if unknown := options.keys() - known:
        raise ValueError(f"{name} has no option {min(unknown)!r}; it has {', '.join(known)}")
    instance = draw(seed, **options)
    return instance if reserves is None else instance.with_reserves(reserves)


__all__ = ["DOMAINS", "load"]
