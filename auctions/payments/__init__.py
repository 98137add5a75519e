"""Payment rules. Any of them fits any auction: they see only the market, bids and winners."""

from auctions.payments.core import vcg_nearest
from auctions.payments.marginal import MarginalEconomy, UnprovenError, marginal_economies
from auctions.payments.rules import PAYMENT_RULES, PaymentRule, pay_as_bid, settle
from auctions.payments.vickrey import vcg

__all__ = [
    "PAYMENT_RULES",
    "MarginalEconomy",
    "PaymentRule",
    "UnprovenError",
    "marginal_economies",
    "pay_as_bid",
    "settle",
    "vcg",
    "vcg_nearest",
]
