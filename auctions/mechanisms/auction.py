"""One run of a mechanism: it asks, is told, and at the end settles."""

import copy
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from numbers import Integral
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from _bidlab import storage
from auctions.mechanisms.answers import ActivityRule, check_answer, check_bid
from auctions.mechanisms.phase import Phase, Turn
from auctions.mechanisms.record import Progress, Record
from auctions.mechanisms.settlement import charge, draw_winners
from auctions.mechanisms.single_rounds import ClearingValues, RivalBids
from auctions.networks.network import Network
from auctions.networks.wiring import check_size
from auctions.payments import PaymentRule
from auctions.payments.rules import payment_rule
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
        A last phase of bids, such as `RaisedBids` or `ProfitMaxBids`. It is always held.
    payments
        "vcg", "vcg-nearest", "pay-as-bid", or a function of the market, the bids and the winners.
    activity_rules
        What answers must keep to.
    binding
        Whether a bid can only rise. In the papers, a reported value replaces it even if lower.
    stop_when_cleared
        Whether to end once the market clears, as the papers do. The allocation is known by then,
        but not the bids that payments rest on, so that revenue is often far too low.
    """

    supplementary: Phase | None = field(default=None, kw_only=True)
    payments: Literal["vcg", "vcg-nearest", "pay-as-bid"] | PaymentRule = field(
        default="vcg", kw_only=True
    )
    activity_rules: Sequence[ActivityRule] = field(default=(), kw_only=True)
    binding: bool = field(default=True, kw_only=True)
    stop_when_cleared: bool = field(default=False, kw_only=True)

    def __post_init__(self) -> None:
        payment_rule(self.payments)

    def phases(self) -> list[Phase]:
        """Return the phases before the supplementary one."""
        raise NotImplementedError

    def start(self, market: Market, seed: int, threads: int = 1) -> "Auction":
        """Open an auction. `threads` share the training, and never change the result."""
        if self._trains_networks():  # better now than after the bidders have answered for a while
            check_size(market.capacities.sum())
        return Auction(self, market, seed, threads)

    @property
    def ascending(self) -> bool:
        """Whether an activity rule or the price rule keeps prices from falling."""
        rules = *self.activity_rules, getattr(self, "price_rule", None)
        return any(getattr(rule, "ascending", False) for rule in rules)

    def _trains_networks(self) -> bool:
        return False

    def _after_clearing(self) -> Phase:
        """Return the phase that closes an auction whose market has cleared."""
        return RivalBids()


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
    ([[1], [0]], array([7., 0.]))
    """

    def __init__(self, mechanism: Mechanism, market: Market, seed: int, threads: int = 1) -> None:
        for name, number, least in (("seed", seed, 0), ("threads", threads, 1)):
            if not isinstance(number, Integral) or int(number) < least:
                raise ValueError(f"{name} must be a whole number of at least {least}, got {number}")
        self.mechanism, self.market, self.seed, self.threads = mechanism, market, int(seed), threads
        self.events: list[Event] = []
        self.reports = Reports(market, binding=mechanism.binding)
        self.networks: Sequence[Network] | None = None  # the last that were trained
        main = mechanism.phases()
        last = [] if mechanism.supplementary is None else [mechanism.supplementary]
        closing = ClearingValues() if mechanism.stop_when_cleared else mechanism._after_clearing()
        self._phases: list[Phase] = [*main, *last, closing]
        self._phase_when_cleared = len(main) if mechanism.stop_when_cleared else 0
        self._files: dict[Path, str | None] = {}  # their digests when last read or written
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
        if (opened := self._open) is None:
            raise ValueError(
                "the auction is over" if self._finished else "call ask() before tell()"
            )
        if not isinstance(answers, Mapping):
            raise ValueError(f"answers must be a dict by bidder's name, got {answers!r:.60}")
        checked, rules = {}, self.mechanism.activity_rules
        for name, answer in answers.items():
            bidder = self.market.bidder(name)
            if name in opened.answers:
                raise ValueError(f"bidder {name!r} has already answered; correct() changes that")
            if not self.reports.has_left(bidder):
                checked[name] = check_answer(self.reports, rules, opened.query, bidder, answer)
            elif not _is_empty(answer):
                raise ValueError(f"bidder {name!r} has withdrawn")
        opened.answers.update(checked)
        for name in checked:
            self._awaited.pop(name, None)
        self._close_if_answered()

    def correct(self, bidder: str, answer: Any) -> None:
        """Replace a bidder's answer while others still have to give theirs. Both are recorded."""
        index = self._bidding(bidder)
        if self._open is None or bidder not in self._open.answers:
            raise ValueError(f"bidder {bidder!r} has no answer in a round that is still open")
        rules = self.mechanism.activity_rules
        checked = check_answer(self.reports, rules, self._open.query, index, answer)
        self._retract(bidder)
        self._open.answers[bidder] = checked

    def push(self, bidder: str, bundle: ArrayLike | Mapping[str, int], value: float) -> None:
        """Take a bid that was not asked for. It may raise an earlier bid, but not lower one."""
        index = self._bidding(bidder)
        units, value = check_bid(self.reports, self.mechanism.activity_rules, index, bundle, value)
        if value < (standing := self.reports.bid(index, units)):
            raise ValueError(f"bidder {bidder!r} has already bid {standing:g} for that bundle")
        self._record(Push(bidder, units, value))

    def withdraw(self, bidder: str, *, keep_bids: bool = False) -> None:
        """Ask a bidder nothing more. Her bids become void, unless `keep_bids` holds her to them.

        An answer of hers to the query that is still open does not count.
        """
        self._bidding(bidder)
        self._retract(bidder)
        self._awaited.pop(bidder, None)
        self._record(Withdrawal(bidder, keep_bids))
        self._close_if_answered()

    @property
    def outcome(self) -> Outcome:
        """Winners and payments, determined exactly from all bids once the auction is over.

        Ties are broken by lot, from the seed and the bidders' names.
        """
        if self._outcome is None:
            if self.ask() is not None:
                raise ValueError(f"the auction still waits for {', '.join(self.waiting_for)}")
            winners = draw_winners(self.reports, self.seed)
            self._outcome = charge(self.reports, winners, self.mechanism.payments)
        return self._outcome

    @property
    def digest(self) -> str:
        """A digest of all that has happened, to publish now and to give to `Record.audit` later."""
        return self._snapshot().digest

    def save(self, path: storage.PathLike) -> None:
        """Atomically write the record, from which `resume` goes on.

        If the file has changed since this auction read or wrote it, somebody else's answers would
        be lost. That is a ValueError: resume the file again, and repeat what you told this one.
        """
        record, file = self._snapshot(), Path(path).resolve()
        with storage.locked(path):
            if file in self._files and storage.file_digest(file) not in (self._files[file], None):
                raise ValueError(
                    f"{path} has changed since this auction last read or saved it; "
                    "resume it again, and repeat the answers that it lacks"
                )
            record.save(path)
            self._files[file] = storage.file_digest(file)

    def _snapshot(self) -> Record:
        terms = {"payments": describe(self.mechanism.payments), "binding": self.reports.binding}
        start = self.market, describe(self.mechanism), terms, self.seed
        outcome = self.outcome if self._finished else None
        return Record(*start, self.events, self._open, self._progress, outcome)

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
        progress = self._progress
        if not self.reports.active:
            self._progress = Progress(len(self._phases))
            return
        if self.reports.cleared and progress.phase < self._phase_when_cleared:
            progress = Progress(self._phase_when_cleared)
        rng = np.random.default_rng([self.seed, progress.phase, progress.step])
        memory = progress.step, copy.deepcopy(progress.state), progress.networks
        turn = Turn(self.reports, *memory, rng, self.threads, self.mechanism.ascending)
        query = self._phases[progress.phase].next_query(turn)
        self.networks = turn.networks or self.networks
        if query is None:
            self._progress = Progress(progress.phase + 1)
        else:
            self._progress = Progress(progress.phase, progress.step + 1, turn.state, turn.networks)
            self._pose(Round(query, {}))

    def _pose(self, opened: Round) -> None:
        """Open a round, in which some answers may have been given already."""
        query, names = opened.query, map(self.market.bidders.__getitem__, self.reports.active)
        asked = (name for name in names if not isinstance(query, ValueQuery) or query.bundles[name])
        self._awaited = dict.fromkeys(name for name in asked if name not in opened.answers)
        self._open = opened
        _make_read_only(query)

    def _retract(self, name: str) -> None:
        if self._open is not None and name in self._open.answers:
            self._open.retracted.append((name, self._open.answers.pop(name)))

    def _close_if_answered(self) -> None:
        if self._open is not None and not self._awaited:
            answers = self._open.answers
            in_order = {name: answers[name] for name in self.market.bidders if name in answers}
            self._record(Round(self._open.query, in_order, self._open.retracted))
            self._open = None

    def _record(self, event: Event) -> None:
        self.events.append(event)
        self.reports.record(event)


def resume(path: storage.PathLike, *, threads: int = 1, **own_parts: Any) -> Auction:
    """Go on with a saved auction. Parts that you wrote are passed again, by their setting's name.

    On the same version and machine, the auction ends exactly as the unbroken one would. The outcome
    of one that has ended is audited.

    Examples
    --------
    >>> from auctions import CCA, Increment
    >>> auction = CCA(Increment(1.0)).start(Market([1], ["ann", "bob"]), seed=0)
    >>> query = auction.ask()
    >>> auction.tell({"ann": [1]})
    >>> auction.save("sale.json")
    >>> resume("sale.json").waiting_for
    ['bob']
    """
    seen = storage.file_digest(path)  # before reading: a save in between must count as unseen
    record = Record.load(path)
    if "binding" in own_parts:
        raise ValueError(f"whether bids bind cannot change in the auction of {path}")
    try:
        mechanism = rebuild(record.settings, own_parts)
        if not isinstance(mechanism, Mechanism):
            raise ValueError(f"{mechanism!r:.60} is not a mechanism")
        auction = Auction(mechanism, record.market, record.seed, threads)
        if record.outcome is not None:
            auction._outcome = record.audit(mechanism.payments)
    except ValueError as error:
        raise ValueError(f"cannot resume {path}: {error}") from None
    auction.events, auction._files = list(record.events), {Path(path).resolve(): seen}
    auction.reports = Reports(record.market, record.events, record.terms["binding"])
    auction._progress, auction.networks = record.progress, record.progress.networks
    if record.open_round is not None:
        auction._pose(record.open_round)
    return auction


def _is_empty(answer: Any) -> bool:
    return isinstance(answer, Sequence | np.ndarray) and len(answer) == 0


def _make_read_only(query: Query) -> None:
    """Guard the record against a caller who computes in place on the query's arrays."""
    if isinstance(query, ValueQuery):
        for bundle in chain.from_iterable(query.bundles.values()):
            bundle.setflags(write=False)
    else:
        query.prices.setflags(write=False)
