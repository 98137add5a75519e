"""The offers that a pricer has not learned from yet, and when it may.

Sales and refusals may be reported with different delays, so the answers that are in at any moment
are a biased sample. Each is therefore booked at the place of its offer, and offers are learned from
in the order made, once they are all answered or nearly all of their sales must be in.
"""

from array import array
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from _bidlab.jit import kernel
from multiscale.checks import Floats
from multiscale.pricing.model.filters import PRICE, SALES, VISITORS
from multiscale.state import Stateful

SILENT, REFUSED, SOLD = range(3)
PERIOD = 1024  # the most offers that are learned from as if they were made at once
STRAGGLERS = 0.05  # the share of sales that is not waited for; they are added when they come
FEW_SALES, PATIENCE = 10, 10_000  # until it has so many sales, an offer waits this many rounds
MEMORY = 1000  # sales, and other answers, from which the habits of reporting are judged


class Batch(NamedTuple):
    """Offers of one period, and their counts as rows of price, visitors, sales and features."""

    offers: Floats  # rows of price, probability and features
    outcomes: NDArray[np.uint8]
    counts: Floats
    visitors: float
    sales: float


class Backlog(Stateful):
    """Offers from round `first` on, each with what is known of its outcome."""

    def __init__(self, features: int, first: int = 0) -> None:
        self.width, self.first = 2 + features, first
        self.offers, self.outcomes = array("d"), bytearray()
        self._late: list[list[float]] = []  # round, visitors, sales and the offer
        self._delays = [0.0] * 64  # sales by the bit length of their delay in rounds
        self._corrected = self._refused = self._silent = 0.0

    def extend(
        self, prices: Floats, probabilities: Floats, rows: Floats, sold: NDArray[np.bool_]
    ) -> None:
        """Add offers that were answered at once."""
        offers = np.empty((prices.size, self.width))
        offers[:, 0], offers[:, 1], offers[:, 2:] = prices, probabilities, rows
        self.offers.frombytes(offers.tobytes())
        self.outcomes += (sold.view(np.uint8) + REFUSED).tobytes()
        self._delays[0] += int(np.count_nonzero(sold))

    def answer(self, round_: int, sold: bool, corrects: bool = False) -> bool:
        """Book an outcome. Return False if its offer has left, and so needs `answer_late`."""
        place = round_ - self.first
        if sold:
            self._delays[(len(self.outcomes) - 1 - place).bit_length()] += 1
            self._corrected += corrects
        if place >= 0:
            self.outcomes[place] = SOLD if sold else REFUSED
        return place >= 0

    def answer_late(self, round_: int, offer: list[float], sold: bool, corrects: bool) -> None:
        """Book the outcome of an offer that has been learned from, or passed over."""
        counted = corrects or self._silence_refuses
        if sold or not counted:
            self._late.append([round_, 1.0 - counted, float(sold), *offer])

    def take(self) -> Iterator[Batch]:
        """Remove and yield the offers that are ready, period by period."""
        ready = self._ready()
        for start in range(0, ready, PERIOD):
            stop = min(start + PERIOD, ready)
            self._refused += self.outcomes.count(REFUSED, start, stop)
            self._silent += self.outcomes.count(SILENT, start, stop)
            yield self._batch(start, stop, self._silence_refuses)
            if self._refused + self._silent > MEMORY:
                self._refused, self._silent = self._refused / 2, self._silent / 2
        del self.offers[: ready * self.width], self.outcomes[:ready]
        self.first += ready

    def take_late(self) -> Batch | None:
        """Remove and return the late answers, in the order of their offers."""
        if not self._late:
            return None
        late, self._late = np.array(sorted(self._late)), []
        offers, (visitors, sales) = late[:, 3:].copy(), late[:, 1:3].T
        counts = np.column_stack([offers[:, 0], visitors, sales, offers[:, 2:]])
        return Batch(offers, (REFUSED + sales).astype(np.uint8), counts, sum(visitors), sum(sales))

    def preview(self) -> Batch | None:
        """Return the waiting offers as if no more sales would come, if there is a sale at all."""
        return self._batch(0, len(self.outcomes), True) if SOLD in self.outcomes else None

    def unguard(self) -> None:
        """Set the waiting offers' probabilities to 0, so that a new guard passes over them."""
        self.offers[1 :: self.width] = array("d", bytes(8 * len(self.outcomes)))

    @property
    def _silence_refuses(self) -> bool:
        """Whether refusals go unreported as a rule. If not, a silent offer is a lost answer."""
        return self._silent > 2 * self._refused

    def _ready(self) -> int:
        sales = sum(self._delays)
        if sales > MEMORY:
            self._delays = [each / 2 for each in self._delays]
            self._corrected, sales = self._corrected / 2, sales / 2
        answered = self.outcomes.find(SILENT)
        if self._corrected > STRAGGLERS * sales:  # then a refusal is not the last word
            answered = 0
        elif answered < 0:
            return len(self.outcomes)
        bits = int(np.searchsorted(np.cumsum(self._delays), (1 - STRAGGLERS) * sales))
        # Twice the delay seen, since the longest delays are the last to show.
        wait = PATIENCE if sales < FEW_SALES else 2 * (2**bits - 1)
        return max(answered, len(self.outcomes) - wait)

    def _batch(self, start: int, stop: int, silence_refuses: bool) -> Batch:
        offers = np.frombuffer(self.offers[start * self.width : stop * self.width])
        offers = offers.reshape(-1, self.width)
        outcomes = np.frombuffer(self.outcomes[start:stop], np.uint8)
        return Batch(offers, outcomes, *_count(offers, outcomes, silence_refuses))

    def _attributes(self) -> dict[str, Any]:
        arrays = {"offers": np.array(self.offers), "outcomes": np.array(self.outcomes, np.uint8)}
        return {**vars(self), **arrays, "_late": sorted(self._late)}

    def _restore(self, attributes: dict[str, Any]) -> None:
        vars(self).update(attributes)
        self.offers = array("d", attributes["offers"].tobytes())
        self.outcomes = bytearray(attributes["outcomes"].tobytes())


@kernel()
def _count(
    offers: Floats, outcomes: NDArray[np.uint8], silence_refuses: bool
) -> tuple[Floats, float, float]:
    """Return the counts, with one row for each price if there are no features, and their totals."""
    counts = np.empty((len(offers), offers.shape[1] + 1))
    size, visitors, sales = 0, 0.0, 0.0
    for t in range(len(offers)):
        if outcomes[t] == SILENT and not silence_refuses:
            continue
        row = 0 if offers.shape[1] == 2 else size
        while row < size and counts[row, PRICE] != offers[t, 0]:
            row += 1
        if row == size:
            size += 1
            counts[row, PRICE], counts[row, VISITORS], counts[row, SALES] = offers[t, 0], 0.0, 0.0
            for i in range(2, offers.shape[1]):
                counts[row, i + 1] = offers[t, i]
        counts[row, VISITORS] += 1
        counts[row, SALES] += outcomes[t] == SOLD
        visitors += 1
        sales += outcomes[t] == SOLD
    return counts[:size], visitors, sales
