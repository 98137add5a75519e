"""The settings of `bidlab price`."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar, Literal

from bidlab.catalogue import PRICERS, SCENARIOS, STREAMS
from bidlab.settings import Settings as Base
from bidlab.settings import file_setting, setting, typed
from bidlab.slots import Slot

ROUNDS = 10_000  # buyers from a stream
MENU = "low", "high", "ratio", "prices", "cost"
SOURCES = Slot(*STREAMS.tables, *SCENARIOS.tables)


def _pricers(algorithm: Any) -> Any:
    several = isinstance(algorithm, str) and algorithm in ("all", "baselines")
    return algorithm if several else PRICERS.check(algorithm)


def _number_or_column(kind: type, least: int, value: Any) -> Any:
    is_name = isinstance(value, str) and re.match(r"[^\W\d]", value)
    return value if is_name else typed(value, kind, ge=least)


def _features(value: Any) -> tuple[str, ...]:
    several = value.split(",") if isinstance(value, str) else value
    return tuple(str(it).strip() for it in (several if isinstance(several, Iterable) else [value]))


def _column(help: str) -> Any:
    return setting(help, role="problem", several=False)


@dataclass(frozen=True)
class Settings(Base):
    """Find the best price from a shop's records, or run pricers on buyers' values or a scenario.

    The seed is 0 by default. Several values, as in `--high 1e3,1e6`, make a sweep.
    """

    seeds: ClassVar[str] = "0"
    for_people: ClassVar[dict[str, Any]] = {"algorithm": "baselines"}

    file: Any = setting(
        "A table of prices and what sold, by offer or by day, or of buyers' values. Or a stream "
        "of values, like lognormal, or a scenario, like drop.",
        role="problem",
        slot=SOURCES,
        file=True,
        alias="values",
    )
    rounds: int | None = setting(
        f"Buyers from a stream, {ROUNDS:,} by default, or in a scenario.",
        role="problem",
        ge=1,
        le=100_000_000,
    )
    column: str | None = _column("The column of values or prices.")
    group: str | None = _column("A column whose equal entries make one round of an auction.")
    bidder: str | None = _column("The column of bidders, with --group.")
    sold: str | None = _column("The column of outcomes, or of units sold.")
    visitors: str | None = _column("The column of visitors, in totals.")
    date: str | None = _column("The column of dates.")
    date_order: Literal["dmy", "mdy", "ymd"] | None = setting(
        "The order of day, month and year, if the dates leave it open.", role="problem"
    )
    by: str | None = _column("A column, such as the product, whose entries each get a price.")
    features: tuple[str, ...] | None = setting(
        "Columns that may change demand, like age,region. In a scenario, the number of "
        "features; 0 hides them from the pricer.",
        parse=_features,
    )
    sheet: str | None = file_setting("sheet")
    ignore: tuple[str, ...] | None = file_setting("ignore")
    decimal: Literal[".", ","] | None = file_setting("decimal")
    cost: float | str | None = setting(
        "The cost of a unit, or its column. Prices then maximise profit.",
        role="problem",
        several=False,
        parse=partial(_number_or_column, float, 0),
    )
    stock: int | str | None = setting(
        "The units for sale, or their column.",
        role="problem",
        parse=partial(_number_or_column, int, 0),
    )
    horizon: int | None = setting(
        "With --stock on a shop's records, the visitors still to come, or the rows if it counts "
        "none. By default, as many as the file has.",
        role="problem",
        ge=1,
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
