"""What an auction asks, and the events that its record is made of."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from auctions.vocabulary.arrays import Bundle, Prices


@dataclass(frozen=True, eq=False)
class DemandQuery:
    """Which bundle would you buy at these prices? The answer is ``{bidder: bundle}``."""

    prices: Prices


@dataclass(frozen=True, eq=False)
class ValueQuery:
    """What is each of your bundles worth? The answer is ``{bidder: values}``.

    A bidder whose list is empty need not answer.
    """

    bundles: Mapping[str, list[Bundle]]


@dataclass(frozen=True, eq=False)
class BestBundlesQuery:
    """Name the `k` bundles that would profit you most at these prices, and their values.

    The answer is ``{bidder: [(bundle, value), ...]}``, with at most `k` pairs.
    """

    prices: Prices
    k: int


Query = DemandQuery | ValueQuery | BestBundlesQuery


@dataclass(frozen=True, eq=False)
class Round:
    """A query and its answers, by bidder. `retracted` were given too, but do not count."""

    query: Query
    answers: dict[str, Any]
    retracted: list[tuple[str, Any]] = field(default_factory=list)


@dataclass(frozen=True, eq=False)
class Push:
    """A bid that nobody asked for."""

    bidder: str
    bundle: Bundle
    value: float


@dataclass(frozen=True, eq=False)
class Withdrawal:
    """A bidder leaves, and her bids stay binding or become void."""

    bidder: str
    keep_bids: bool


Event = Round | Push | Withdrawal
