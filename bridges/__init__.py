"""Multi-scale learners as price rules for clock auctions."""

from bridges import retired  # noqa: F401, for the parts that older records name
from bridges.bandit import BanditClock
from bridges.clock import MultiScaleClock
from bridges.default import mlhca
from bridges.default_clock import default_clock
from bridges.predicted import MultiScaleNextPrice
from multiscale.levels import LEARNERS

__all__ = [
    "LEARNERS",
    "BanditClock",
    "MultiScaleClock",
    "MultiScaleNextPrice",
    "default_clock",
    "mlhca",
]
