"""Checks on what bidders say, made before anything is recorded."""

from collections.abc import Sequence
from typing import Any, Protocol

from auctions.vocabulary.arrays import Bundle, Prices, check_amounts
from auctions.vocabulary.queries import DemandQuery, Query, ValueQuery
from auctions.vocabulary.reports import Reports


class ActivityRule(Protocol):
    """Ties a bidder to her earlier demands. A breach is a ValueError that names her and the rounds.

    A rule under which demand cannot come back when prices fall sets the attribute `ascending`.
    """

    def check_demand(self, reports: Reports, bidder: int, prices: Prices, bundle: Bundle) -> None:
        """Refuse a demand in the round that follows `reports`."""

    def check_value(self, reports: Reports, bidder: int, bundle: Bundle, value: float) -> None:
        """Refuse a value bid. `reports` already hold it, and the bids that came with it."""


def check_answer(
    reports: Reports, rules: Sequence[ActivityRule], query: Query, bidder: int, answer: Any
) -> Any:
    """Return an answer in the record's form, or raise a ValueError that names the bidder."""
    name = reports.market.bidders[bidder]
    if isinstance(query, DemandQuery):
        bundle = reports.market.check_bundle(bidder, answer)
        for rule in rules:
            rule.check_demand(reports, bidder, query.prices, bundle)
        return bundle

    if isinstance(query, ValueQuery):
        bundles = query.bundles[name]
        values = check_amounts(answer, f"the values of bidder {name!r}")
        if values.ndim > 1 or values.size != len(bundles):
            raise ValueError(
                f"bidder {name!r} gave {values.size} values for {len(bundles)} bundles"
            )
        _check_values(reports, rules, bidder, [*zip(bundles, values.ravel().tolist(), strict=True)])
        return values.reshape(-1)

    try:
        pairs = [(bundle, value) for bundle, value in answer]
    except (TypeError, ValueError):
        raise ValueError(f"bidder {name!r} must give a list of (bundle, value) pairs") from None
    if len(pairs) > query.k:
        raise ValueError(f"bidder {name!r} gave {len(pairs)} bundles, but may give {query.k}")
    bids = [check_bid(reports, (), bidder, *pair) for pair in pairs]
    _check_values(reports, rules, bidder, bids)
    return bids


def check_bid(
    reports: Reports, rules: Sequence[ActivityRule], bidder: int, bundle: Any, value: Any
) -> tuple[Bundle, float]:
    """Return a bid on a bundle of the bidder's own choice in the record's form, or refuse it."""
    label = f"the value of bidder {reports.market.bidders[bidder]!r}"
    bundle, amount = reports.market.check_bundle(bidder, bundle), check_amounts(value, label)
    if amount.ndim:
        raise ValueError(f"{label} must be one number, got {value!r:.60}")
    _check_values(reports, rules, bidder, [(bundle, float(amount))])
    return bundle, float(amount)


def _check_values(
    reports: Reports, rules: Sequence[ActivityRule], bidder: int, bids: list[tuple[Bundle, float]]
) -> None:
    """Judge bids that are made together as a whole, since one can lift the cap on another."""
    if rules:
        reports = reports.supposing(bidder, bids)
    for rule in rules:
        for bundle, value in bids:
            rule.check_value(reports, bidder, bundle, value)
