"""What a payment rule is, and the last step of every auction."""

from collections.abc import Callable

from auctions.payments.core import vcg_nearest
from auctions.payments.vickrey import vcg
from auctions.vocabulary.arrays import Values
from auctions.vocabulary.bids import Bids, Outcome, Winners
from auctions.vocabulary.market import Market
from auctions.winners.determination import determine_winners

PaymentRule = Callable[[Market, Bids, Winners], Values]


def pay_as_bid(
    market: Market, bids: Bids, winners: Winners, time_limit: float | None = None
) -> Values:
    """Charge each winner her winning bid. That needs no proof, and no time.

    Examples
    --------
    >>> import numpy as np
    >>> bids = Bids(np.arange(2), np.array([[1], [1]]), np.array([5.0, 3.0]))
    >>> settle(Market([1], 2), bids, pay_as_bid).payments
    array([5., 0.])
    """
    return winners.values.copy()


PAYMENT_RULES: dict[str, Callable[..., Values]] = {
    "vcg": vcg,
    "vcg-nearest": vcg_nearest,
    "pay-as-bid": pay_as_bid,
}


def payment_rule(rule: str | PaymentRule) -> PaymentRule:
    """Return the rule of that name, or `rule` itself if it is a function."""
    if callable(rule):
        return rule
    if not isinstance(rule, str) or rule not in PAYMENT_RULES:
        names = ", ".join(map(repr, PAYMENT_RULES))
        raise ValueError(f"a payment rule is one of {names} or a function, got {rule!r}")
    return PAYMENT_RULES[rule]


def settle(market: Market, bids: Bids, rule: str | PaymentRule = "vcg") -> Outcome:
    """Determine the winners exactly, and charge them by `rule`.

    The rule is "vcg", "vcg-nearest", "pay-as-bid", or a function of the market, the bids and the
    winners.

    Examples
    --------
    >>> import numpy as np
    >>> bids = Bids(np.arange(2), np.array([[1], [1]]), np.array([5.0, 3.0]))
    >>> outcome = settle(Market([1], 2), bids)
    >>> outcome.winning_bids, outcome.payments
    (array([0]), array([3., 0.]))
    """
    charge = payment_rule(rule)
    winners = determine_winners(market, bids)
    payments = charge(market, bids, winners)
    return Outcome(winners.winning_bids, winners.allocation, winners.values, payments)
