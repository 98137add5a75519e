"""Users' own objects among the settings: their fingerprints and their journey."""

import dis
import io
import pickle
import sys
from contextlib import ExitStack
from copy import deepcopy
from functools import cached_property
from hashlib import sha256
from importlib.util import find_spec
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import cloudpickle

_OUR_PACKAGES = "_bidlab", "auctions", "bidlab", "bridges", "multiscale"
_ONLY_SHOW = {"commands", "plots", "reports", "solve", "figures.py", "view.py"}  # within bidlab


def digest_sources() -> str:
    """Return a digest of the code of bidlab's own on which results depend."""
    digest = sha256()
    for package in _OUR_PACKAGES:
        root = Path(find_spec(package).origin).parent  # type: ignore[union-attr,arg-type]
        for parts in sorted(path.relative_to(root).parts for path in root.rglob("[!.]*.py")):
            if package != "bidlab" or _ONLY_SHOW.isdisjoint(parts):
                digest.update(root.joinpath(*parts).read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()


def fingerprint(part: object) -> str:
    """Return a digest of an object's state, and of the code of the user's that it reaches."""
    return _Fingerprinter(part).digest


class Parcel:
    """Settings that travel together with the user's code, which workers may be unable to import."""

    def __init__(self, settings: object) -> None:
        self._at_home, registered = settings, cloudpickle.list_registry_pickle_by_value()
        with ExitStack() as undo:
            for name in _Fingerprinter(settings).own_modules - registered:
                cloudpickle.register_pickle_by_value(sys.modules[name])
                undo.callback(cloudpickle.unregister_pickle_by_value, sys.modules[name])
            _Packer(stream := io.BytesIO()).dump(settings)
        self._packed = stream.getvalue()

    def __getstate__(self) -> dict[str, Any]:
        return {"_at_home": None, "_packed": self._packed}

    def open(self) -> Any:
        """Return a fresh copy, so that no run sees what another left in a user's part."""
        if self._at_home is None:
            return pickle.loads(self._packed)
        return deepcopy(self._at_home)  # unpickling here would rewrite the user's classes


class _Packer(cloudpickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, cached_property):  # in Python 3.11 it holds a lock
            return cached_property, (value.func,), {"attrname": value.attrname}
        return super().reducer_override(value)


class _Fingerprinter(_Packer):
    """A pickler that leaves out what differs between processes. Its output is never loaded."""

    def __init__(self, value: object) -> None:
        super().__init__(stream := io.BytesIO())
        self.own_modules: set[str] = set()
        self.dump(value)
        self.digest = sha256(stream.getvalue()).hexdigest()

    def persistent_id(self, value: object) -> bytes | None:
        # Whether equal strings are one object, and the order of a set, are accidents.
        if type(value) is str:
            return b"str " + value.encode(errors="surrogatepass")
        if isinstance(value, set | frozenset):
            return f"set {sorted(map(fingerprint, value))}".encode()
        return None

    def reducer_override(self, value: Any) -> Any:
        # The third item is pickled after the object is known, so it may refer back to the object.
        if isinstance(value, CodeType):
            return str, (), _instructions(value)
        if isinstance(value, ModuleType):
            own = self._is_own(value.__name__)
            return str, (value.__name__,), _members(value) if own else None
        if isinstance(value, type) and self._is_own(value.__module__):
            return str, (value.__qualname__,), (value.__bases__, _members(value))
        if isinstance(value, FunctionType) and self._is_own(value.__module__):
            used = sorted(_names(value.__code__) & value.__globals__.keys())
            context = value.__closure__, [value.__globals__[name] for name in used]
            return str, (), (value.__code__, value.__defaults__, value.__kwdefaults__, context)
        if type(value).__module__.startswith("numba.") and hasattr(value, "py_func"):
            return str, (), value.py_func
        return super().reducer_override(value)

    def _is_own(self, module: str | None) -> bool:
        package = (module or "").partition(".")[0]
        if package in _OUR_PACKAGES or package in sys.stdlib_module_names:
            return False
        file = getattr(sys.modules.get(module or ""), "__file__", None)
        if module is None or file is None:  # a notebook, or code that was never in a module
            return True
        if {"site-packages", "dist-packages"} & set(Path(file).parts):
            return False
        self.own_modules.add(module)
        return True


def _members(space: type | ModuleType) -> dict[str, Any]:
    """Return methods and constants, without the notes that Python keeps beside them."""
    return {
        name: member
        for name, member in vars(space).items()
        if (isinstance(member, FunctionType) or not name.startswith(("__", "_abc_")))
        and not name.startswith("__annotate")  # since Python 3.14; it reaches the line number
    }


def _instructions(code: CodeType) -> list[Any]:
    """Return what code does. Since Python 3.13, a class's body stores its own line number."""
    steps: list[Any] = [code.co_varnames, code.co_exceptiontable]
    for step in dis.get_instructions(code):
        if step.argval == "__firstlineno__":
            steps.pop()
        elif step.opname != "EXTENDED_ARG":
            steps.append((step.opname, step.argval))
    return steps


def _names(code: CodeType) -> set[str]:
    inner = (_names(each) for each in code.co_consts if isinstance(each, CodeType))
    return set(code.co_names).union(*inner)
