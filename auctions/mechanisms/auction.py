"""One run of a mechanism: it asks, is told, and at the end settles."""

import copy
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from numbers import Integral
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from _bidlab.storage import PathLike
from auctions.mechanisms.answers import ActivityRule, check_answer, check_bid
from auctions.mechanisms.phase import Phase, Turn
from auctions.mechanisms.record import Progress, Record
from auctions.mechanisms.single_rounds import ClearingValues
from auctions.networks.wiring import check_size
from auctions.payments import PAYMENT_RULES, PaymentRule, settle
from auctions.vocabulary.bids import Outcome
from auctions.vocabulary.market import Market
from auctions.vocabulary.parts import describe, rebuild
from auctions.vocabulary.queries import Event, Push, Query, Round, ValueQuery, Withdrawal
from auctions.vocabulary.reports import Reports


@dataclass(frozen=True)
class Mechanism:
    """A sequence of phases, then one winner determination and a payment rule.

    Parameters
    ----------
    supplementary
        A last phase of bids, such as `RaisedBids` or `ProfitMaxBids`.
    payments
        "vcg", "vcg-nearest", "pay-as-bid", or a function of the market, the bids and the winners.
    activity_rules
        What answers must keep to.

    Examples
    --------
    >>> from auctions import CCA, Increment
    >>> auction = CCA(Increment(1.0), payments="vcg-nearest").start(Market([1], 2), seed=0)
    """

    supplementary: Phase | None = field(default=None, kw_only=True)
    payments: Literal["vcg", "vcg-nearest", "pay-as-bid"] | PaymentRule = field(
        default="vcg", kw_only=True
    )
    activity_rules: Sequence[ActivityRule] = field(default=(), kw_only=True)

    def __post_init__(self) -> None:
        if not callable(self.payments) and self.payments not in PAYMENT_RULES:
            names = ", ".join(PAYMENT_RULES)
            raise ValueError(f"payments must be {names} or a function, got {self.payments!r}")

    def phases(self) -> list[Phase]:
        """Return the phases before the supplementary one."""
        raise NotImplementedError

    def start(self, market: Market, seed: int, threads: int = 1) -> "Auction":
        """Open an auction. `threads` share the training, and never change the result."""
        if self._trains_networks():  # better now than after the bidders have answered for a while
            check_size(market.capacities.sum())
        return Auction(self, market, seed, threads)

    def _trains_networks(self) -> bool:
        return False


class Auction:
    """An auction in progress. Whatever it refuses leaves it as it was.

    Examples
    --------
    >>> from auctions import CCA, Increment
    >>> worth = {"ann": 10.0, "bob": 7.0}
    >>> auction = CCA(Increment(4.0, rate=0.5)).start(Market([1], worth), seed=0)
    >>> while (query := auction.ask()) is not None:
    ...     if isinstance(query, ValueQuery):
    ...         auction.tell({b: [worth[b]] for b in auction.waiting_for})
    ...     else:
    ...         auction.tell({b: [int(worth[b] > query.prices[0])] for b in worth})
    >>> auction.outcome.allocation.tolist(), auction.outcome.payments
    ([[1], [0]], array([6., 0.]))
    """

    def __init__(self, mechanism: Mechanism, market: Market, seed: int, threads: int = 1) -> None:
        for name, number, least in (("seed", seed, 0), ("threads", threads, 1)):
            if not isinstance(number, Integral) or int(number) < least:
                raise ValueError(f"{name} must be a whole number of at least {least}, got {number}")
        self.mechanism, self.market, self.seed, self.threads = mechanism, market, int(seed), threads
        self.events: list[Event] = []
        self.reports = Reports(market)
        last = [] if mechanism.supplementary is None else [mechanism.supplementary]
        self._phases: list[Phase] = [*mechanism.phases(), *last, ClearingValues()]
        self._progress = Progress()
        self._open: Round | None = None
        self._awaited: dict[str, None] = {}  # an ordered set
        self._outcome: Outcome | None = None

    def ask(self) -> Query | None:
        """Return the open query, the same one until all have answered, or None at the end."""
        while self._open is None and not self._finished:
            self._advance()
            self._close_if_answered()
        return None if self._open is None else self._open.query

    @property
    def waiting_for(self) -> list[str]:
        """The bidders who have yet to answer the open query."""
        return list(self._awaited)

    def tell(self, answers: Mapping[str, Any]) -> None:
        """Take some or all bidders' answers to the open query; if one is refused, all are."""
        if self._open is None:
            raise ValueError(
                "the auction is over" if self._finished else "call ask() before tell()"
            )
        if not isinstance(answers, Mapping):
            raise ValueError(f"answers must be a dict by bidder's name, got {answers!r:.60}")
        checked, rules = {}, self.mechanism.activity_rules
        for name, answer in answers.items():
            bidder = self.market.bidder(name)
            if name in self._open.answers:
                raise ValueError(f"bidder {name!r} has already answered this query")
            if not self.reports.has_left(bidder):
                checked[name] = check_answer(self.reports, rules, self._open.query, bidder, answer)
            elif not _is_empty(answer):
                raise ValueError(f"bidder {name!r} has withdrawn")
        self._open.answers.update(checked)
        for name in checked:
            self._awaited.pop(name, None)
        self._close_if_answered()

    def push(self, bidder: str, bundle: ArrayLike | Mapping[str, int], value: float) -> None:
        """Take a bid that was not asked for. It may raise an earlier bid, but not lower one."""
        index = self._bidding(bidder)
        units, value = check_bid(self.reports, self.mechanism.activity_rules, index, bundle, value)
        if value < (standing := self.reports.bid(index, units)):
            raise ValueError(f"bidder {bidder!r} has already bid {standing:g} for that bundle")
        self._record(Push(bidder, units, value))

    def withdraw(self, bidder: str, *, keep_bids: bool = False) -> None:
        """Ask a bidder nothing more. Her bids become void, unless `keep_bids` holds her to them.

        An answer of hers to the query that is still open is dropped.
        """
        self._bidding(bidder)
        if self._open is not None:
            self._open.answers.pop(bidder, None)
            self._awaited.pop(bidder, None)
        self._record(Withdrawal(bidder, keep_bids))
        self._close_if_answered()

    @property
    def outcome(self) -> Outcome:
        """Winners and payments, determined exactly from all bids once the auction is over."""
        if self._outcome is None:
            if self.ask() is not None:
                raise ValueError(f"the auction still waits for {', '.join(self.waiting_for)}")
            chosen = self.mechanism.payments
            rule = PAYMENT_RULES[chosen] if isinstance(chosen, str) else chosen
            self._outcome = settle(self.market, self.reports.bids(), rule)
        return self._outcome

    def save(self, path: PathLike) -> None:
        """Atomically write the record, from which `resume` goes on."""
        settings, outcome = describe(self.mechanism), self.outcome if self._finished else None
        history = self.events, self._open, self._progress
        Record(self.market, settings, self.seed, *history, outcome).save(path)

    @property
    def _finished(self) -> bool:
        return self._open is None and self._progress.phase >= len(self._phases)

    def _bidding(self, name: str) -> int:
        if self._finished:
            raise ValueError("the auction is over")
        if self.reports.has_left(bidder := self.market.bidder(name)):
            raise ValueError(f"bidder {name!r} has withdrawn")
        return bidder

    def _advance(self) -> None:
        """Give the present phase a turn, on a copy of its state in case it fails."""
        progress, clearing = self._progress, len(self._phases) - 1
        if self.reports.cleared and progress.phase < clearing:
            progress = Progress(clearing)
        if not self.reports.active or (progress.phase == clearing and not self.reports.cleared):
            self._progress = Progress(clearing + 1)
            return
        rng = np.random.default_rng([self.seed, progress.phase, progress.step])
        state = copy.deepcopy(progress.state)
        turn = Turn(self.reports, progress.step, state, progress.networks, rng, self.threads)
        query = self._phases[progress.phase].next_query(turn)
        if query is None:
            self._progress = Progress(progress.phase + 1)
        else:
            self._progress = Progress(progress.phase, progress.step + 1, turn.state, turn.networks)
            self._pose(query, {})

    def _pose(self, query: Query, answers: dict[str, Any]) -> None:
        """Open a round, in which `answers` have been given already."""
        names = map(self.market.bidders.__getitem__, self.reports.active)
        asked = (name for name in names if not isinstance(query, ValueQuery) or query.bundles[name])
        self._awaited = dict.fromkeys(name for name in asked if name not in answers)
        self._open = Round(_read_only(query), answers)

    def _close_if_answered(self) -> None:
        if self._open is not None and not self._awaited:
            answers = self._open.answers
            in_order = {name: answers[name] for name in self.market.bidders if name in answers}
            self._record(Round(self._open.query, in_order))
            self._open = None

    def _record(self, event: Event) -> None:
        self.events.append(event)
        self.reports.record(event)


def resume(path: PathLike, *, threads: int = 1, **own_parts: Any) -> Auction:
    """Go on with a saved auction. Parts that you wrote are passed again, by their setting's name.

    On the same version and machine, the auction ends exactly as the unbroken one would.

    Examples
    --------
    >>> import tempfile
    >>> from auctions import CCA, Increment
    >>> auction = CCA(Increment(1.0)).start(Market([1], ["ann", "bob"]), seed=0)
    >>> query = auction.ask()
    >>> auction.tell({"ann": [1]})
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     auction.save(f"{folder}/sale.json")
    ...     resume(f"{folder}/sale.json").waiting_for
    ['bob']
    """
    record = Record.load(path)
    if unknown := own_parts.keys() - {"mechanism", *record.settings}:
        raise ValueError(f"the mechanism in {path} has no setting {min(unknown)!r}")
    auction = Auction(rebuild(record.settings, own_parts), record.market, record.seed, threads)
    for event in record.events:
        auction._record(event)
    auction._progress, auction._outcome = record.progress, record.outcome
    if record.open_round is not None:
        auction._pose(record.open_round.query, record.open_round.answers)
    return auction


def _is_empty(answer: Any) -> bool:
    return isinstance(answer, Sequence | np.ndarray) and len(answer) == 0


def _read_only(query: Query) -> Query:
    """Guard the record against a caller who computes in place on the query's arrays."""
    if isinstance(query, ValueQuery):
        for bundle in chain.from_iterable(query.bundles.values()):
            bundle.setflags(write=False)
    else:
        query.prices.setflags(write=False)
    return query
