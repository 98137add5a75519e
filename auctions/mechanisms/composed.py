"""A mechanism of your own, put together from phases."""

from collections.abc import Sequence

from auctions.mechanisms.auction import Mechanism
from auctions.mechanisms.phase import Phase
from auctions.vocabulary.parts import part


@part
class Composed(Mechanism):
    """The mechanism that holds the phases of `sequence`, one after the other.

    Examples
    --------
    >>> from auctions import BridgeBid, DemandRounds, Increment, ValueRounds, sats, simulate
    >>> mechanism = Composed([DemandRounds(Increment(5.0, 0.2), 10), BridgeBid(), ValueRounds(4)])
    >>> result = simulate(mechanism, sats.load("gsvm", seed=1), seed=0)
    >>> result.demand_queries, result.value_queries
    (10, 5)
    """

    sequence: Sequence[Phase]

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "sequence", tuple(self.sequence))
        for phase in self.sequence:
            if isinstance(phase, type) or not hasattr(phase, "next_query"):
                raise ValueError(f"a phase must be an object with next_query(), got {phase!r}")

    def phases(self) -> list[Phase]:
        return list(self.sequence)
