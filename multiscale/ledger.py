"""The choices or offers that still wait for feedback."""

from itertools import islice
from typing import Any

import numpy as np

from multiscale.checks import ticket_id
from multiscale.state import Stateful

MAX_OPEN = 1_000_000


class Ledger(Stateful):
    """Open tickets by id, so that each is answered at most once, however late.

    A ticket is a tuple (id, arm, numbers...). Beyond `MAX_OPEN` of them the oldest tenth expires,
    which bounds the memory when feedback never comes.
    """

    def __init__(self, noun: str) -> None:
        self.noun = noun
        self.open: dict[int, tuple] = {}

    def add(self, ticket: tuple) -> None:
        if len(self.open) >= MAX_OPEN:
            self.open = dict(islice(self.open.items(), MAX_OPEN // 10, None))
        self.open[ticket[0]] = ticket

    def find(self, ticket: Any) -> tuple:
        """Return the open ticket that equals `ticket`, or has it as its id."""
        whole = isinstance(ticket, tuple)
        key = ticket[0] if whole else ticket_id(ticket, self.noun)
        found = self.open.get(key)
        if found is None:
            raise ValueError(
                f"{self.noun} {key} is not open: it was answered already, expired or was never made"
            )
        if whole and found != ticket and not np.array_equal(found, ticket, equal_nan=True):
            raise ValueError(f"{self.noun} {key} differs from the one made here under that id")
        return found

    def _attributes(self) -> dict[str, Any]:
        return {"noun": self.noun, "open": np.array(list(self.open.values()), dtype=np.float64)}

    def _restore(self, attributes: dict[str, Any]) -> None:
        self.noun = attributes["noun"]
        rows = attributes["open"].tolist()
        self.open = {int(key): (int(key), int(arm), *rest) for key, arm, *rest in rows}
