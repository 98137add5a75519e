"""An auction's record: a versioned JSON file, enough to go on with it and to audit it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from importlib.metadata import version
from typing import Any

import numpy as np

from _bidlab import storage
from auctions.mechanisms.answers import check_answer, check_bid
from auctions.networks.network import Network
from auctions.payments import PAYMENT_RULES, PaymentRule, settle
from auctions.prices.rule import State
from auctions.vocabulary.bids import Outcome
from auctions.vocabulary.market import Market
from auctions.vocabulary.parts import describe, rebuild
from auctions.vocabulary.queries import (
    BestBundlesQuery,
    DemandQuery,
    Event,
    Push,
    Query,
    Round,
    ValueQuery,
    Withdrawal,
)
from auctions.vocabulary.reports import Reports

FORMAT, VERSION = "bidlab-auction", 1


@dataclass(frozen=True, eq=False)
class Progress:
    """Which phase asks next, and what it remembers."""

    phase: int = 0
    step: int = 0
    state: State = field(default_factory=dict)
    networks: Sequence[Network] | None = None


@dataclass(frozen=True, eq=False)
class Record:
    """Settings, queries, answers and state. Reading one needs none of the mechanism's parts.

    Examples
    --------
    >>> import tempfile
    >>> from auctions import CCA, Increment, sats, simulate
    >>> result = simulate(CCA(Increment(5.0)), sats.load("gsvm", seed=1), seed=0)
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     result.auction.save(f"{folder}/sale.json")
    ...     record = Record.load(f"{folder}/sale.json")
    >>> record.audit().revenue == result.revenue
    True
    """

    market: Market
    settings: dict[str, Any]
    seed: int
    events: list[Event]
    open_round: Round | None
    progress: Progress
    outcome: Outcome | None

    def save(self, path: storage.PathLike) -> None:
        """Write the record atomically."""
        progress, outcome = self.progress, self.outcome
        content = {
            "bidlab": version("bidlab"),
            "market": self.market.to_dict(),
            "mechanism": self.settings,
            "seed": self.seed,
            "events": [_write_event(event) for event in self.events],
            "open": self.open_round and _write_event(self.open_round),
            "outcome": outcome and {key: each.tolist() for key, each in vars(outcome).items()},
            "progress": {"phase": progress.phase, "step": progress.step, "state": progress.state},
            "networks": [each.to_dict() for each in progress.networks or ()],
        }
        storage.save(path, FORMAT, VERSION, content)

    @classmethod
    def load(cls, path: storage.PathLike) -> "Record":
        """Read a record, and check each answer in it against the market."""
        data, place = storage.load(path, FORMAT, VERSION), "its market"
        try:
            blank = Reports(Market.from_dict(data["market"]))
            events = []
            for number, entry in enumerate(data["events"], start=1):
                place = f"event {number}"
                events.append(_read_event(blank, entry))
            place = "its state"
            open_round = data["open"] and _read_round(blank, data["open"])
            networks = [Network.from_dict(each) for each in data["networks"]] or None
            progress = Progress(**data["progress"], networks=networks)
            stated = data["outcome"]
            outcome = stated and Outcome(**{key: np.array(each) for key, each in stated.items()})
            start = blank.market, dict(data["mechanism"]), data["seed"]
        except (ValueError, KeyError, TypeError, AttributeError, IndexError) as error:
            cause = f"{error} is missing" if isinstance(error, KeyError) else error
            raise ValueError(f"{path} is damaged in {place}: {cause}") from None
        return cls(*start, events, open_round, progress, outcome)

    def audit(self, payments: PaymentRule | None = None) -> Outcome:
        """Recompute winners and payments from the answers alone.

        If the record states an outcome that does not follow from them, that is a ValueError.
        `payments` is needed only if the auction had a payment rule of your own.
        """
        rule = payments or PAYMENT_RULES[rebuild(self.settings["payments"], {}, "payments")]
        outcome = settle(self.market, Reports(self.market, self.events).bids(), rule)
        if self.outcome is not None:
            for key in ("allocation", "values", "payments"):
                stated, found = getattr(self.outcome, key), getattr(outcome, key)
                slack = 0 if key == "allocation" else 1e-9 * outcome.welfare
                if stated.shape != found.shape or not np.allclose(stated, found, 0, slack):
                    raise ValueError(f"the record's {key} cannot be derived from its answers")
        return outcome


def _write_event(event: Event) -> dict[str, Any]:
    if not isinstance(event, Round):
        kind = "push" if isinstance(event, Push) else "withdrawal"
        return {"event": kind, **{key: describe(each) for key, each in vars(event).items()}}
    query, answers = event.query, {name: describe(each) for name, each in event.answers.items()}
    if isinstance(query, ValueQuery):
        bundles = {name: describe(asked) for name, asked in query.bundles.items()}
        return {"event": "value query", "bundles": bundles, "answers": answers}
    asked = {key: describe(each) for key, each in vars(query).items()}
    kind = "demand query" if isinstance(query, DemandQuery) else "best bundles query"
    return {"event": kind, **asked, "answers": answers}


def _read_event(blank: Reports, entry: dict[str, Any]) -> Event:
    if entry["event"] not in ("push", "withdrawal"):
        return _read_round(blank, entry)
    name, bidder = entry["bidder"], blank.market.bidder(entry["bidder"])
    if entry["event"] == "push":
        return Push(name, *check_bid(blank, (), bidder, entry["bundle"], entry["value"]))
    return Withdrawal(name, bool(entry["keep_bids"]))


def _read_round(blank: Reports, entry: dict[str, Any]) -> Round:
    market = blank.market
    query: Query
    if entry["event"] == "demand query":
        query = DemandQuery(market.check_prices(entry["prices"]))
    elif entry["event"] == "best bundles query":
        query = BestBundlesQuery(market.check_prices(entry["prices"]), entry["k"])
    elif entry["event"] == "value query":
        query = ValueQuery(
            {
                name: [market.check_bundle(bidder, each) for each in entry["bundles"][name]]
                for bidder, name in enumerate(market.bidders)
            }
        )
    else:
        raise ValueError(f"unknown kind of event {entry['event']!r}")
    answers = entry["answers"].items()
    return Round(
        query, {n: check_answer(blank, (), query, market.bidder(n), a) for n, a in answers}
    )
