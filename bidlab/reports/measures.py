"""What is compared in each experiment, and what must be equal for a comparison to be fair."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

from bidlab.runs.records import Record
from bidlab.runs.runs import Experiment


@dataclass(frozen=True)
class Measure:
    """A number that each run has, or lacks (None). If `tested`, settings are tested on it."""

    title: str
    of: Callable[[Record], float | None]
    tested: bool = False


@dataclass(frozen=True)
class View:
    """How an experiment's records are read."""

    title: str
    problem_title: str
    problem: tuple[str, ...]  # the settings that say what is faced, the one that names it first
    method: str  # the setting that names what faces it
    measures: Mapping[str, Measure]
    details: tuple[str, ...] = ()  # settings that only record more of the same run
    averaged: tuple[str, ...] = ()  # the lists in a record that figures need of every run

    def measure(self, record: Record) -> Iterator[tuple[str, float]]:
        """Yield the measures that a record has."""
        for key, measure in self.measures.items():
            if (value := measure.of(record)) is not None:
                yield key, float(value)


def _efficiency_loss(record: Record) -> float | None:
    efficiency = record["efficiency"]
    return None if efficiency is None else round(100 * (1 - efficiency), 10)  # no float noise


def _revenue_share(record: Record) -> float | None:
    optimum = record["optimal_welfare"]
    return 100 * record["revenue"] / optimum if optimum else None


def _share_of_best(record: Record) -> float | None:
    best = record.get("best_profit", 0)
    return 100 * record["profit"] / best if best > 0 else None


VIEWS: dict[Experiment, View] = {
    "auction": View(
        "Auctions",
        "market",
        problem=("domain", "legacy", "bidders", "capacities", "reserves", "decimal"),
        method="mechanism",
        measures={
            "efficiency_loss": Measure("efficiency loss (%)", _efficiency_loss, tested=True),
            "revenue_share": Measure("revenue (% of optimum)", _revenue_share, tested=True),
            "demand_queries": Measure("demand queries", lambda run: run["demand_queries"]),
            "value_queries": Measure("value queries", lambda run: run["value_queries"]),
            "seconds": Measure("seconds", lambda run: run["seconds"]),
        },
        details=("path",),
        averaged=("efficiency_path",),
    ),
    "regret": View(
        "Regret",
        "rewards",
        problem=(
            "adversary",
            "file",
            "rounds",
            "actions",
            "high",
            "signed",
            "ranges",
            "columns",
            "decimal",
        ),
        method="learner",
        measures={
            "earned": Measure("earned", lambda run: run["earned"]),
            "best_regret": Measure("regret", lambda run: run["best_regret"], tested=True),
            "regret_over_bound": Measure("regret / bound", lambda run: run["regret_over_bound"]),
        },
        averaged=("regret", "bound", "path"),
    ),
    "price": View(
        "Pricing",
        "buyers",
        problem=("file", "column", "group", "bidder", "sold", "decimal", "cost"),
        method="algorithm",
        measures={
            "revenue": Measure("revenue", lambda run: run["revenue"]),
            "share_of_best": Measure("profit (% of best fixed)", _share_of_best, tested=True),
            "percent_sold": Measure("sold (%)", lambda run: 100 * run["market_share"]),
            "next_price": Measure("next price", lambda run: run.get("next_price")),
        },
        averaged=("path",),
    ),
}
