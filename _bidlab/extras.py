"""Late imports of optional dependencies."""

from importlib import import_module
from types import ModuleType


def import_extra(module: str, extra: str) -> ModuleType:
    """Import `module`, or say which extra provides it."""
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            f"{error.name} is not installed; in bidlab's checkout, run: pip install '.[{extra}]'",
            name=error.name,
        ) from None
