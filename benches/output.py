"""Tables and curves with 95% intervals."""

from collections.abc import Iterable, Sequence
from itertools import chain

import numpy as np
from matplotlib.axes import Axes

from bidlab.reports.statistics import Mean


def table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a table in Markdown, each row as soon as it is known."""
    print(f"\n{title}\n")
    for row in chain([header, ["---"] * len(header)], rows):
        print("|", " | ".join(map(str, row)), "|", flush=True)


def interval(mean: Mean, digits: int = 2) -> str:
    """Show a mean and the half-width of its interval."""
    return plus_minus(mean.value, mean.margin, digits) if mean.count else "-"


def plus_minus(value: float, margin: float | None, digits: int = 2) -> str:
    """Show a figure and its margin, where that is known."""
    known = margin is not None and not np.isnan(margin)
    return f"{value:z.{digits}f}" + (f" ± {margin:.{digits}f}" if known else "")


def percent(shares: Iterable[float]) -> Mean:
    """Return the mean of shares, in per cent."""
    return Mean(100 * each for each in shares)


def curve(axis: Axes, queries: np.ndarray, shares: np.ndarray, label: str, look: dict) -> None:
    """Draw the mean of shares (runs, queries) in per cent, in the band of its interval."""
    means = [percent(each) for each in shares.T]
    axis.plot(queries, [each.value for each in means], label=f"{label} ({len(shares)})", **look)
    low, high = np.array([each.interval for each in means]).T
    axis.fill_between(queries, low, high, color=look["color"], alpha=0.15, linewidth=0)
    axis.set_xlabel("queries")
