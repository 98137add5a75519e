"""Simulated bidders: value models, and the instances made of them."""

from auctions.values.additive import AdditiveBidder
from auctions.values.assembly import make_instance
from auctions.values.function import FunctionBidder
from auctions.values.xor import UnitDemandBidder, XorBidder

__all__ = ["AdditiveBidder", "FunctionBidder", "UnitDemandBidder", "XorBidder", "make_instance"]
