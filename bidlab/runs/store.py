"""A folder of runs: a subfolder for each identity, and in it a JSON file for each seed.

A file's name follows from what it holds, and it appears whole or not at all. So there is no index
to corrupt and no lock to hold, and any number of sweeps may write at once.
"""

from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from _bidlab import storage
from bidlab.runs.runs import Identity, Run

FORMAT, VERSION = "bidlab-run", 1
_RUN = TypeAdapter(Run)


class Store:
    """The runs in a folder.

    Examples
    --------
    >>> store, identity = Store("runs"), Identity("auction", "1.0", {}, {})
    >>> store.open(identity, name=None)
    >>> store.save(Run(identity, seed=7, record={"revenue": 2.5}))
    >>> store.read(identity, 7).record, store.has(identity, 8)
    ({'revenue': 2.5}, False)
    """

    def __init__(self, folder: storage.PathLike) -> None:
        self.folder = Path(folder)

    def open(self, identity: Identity, name: str | None) -> None:
        """Make room for an identity's runs. Its name is kept apart, so renaming costs no run."""
        (self.folder / identity.key).mkdir(parents=True, exist_ok=True)
        if name is not None:
            storage.write_atomically(self.folder / identity.key / "name.txt", name + "\n")

    def name(self, identity: Identity) -> str | None:
        """Return the name that the user gave to an identity, if any."""
        path = self.folder / identity.key / "name.txt"
        return " ".join(path.read_text("utf-8-sig").split()) if path.exists() else None

    def save(self, run: Run) -> None:
        """Store a run. A failure has a file of its own, and so never replaces a result."""
        result, failure = self._paths(run.identity, run.seed)
        header = asdict(run.identity) | {"seed": run.seed}
        if run.record is None:
            cause = {"error": run.error, "traceback": run.traceback}
            storage.save(failure, FORMAT, VERSION, header | cause)
        else:
            storage.save(result, FORMAT, VERSION, header | {"record": run.record})
            failure.unlink(missing_ok=True)

    def read(self, identity: Identity, seed: int) -> Run:
        """Return a stored result."""
        return _read(self._paths(identity, seed)[0])

    def has(self, identity: Identity, seed: int) -> bool:
        """Tell whether a result is stored. A failure or a damaged file is none."""
        try:
            self.read(identity, seed)
        except (FileNotFoundError, ValueError):
            return False
        return True

    def __iter__(self) -> Iterator[Run]:
        """Yield every result, and the failures that no later result has made good."""
        folders = sorted(each for each in self.folder.iterdir() if each.is_dir())
        for folder in folders:
            names = {path.name for path in folder.glob("seed-*.json")}
            for name in sorted(names, key=lambda each: (len(each), each)):
                made_good = ".failed" in name and name.replace(".failed", "") in names
                if not made_good:
                    yield _read(folder / name)

    def _paths(self, identity: Identity, seed: int) -> tuple[Path, Path]:
        folder = self.folder / identity.key
        return folder / f"seed-{seed}.json", folder / f"seed-{seed}.failed.json"


def _read(path: Path) -> Run:
    document = storage.load(path, FORMAT, VERSION)
    try:
        run = _RUN.validate_python(document | {"identity": document})
    except ValidationError as error:
        first = error.errors()[0]
        raise ValueError(f"{path} is damaged: {first['loc'][-1]}: {first['msg']}") from None
    if run.record is None and run.error is None:
        raise ValueError(f"{path} is damaged: it holds neither a record nor an error")
    return run
