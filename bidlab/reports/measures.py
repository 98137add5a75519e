"""What is compared in each experiment, and what must be equal for a comparison to be fair."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

from bidlab.sweeps.runs import Experiment, Record


@dataclass(frozen=True)
class Measure:
    """A number that each run has, or lacks (None). Settings are tested on those that are `tested`."""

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
    ),
}
