"""Events as a record stores them: plain data, checked against the market when it is read."""

from typing import Any

from auctions.mechanisms.answers import check_answer, check_bid
from auctions.vocabulary.parts import describe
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

Entry = dict[str, Any]


def write_event(event: Event) -> Entry:
    """Return an event as plain data. Published digests rest on this form, so it must stay."""
    if not isinstance(event, Round):
        kind = "push" if isinstance(event, Push) else "withdrawal"
        return {"event": kind, **_plain(vars(event))}
    query = event.query
    if isinstance(query, ValueQuery):
        entry: Entry = {"event": "value query", "bundles": _plain(query.bundles)}
    else:
        kind = "demand query" if isinstance(query, DemandQuery) else "best bundles query"
        entry = {"event": kind, **_plain(vars(query))}
    entry["answers"] = _plain(event.answers)
    if event.retracted:
        entry["retracted"] = describe(event.retracted)
    return entry


def read_event(blank: Reports, entry: Entry) -> Event:
    """Invert `write_event`. `blank` are the market's reports before anybody has answered."""
    if entry["event"] not in ("push", "withdrawal"):
        return read_round(blank, entry)
    name, bidder = entry["bidder"], blank.market.bidder(entry["bidder"])
    if entry["event"] == "push":
        return Push(name, *check_bid(blank, (), bidder, entry["bundle"], entry["value"]))
    return Withdrawal(name, bool(entry["keep_bids"]))


def read_round(blank: Reports, entry: Entry) -> Round:
    """Read an event that must be a query with its answers."""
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

    def checked(answers: Any) -> list[tuple[str, Any]]:
        return [(n, check_answer(blank, (), query, market.bidder(n), a)) for n, a in answers]

    return Round(
        query, dict(checked(entry["answers"].items())), checked(entry.get("retracted", ()))
    )


def _plain(entries: Any) -> Entry:
    return {key: describe(each) for key, each in entries.items()}
