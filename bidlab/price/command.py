"""`bidlab price`: pricers on a file of buyers' values, or the next price after a log of offers."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from bidlab.catalogue import DecimalMark, ExpertsName, Feedback
from bidlab.commands.flags import ONCE, Running, Several, parse_numbers, run_flags

COMPARED = {
    "sales": ["guarded-ucb", "bandit-msmw", "exp3"],
    "values": ["guarded-leader", "msmw", "hedge"],
}


def price(
    file: Path,
    /,
    *,
    column: str | None = None,
    feedback: Feedback | None = None,
    low: Several[float] = None,
    high: Several[float] = None,
    ratio: Several[float] = None,
    prices: str | None = None,
    cost: float = 0.0,
    algorithm: Annotated[Several[str], Parameter(alias="--algorithms")] = None,
    delta: float = 0.0,
    group: str | None = None,
    experts: ExpertsName = "reserve-and-cap",
    sold: str | None = None,
    bidder: str | None = None,
    ignore: str | None = None,
    decimal: DecimalMark | None = None,
    running: Running = ONCE,
) -> int:
    """Replay buyers' values through pricers, or recommend a price from a log of offers.

    The seed is 0 by default. Several values, as in `--high 1e3,1e6`, make a sweep.

    Parameters
    ----------
    file
        A CSV file with one buyer to a row: her value, or a price and whether it sold.
    column
        The column of values or prices, if the file has several of numbers.
    feedback
        What a pricer is told after each buyer: whether she bought (the default), or her value.
    low
        The lowest price; 1e-6 by default.
    high
        The highest price; 1e12 by default.
    ratio
        The step from one price to the next; 1.1 by default, and 1.2 with --group.
    prices
        The allowed prices, like 4.99,9.99,19.99, in place of that grid.
    cost
        The cost of a unit. Pricers then maximise profit.
    algorithm
        The pricers to compare, like guarded-ucb,thompson, or all. By default, the table has the
        recommended one, the paper's and a single-scale baseline, and --json only the first.
    delta
        Also show the best price that sells to at least this share of the buyers.
    group
        A column whose equal entries make one round of a multi-buyer auction.
    experts
        The auctions to choose from, with --group.
    sold
        The column of outcomes in a log of offers, if it is not called sold.
    bidder
        The column of bidders, with --group, if it is not called bidder.
    ignore
        Columns that do not change what the file means, like region,age.
    decimal
        The decimal mark of a file that leaves it open.
    """
    from bidlab.price.run import Settings
    from multiscale.pricing.algorithms import FULL_INFORMATION, POSTED

    flags: dict = {
        "file": file,
        "column": column,
        "group": group,
        "sold": sold,
        "bidder": bidder,
        **({"ignore": tuple(ignore.split(","))} if ignore else {}),
        "decimal": decimal,
        "feedback": feedback,
        "experts": experts,
        "prices": parse_numbers(prices, "--prices"),
        "cost": cost,
        "delta": delta,
    }
    settings = Settings(**flags)
    revealed = settings.reveals_values()
    names = COMPARED["values" if revealed else "sales"]
    if algorithm == ["all"]:
        names = list(FULL_INFORMATION if revealed else POSTED)
    elif running.json or settings.read().sold is not None:
        names = names[:1]
    flags |= {"low": low, "high": high, "ratio": ratio}
    flags["algorithm"] = names if algorithm in (None, ["all"]) else algorithm
    return run_flags("price", flags, running, usual_seeds="0")
