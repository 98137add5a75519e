"""Export, files and exact resumption, for every learner and pricer."""

import copy
import hashlib
import math
from collections.abc import Mapping
from typing import Any, ClassVar, Self

import numpy as np

from _bidlab import storage

FORMAT = "multiscale state"
VERSION = 2  # attribute names and table layouts are the format: raise this when they change


class Stateful:
    """An object whose attributes are arrays, numbers, a generator and other such objects."""

    _kinds: ClassVar[dict[str, type["Stateful"]]] = {}
    _former_kinds: ClassVar[tuple[str, ...]] = ()  # the classes whose states this one takes over

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        for kind in cls._kind(), *vars(cls).get("_former_kinds", ()):
            Stateful._kinds[kind] = cls

    @classmethod
    def _kind(cls) -> str:
        ours = cls.__module__.startswith("multiscale.")
        return cls.__name__ if ours else f"{cls.__module__}.{cls.__qualname__}"

    def to_dict(self) -> dict[str, Any]:
        """Return a copy of the whole state that `json.dumps` takes, with no NaN or infinity."""
        return {"kind": self._kind(), "version": VERSION, "state": _export(self._attributes())}

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Self:
        """Invert `to_dict`, of any release. The result continues as the original would."""
        kind = cls._kinds.get(data.get("kind", ""))
        if kind is None or not issubclass(kind, cls):
            raise ValueError(f"expected the state of a {cls.__name__}, got {data.get('kind')!r}")
        if data.get("version") not in range(1, VERSION + 1):
            raise ValueError(
                f"the state has version {data.get('version')}; expected 1 to {VERSION}"
            )
        restored = kind.__new__(kind)
        restored._restore((kind._upgrade if data["version"] == 1 else _import_each)(data["state"]))
        return restored

    def save(self, path: storage.PathLike) -> None:
        """Write the state to a versioned JSON file, which is replaced atomically."""
        data = self.to_dict()
        storage.save(path, FORMAT, VERSION, {"checksum": storage.digest(data), "object": data})

    @classmethod
    def load(cls, path: storage.PathLike) -> Self:
        """Invert `save`."""
        document = storage.load(path, FORMAT, VERSION)
        checksum = _first_checksum if document["version"] == 1 else storage.digest
        # Kernels index without bounds checks, so they must never see a damaged state.
        if document.get("checksum") != checksum(document.get("object")):
            raise ValueError(f"{path} was changed or damaged after it was saved")
        return cls.from_dict(document["object"])

    def __copy__(self) -> Self:
        # Kernels change arrays in place, so a copy that shared them would corrupt both.
        return copy.deepcopy(self)

    def _attributes(self) -> dict[str, Any]:
        return vars(self)

    def _restore(self, attributes: dict[str, Any]) -> None:
        vars(self).update(attributes)

    @classmethod
    def _upgrade(cls, state: dict[str, Any]) -> dict[str, Any]:
        """Return today's attributes for the exported state of version 1."""
        return _import_each(state)


def _export(value: Any) -> Any:
    match value:
        case Stateful():
            return value.to_dict()
        case np.random.Generator():
            state: dict[str, Any] = dict(value.bit_generator.state)
            # As text, since many readers of JSON round numbers of 128 bits.
            return state | {"state": {name: str(each) for name, each in state["state"].items()}}
        case np.ndarray() if value.dtype.names:
            fields = {name: _export(value[name]) for name in value.dtype.names}
            return {"fields": fields, "order": " ".join(fields), "ndim": value.ndim}
        case np.ndarray():
            data = value.ravel().tolist()
            for place in np.flatnonzero(~np.isfinite(value)) if value.dtype.kind == "f" else ():
                data[place] = str(data[place])
            return {"$dtype": value.dtype.name, "shape": list(value.shape), "data": data}
        case np.generic():
            return _export(value.item())
        case float() if not math.isfinite(value):
            return {"$float": str(value)}
        case dict():
            return {name: _export(each) for name, each in value.items()}
        case list() | tuple():
            return [_export(each) for each in value]
    return value


def _import_each(state: Mapping[str, Any]) -> dict[str, Any]:
    return {name: _import(value) for name, value in state.items()}


def _import(value: Any) -> Any:
    match value:
        case {"bit_generator": _, "state": words}:
            bits = np.random.PCG64(0)
            state: Any = {**value, "state": {name: int(each) for name, each in words.items()}}
            bits.state = state
            return np.random.Generator(bits)
        case {"fields": stored, "order": order, "ndim": ndim}:
            fields = {name: _import(stored[name]) for name in order.split()}
            dtype = [(name, field.dtype, field.shape[ndim:]) for name, field in fields.items()]
            records = np.empty(next(iter(fields.values())).shape[:ndim], dtype)
            for name, field in fields.items():
                records[name] = field
            return records
        case {"$dtype": name, "shape": shape, "data": data}:
            return np.array(data, name).reshape(shape)
        case {"$float": text}:
            return float(text)
        case {"kind": _, "version": _, "state": _}:
            return Stateful.from_dict(value)
        case dict():
            return _import_each(value)
        case list():
            return [_import(each) for each in value]
        case np.ndarray():
            return value.copy()
    return value


def _first_checksum(value: Any) -> str:
    if isinstance(value, Mapping):
        content = str(sorted((name, _first_checksum(v)) for name, v in value.items())).encode()
    elif isinstance(value, np.ndarray):
        content = str(value.shape).encode() + value.astype("<f8").tobytes()
    else:
        content = str(value).encode()
    return hashlib.sha256(content).hexdigest()
