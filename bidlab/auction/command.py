"""`bidlab auction`: run a combinatorial auction against simulated bidders."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from bidlab.catalogue import (
    DecimalMark,
    MechanismName,
    MlPriceRuleName,
    OptimiserName,
    PaymentsName,
    PresetName,
    PriceRuleName,
    SupplementaryName,
)
from bidlab.commands.flags import ONCE, Running, Several, run_flags


def auction(
    *domain: str,
    mechanism: Several[MechanismName] = None,
    preset: Several[PresetName] = None,
    price_rule: Several[PriceRuleName] = None,
    ml_price_rule: Several[MlPriceRuleName] = None,
    start_price: Several[float] = None,
    increment: Several[float] = None,
    low: Several[float] = None,
    high: Several[float] = None,
    ascending: bool | None = None,
    clock_rounds: Several[int] = None,
    ml_rounds: Several[int] = None,
    value_rounds: Several[int] = None,
    random_rounds: Several[int] = None,
    optimiser: Several[OptimiserName] = None,
    training_optimiser: Several[OptimiserName] = None,
    time_limit: Several[float] = None,
    activity_rules: Several[str] = None,
    groups: Annotated[bool, Parameter(negative="--no-groups")] = True,
    bridge_bid: Annotated[bool, Parameter(negative="--no-bridge-bid")] = True,
    marginal_economies: Annotated[bool, Parameter(negative="--no-marginal-economies")] = True,
    supplementary: Several[SupplementaryName] = None,
    payments: Several[PaymentsName] = None,
    legacy: bool = False,
    bidders: dict[str, int] | None = None,
    capacities: str | None = None,
    reserves: str | None = None,
    decimal: DecimalMark | None = None,
    path: bool = False,
    threads: int = 1,
    running: Running = ONCE,
) -> int:
    """Run a combinatorial auction against simulated bidders.

    Several values, as in `gsvm,lsvm --mechanism cca,mlhca`, run every combination.

    Parameters
    ----------
    domain
        gsvm, lsvm, srvm or mrvm, or a market or bid file.
    mechanism
        The hybrid auction (the default), or one of its baselines.
    preset
        The authors' schedules, networks and prior knowledge.
    price_rule
        Prices of the clock rounds. By default multiscale for MLHCA, and increment for baselines.
    ml_price_rule
        Prices of the ML rounds.
    start_price
        The increment rule's first price for every item. SATS domains have calibrated ones.
    increment
        The share by which that rule raises a price.
    low
        Where the multiscale rules start to look for prices above the reserves; 1e-3 by default.
    high
        The other end of that range; 1e12 by default.
    ascending
        Never lower a price.
    clock_rounds
        Demand queries from the price rule.
    ml_rounds
        Demand queries from the ML price rule.
    value_rounds
        Value queries to each bidder.
    random_rounds
        How many of MLCA's or BOCA's value queries are random; by default two fifths.
    optimiser
        Finds the networks' demands and allocations; search by default. The others are exact.
    training_optimiser
        Finds the networks' demands during training.
    time_limit
        Seconds for each MILP over networks; 600 by default.
    activity_rules
        Any of points, revealed-preference, garp, final-cap, relative-cap and intermediate-cap,
        joined by +. A breach ends the run.
    groups
        Wire neurons to the market's item groups.
    bridge_bid
        Make the first value query the bridge bid.
    marginal_economies
        Spend three value queries in four on marginal economies.
    supplementary
        A last round of bids.
    payments
        The payment rule; vcg by default.
    legacy
        The legacy variant of GSVM or LSVM.
    bidders
        Other numbers of SATS bidders, like --bidders.national 5.
    capacities
        A bid file's units on sale: one number for all items, or a list like low=6,high=14.
    reserves
        The least price of a unit, written in the same way.
    decimal
        The decimal mark of a CSV file that leaves it open.
    path
        Also record prices, excess demand and efficiency after each query.
    threads
        Threads for training. They never change the result.
    """
    flags = {key: value for key, value in locals().items() if key not in ("threads", "running")}
    if not domain:
        raise ValueError("name a domain (gsvm, lsvm, srvm or mrvm), or a market or bid file")
    if threads < 1:
        raise ValueError(f"--threads must be at least 1, got {threads}")
    listed = ([each] if Path(each).exists() else each.split(",") for each in domain)
    flags["domain"] = [name for names in listed for name in names]
    flags["path"] = path or running.plot is not None
    return run_flags("auction", flags, running, threads=threads)
