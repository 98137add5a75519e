"""Instances whose bidders are those of pysats, the Python bridge to the Java program SATS."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from _bidlab.extras import import_extra, pip
from auctions.values.instance import Instance, Optimum
from auctions.values.model import Lots, ValueModel
from auctions.vocabulary.arrays import Bundle, Bundles, Prices, Values
from auctions.vocabulary.market import Limit, Market

MAX_PRICE = 536_870_910  # the largest number that JOpt, through which SATS calls CPLEX, takes
_GAP = 1e-6  # to which SATS solves for the efficient allocation
_NATIONAL_ITEMS = 12  # GSVM's first items, all that its national bidder may win
_REGIONAL_UNITS = 4  # the most that one of its regional bidders may win
_OURS = "auctions.sats.load gives the same instance, with exact demand at any price"


class PysatsBidder(ValueModel):
    """One bidder of a pysats model, which answers all her queries."""

    def __init__(self, market: Market, model: Any, bidder_id: int) -> None:
        super().__init__(market, str(bidder_id))
        self.model, self.id = model, bidder_id

    def lots(self) -> Lots:
        raise self._error("pysats cannot list her values; use the instance of from_pysats")

    def _values(self, bundles: Bundles) -> Values:
        return np.array(self.model.calculate_values(self.id, bundles.tolist()), dtype=np.float64)

    def _demand(self, prices: Prices) -> Bundle:
        return self._ask(prices, 1)[0]

    def _best_bundles(self, prices: Prices, k: int) -> Bundles:
        best = self._ask(prices, 1)  # which refuses the models that take no fourth argument
        return best if k == 1 else self._ask(prices, k, True)

    def _ask(self, prices: Prices, *options: int) -> Bundles:
        if (top := prices.max()) > MAX_PRICE:
            raise self._error(f"SATS takes prices up to {MAX_PRICE:,}, got {top:,.0f}; {_OURS}")
        try:
            with _java(f"the demand of bidder {self.name!r}", ", as version 0.8.1 does in SRVM"):
                best = self.model.get_best_bundles(self.id, prices.tolist(), *options)
        except NotImplementedError:
            raise self._error(f"pysats answers no demand query in SRVM and MRVM; {_OURS}") from None
        return np.array(best, dtype=np.int64).reshape(-1, prices.size)


def from_pysats(model: Any) -> Instance:
    """Return the instance of a pysats model, or of the MLHCA authors' `GenericWrapper` around one.

    The items keep the model's order. In MRVM that differs from the order of `auctions.sats`.
    """
    ids, limits = model.get_bidder_ids(), {}
    if hasattr(model, "get_capacities"):  # the wrapper, whose get_model_name raises
        capacities = dict(sorted(model.get_capacities().items()))
    else:
        capacities = dict.fromkeys(model.get_good_ids(), 1)
        if model.get_model_name() == "GSVM" and not getattr(model, "isLegacy", False):
            limits = {str(bidder): _gsvm_limit(model, bidder) for bidder in ids}
    market = Market(
        list(capacities.values()), map(str, ids), items=map(str, capacities), limits=limits
    )
    bidders = [PysatsBidder(market, model, bidder) for bidder in ids]
    return Instance(market, bidders, partial(_optimum, model, bidders))


def load_pysats(domain: str, seed: int, **options: Any) -> Instance:
    """Start pysats, or say what is missing, and return the instance that it draws from `seed`.

    `options` go to the domain's factory, such as ``number_of_regional_bidders=3``.
    """
    if not seed:
        raise ValueError("pysats takes its seed from the clock if it is 0 or None; choose another")
    started = _start()
    if (factory := getattr(started, f"create_{domain.lower()}", None)) is None:
        known = [name.removeprefix("create_") for name in dir(started) if "create_" in name]
        raise ValueError(f"unknown domain {domain!r}; choose one of {', '.join(known)}")
    return from_pysats(factory(seed=int(seed), **options))


def _start() -> Any:
    """Return pysats' singleton, which must set the class path before anything starts Java."""
    try:
        pysats = import_module("pysats")
    except ModuleNotFoundError:
        message = f"pysats is not installed; run: {pip('--no-deps', 'pysats')}"
        raise ModuleNotFoundError(message, name="pysats") from None
    import_extra("jnius_config", "pysats")
    folder = Path(os.getenv("PYJNIUS_CLASSPATH", Path(str(pysats.__file__)).parents[1] / "lib"))
    jars = " ".join(jar.name.lower() for jar in folder.glob("*.jar"))
    if missing := [f"{name}*.jar" for name in ("sats", "cplex") if name not in jars]:
        raise FileNotFoundError(
            f"pysats needs {' and '.join(missing)} in {folder}; set PYJNIUS_CLASSPATH to the "
            "folder that holds the SATS and CPLEX jars"
        )
    started = pysats.PySats.getInstance()
    try:
        import_module("jnius")
    except Exception as error:  # pyjnius raises several kinds, the bare Exception among them
        raise OSError(f"pysats needs Java, which did not start; set JAVA_HOME ({error})") from error
    return started


@contextmanager
def _java(job: str, known_fault: str = "") -> Iterator[None]:
    """Turn what Java throws into an error that says what to do."""
    try:
        yield
    except Exception as error:
        if not hasattr(error, "stacktrace"):  # which pyjnius gives to Java's exceptions
            raise
        trace = f"{error} {error.stacktrace}"  # the cause may lie beneath a solver's own error
        if "UnsatisfiedLinkError" in trace or "java.library.path" in trace:
            raise OSError(
                f"{job} needs CPLEX's native library; add its folder to the library path "
                f"(LD_LIBRARY_PATH on Linux) before Python starts ({error})"
            ) from error
        raise ValueError(f"SATS failed on {job}{known_fault}; {_OURS} ({error})") from error


def _gsvm_limit(model: Any, bidder: int) -> Limit:
    """Return the limit that pysats keeps to in demand and the optimum, but not in values."""
    if len(model.get_goods_of_interest(bidder)) < _NATIONAL_ITEMS:
        return Limit(units=_REGIONAL_UNITS)
    return Limit(per_item=[int(item < _NATIONAL_ITEMS) for item in model.get_good_ids()])


def _optimum(model: Any, bidders: list[PysatsBidder]) -> Optimum:
    with _java("the efficient allocation"):
        market, (shares, _) = bidders[0].market, model.get_efficient_allocation()
    allocation = np.zeros_like(market.ceilings)
    for bundle, bidder in zip(allocation, bidders, strict=True):
        share = shares[bidder.id]
        items = [market.item(str(good)) for good in share["good_ids"]]
        bundle[items] = share.get("good_count", 1)
    return Optimum(allocation, np.array([shares[each.id]["value"] for each in bidders]), _GAP)
