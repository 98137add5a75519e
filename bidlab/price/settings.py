"""The settings of `bidlab price`."""

from dataclasses import dataclass
from typing import Any, ClassVar, Literal

from bidlab.catalogue import PRICERS, STREAMS
from bidlab.settings import Settings as Base
from bidlab.settings import file_setting, setting

ROUNDS = 10_000  # buyers from a stream


def _pricers(algorithm: Any) -> Any:
    several = isinstance(algorithm, str) and algorithm in ("all", "baselines")
    return algorithm if several else PRICERS.check(algorithm)


def _column(help: str) -> Any:
    return setting(help, role="problem", several=False)


@dataclass(frozen=True)
class Settings(Base):
    """Replay buyers' values through pricers, or recommend a price from a log of offers.

    The seed is 0 by default. Several values, as in `--high 1e3,1e6`, make a sweep.
    """

    seeds: ClassVar[str] = "0"
    for_people: ClassVar[dict[str, Any]] = {"algorithm": "baselines"}

    file: Any = setting(
        "A table with one buyer to a row: her value, or a price and whether it sold. Or a stream "
        "of values, like lognormal or jumps.",
        role="problem",
        slot=STREAMS,
        file=True,
        alias="values",
    )
    rounds: int | None = setting(
        f"Buyers from a stream; {ROUNDS:,} by default.", role="problem", ge=1, le=100_000_000
    )
    column: str | None = _column("The column of values or prices.")
    group: str | None = _column("A column whose equal entries make one round of an auction.")
    bidder: str | None = _column("The column of bidders, with --group.")
    sold: str | None = _column("The column of outcomes in a log of offers.")
    ignore: tuple[str, ...] | None = file_setting("ignore")
    decimal: Literal[".", ","] | None = file_setting("decimal")
    cost: float = setting(
        "The cost of a unit. Pricers then maximise profit.", 0.0, role="problem", several=False
    )
    feedback: Literal["sales", "values"] | None = setting(
        "What a pricer is told after each buyer: whether she bought (the default), or her value."
    )
    algorithm: Any = setting(
        "The pricers to compare, like bandit-msmw,thompson, or all. The table has baselines by "
        "default, and --json only the recommended pricer.",
        slot=PRICERS,
        parse=_pricers,
        alias="algorithms",
    )
    experts: Literal["reserve-and-cap", "myerson"] | None = setting("The auctions of --group.")
    low: float | None = setting("The lowest price.")
    high: float | None = setting("The highest price. Single-scale baselines need it.")
    ratio: float | None = setting("The step from one price to the next.")
    prices: tuple[float, ...] | None = setting(
        "The allowed prices, like 4.99,9.99,19.99, in place of that grid."
    )
    delta: float = setting(
        "Also show the best price that sells to this share of the buyers.",
        0.0,
        several=False,
        ge=0,
        le=1,
    )
