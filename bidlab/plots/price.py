"""Plots of what a fit or a pricer has learned about demand."""

from typing import Any

from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from bidlab.price.advice import describe
from bidlab.price.figures import plot_curve
from bidlab.runs.records import RunRecord
from multiscale import Estimate

__all__ = ["plot_demand", "plot_profit"]


def plot_demand(
    axis: Axes,
    estimate: Estimate | RunRecord,
    prices: ArrayLike = (),
    sales: ArrayLike = (),
    visitors: ArrayLike | None = None,
) -> None:
    """Draw demand with its 90% band, the best price with its interval, and the data as dots.

    Parameters
    ----------
    estimate
        From the `estimate` of a fit or a pricer; or a record of `bidlab price`, which has its data.
    prices, sales, visitors
        The data, as `fit_demand` takes them.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> from multiscale import fit_demand
    >>> data = [10, 20, 30, 40], [905, 590, 290, 128], 1000
    >>> plot_demand(Figure().add_subplot(), fit_demand(*data).estimate(), *data)
    """
    plot_curve(axis, _record(estimate, prices, sales, visitors))


def plot_profit(
    axis: Axes,
    estimate: Estimate | RunRecord,
    prices: ArrayLike = (),
    sales: ArrayLike = (),
    visitors: ArrayLike | None = None,
) -> None:
    """Draw as `plot_demand` does, but demand times the margin."""
    plot_curve(axis, _record(estimate, prices, sales, visitors), profit=True)


def _record(estimate: Estimate | RunRecord, *data: Any) -> RunRecord:
    return describe(estimate, *data) if isinstance(estimate, Estimate) else estimate
