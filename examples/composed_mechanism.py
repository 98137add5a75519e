"""A mechanism put together from phases, one of them our own, beside the same without it."""

from auctions import BridgeBid, Composed, DemandRounds, ValueRounds, domains, simulate
from bridges import MultiScaleClock


class Everything:
    """Ask each bidder who may win all items what they are worth, to give her network its top."""

    def next_query(self, turn):
        if turn.step > 0:
            return None  # the phase is over
        market = turn.market
        unlimited = [i for i in turn.reports.active if market.bidders[i] not in market.limits]
        return turn.value_query({bidder: [market.capacities] for bidder in unlimited})


clock = DemandRounds(MultiScaleClock(), until=15)
mechanisms = {
    "plain": Composed([clock, BridgeBid(), ValueRounds(queries=9)]),
    "with everything": Composed([clock, BridgeBid(), Everything(), ValueRounds(queries=8)]),
}
for name, mechanism in mechanisms.items():
    result = simulate(mechanism, domains.load("lsvm", seed=101), seed=0)
    print(f"{name:16} efficiency {result.efficiency:.1%}, revenue {result.revenue:.0f}")
