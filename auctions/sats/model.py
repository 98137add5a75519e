"""What makes a SATS domain."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from auctions.sats.java import JavaRandom
from auctions.values.instance import Bidder, Optimum
from auctions.vocabulary.arrays import Prices
from auctions.vocabulary.market import Limit


@dataclass(frozen=True, eq=False)
class Model:
    """One SATS domain: its items, and how to draw bidders and find their optimum."""

    items: Mapping[str, int]  # capacity by name
    bidders: Mapping[str, int]  # default number by type, in the order of the draws
    draw: Callable[[JavaRandom, Sequence[str]], Sequence[Bidder]]
    solve: Callable[[Any, Prices], Optimum]  # of what `draw` returns, and the reserve prices
    limits: Mapping[str, Limit] = field(default_factory=dict)  # by type
    groups: Sequence[Sequence[int]] = ()
