"""The look of every figure, and the way it reaches a file."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import cycle
from typing import Any

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from _bidlab.storage import PathLike

# Okabe and Ito's palette, which colour-blind readers can tell apart. Dashes repeat the message.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#7F7F7F")
DASHES = ("-", "--", "-.", ":")
BENCHMARK: dict[str, Any] = {"color": "black", "linewidth": 1.0, "linestyle": (0, (6, 3))}

MOST_PANELS = 8  # settings or problems that get panels of their own

_SETTINGS: dict[Any, Any] = {
    "axes.grid": True,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": "medium",
    "grid.alpha": 0.25,
    "legend.frameon": False,
    "pdf.fonttype": 42,  # journals refuse the default, Type 3
    "savefig.dpi": 150,
}


def looks() -> Iterator[dict[str, Any]]:
    """Yield the line style of each series in turn."""
    for colour, dashes in zip(cycle(COLOURS), cycle(DASHES)):
        yield {"color": colour, "linestyle": dashes}


def literal(text: str) -> str:
    """Return a user's text so that matplotlib does not read it as mathematics, or hide it."""
    shield = "\N{ZERO WIDTH SPACE}" * text.startswith("_")  # legends skip such labels
    return shield + text.replace("$", r"\$")


@contextmanager
def figure(
    path: PathLike, panels: int = 1, columns: int = 2, also: PathLike | None = None
) -> Iterator[list[Axes]]:
    """Yield axes to draw on, and then write the figure in the format of the path's suffix.

    `also` is a second file for it, such as a PDF beside a PNG.
    """
    columns = min(columns, panels)
    rows = -(-panels // columns)
    with mpl.rc_context(_SETTINGS):
        canvas = Figure(figsize=(5.5 * columns, 3.8 * rows), layout="constrained")
        yield [canvas.add_subplot(rows, columns, n + 1) for n in range(panels)]
        for each in filter(None, (path, also)):
            canvas.savefig(each)
