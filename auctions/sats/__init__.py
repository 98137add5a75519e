"""The four spectrum value models of SATS (Weiss, Lubin and Seuken, AAMAS 2017), seed for seed."""

from auctions.sats.domains import DOMAINS, SatsInstance, load
from auctions.sats.priors import average_item_values, bidder_scales, reference_item_values

__all__ = [
    "DOMAINS",
    "SatsInstance",
    "average_item_values",
    "bidder_scales",
    "load",
    "reference_item_values",
]
