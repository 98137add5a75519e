"""Readers of users' files: spreadsheets, bid files and market files."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from bidlab.files.table import read_table

if TYPE_CHECKING:
    from bidlab.files.readers import read_bids, read_instance, read_market

__all__ = ["read_bids", "read_instance", "read_market", "read_table"]


def __getattr__(name: str) -> Any:
    """Import the auction readers late, so that reading a spreadsheet loads no solver."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module("bidlab.files.readers"), name)
