"""Checks on what bidders say, made before anything is recorded."""

from collections.abc import Sequence
from typing import Any, Protocol

from auctions.vocabulary.market import Bundle, Prices, check_amounts
from auctions.vocabulary.queries import DemandQuery, Query, ValueQuery
from auctions.vocabulary.reports import Reports


class ActivityRule(Protocol):
    """Ties a bidder to her earlier demands. A breach is a ValueError that names her and the rounds.

    Examples
    --------
    >>> from auctions import CCA, Increment
    >>> CCA(Increment(1.0)).activity_rules
    ()
    """

    def check_demand(self, reports: Reports, bidder: int, prices: Prices, bundle: Bundle) -> None:
        """Refuse a demand in the round that follows `reports`."""

    def check_value(self, reports: Reports, bidder: int, bundle: Bundle, value: float) -> None:
        """Refuse a value bid."""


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
        for rule in rules:
            for bundle, value in zip(bundles, values.flat, strict=True):
                rule.check_value(reports, bidder, bundle, float(value))
        return values.reshape(-1)

    try:
        pairs = [(bundle, value) for bundle, value in answer]
    except (TypeError, ValueError):
        raise ValueError(f"bidder {name!r} must give a list of (bundle, value) pairs") from None
    if len(pairs) > query.k:
        raise ValueError(f"bidder {name!r} gave {len(pairs)} bundles, but may give {query.k}")
    return [check_bid(reports, rules, bidder, *pair) for pair in pairs]


def check_bid(
    reports: Reports, rules: Sequence[ActivityRule], bidder: int, bundle: Any, value: Any
) -> tuple[Bundle, float]:
    """Return a bid on a bundle of the bidder's own choice in the record's form, or refuse it."""
    label = f"the value of bidder {reports.market.bidders[bidder]!r}"
    bundle, amount = reports.market.check_bundle(bidder, bundle), check_amounts(value, label)
    if amount.ndim:
        raise ValueError(f"{label} must be one number, got {value!r:.60}")
    for rule in rules:
        rule.check_value(reports, bidder, bundle, float(amount))
    return bundle, float(amount)
