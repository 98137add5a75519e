"""Multi-scale learners as price rules for clock auctions."""

from bridges.clock import MultiScaleClock

__all__ = ["MultiScaleClock"]
