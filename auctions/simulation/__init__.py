"""Answering an auction from simulated bidders, and scoring it afterwards."""

from auctions.simulation.result import Result
from auctions.simulation.run import answer, simulate

__all__ = ["Result", "answer", "simulate"]
