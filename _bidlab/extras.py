"""Late imports of optional dependencies."""

import shlex
import sys
from importlib import import_module, metadata
from types import ModuleType


def import_extra(module: str, extra: str) -> ModuleType:
    """Import `module`, or say how to install the extra that provides it."""
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        # Its own requirements can be installed wherever bidlab came from, with or without a clone.
        marked = (each.partition(";") for each in metadata.requires("bidlab") or ())
        needs = [need.strip() for need, _, marker in marked if extra in marker]
        raise ModuleNotFoundError(
            f"{error.name} is not installed; for bidlab's extra [{extra}], run: {pip(*needs)}",
            name=error.name,
        ) from None


def pip(*arguments: str) -> str:
    """Return the command that installs something for this very Python."""
    return shlex.join([sys.executable, "-m", "pip", "install", *arguments])
