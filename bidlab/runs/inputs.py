"""A sweep's runs each get a copy of its input file, and need to parse only the first."""

from collections.abc import Callable
from hashlib import sha256
from pathlib import Path
from typing import Any, TypeVar

from bidlab.files.text import read_bytes

Parsed = TypeVar("Parsed")

_last: dict[object, Any] = {}


def read_once(read: Callable[..., Parsed], path: Path, **how: Any) -> Parsed:
    """Return ``read(path, **how)``, unless the last call had the same content and arguments."""
    key = read, path.name, sha256(read_bytes(path)).digest(), repr(how)
    if (parsed := _last.get(key)) is None:
        parsed = read(path, **how)
        _last.clear()
        _last[key] = parsed
    return parsed
