"""What an auction asks, and the events that its record is made of."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from auctions.vocabulary.arrays import Bundle, Prices


@dataclass(frozen=True, eq=False)
class DemandQuery:
    """Which bundle would you buy at these prices? The answer is ``{bidder: bundle}``.

    Examples
    --------
    >>> from auctions import CCA, Increment, Market
    >>> CCA(Increment(1.0)).start(Market([2, 1], ["ann", "bob"]), seed=0).ask()
    DemandQuery(prices=array([0., 0.]))
    """

    prices: Prices


@dataclass(frozen=True, eq=False)
class ValueQuery:
    """What is each of your bundles worth? The answer is ``{bidder: values}``.

    A bidder whose list is empty need not answer.

    Examples
    --------
    >>> query = ValueQuery({"ann": [[1, 0], [1, 1]], "bob": []})
    >>> {bidder: [10 * sum(x) for x in asked] for bidder, asked in query.bundles.items()}
    {'ann': [10, 20], 'bob': []}
    """

    bundles: Mapping[str, list[Bundle]]


@dataclass(frozen=True, eq=False)
class BestBundlesQuery:
    """Name the `k` bundles that would profit you most at these prices, and their values.

    The answer is ``{bidder: [(bundle, value), ...]}``, with at most `k` pairs.

    Examples
    --------
    >>> BestBundlesQuery(prices=[3.0, 4.0], k=100).k
    100
    """

    prices: Prices
    k: int


Query = DemandQuery | ValueQuery | BestBundlesQuery


@dataclass(frozen=True, eq=False)
class Round:
    """A query and its answers, by bidder."""

    query: Query
    answers: dict[str, Any]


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
