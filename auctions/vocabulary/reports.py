"""All that the bidders have said, and the bids that follow from it."""

import copy
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from auctions.vocabulary.arrays import Allocation, Bundle, Bundles, Values
from auctions.vocabulary.bids import Bids
from auctions.vocabulary.market import Market
from auctions.vocabulary.queries import DemandQuery, Event, Push, ValueQuery, Withdrawal


class _Log:
    """An array that grows by rows, in amortised constant time."""

    def __init__(self, shape: tuple[int, ...], dtype: type) -> None:
        self._buffer: NDArray = np.zeros((4, *shape), dtype=dtype)
        self._size = 0

    def append(self, row: NDArray | float) -> None:
        if self._size == len(self._buffer):
            self._buffer = np.concatenate([self._buffer, np.zeros_like(self._buffer)])
        self._buffer[self._size] = row
        self._size += 1

    @property
    def rows(self) -> NDArray:
        view = self._buffer[: self._size]
        view.setflags(write=False)
        return view


class Reports:
    """The demand and value reports of all bidders, who are addressed by index.

    If they are `binding`, a bid never falls. Otherwise the last reported value replaces it.

    Examples
    --------
    A demand is a bid at the prices of its round, and a reported value can raise it:

    >>> reports = Reports(Market([1, 1], bidders=1))
    >>> reports.add_demands(np.array([2.0, 3.0]), np.array([[1, 1]]))
    >>> reports.bids().values
    array([5.])
    >>> reports.add_value(0, np.array([1, 1]), 9.0)
    >>> reports.bids().values
    array([9.])
    """

    def __init__(self, market: Market, events: Iterable[Event] = (), binding: bool = True) -> None:
        self.market, self.binding = market, binding
        self.clearing: Allocation | None = None  # the demands that last cleared the market
        self._prices = _Log((market.n_items,), np.float64)
        self._demands = _Log((market.n_bidders, market.n_items), np.int64)
        self._excess = _Log((market.n_items,), np.int64)
        self._values: list[dict[bytes, float]] = [{} for _ in market.bidders]
        self._costs: dict[int, tuple[int, dict[bytes, float]]] = {}
        self._left: dict[int, int] = {}  # the demand rounds that each leaver had answered
        self._void: set[int] = set()
        self.value_queries = np.zeros(market.n_bidders, dtype=np.int64)  # answered by each
        for event in events:
            self.record(event)

    @property
    def prices(self) -> NDArray[np.float64]:
        """The prices of every demand round, of shape (rounds, items)."""
        return self._prices.rows

    @property
    def demands(self) -> NDArray[np.int64]:
        """The answers to them, of shape (rounds, bidders, items); empty once a bidder has left."""
        return self._demands.rows

    @property
    def excess_demand(self) -> NDArray[np.int64]:
        """Total demand less capacity, of shape (rounds, items)."""
        return self._excess.rows

    @property
    def queries(self) -> NDArray[np.int64]:
        """The demand rounds, and the value queries that each bidder has answered."""
        return len(self.prices) + self.value_queries

    @property
    def active(self) -> list[int]:
        """The bidders who have not withdrawn."""
        return [bidder for bidder in range(self.market.n_bidders) if bidder not in self._left]

    @property
    def cleared(self) -> bool:
        """Whether some round's demands fit, and left only items at their reserve price unsold."""
        return self.clearing is not None

    def record(self, event: Event) -> None:
        """Take in an event, whose answers have been checked."""
        index = self.market.bidder
        if isinstance(event, Withdrawal):
            self._left[index(event.bidder)] = len(self.prices)
            if not event.keep_bids:
                self._void.add(index(event.bidder))
        elif isinstance(event, Push):
            self.add_value(index(event.bidder), event.bundle, event.value)
        elif isinstance(event.query, DemandQuery):
            demands = np.zeros_like(self.market.ceilings)
            for name, bundle in event.answers.items():
                demands[index(name)] = bundle
            self.add_demands(event.query.prices, demands)
        else:
            for name, answer in event.answers.items():
                self.value_queries[index(name)] += len(answer)
                if isinstance(event.query, ValueQuery):
                    answer = zip(event.query.bundles[name], answer, strict=True)
                for bundle, value in answer:
                    self.add_value(index(name), bundle, value)

    def add_demands(self, prices: NDArray[np.float64], demands: Allocation) -> None:
        """Add one round's demands."""
        self._prices.append(prices)
        self._demands.append(demands)
        self._excess.append(excess := demands.sum(axis=0) - self.market.capacities)
        if excess.max() <= 0 and not excess[prices > self.market.reserves].any():
            self.clearing = self.demands[-1]

    def add_value(self, bidder: int, bundle: Bundle, value: float) -> None:
        """Add a value report. The empty bundle is worth nothing, whatever is said."""
        values, key = self._values[bidder], _key(bundle)
        values[key] = self._after(values.get(key, 0.0), float(value)) if bundle.any() else 0.0

    def supposing(self, bidder: int, bids: Iterable[tuple[Bundle, float]]) -> "Reports":
        """Return a view, for reading only, in which a bidder has also reported these values."""
        view = copy.copy(self)
        view._values = self._values.copy()
        view._values[bidder] = self._values[bidder].copy()
        for bundle, value in bids:
            view.add_value(bidder, bundle, value)
        return view

    def demand_reports(self, bidder: int) -> tuple[NDArray[np.float64], Bundles]:
        """Return the prices that a bidder answered, and her answers."""
        rounds = self._left.get(bidder)
        return self.prices[:rounds], self.demands[:rounds, bidder]

    def value_reports(self, bidder: int) -> tuple[Bundles, Values]:
        """Return the distinct bundles that a bidder valued, oldest first, and their values."""
        return self._arrays(self._values[bidder])

    def has_left(self, bidder: int) -> bool:
        """Return whether the bidder has withdrawn."""
        return bidder in self._left

    def has_valued(self, bidder: int, bundle: Bundle) -> bool:
        """Return whether the bidder has reported this bundle's value."""
        return _key(bundle) in self._values[bidder]

    def bid(self, bidder: int, bundle: Bundle) -> float:
        """Return a bidder's inferred value for one bundle, or 0 if she has not named it."""
        cost = self._costs_of(bidder).get(_key(bundle), 0.0)
        return self._after(cost, self._values[bidder].get(_key(bundle), cost))

    def inferred_values(self, bidder: int) -> tuple[Bundles, Values]:
        """Return each non-empty bundle that a bidder has named, and her bid for it.

        That is the most that the bundle cost when she demanded it, as changed by a reported value.
        """
        bids = self._costs_of(bidder).copy()
        for key, value in self._values[bidder].items():
            bids[key] = self._after(bids.get(key, 0.0), value)
        bids.pop(_key(np.zeros_like(self.market.capacities)), None)
        return self._arrays(bids)

    def largest_bids(self) -> Values:
        """Return each bidder's largest bid, which is what is known of her stake in the auction."""
        costs = map(self._costs_of, range(self.market.n_bidders))
        pairs = zip(costs, self._values, strict=True)
        return np.array([max([0.0, *cost.values(), *value.values()]) for cost, value in pairs])

    def bids(self) -> Bids:
        """Return everybody's inferred values as XOR bids."""
        bundles, values = zip(*map(self.inferred_values, range(self.market.n_bidders)), strict=True)
        owners = np.repeat(np.arange(self.market.n_bidders), [len(each) for each in values])
        bids = Bids(owners, np.concatenate(bundles), np.concatenate(values))
        return bids[~np.isin(owners, list(self._void))] if self._void else bids

    def _costs_of(self, bidder: int) -> dict[bytes, float]:
        """Return the most that each bundle cost when she demanded it, reading new rounds only."""
        read, costs = self._costs.get(bidder, (0, {}))
        prices, bundles = (each[read:] for each in self.demand_reports(bidder))
        for bundle, cost in zip(bundles, (prices * bundles).sum(axis=1).tolist(), strict=True):
            key = _key(bundle)
            costs[key] = max(cost, costs.get(key, 0.0))
        self._costs[bidder] = read + len(prices), costs
        return costs

    def _after(self, bid: float, reported: float) -> float:
        return max(bid, reported) if self.binding else reported

    def _arrays(self, bids: dict[bytes, float]) -> tuple[Bundles, Values]:
        bundles = np.frombuffer(bytearray().join(bids), dtype=np.int64)
        return bundles.reshape(-1, self.market.n_items), np.fromiter(bids.values(), np.float64)


def _key(bundle: Bundle) -> bytes:
    return bundle.astype(np.int64, copy=False).tobytes()
