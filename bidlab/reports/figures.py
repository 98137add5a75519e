"""Which figures a report has."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from textwrap import fill
from typing import NamedTuple

from matplotlib.axes import Axes

from _bidlab.storage import PathLike
from bidlab.auction import figures as auction
from bidlab.price import figures as price
from bidlab.regret import figures as regret
from bidlab.reports.measures import VIEWS
from bidlab.reports.results import Results
from bidlab.reports.style import figure, literal
from bidlab.runs.records import Record, grouped, mean
from bidlab.runs.runs import Experiment

MOST_PANELS = 8  # settings that get panels of their own
NO_PATHS = (
    "For efficiency loss against queries, and prices and excess demand by round, run the sweep "
    "again with --path (in a sweep file or in Python, the setting `path`)."
)


Panel = tuple[Callable[[Axes], None], str | None]  # what draws it, and its title


class Drawing(NamedTuple):
    """A figure yet to be drawn."""

    name: str  # for its files
    caption: str
    panels: Sequence[Panel]


def save(path: PathLike, panels: Sequence[Panel], also: PathLike | None = None) -> None:
    """Draw panels side by side, in the format of the path's suffix."""
    with figure(path, len(panels), also=also) as axes:
        for axis, (draw, title) in zip(axes, panels, strict=True):
            draw(axis)
            if title is not None:
                axis.set_title(literal(fill(title, 50)))


def draw_overview(path: PathLike, experiment: Experiment, records: Sequence[Record]) -> None:
    """Write the figures of the runs on one problem to a single file."""
    found = {each.name: each for each in _DRAWINGS[experiment](records[0]["problem"], records)}
    if "efficiency-path" in found:
        del found["efficiency"]  # which is that path's end
    save(path, [panel for each in found.values() for panel in each.panels])


def drawings(results: Results) -> Iterator[Drawing]:
    """Yield the figures of each problem."""
    stems: set[str] = set()
    for problem, records in grouped(results.records(), "problem").items():
        stem = re.sub(r"[^a-z0-9]+", "-", problem.lower())[:60].strip("-")
        while stem in stems:
            stem += f"-{len(stems)}"
        stems.add(stem)
        for each in _DRAWINGS[results.experiment](problem, records):
            yield Drawing(f"{stem}-{each.name}", f"{problem}: {each.caption}", each.panels)


def notes(results: Results) -> list[str]:
    """Return how to get the figures that the runs hold too little for."""
    settings = grouped(results.records(), "setting").values()
    pathless = any(all("prices" not in run for run in runs) for runs in settings)
    return [NO_PATHS] if results.experiment == "auction" and pathless else []


def _auction(problem: str, records: Sequence[Record]) -> Iterator[Drawing]:
    if any(each.get("efficiency_path") for each in records):
        caption = (
            "mean efficiency loss had the auction stopped after each query, with 95% bootstrap "
            f"bands. The scale is logarithmic above {auction.LINEAR_BELOW}%."
        )
        panel = partial(auction.plot_efficiency_loss, records=records)
        yield Drawing("efficiency-path", caption, [(panel, problem)])
    for name, key in {"efficiency": "efficiency_loss", "revenue": "revenue_share"}.items():
        measure = VIEWS["auction"].measures[key]
        caption = f"{measure.title} in each run, and its mean with a 95% interval."
        panel = partial(auction.plot_measure, records=records, measure=measure)
        yield Drawing(name, caption, [(panel, problem)])
    with_paths = grouped((each for each in records if "prices" in each), "setting")
    if panels := [
        (partial(plot, record=runs[0]), f"{setting}, seed {runs[0]['seed']}")
        for setting, runs in list(with_paths.items())[:MOST_PANELS]
        for plot in (auction.plot_prices, auction.plot_excess_demand)
    ]:
        yield Drawing("prices", "prices and excess demand by round, in one auction each.", panels)


def _regret(problem: str, records: Sequence[Record]) -> Iterator[Drawing]:
    settings = list(grouped(records, "setting").items())[:MOST_PANELS]
    panels = [
        (partial(regret.plot_regret, records=[{**run, "learner": name} for run in runs]), None)
        for name, runs in settings
    ]
    caption = "mean regret against each action beside its bound; bars span the seeds."
    yield Drawing("bounds", caption, panels)
    panel = partial(regret.plot_regret_paths, records=_renamed(records, "learner"))
    yield Drawing("paths", "mean regret against the best action so far.", [(panel, None)])


def _price(problem: str, records: Sequence[Record]) -> Iterator[Drawing]:
    if "log" in records[0]:
        panel = partial(price.plot_demand, record=records[0])
        yield Drawing("demand", "earnings per offer, with standard errors.", [(panel, None)])
        return
    # The first pricer's prices are drawn as a line, so let that be the one that earns most.
    ranked = sorted(grouped(records, "setting").values(), key=lambda runs: -mean(runs, "profit"))
    named = _renamed([run for runs in ranked for run in runs], "algorithm")
    panels = [
        (partial(plot, records=named), None) for plot in (price.plot_prices, price.plot_revenue)
    ]
    yield Drawing(
        "paths", "prices under one seed, and mean earnings; bands span the seeds.", panels
    )


def _renamed(records: Sequence[Record], key: str) -> list[Record]:
    return [{**record, key: literal(record["setting"])} for record in records]


_DRAWINGS = {"auction": _auction, "regret": _regret, "price": _price}
