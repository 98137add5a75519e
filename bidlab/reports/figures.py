"""The figures of a report: those of each problem, and those across problems."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from textwrap import fill
from typing import Any

from matplotlib.axes import Axes

from _bidlab.storage import PathLike
from bidlab import catalogue
from bidlab.reports.labels import tell_apart
from bidlab.reports.results import Results
from bidlab.reports.statistics import Mean
from bidlab.reports.style import MOST_PANELS, figure, literal, looks
from bidlab.reports.view import Drawing, Measure
from bidlab.runs.records import RunRecord, grouped


def save(path: PathLike, panels: Sequence[Any], also: PathLike | None = None) -> None:
    """Draw panels side by side, in the format of the path's suffix."""
    with figure(path, len(panels), also=also) as axes:
        for axis, (draw, title) in zip(axes, panels, strict=True):
            draw(axis)
            if title is not None:
                axis.set_title(literal(fill(title, 50)))


def of_problems(results: Results) -> Iterator[Drawing]:
    """Yield the figures of each problem."""
    drawings, stems = catalogue.experiment(results.experiment, "figures").drawings, set[str]()
    for problem, records in grouped(results.records(), "problem").items():
        stem = re.sub(r"[^a-z0-9]+", "-", problem.lower())[:60].strip("-")
        while stem in stems:
            stem += f"-{len(stems)}"
        stems.add(stem)
        for name, caption, panels in drawings(records):
            yield Drawing(f"{stem}-{name}", f"{problem}: {caption}", panels)


def across_problems(results: Results) -> Iterator[Drawing]:
    """Yield the first tested measure against each of the view's axes that the runs vary."""
    faced, records = results.view.keys("problem"), results.records()
    measure = next(each for each in results.view.measures.values() if each.tested)
    for key, name in results.view.axes.items():
        rest = [{k: each["facts"].get(k) for k in faced if k != key} for each in records]
        titles = tell_apart(dict(enumerate(rest)), lead=faced[0]).values()
        titled: Any = (each | {"title": title} for each, title in zip(records, titles, strict=True))
        groups = grouped((each for each in titled if each["facts"].get(key)), "title")
        if panels := [
            (partial(_plot_against, records=runs, key=key, name=name, measure=measure), title)
            for title, runs in groups.items()
            if len({run["facts"][key] for run in runs}) > 1
        ]:
            caption = f"Mean {measure.title} against the {name}, with 95% intervals."
            yield Drawing(f"against-{key}", caption, panels[:MOST_PANELS])


def _plot_against(
    axis: Axes, records: Sequence[RunRecord], key: str, name: str, measure: Measure
) -> None:
    drawn = []
    for (setting, runs), look in zip(grouped(records, "setting").items(), looks(), strict=False):
        points = sorted(grouped((run | {"x": run["facts"][key]} for run in runs), "x").items())
        means = [Mean(measure.of(run) or 0 for run in each) for _, each in points]
        drawn += (values := [each.value for each in means])
        places, margins = [x for x, _ in points], [each.margin for each in means]
        axis.errorbar(
            places, values, margins, marker="o", capsize=3, label=literal(setting), **look
        )
    scale = "log" if min(drawn) > 0 else "symlog"
    axis.set(xscale="log", yscale=scale, xlabel=name, ylabel=measure.title)
    axis.legend()
