"""Every name that a setting takes, and the object of the libraries that it stands for.

Where a library looks names up itself, as `domains.load` does, its table is the list. Nothing here
holds a default: a name builds its class without arguments.
"""

from importlib import import_module
from typing import Any

from bidlab.slots import Slot

DOMAINS = Slot("auctions.domains:DOMAINS")
CONDUCTS = Slot("auctions.conduct:CONDUCTS")
MECHANISMS = Slot(
    {
        "mlhca": "bridges:mlhca",
        "ml-cca": "auctions:MLCCA",
        "cca": "auctions:CCA",
        "mlca": "auctions:MLCA",
        "boca": "auctions:BOCA",
        "random": "auctions:RandomSearch",
    }
)
PRICE_RULES = Slot(
    {
        "increment": "auctions:Increment",
        "multiscale": "bridges:MultiScaleClock",
        "multiscale-bandit": "bridges:BanditClock",
    },
    renamed="bridges.retired:RENAMED",
)
ML_PRICE_RULES = Slot(
    {
        "predicted-clearing": "auctions:PredictedClearing",
        "nextprice": "auctions:NextPrice",
        "scatter": "auctions:Scatter",
        "multiscale": "bridges:MultiScaleNextPrice",
    }
)
CLOCK_LEARNERS = Slot("bridges:LEARNERS")
NETWORK_LEARNERS = Slot(
    {"mixed": "auctions:MixedTraining", "optimistic": "auctions:OptimisticTraining"}
)
OPTIMISERS = Slot(
    {"search": "auctions:Search", "milp": "auctions:Milp", "enumeration": "auctions:Enumeration"}
)
ACTIVITY_RULES = Slot(
    {
        "points": "auctions:Points",
        "revealed-preference": "auctions:RevealedPreference",
        "garp": "auctions:GARP",
        "final-cap": "auctions:FinalCap",
        "relative-cap": "auctions:RelativeCap",
        "intermediate-cap": "auctions:IntermediateCap",
    }
)
SUPPLEMENTARY = Slot({"raised": "auctions:RaisedBids", "profit-max": "auctions:ProfitMaxBids"})
PAYMENTS = Slot("auctions.payments:PAYMENT_RULES")

STREAMS = Slot("multiscale.values:STREAMS")
SCENARIOS = Slot("multiscale.scenarios:SCENARIOS")
ADVERSARIES = Slot(
    {
        "coin-flips": "multiscale.adversaries:coin_flips",
        "anti-leader": "multiscale.adversaries:anti_leader",
        "revival": "multiscale.adversaries:revival",
        "oscillator": "multiscale.adversaries:oscillator",
        "ambush": "multiscale.adversaries:ambush",
        "losing-coin": "multiscale.adversaries:losing_coin",
        "winning-coin": "multiscale.adversaries:winning_coin",
    },
    *STREAMS.tables,
)
_ALGORITHMS = "multiscale.pricing.algorithms"
_RENAMED = f"{_ALGORITHMS}:RENAMED"
LEARNERS = Slot(f"{_ALGORITHMS}:FULL_INFORMATION", f"{_ALGORITHMS}:BANDIT", renamed=_RENAMED)
CLOCK_PRICERS = Slot(f"{_ALGORITHMS}:POSTED")
PRICERS = Slot(f"{_ALGORITHMS}:POSTED", f"{_ALGORITHMS}:FULL_INFORMATION", renamed=_RENAMED)

EXPERIMENTS = "auction", "regret", "price"


def experiment(name: str, module: str = "run") -> Any:
    """Return the module `run`, `settings`, `view` or `figures` in an experiment's folder."""
    if name not in EXPERIMENTS:
        names = ", ".join(EXPERIMENTS)
        raise ValueError(f"unknown experiment {name!r:.60}; choose one of {names}")
    return import_module(f"bidlab.{name}.{module}")
