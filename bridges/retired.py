"""Rules that older records name. An auction that was saved under one goes on as its successor."""

from auctions import part
from bridges.clock import MultiScaleClock

RENAMED = {"multiscale-plain": "multiscale"}  # for sweep files


@part
class PlainMultiScaleClock(MultiScaleClock):
    """The plain form of releases 0.1 and 0.2. Its `eta` has no effect."""

    eta: float = 0.5
