"""Export, files and exact resumption, for every learner and pricer."""

import hashlib
from collections.abc import Mapping
from typing import Any, ClassVar, Self

import numpy as np

from _bidlab import storage

FORMAT = "multiscale state"
VERSION = 1  # attribute names and table layouts are the format: raise this when they change


class Stateful:
    """An object whose attributes are arrays, numbers, a generator and other such objects."""

    _kinds: ClassVar[dict[str, type["Stateful"]]] = {}

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        Stateful._kinds[cls._kind()] = cls

    @classmethod
    def _kind(cls) -> str:
        ours = cls.__module__.startswith("multiscale.")
        return cls.__name__ if ours else f"{cls.__module__}.{cls.__qualname__}"

    def to_dict(self) -> dict[str, Any]:
        """Return a copy of the whole state, as dicts of arrays, numbers and strings."""
        state = {name: _export(value) for name, value in self._attributes().items()}
        return {"kind": self._kind(), "version": VERSION, "state": state}

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Self:
        """Invert `to_dict`. The result continues exactly as the original would."""
        kind = cls._kinds.get(data.get("kind", ""))
        if kind is None or not issubclass(kind, cls):
            raise ValueError(f"expected the state of a {cls.__name__}, got {data.get('kind')!r}")
        if data.get("version") != VERSION:
            raise ValueError(f"the state has version {data.get('version')}; expected {VERSION}")
        restored = kind.__new__(kind)
        restored._restore({name: _import(value) for name, value in data["state"].items()})
        return restored

    def save(self, path: storage.PathLike) -> None:
        """Write the state to a versioned JSON file, which is replaced atomically."""
        data = self.to_dict()
        storage.save(path, FORMAT, VERSION, {"checksum": _checksum(data), "object": data})

    @classmethod
    def load(cls, path: storage.PathLike) -> Self:
        """Invert `save`."""
        document = storage.load(path, FORMAT, VERSION)
        # Kernels index without bounds checks, so they must never see a damaged state.
        if document.get("checksum") != _checksum(document.get("object")):
            raise ValueError(f"{path} was changed or damaged after it was saved")
        return cls.from_dict(document["object"])

    def __copy__(self) -> Self:
        # Kernels change arrays in place, so a copy that shared them would corrupt both.
        return self.from_dict(self.to_dict())

    def _attributes(self) -> dict[str, Any]:
        return vars(self)

    def _restore(self, attributes: dict[str, Any]) -> None:
        vars(self).update(attributes)


def _export(value: Any) -> Any:
    if isinstance(value, Stateful):
        return value.to_dict()
    if isinstance(value, np.random.Generator):
        return dict(value.bit_generator.state)
    if isinstance(value, np.ndarray) and value.dtype.names:
        fields = {name: value[name].copy() for name in value.dtype.names}
        return {"fields": fields, "order": " ".join(fields), "ndim": value.ndim}
    return value.copy() if isinstance(value, np.ndarray) else value


def _import(value: Any) -> Any:
    if isinstance(value, Mapping) and "bit_generator" in value:
        bits = np.random.PCG64(0)
        bits.state = dict(value)  # type: ignore[assignment]
        return np.random.Generator(bits)
    if isinstance(value, Mapping) and "fields" in value:
        fields, ndim = (
            {name: value["fields"][name] for name in value["order"].split()},
            value["ndim"],
        )
        dtype = [(name, field.dtype, field.shape[ndim:]) for name, field in fields.items()]
        records = np.empty(next(iter(fields.values())).shape[:ndim], dtype)
        for name, field in fields.items():
            records[name] = field
        return records
    if isinstance(value, Mapping) and "kind" in value:
        return Stateful.from_dict(value)
    return value.copy() if isinstance(value, np.ndarray) else value


def _checksum(value: Any) -> str:
    if isinstance(value, Mapping):
        content = str(sorted((name, _checksum(each)) for name, each in value.items())).encode()
    elif isinstance(value, np.ndarray):
        content = str(value.shape).encode() + value.astype("<f8").tobytes()
    else:
        content = str(value).encode()
    return hashlib.sha256(content).hexdigest()
