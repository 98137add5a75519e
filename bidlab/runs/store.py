"""A folder of runs: a subfolder for each identity, and in it a JSON file for each seed.

A file's name follows from what it holds, and it appears whole or not at all. So there is no index
to corrupt and no lock to hold, and any number of sweeps may write at once.
"""

from collections.abc import Callable, Iterator
from dataclasses import asdict
from functools import cache
from pathlib import Path

from _bidlab import storage
from bidlab.runs.records import Identity, Run, digest

FORMAT, VERSION = "bidlab-run", 2  # version 1 has no digest


class Store:
    """The runs in a folder."""

    def __init__(self, folder: storage.PathLike) -> None:
        self.folder = Path(folder)

    def open(self, identity: Identity, name: str | None) -> None:
        """Make room for an identity's runs. Its name is kept apart, so renaming costs no run."""
        (self.folder / identity.key).mkdir(parents=True, exist_ok=True)
        edited = self.name(identity) not in (None, self.name(identity, ".name"))
        for file in () if name is None or edited else (".name", "name.txt"):
            storage.write_atomically(self.folder / identity.key / file, f"{name}\n")

    def name(self, identity: Identity, file: str = "name.txt") -> str | None:
        """Return an identity's name, if any. The file ".name" has the last that a sweep gave."""
        path = self.folder / identity.key / file
        return " ".join(path.read_text("utf-8-sig", "replace").split()) if path.exists() else None

    def save(self, run: Run) -> None:
        """Store a run. A failure has a file of its own, and so never replaces a result."""
        result, failure = self._paths(run.identity, run.seed)
        keys = ("seed", "error", "traceback") if run.record is None else ("seed", "record")
        content = asdict(run.identity) | {key: getattr(run, key) for key in keys}
        content["digest"] = digest(content)
        storage.save(failure if run.record is None else result, FORMAT, VERSION, content)
        if run.record is not None:
            failure.unlink(missing_ok=True)

    def read(self, identity: Identity, seed: int) -> Run:
        """Return a stored result."""
        return _read(self._paths(identity, seed)[0])

    def has(self, identity: Identity, seed: int) -> bool:
        """Tell whether a result is stored. A failure, or a damaged or edited file, is none."""
        try:
            run = self.read(identity, seed)
        except (FileNotFoundError, ValueError):
            return False
        return (run.identity.key, run.seed) == (identity.key, seed) and run.record is not None

    def __iter__(self) -> Iterator[Run]:
        """Yield every result, and the failures that no later result has made good."""
        for folder in sorted(each for each in self.folder.iterdir() if each.is_dir()):
            names = {path.name for path in folder.glob("seed-*.json")}
            for name in sorted(names, key=lambda each: (len(each), each)):
                if ".failed" not in name or name.replace(".failed", "") not in names:
                    yield _read(folder / name)

    def _paths(self, identity: Identity, seed: int) -> tuple[Path, Path]:
        folder = self.folder / identity.key
        return folder / f"seed-{seed}.json", folder / f"seed-{seed}.failed.json"


@cache
def _validator() -> Callable[[object], Run]:
    from pydantic import TypeAdapter  # for which a run that is not stored need not wait

    return TypeAdapter(Run).validate_python


def _read(path: Path) -> Run:
    document = storage.load(path, FORMAT, VERSION)
    content = {k: v for k, v in document.items() if k not in ("format", "version", "digest")}
    damaged = f"{path} was edited or damaged; delete it, or run its sweep again"
    try:
        run = _validator()(content | {"identity": content})
        sealed = document["version"] == 1 or document.get("digest") == digest(content)
    except (ValueError, TypeError):
        raise ValueError(damaged) from None
    if not sealed or (run.record is None and run.error is None):
        raise ValueError(damaged)
    return run
