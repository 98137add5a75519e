"""A posted pricer's open offers, and its latest refusals, which may yet become sales."""

import math
import secrets
import struct
from typing import Any

import numpy as np

from multiscale.checks import Floats, ticket_id
from multiscale.ledger import Ledger

MAX_REFUSED = 100_000
LOW_BITS = 2**32 - 1  # of an id hold its round, and the next 21 its tag: 53, as JSON allows


class Book(Ledger):
    """A ledger whose ids are its own.

    A ticket is (id, arm, price, probability, features...). Ids carry a tag that is drawn whenever
    the book is made, loaded or copied. So the id of another pricer's offer, or of one that was made
    after a save and lost with the process, is not mistaken for a new one. The tag does not come
    from the seed, which those pricers may share, and no price depends on it.
    """

    def __init__(self, features: int = 0) -> None:
        super().__init__("offer")
        self._width, self._refused = 4 + features, bytearray()  # packed tickets
        self._reopen()

    def close(self, offer: Any, sold: bool) -> tuple[tuple, bool]:
        """Return an answered offer's ticket, and whether it had been refused before."""
        key = offer[0] if isinstance(offer, tuple) else ticket_id(offer, self.noun)
        ticket = self.open.get(key)
        if ticket is None:
            return self._correct(offer, key, sold), True
        if offer is not ticket:
            _check_same(offer, ticket)
        del self.open[key]
        if not sold:
            refused = self._refused
            refused += self._pack(*ticket)
            if len(refused) > self._full:
                del refused[: -MAX_REFUSED * self._width * 8]
        return ticket, False

    def find_refused(self, key: int) -> int | None:
        """Return the place of the offer with this id among the latest refusals, if it is one."""
        found = np.flatnonzero(self._refusals()[:, 0] == key)
        return found.item(0) if found.size else None

    def _refusals(self) -> Floats:
        return np.frombuffer(self._refused).reshape(-1, self._width)

    def _correct(self, offer: Any, key: int, sold: bool) -> tuple:
        if not sold or (place := self.find_refused(key)) is None:
            raise ValueError(
                f"offer {key} is not open: it was answered already, expired, or was made by "
                "another pricer or after this one was saved"
            )
        _, arm, *rest = self._refusals()[place].tolist()
        _check_same(offer, ticket := (key, int(arm), *rest))
        self._refusals()[place, 0] = math.nan
        return ticket

    def _reopen(self) -> None:
        self._pack = struct.Struct(f"{self._width}d").pack
        self._full = MAX_REFUSED * self._width * 10  # bytes: a quarter more than is kept
        self.tag = (1 + secrets.randbelow(2**21 - 1)) << 32

    def _attributes(self) -> dict[str, Any]:
        return super()._attributes() | {"width": self._width, "refused": self._refusals().copy()}

    def _restore(self, attributes: dict[str, Any]) -> None:
        super()._restore(attributes)
        self._width, self._refused = attributes["width"], bytearray(attributes["refused"].tobytes())
        self._reopen()

    __getstate__, __setstate__ = _attributes, _restore


def _check_same(offer: Any, ticket: tuple) -> None:
    if isinstance(offer, tuple) and offer[:3] != ticket[:3]:
        raise ValueError(f"offer {ticket[0]} differs from the one made here under that id")
