"""The default auction: MLHCA on the multi-scale clock."""

from typing import Any

from auctions import MLHCA
from bridges.clock import MultiScaleClock


def mlhca(**settings: Any) -> MLHCA:
    """Return the MLHCA that needs no knowledge of the market, with any of its `settings` changed.

    Examples
    --------
    >>> from auctions import domains, simulate
    >>> simulate(mlhca(), domains.load("srvm", seed=1), seed=0).efficiency > 0.999
    True
    """
    return MLHCA(**{"price_rule": MultiScaleClock(), **settings})
