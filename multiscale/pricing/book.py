"""A posted pricer's open offers, and its latest refusals, which may yet become sales."""

import secrets
from itertools import islice
from typing import Any

import numpy as np

from multiscale.checks import ticket_id
from multiscale.ledger import Ledger

MAX_REFUSED = 100_000
_ROUNDS = 2**32  # an id is a tag times this, plus the round modulo this; 53 bits, as JSON allows


class Book(Ledger):
    """A ledger whose ids are its own.

    A ticket is (id, arm, price, probability, features...). Ids carry a tag that is drawn whenever
    the book is made, loaded or copied. So the id of another pricer's offer, or of one that was made
    after a save and lost with the process, is not mistaken for a new one. The tag does not come
    from the seed, which those pricers may share, and no price depends on it.
    """

    def __init__(self) -> None:
        super().__init__("offer")
        self.refused: dict[int, tuple] = {}
        self._retag()

    def id_of(self, round_: int) -> int:
        """Return the id for the offer of this round."""
        return self._tag + round_ % _ROUNDS

    def close(self, offer: Any, sold: bool, rounds: int) -> tuple[tuple, int, bool]:
        """Return an answered offer's ticket, its round, and whether it had been refused before."""
        key = offer[0] if isinstance(offer, tuple) else ticket_id(offer, self.noun)
        corrects = sold and key in self.refused
        held = self.refused if corrects else self.open
        ticket = held.get(key)
        if ticket is None:
            raise ValueError(
                f"offer {key} is not open: it was answered already, expired, or was made by "
                "another pricer or after this one was saved"
            )
        if isinstance(offer, tuple) and offer[:3] != ticket[:3]:
            raise ValueError(f"offer {key} differs from the one made here under that id")
        del held[key]
        if not sold:
            if len(self.refused) >= MAX_REFUSED * 1.25:
                self.refused = dict(islice(self.refused.items(), MAX_REFUSED // 4, None))
            self.refused[key] = ticket
        return ticket, rounds - (rounds - key) % _ROUNDS, corrects

    def _retag(self) -> None:
        self._tag = (1 + secrets.randbelow(2**21 - 1)) * _ROUNDS

    def _attributes(self) -> dict[str, Any]:
        refused = np.array(list(self.refused.values()), dtype=np.float64)
        return super()._attributes() | {"refused": refused}

    def _restore(self, attributes: dict[str, Any]) -> None:
        super()._restore(attributes | {"open": attributes["refused"]})
        self.refused = self.open
        super()._restore(attributes)
        self._retag()

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._retag()
