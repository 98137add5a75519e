"""Multi-scale learners as price rules for clock auctions."""

from bridges.bandit import BanditClock
from bridges.clock import MultiScaleClock
from bridges.default import mlhca
from bridges.default_clock import default_clock
from bridges.plain import PlainMultiScaleClock
from bridges.predicted import MultiScaleNextPrice

__all__ = [
    "BanditClock",
    "MultiScaleClock",
    "MultiScaleNextPrice",
    "PlainMultiScaleClock",
    "default_clock",
    "mlhca",
]
