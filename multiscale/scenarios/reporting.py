"""How a shop reports its outcomes."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.random import Generator

from multiscale.checks import Floats
from multiscale.pricing.controls import OutOfStock
from multiscale.pricing.posted import PostedPricer


@dataclass(frozen=True)
class Nightly:
    """Outcomes come in batches, after each day's visitors.

    Attributes
    ----------
    day
        The visitors in a day.
    order
        How a night's outcomes are sorted.
    sale_delay, refusal_delay
        A sale is reported 0 to `sale_delay` nights late, at random, and a refusal exactly so late.
    lost
        The share of the offers that is never answered.
    """

    day: int = 300
    order: Literal["offered", "sales first", "sales last"] = "offered"
    sale_delay: int = 0
    refusal_delay: int = 0
    lost: float = 0.0

    def play(
        self, pricer: PostedPricer, values: Floats, features: Floats | None, rng: Generator
    ) -> Floats:
        """Return the price that each buyer is offered."""
        prices, due = np.full(values.size, np.inf), defaultdict(list)
        delays = rng.integers(0, self.sale_delay + 1, values.size).tolist()
        heard = (rng.random(values.size) >= self.lost).tolist()
        for night, first in enumerate(range(0, values.size, self.day)):
            for t, value in enumerate(values[first : first + self.day].tolist(), first):
                try:
                    offer = pricer.offer(None if features is None else features[t])
                except OutOfStock:
                    continue
                prices[t], sold = offer.price, value >= offer.price
                if heard[t]:
                    due[night + (delays[t] if sold else self.refusal_delay)].append((offer, sold))
            answers = due.pop(night, [])
            if self.order != "offered":
                answers.sort(key=lambda answer: answer[1], reverse=self.order == "sales first")
            for offer, sold in answers:
                pricer.observe(offer, sold)
        return prices
