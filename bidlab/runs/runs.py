"""What a run is the result of, and the run itself."""

import json
from dataclasses import asdict, dataclass
from functools import cached_property
from hashlib import sha256
from typing import Any, Literal

from bidlab.runs.records import Record

Experiment = Literal["auction", "regret", "price"]


@dataclass(frozen=True, eq=False)
class Identity:
    """Everything but the seed on which a result depends."""

    experiment: Experiment
    bidlab: str  # the package's version
    settings: dict[str, Any]  # as plain data, with files and users' own parts by name
    fingerprints: dict[str, str]  # of those files' content and those parts' code, by setting

    @cached_property
    def key(self) -> str:
        """A name that only equal identities share."""
        digest = sha256(json.dumps(asdict(self), sort_keys=True).encode()).hexdigest()
        return f"{self.experiment}-{digest[:16]}"


@dataclass(frozen=True, eq=False)
class Run:
    """One seed's record, or the cause of its failure."""

    identity: Identity
    seed: int
    record: Record | None = None
    error: str | None = None
    traceback: str | None = None
