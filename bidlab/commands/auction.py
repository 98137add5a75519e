"""`bidlab auction`: run a combinatorial auction against simulated bidders."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal

from cyclopts import Parameter


def auction(
    domain: str,
    /,
    *,
    seeds: str = "1",
    mechanism: Literal["mlhca", "ml-cca", "cca"] = "mlhca",
    preset: Literal["paper"] | None = None,
    price_rule: Literal["increment", "multiscale"] | None = None,
    ml_price_rule: Literal["nextprice"] | None = None,
    start_price: float | None = None,
    increment: float | None = None,
    clock_rounds: int | None = None,
    ml_rounds: int | None = None,
    value_rounds: int | None = None,
    groups: Annotated[bool, Parameter(negative="--no-groups")] = True,
    bridge_bid: Annotated[bool, Parameter(negative="--no-bridge-bid")] = True,
    marginal_economies: Annotated[bool, Parameter(negative="--no-marginal-economies")] = True,
    supplementary: Literal["raised", "profit-max"] | None = None,
    payments: Literal["vcg", "vcg-nearest", "pay-as-bid"] = "vcg",
    legacy: bool = False,
    bidders: dict[str, int] | None = None,
    path: bool = False,
    threads: int = 1,
    json: bool = False,
) -> None:
    """Run a combinatorial auction against simulated bidders.

    Parameters
    ----------
    domain
        gsvm, lsvm, srvm or mrvm.
    seeds
        One auction for each, like 101-150 or 1,2,7.
    mechanism
        The hybrid auction, or one of its baselines.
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
    clock_rounds
        Demand queries from the price rule.
    ml_rounds
        Demand queries from the ML price rule.
    value_rounds
        Value queries to each bidder.
    groups
        Wire neurons to the market's item groups.
    bridge_bid
        Make the first value query the bridge bid.
    marginal_economies
        Spend three value queries in four on marginal economies.
    supplementary
        A last round of bids.
    payments
        The payment rule.
    legacy
        The legacy variant of GSVM or LSVM.
    bidders
        Other numbers of SATS bidders, like --bidders.national 5.
    path
        Also record prices, excess demand and efficiency after each query.
    threads
        Threads for training. They never change the result.
    json
        Print one JSON object per auction.
    """
    flags = {k: v for k, v in locals().items() if k not in ("seeds", "threads", "json")}
    from json import dumps

    from rich.console import Console
    from rich.progress import Progress

    from bidlab.experiments.auction import Settings, run
    from bidlab.experiments.seeds import parse_seeds

    settings, records = Settings(**flags), []
    errors = Console(stderr=True)
    bars = Progress(
        console=errors, transient=True, redirect_stdout=False, disable=not errors.is_terminal
    )
    with bars:
        queries = bars.add_task("queries", total=100)

        def watch(running: Any) -> None:
            asked = len(running.reports.prices) + running.reports.value_queries.max()
            bars.update(queries, completed=asked)

        for seed in bars.track(parse_seeds(seeds), description="auctions"):
            records.append(run(settings, seed, threads, watch))
            if json:
                print(dumps(records[-1]), flush=True)
    if not json:
        _show(records)


def _show(records: Sequence[dict[str, Any]]) -> None:
    from rich.console import Console

    from bidlab.tables.auction import runs_table, winners_table

    Console().print(winners_table(records[0]) if len(records) == 1 else runs_table(records))
