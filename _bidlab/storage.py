"""Versioned JSON documents that hold arrays and are replaced atomically."""

import hashlib
import json
import os
import shutil
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np

PathLike = str | os.PathLike[str]


def write_atomically(path: PathLike, text: str, *, private: bool = False) -> None:
    """Replace the text of `path`, so that a crash leaves either the old text or the new.

    A link is followed, and a file keeps its mode and group. A new file that is `private` can be
    read by its owner alone.
    """
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".{target.name}.{uuid.uuid4().hex}.tmp")
    try:
        with _naming(path):
            replaces = target.exists()
            draft.touch(0o600 if private or replaces else 0o666, exist_ok=False)
            with draft.open("w", encoding="utf-8") as file:
                file.write(text)
                file.flush()
                os.fsync(file.fileno())
            if replaces:
                _copy_access(target, draft)
            draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def locked(path: PathLike) -> Iterator[None]:
    """Wait for others who have locked `path`. The lock ends with its process at the latest."""
    from filelock import FileLock  # slow to import, and only saving needs it

    target = Path(os.path.realpath(path))
    with _naming(path):
        target.parent.stat()  # the lock would create a folder whose name was mistyped
        with FileLock(target.with_name(f".{target.name}.lock")):
            yield


def file_digest(path: PathLike) -> str | None:
    """Return the SHA-256 of a file, or None if there is no such file."""
    with suppress(FileNotFoundError):
        return hashlib.sha256(Path(path).read_bytes()).hexdigest()
    return None


def digest(value: Any) -> str:
    """Return the SHA-256 of what `save` can store. It is the same before saving and after."""
    text = json.dumps(value, default=_encode, separators=(",", ":"))
    return hashlib.sha256(text.encode()).hexdigest()


def save(
    path: PathLike, kind: str, version: int, content: Mapping[str, Any], *, private: bool = False
) -> None:
    """Write `content` under a header that names its format, one top-level key to a line."""
    document = {"format": kind, "version": version, **content}
    lines = (f"{_dump(key)}: {_dump_rows(value)}" for key, value in document.items())
    write_atomically(path, "{\n" + ",\n".join(lines) + "\n}\n", private=private)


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


@contextmanager
def _naming(path: PathLike) -> Iterator[None]:
    """Let an error name the user's file, and not a hidden one beside it."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None


def _copy_access(source: Path, target: Path) -> None:
    if (group := source.stat().st_gid) != target.stat().st_gid:
        with suppress(PermissionError):  # only a member may hand a file to a group
            shutil.chown(target, group=group)
    shutil.copymode(source, target)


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
