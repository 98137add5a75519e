"""Instances whose bidders are those of pysats, the Python bridge to the Java program SATS."""

import os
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

_DOMAINS = ("gsvm", "lsvm", "srvm", "mrvm")
_GAP = 1e-6  # to which SATS solves for the efficient allocation
_NATIONAL_ITEMS = 12  # GSVM's first items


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
        try:
            best = self.model.get_best_bundles(self.id, prices.tolist(), 1)
        except NotImplementedError:
            raise self._error(
                "pysats answers no demand query in SRVM and MRVM; auctions.sats.load gives the "
                "same instance with exact demand"
            ) from None
        return np.array(best[0], dtype=np.int64)

    def _best_bundles(self, prices: Prices, k: int) -> Bundles:
        best = [self._demand(prices)]  # which refuses the models that take no fourth argument
        if k > 1:
            best = self.model.get_best_bundles(self.id, prices.tolist(), k, True)
        return np.array(best, dtype=np.int64).reshape(-1, prices.size)


def from_pysats(model: Any) -> Instance:
    """Return the instance of a pysats model, or of the MLHCA authors' `GenericWrapper` around one.

    Examples
    --------
    >>> from pysats import PySats  # doctest: +SKIP
    >>> from_pysats(PySats.getInstance().create_gsvm(seed=1)).market  # doctest: +SKIP
    <Market of 7 bidders and 18 items (18 units)>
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

    Examples
    --------
    >>> load_pysats("gsvm", seed=0)
    Traceback (most recent call last):
    ValueError: pysats takes its seed from the clock if it is 0 or None; choose another
    """
    if domain.lower() not in _DOMAINS:
        raise ValueError(f"unknown domain {domain!r}; choose one of {', '.join(_DOMAINS)}")
    if not seed:
        raise ValueError("pysats takes its seed from the clock if it is 0 or None; choose another")
    factory = getattr(_start(), f"create_{domain.lower()}")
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


def _gsvm_limit(model: Any, bidder: int) -> Limit:
    """Return the limit that pysats keeps to in demand and the optimum, but not in values."""
    if len(model.get_goods_of_interest(bidder)) < _NATIONAL_ITEMS:
        return Limit(units=4)
    return Limit(per_item=[int(item < _NATIONAL_ITEMS) for item in model.get_good_ids()])


def _optimum(model: Any, bidders: list[PysatsBidder]) -> Optimum:
    market, (shares, _) = bidders[0].market, model.get_efficient_allocation()
    allocation = np.zeros_like(market.ceilings)
    for bundle, bidder in zip(allocation, bidders, strict=True):
        share = shares[bidder.id]
        items = [market.item(str(good)) for good in share["good_ids"]]
        bundle[items] = share.get("good_count", 1)
    return Optimum(allocation, np.array([shares[each.id]["value"] for each in bidders]), _GAP)
