"""The flags that the commands for experiments share, and the way from flags to runs."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, TypeVar

from cyclopts import Parameter, Token


def _split(_: Any, tokens: Sequence[Token]) -> list[str]:
    """Leave types to the experiment's settings, which also check files' and callers' values."""
    return [part.strip() for token in tokens for part in token.value.split(",")]


Value = TypeVar("Value")
Several = Annotated[list[Value] | None, Parameter(converter=_split)]  # as in --increment 0.05,0.1


@Parameter(name="*", group="Runs")
@dataclass(frozen=True, kw_only=True)
class Running:
    """How often and where to run, and what to do with the results.

    Parameters
    ----------
    seeds
        One run of each setting for each, like 101-150 or 1,2,7.
    jobs
        Processes on this machine; -1 for one on each core.
    scheduler
        The address of a Dask scheduler, whose workers then do the runs.
    out
        Store each run in this folder as it finishes, and skip those that it has.
    json
        Print one JSON object per run.
    plot
        Draw the runs in this PNG, SVG or PDF file.
    """

    seeds: Annotated[str | None, Parameter(alias="--seed")] = None
    jobs: int = 1
    scheduler: Annotated[str | None, Parameter(metavar="ADDRESS")] = None
    out: Annotated[Path | None, Parameter(metavar="DIR")] = None
    json: bool = False
    plot: Annotated[Path | None, Parameter(metavar="FILE")] = None


ONCE = Running()


def run_flags(
    experiment: Any, flags: dict[str, Any], running: Running, usual_seeds: str = "1", **options: Any
) -> int:
    """Run an experiment with a command's flags, of which None means not given."""
    from bidlab.commands.running import run_plan
    from bidlab.runs.plan import make_plan
    from bidlab.runs.seeds import parse_seeds

    given = {key: value for key, value in flags.items() if value is not None}
    seeds = parse_seeds(usual_seeds if running.seeds is None else running.seeds)
    try:
        plan = make_plan(experiment, [given], seeds)
    except ValueError as error:
        setting, _, rule = str(error).partition(" must ")
        if setting in given:  # the libraries spell it as Python does
            raise ValueError(f"--{setting.replace('_', '-')} must {rule}") from None
        raise
    return run_plan(plan, running, **options)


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
