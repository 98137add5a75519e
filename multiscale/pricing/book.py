"""A posted pricer's open offers, and its latest refusals, which may yet become sales."""

import math
import secrets
import struct
from array import array
from typing import Any

import numpy as np

from multiscale.checks import ticket_id
from multiscale.ledger import Ledger

MAX_REFUSED = 100_000
IDS = 2**32  # an id is a tag times this, plus the round modulo this; 53 bits, as JSON allows


class Book(Ledger):
    """A ledger whose ids are its own.

    A ticket is (id, arm, price, probability, features...). Ids carry a tag that is drawn whenever
    the book is made, loaded or copied. So the id of another pricer's offer, or of one that was made
    after a save and lost with the process, is not mistaken for a new one. The tag does not come
    from the seed, which those pricers may share, and no price depends on it.
    """

    def __init__(self, features: int = 0) -> None:
        super().__init__("offer")
        self._width, self._refused = 4 + features, array("d")  # tickets, end to end
        self._reopen()

    def close(self, offer: Any, sold: bool, rounds: int) -> tuple[tuple, int, bool]:
        """Return an answered offer's ticket, its round, and whether it had been refused before."""
        key = offer[0] if isinstance(offer, tuple) else ticket_id(offer, self.noun)
        ticket, place = self.open.get(key), None
        if ticket is None:
            if not sold or (place := self.find_refused(key)) is None:
                raise ValueError(
                    f"offer {key} is not open: it was answered already, expired, or was made by "
                    "another pricer or after this one was saved"
                )
            _, arm, *rest = self._refused[place : place + self._width]
            ticket = key, int(arm), *rest
        if offer is not ticket and isinstance(offer, tuple) and offer[:3] != ticket[:3]:
            raise ValueError(f"offer {key} differs from the one made here under that id")
        if place is not None:
            self._refused[place] = math.nan
        else:
            del self.open[key]
        if not sold:
            self._refused.frombytes(self._pack(*ticket))
            if len(self._refused) > self._full:
                del self._refused[: -MAX_REFUSED * self._width]
        return ticket, rounds - (rounds - key) % IDS, place is not None

    def find_refused(self, key: int) -> int | None:
        """Return where the ticket with this id starts among the latest refusals, if it is one."""
        found = np.flatnonzero(np.frombuffer(self._refused)[:: self._width] == key)
        return found.item(0) * self._width if found.size else None

    def _reopen(self) -> None:
        self._pack = struct.Struct(f"{self._width}d").pack
        self._full = MAX_REFUSED * self._width * 5 // 4
        self.tag = (1 + secrets.randbelow(2**21 - 1)) * IDS

    def _attributes(self) -> dict[str, Any]:
        return super()._attributes() | {"width": self._width, "refused": np.array(self._refused)}

    def _restore(self, attributes: dict[str, Any]) -> None:
        super()._restore(attributes)
        self._width, self._refused = attributes["width"], array("d", attributes["refused"].data)
        self._reopen()

    __getstate__, __setstate__ = _attributes, _restore
