"""What the commands for learners and pricers share."""

from collections.abc import Iterable, Sequence
from typing import TypeVar

Run = TypeVar("Run")


def parse_numbers(text: str | None, flag: str) -> tuple[float, ...] | None:
    """Return the numbers in a flag's list.

    Examples
    --------
    >>> parse_numbers("4.99, 1e3", "--prices")
    (4.99, 1000.0)
    """
    try:
        return None if text is None else tuple(map(float, text.split(",")))
    except ValueError:
        raise ValueError(f"{flag} must be a list like 4.99,10,25, got {text!r:.60}") from None


def with_progress(runs: Sequence[Run]) -> Iterable[Run]:
    """Iterate over runs, with a bar on standard error if that is a terminal."""
    from rich.console import Console
    from rich.progress import track

    console = Console(stderr=True)
    return track(runs, "runs", console=console, transient=True, disable=not console.is_terminal)
