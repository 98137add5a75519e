"""The bidlab command, and the experiments, sweeps and reports behind it."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from bidlab.interface import load, load_records, sweep
    from bidlab.reports.report import report

__all__ = ["load", "load_records", "report", "sweep"]


def __getattr__(name: str) -> Any:
    """Import on first use, so that the command starts quickly."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    home = "bidlab.reports.report" if name == "report" else "bidlab.interface"
    return getattr(import_module(home), name)


def __dir__() -> list[str]:
    return __all__
