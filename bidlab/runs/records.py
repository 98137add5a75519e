"""A run, what it is the result of, and its record."""

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from hashlib import sha256
from statistics import fmean
from typing import Any

RunRecord = dict[str, Any]  # what an experiment's `run` returns


@dataclass(frozen=True, eq=False)
class Identity:
    """Everything but the seed on which a result depends."""

    experiment: str
    bidlab: str  # the package's version
    settings: dict[str, Any]  # as plain data, with files and users' own parts by name
    fingerprints: dict[str, str]  # of those files and parts by setting, and of "bidlab" itself

    @cached_property
    def key(self) -> str:
        """A name that only equal identities share."""
        return f"{self.experiment}-{digest(asdict(self))}"


@dataclass(frozen=True, eq=False)
class Run:
    """One seed's record, or the cause of its failure."""

    identity: Identity
    seed: int
    record: RunRecord | None = None
    error: str | None = None
    traceback: str | None = None

    def parts(self) -> list["Run"]:
        """Return the run, or one for each of its record's `parts`, which are problems apart."""
        if self.record is None or "parts" not in self.record:
            return [self]
        shared = {key: value for key, value in self.record.items() if key != "parts"}
        return [replace(self, record=shared | part) for part in self.record["parts"]]


def digest(data: Any) -> str:
    """Return a short digest of plain data."""
    return sha256(json.dumps(data, sort_keys=True).encode()).hexdigest()[:16]


def grouped(records: Iterable[RunRecord], key: str) -> dict[Any, list[RunRecord]]:
    """Group records by one field, in order of first appearance."""
    groups: dict[Any, list[RunRecord]] = {}
    for record in records:
        groups.setdefault(record[key], []).append(record)
    return groups


def mean(records: Iterable[RunRecord], key: str) -> float:
    """Return the mean of one field."""
    return fmean(record[key] for record in records)
