"""An auction's record: a versioned JSON file, enough to go on with it and to audit it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from importlib.metadata import version
from itertools import accumulate
from typing import Any

import numpy as np

from _bidlab import storage
from auctions.mechanisms.events import read_event, read_round, write_event
from auctions.mechanisms.settlement import charge, check_outcome, draw_winners
from auctions.networks.network import Network
from auctions.payments import PaymentRule
from auctions.prices.rule import State
from auctions.vocabulary.bids import Outcome
from auctions.vocabulary.market import Market
from auctions.vocabulary.parts import check_counts, rebuild
from auctions.vocabulary.queries import Event, Round
from auctions.vocabulary.reports import Reports

FORMAT, VERSION = "bidlab-auction", 2
_OUTCOME = "winning_bids", "allocation", "values", "payments"


@dataclass(frozen=True, eq=False)
class Progress:
    """Which phase asks next, and what it remembers."""

    phase: int = 0
    step: int = 0
    state: State = field(default_factory=dict)
    networks: Sequence[Network] | None = None

    def __post_init__(self) -> None:
        check_counts(self, "phase", "step", most=10**9)


@dataclass(frozen=True, eq=False)
class Record:
    """Settings, queries, answers and state. Reading one needs none of the mechanism's parts.

    Examples
    --------
    >>> from auctions import CCA, Increment, sats, simulate
    >>> result = simulate(CCA(Increment(5.0)), sats.load("gsvm", seed=1), seed=0)
    >>> result.auction.save("sale.json")
    >>> Record.load("sale.json").audit(digest=result.auction.digest).revenue == result.revenue
    True
    """

    market: Market
    settings: dict[str, Any]
    terms: dict[str, Any]  # "payments" and "binding", which turn the events into an outcome
    seed: int
    events: list[Event]
    open_round: Round | None
    progress: Progress
    outcome: Outcome | None

    @property
    def digest(self) -> str:
        """A SHA-256 of the market, terms and seed, all events in order, and any outcome."""
        return self._chain[-1]

    def save(self, path: storage.PathLike) -> None:
        """Write the record atomically. A new file can be read by its owner alone."""
        progress, linked = self.progress, zip(self._entries, self._chain[1:], strict=False)
        content = {
            "bidlab": version("bidlab"),
            **self._header,
            "mechanism": self.settings,
            "events": [entry | {"digest": digest} for entry, digest in linked],
            "open": self.open_round and write_event(self.open_round),
            "outcome": self._stated,
            "digest": self.digest,
            "progress": {"phase": progress.phase, "step": progress.step, "state": progress.state},
            "networks": [each.to_dict() for each in progress.networks or ()],
        }
        content["checksum"] = _checksum(content)
        storage.save(path, FORMAT, VERSION, content, private=True)

    @classmethod
    def load(cls, path: storage.PathLike) -> "Record":
        """Read a record. Each answer is checked against the market, and all against the digests."""
        data, place = storage.load(path, FORMAT, VERSION), "its market"
        try:
            blank, place = Reports(Market.from_dict(data["market"])), "its settings"
            if data["version"] == 1 and "digest" not in data:
                data |= _from_version_1(data["mechanism"])
            terms = {key: data["terms"][key] for key in ("payments", "binding")}
            start, events = (blank.market, dict(data["mechanism"]), terms, data["seed"]), []
            for number, entry in enumerate(data["events"], start=1):
                place = f"event {number}"
                events.append(read_event(blank, entry))
            place = "its state"
            open_round = data["open"] and read_round(blank, data["open"])
            networks = [Network.from_dict(each) for each in data["networks"]] or None
            progress, place = Progress(**data["progress"], networks=networks), "its outcome"
            outcome = data["outcome"] and _read_outcome(**data["outcome"])
        except (ValueError, KeyError, TypeError, AttributeError, IndexError) as error:
            cause = f"{error} is missing" if isinstance(error, KeyError) else error
            raise ValueError(f"{path} is damaged in {place}: {cause}") from None
        record = cls(*start, events, open_round, progress, outcome)
        if (data["version"] > 1 or "digest" in data) and (edit := record._first_change(data)):
            raise ValueError(f"{path} was changed after it was saved, in {edit}")
        return record

    def audit(
        self, payments: str | PaymentRule | None = None, digest: str | None = None
    ) -> Outcome:
        """Recompute winners and payments from the answers alone.

        If the record states an outcome that does not follow from them, that is a ValueError.

        Parameters
        ----------
        payments
            Needed only if the auction had a payment rule of your own.
        digest
            One that was published at any point of the auction. The record must have led to it.
        """
        if digest is not None and digest not in self._chain:
            raise ValueError(f"the record's history does not lead to the digest {digest!r:.70}")
        rule = payments or rebuild(self.terms["payments"], {}, "payments")
        reports = Reports(self.market, self.events, self.terms["binding"])
        if self.outcome is None:
            return charge(reports, draw_winners(reports, self.seed), rule)
        check_outcome(reports, self.outcome, rule)
        return self.outcome

    @property
    def _header(self) -> dict[str, Any]:
        return {"market": self.market.to_dict(), "terms": self.terms, "seed": self.seed}

    @property
    def _stated(self) -> dict[str, Any] | None:
        if self.outcome is None:
            return None
        return {key: getattr(self.outcome, key).tolist() for key in _OUTCOME}

    @cached_property
    def _entries(self) -> list[dict[str, Any]]:
        return [write_event(event) for event in self.events]

    @cached_property
    def _chain(self) -> list[str]:
        """The digest of the header, and after each event and the outcome."""
        links = [*self._entries, *filter(None, [self._stated])]
        first = storage.digest(self._header)
        return list(accumulate(links, lambda *pair: storage.digest(pair), initial=first))

    def _first_change(self, data: dict[str, Any]) -> str | None:
        """Return where a file departs from the digests that it was saved with."""
        for number, entry in enumerate(data["events"], start=1):
            if entry.get("digest") != self._chain[number]:
                return f"event {number}" if number > 1 else "its market, terms, seed or event 1"
        if data.get("digest") != self.digest:
            return "its last events or its outcome"
        return "its settings or state" if data.get("checksum") != _checksum(data) else None


def _read_outcome(winning_bids: Any, allocation: Any, values: Any, payments: Any) -> Outcome:
    rows = np.array(winning_bids or np.zeros(0, np.int64)).astype(np.int64, casting="safe")
    units = np.array(allocation).astype(np.int64, casting="safe")
    return Outcome(rows, units, np.array(values, np.float64), np.array(payments, np.float64))


def _checksum(content: dict[str, Any]) -> str:
    """Cover what the chain does not. Kernels check no bounds, so they must see no damaged state."""
    return storage.digest([content[key] for key in ("mechanism", "open", "progress", "networks")])


def _from_version_1(settings: dict[str, Any]) -> dict[str, Any]:
    """Spell out the rules that all auctions had in version 1."""
    own = "own" in settings  # then the record knows nothing but the mechanism's name
    payments = {"own": "payment rule"} if own else settings["payments"]
    rules = {} if own else {"binding": False, "stop_when_cleared": True}
    return {
        "mechanism": _without_renewal(settings) | rules,
        "terms": {"payments": payments, "binding": False},
    }


def _without_renewal(data: Any) -> Any:
    """Drop the share of a fresh network that a `Recipe` of version 1 blended into a trained one."""
    if isinstance(data, dict):
        gone = "renewal" if data.get("part") == "Recipe" else None
        return {key: _without_renewal(each) for key, each in data.items() if key != gone}
    return list(map(_without_renewal, data)) if isinstance(data, list) else data
