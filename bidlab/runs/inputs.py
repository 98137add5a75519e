"""Runs that follow each other mostly face the same file or instance, which is then loaded once."""

from collections.abc import Callable
from hashlib import sha256
from pathlib import Path
from typing import Any, TypeVar

from bidlab.files.text import read_bytes

Loaded = TypeVar("Loaded")

_last: dict[object, Any] = {}


def once(load: Callable[..., Loaded], source: Any, *more: Any, **how: Any) -> Loaded:
    """Call `load`, unless the last call was the same. A file counts by its name and content."""
    is_file = isinstance(source, Path)
    seen = (source.name, sha256(read_bytes(source)).digest()) if is_file else source
    if (loaded := _last.get(key := (load, seen, repr((more, how))))) is None:
        loaded = load(source, *more, **how)
        _last.clear()
        _last[key] = loaded
    return loaded
