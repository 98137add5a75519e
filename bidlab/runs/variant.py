"""One choice of settings, with all that a worker needs: own code and files travel in it."""

import json
import pickle
import sys
import traceback
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from hashlib import sha256
from importlib import metadata
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from bidlab import catalogue
from bidlab.runs import own_parts
from bidlab.runs.records import Identity, Run
from bidlab.settings import SettingError, Settings
from bidlab.slots import call_with, part_name

VERSION, SOURCES = metadata.version("bidlab"), own_parts.digest_sources()
PYTHON = "{}.{}".format(*sys.version_info)


class MismatchError(ValueError):
    """A worker would give other results than this process, or could not load a user's code."""


class Variant:
    """Checked settings, and their `identity`. `read` returns a file's content."""

    def __init__(
        self, experiment: str, settings: Settings, name: str | None, read: Callable[[Path], bytes]
    ) -> None:
        self.name, self._python = name, None
        self._files = {key: read(each) for key, each in settings if isinstance(each, Path)}
        prints = {key: sha256(content).hexdigest() for key, content in self._files.items()}

        def plain(key: str, value: Any) -> Any:
            if type(value) in (list, tuple):
                return [plain(key, each) for each in value]
            if isinstance(value, dict):
                return {str(name): plain(key, each) for name, each in value.items()}
            if value is None or isinstance(value, str | int | float):
                return value
            try:
                if not isinstance(value, Path):
                    prints[key], self._python = own_parts.fingerprint(vars(settings)[key]), PYTHON
            except (TypeError, pickle.PicklingError) as error:
                raise SettingError(key, f"must be an object that pickles: {error}") from None
            return part_name(value)

        specs = settings.specs()
        described = {k: plain(k, value) for k, value in settings if specs[k].role != "speed"}
        self.identity = Identity(experiment, VERSION, described, prints | {"bidlab": SOURCES})
        self.settings = own_parts.Parcel(settings)

    def run(self, seed: int, **offered: Any) -> Run:
        """Run one seed. A failure is a result too."""
        if (self.identity.bidlab, self.identity.fingerprints["bidlab"]) != (VERSION, SOURCES):
            raise MismatchError(f"a worker's bidlab ({VERSION}) has other code than the sweep's")
        if self._python not in (None, PYTHON):  # its bytecode would crash the worker
            raise MismatchError(f"your own code needs Python {self._python}; a worker has {PYTHON}")
        try:
            settings, run = self.settings.open(), catalogue.experiment(self.identity.experiment).run
            with ExitStack() as stack:
                for key, content in self._files.items():
                    folder = Path(stack.enter_context(TemporaryDirectory(prefix="bidlab-")))
                    (copy := folder / getattr(settings, key).name).write_bytes(content)
                    settings = replace(settings, **{key: copy})
                record = call_with(run, settings, seed, **offered)
            # A fresh record then has the plain types of a stored one.
            return Run(self.identity, seed, json.loads(json.dumps(record, default=_listed)))
        except Exception as error:
            if isinstance(error.__cause__, KeyboardInterrupt):  # as numba passes on Ctrl-C
                raise KeyboardInterrupt from None
            return self.failure(seed, error)

    def failure(self, seed: int, error: BaseException) -> Run:
        """Return the run that ended in `error`."""
        cause = " ".join(f"{type(error).__name__}: {error}".split())
        return Run(self.identity, seed, None, cause, "".join(traceback.format_exception(error)))


def _listed(array: Any) -> Any:
    if not hasattr(array, "tolist"):
        raise TypeError(f"a record holds numbers, text and arrays, not a {type(array).__name__}")
    return array.tolist()
