"""Versioned JSON documents that hold arrays and are replaced atomically."""

import json
import os
import uuid
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

PathLike = str | os.PathLike[str]


def write_atomically(path: PathLike, text: str) -> None:
    """Replace `path`, so that a crash leaves either the old text or the new."""
    path = Path(path)
    draft = path.with_name(f".{path.name}.{uuid.uuid4().hex}.tmp")
    try:
        with draft.open("w", encoding="utf-8") as file:
            file.write(text)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        draft.unlink(missing_ok=True)


def save(path: PathLike, kind: str, version: int, content: Mapping[str, Any]) -> None:
    """Write `content` under a header that names its format, one top-level key to a line."""
    document = {"format": kind, "version": version, **content}
    lines = (f"{_dump(key)}: {_dump_rows(value)}" for key, value in document.items())
    write_atomically(path, "{\n" + ",\n".join(lines) + "\n}\n")


def load(path: PathLike, kind: str, version: int) -> dict[str, Any]:
    """Read a document of format `kind`, of `version` or older."""
    try:
        document = json.loads(Path(path).read_bytes(), object_hook=_decode)
    except (ValueError, TypeError, OverflowError, RecursionError) as error:
        raise ValueError(f"{path} is not a readable {kind} file: {error}") from None
    if not isinstance(document, dict) or document.get("format") != kind:
        raise ValueError(f"{path} is not a {kind} file")
    if document.get("version") not in range(1, version + 1):
        raise ValueError(
            f"{path} has format version {document.get('version')}, but this bidlab reads "
            f"versions up to {version}; upgrade bidlab"
        )
    return document


def _dump(value: Any) -> str:
    return json.dumps(value, default=_encode, ensure_ascii=False)


def _dump_rows(value: Any) -> str:
    if isinstance(value, list) and value and isinstance(value[0], dict):
        return "[\n  " + ",\n  ".join(map(_dump, value)) + "\n]"
    return _dump(value)


def _encode(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return {"$array": value.dtype.name, "shape": value.shape, "data": value.ravel().tolist()}
    if isinstance(value, np.generic):
        return value.item()
    if hasattr(value, "to_dict"):
        return value.to_dict()
    raise TypeError(f"cannot store a {type(value).__name__}; use arrays, numbers, lists and dicts")


def _decode(entry: dict[str, Any]) -> Any:
    if entry.keys() != {"$array", "shape", "data"}:
        return entry
    if np.dtype(entry["$array"]).kind not in "biuf":
        raise ValueError(f"arrays must be numeric, not {entry['$array']}")
    return np.array(entry["data"], dtype=entry["$array"]).reshape(entry["shape"])
