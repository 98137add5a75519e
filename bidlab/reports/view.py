"""How an experiment tells reports what to compare and to show."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from bidlab.runs.records import RunRecord
from bidlab.settings import Settings


class Sheet(NamedTuple):
    """A table of plain text, whose first `text_columns` are names and whose others are numbers."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    text_columns: int = 1


class Drawing(NamedTuple):
    """A figure yet to be drawn. A panel is a function of a matplotlib axis, and a title."""

    name: str  # for its files
    caption: str
    panels: Sequence[tuple[Callable[[Any], None], str | None]]


class Measure(NamedTuple):
    """A number that each run has, or lacks (None). If `tested`, settings are tested on it.

    With a `control`, a setting and its value, each is tested only against its twin that has it.
    """

    title: str
    of: Callable[[RunRecord], float | None]
    tested: bool = False
    control: tuple[str, Any] | None = None


@dataclass(frozen=True)
class View:
    """How an experiment's records are read."""

    title: str
    problem_title: str
    settings: type[Settings]
    method: str  # the setting that names what faces a problem
    measures: Mapping[str, Measure]
    show: Callable[[Sequence[RunRecord]], Iterable[str | Sheet]]  # a few runs, for people
    compared: tuple[str, ...] = ()  # the settings in which those may differ
    averaged: tuple[str, ...] = ()  # the lists in a record that figures need of every run
    axes: Mapping[str, str] = field(default_factory=dict)  # titles of settings to plot against
    capitals: tuple[str, ...] = ()  # settings whose names are acronyms

    def keys(self, role: str) -> list[str]:
        """Return the settings that have a role, each followed by its alias, as older runs have."""
        found = ((key, it.alias) for key, it in self.settings.specs().items() if it.role == role)
        return [key for pair in found for key in pair if key]

    def measure(self, record: RunRecord) -> Iterator[tuple[str, float]]:
        """Yield the measures that a record has."""
        for key, measure in self.measures.items():
            if (value := measure.of(record)) is not None:
                yield key, float(value)


def percent(key: str, of: str | None = None) -> Callable[[RunRecord], float | None]:
    """Return the measure of a field in per cent, of 1 or of another field that is above 0."""

    def measure(record: RunRecord) -> float | None:
        whole = 1 if of is None else record.get(of) or 0
        return 100 * record[key] / whole if whole > 0 and record.get(key) is not None else None

    return measure


def amount(number: float) -> str:
    """Format a sum of money or of rewards, at any scale."""
    if 0 < abs(number) < 1 or abs(number) >= 1e15:
        return f"{number:.4g}"
    return f"{number:,.2f}" if abs(number) < 1e6 else f"{number:,.0f}"
